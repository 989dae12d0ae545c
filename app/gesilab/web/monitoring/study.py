"""The Overview tab, and what is done to a study as a whole."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from gesilab.design.recruitment.recruiters import LINK_QUERY
from gesilab.errors import NotFound, Refusal
from gesilab.services import erasure, studies
from gesilab.services.jobs import queue
from gesilab.services.monitoring import admission, overview, roster
from gesilab.web.access import Experimenter, Reader
from gesilab.web.context import FormDep, StoreDep, StudyDep, absolute, named_study
from gesilab.web.forms import posted
from gesilab.web.monitoring.cohorts import ShownDep
from gesilab.web.once import done
from gesilab.web.pages import page

router = APIRouter(prefix="/studies/{study}", include_in_schema=False)


class StateForm(BaseModel):
    state: studies.State
    seen: str = ""


class QuotaForm(BaseModel):
    quota: int | None = Field(default=None, ge=1, le=1_000_000)
    seen: str = ""


@router.get("")
def show(request: Request, _: Reader, store: StoreDep, study: StudyDep, shown: ShownDep) -> Response:
    return page(
        request,
        "dashboard/monitoring/overview.html",
        study=study,
        shown=shown,
        link=absolute(request, f"/s/{study.name}{LINK_QUERY.get(study.settings.recruiter.kind, '')}"),
        obstacle=admission.obstacle(store, study),
        unenforced_refusals=admission.unenforced_refusals(store, study),
        rendering=studies.rendering_progress(store, study),
        health=overview.health(store, study),
        crowd=overview.crowd(store, study, shown.cohort),
    )


@router.post("/state")
def change_state(
    request: Request,
    _: Experimenter,
    store: StoreDep,
    study: StudyDep,
    form: Annotated[StateForm, posted(StateForm)],
) -> Response:
    admission.change_state(store, study, form.state, form.seen)
    return done(request, f"/studies/{study.name}", f"You set the study to {form.state}.")


@router.post("/quota")
def set_quota(
    request: Request,
    _: Experimenter,
    store: StoreDep,
    study: StudyDep,
    form: Annotated[QuotaForm, posted(QuotaForm)],
) -> Response:
    quota = admission.set_quota(store, study, form.quota, form.seen)
    message = f"The quota is {quota:,}." if quota else "The study has no quota."
    return done(request, f"/studies/{study.name}", message)


@router.post("/retry")
def retry(request: Request, _: Experimenter, store: StoreDep, study: StudyDep) -> Response:
    queue.retry_failed(store, study.id)
    return done(request, f"/studies/{study.name}", "The jobs that had stopped are being tried again.")


@router.post("/laboratory-links")
def laboratory_links(
    request: Request, _: Experimenter, store: StoreDep, study: StudyDep, form: FormDep
) -> Response:
    given, links, error = form.get("participants", ""), {}, ""
    try:
        paths = roster.laboratory_paths(store, study, given.splitlines())
        links = {participant: absolute(request, path) for participant, path in paths.items()}
    except Refusal as refusal:
        error = str(refusal)
    template, status = "dashboard/monitoring/laboratory.html", 422 if error else 200
    return page(request, template, status, study=study, given=given, links=links, error=error)


@router.get("/laboratory-links")
def ask_for_participants(request: Request, _: Experimenter, study: StudyDep) -> Response:
    return page(request, "dashboard/monitoring/laboratory.html", study=study, given="", links={}, error="")


@router.get("/erase")
def ask_to_erase(request: Request, _: Experimenter, store: StoreDep, study: StudyDep) -> Response:
    return page(
        request,
        "dashboard/monitoring/erase_study.html",
        study=study,
        at_stake=erasure.at_stake(store, study),
        dependents=erasure.dependents(store, study),
    )


@router.post("/erase")
def erase(request: Request, _: Experimenter, store: StoreDep, study: str, form: FormDep) -> Response:
    if form.get("confirm", "").strip() != study:
        raise Refusal(f"Nothing was erased. To erase the study, type its name, {study}.")
    try:
        found = named_study(request, store, study)
        erasure.require_as_seen(store, found, form.get("seen", ""))
        erasure.erase_study(store, found)
    except NotFound:
        return done(request, "/", f"The study {study} had been erased already.")
    return done(request, "/", f"The study {study} is erased.")
