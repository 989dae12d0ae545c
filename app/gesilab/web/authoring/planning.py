"""The Plan tab: how many listeners a study needs, and what they cost."""

from fastapi import APIRouter, Request, Response

from gesilab.design.duration import item_seconds
from gesilab.design.planning.plan import POWERS, answer
from gesilab.design.planning.question import Stated, references
from gesilab.errors import Refusal
from gesilab.report import plan as text
from gesilab.services import offload, planning, studies
from gesilab.web.access import Reader
from gesilab.web.context import StoreDep, StudyDep
from gesilab.web.forms import filled_in
from gesilab.web.pages import page

router = APIRouter(include_in_schema=False)


@router.get("/studies/{study}/plan")
def plan_tab(request: Request, _: Reader, store: StoreDep, study: StudyDep) -> Response:
    """The form stores nothing, so a plan can be bookmarked. A refused form is shown again as it was typed."""
    found, problem = None, ""
    try:
        stated = filled_in(Stated, request.query_params)
        found = offload.call(
            answer,
            study.settings,
            stated,
            *planning.evidence(store, study.settings, stated),
            study.mode.answering,
            item_seconds(study.mode),
        )
    except Refusal as refusal:
        problem = str(refusal)
    return page(
        request,
        "dashboard/authoring/plan.html",
        status=422 if problem else 200,
        study=study,
        plan=found,
        problem=problem,
        typed=request.query_params,
        defaults=Stated(),
        references=references(study.settings),
        sources=studies.names(store),
        powers=POWERS,
        text=text,
    )
