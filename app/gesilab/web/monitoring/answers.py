"""The Answers tab."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from gesilab.design.study import Study
from gesilab.services.jobs import backlog, queue
from gesilab.services.monitoring import confusions, spellings
from gesilab.web.access import Experimenter, Reader
from gesilab.web.context import StoreDep, StudyDep
from gesilab.web.forms import posted
from gesilab.web.monitoring.cohorts import ShownDep
from gesilab.web.once import done
from gesilab.web.pages import page

router = APIRouter(prefix="/studies/{study}/answers", include_in_schema=False)


class Spelling(BaseModel):
    word: int
    spelling: str


SpellingForm = Annotated[Spelling, posted(Spelling)]


@router.get("")
def show(
    request: Request, _: Reader, store: StoreDep, study: StudyDep, shown: ShownDep, word: int = -1
) -> Response:
    review = study.mode.spellings
    targets = review.targets if review else ()
    only = word if word in range(len(targets)) else None
    return page(
        request,
        "dashboard/monitoring/answers.html",
        study=study,
        shown=shown,
        only=only,
        alphabetical=sorted(enumerate(targets), key=lambda pair: pair[1].text.casefold()),
        wrong=review and spellings.commonest(store, study, shown.cohort, only),
        latest=review and spellings.latest_listeners(store, study, shown.cohort, only),
        confusions=None if review else confusions.commonest(store, study, shown.cohort),
        is_rescoring=backlog.count_pending(store, study, queue.SCORING) > 0,
    )


@router.post("/accept")
def accept(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, form: SpellingForm
) -> Response:
    spellings.accept(store, study, form.word, form.spelling)
    return _back(request, study, f"“{form.spelling}” now counts as right.")


@router.post("/undo")
def undo(request: Request, _: Experimenter, store: StoreDep, study: StudyDep, form: SpellingForm) -> Response:
    spellings.withdraw(store, study, form.word, form.spelling)
    return _back(request, study, f"“{form.spelling}” is no longer an accepted spelling.")


def _back(request: Request, study: Study, message: str) -> Response:
    return done(request, f"/studies/{study.name}/answers?{urlencode(request.query_params)}", message)
