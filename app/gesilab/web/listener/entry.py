"""A study's link: the ID, and consent. Only agreeing creates a listener."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from gesilab.design.duration import minutes_of
from gesilab.design.recruitment import recruiters
from gesilab.design.recruitment.recruiters import Arrival, WayBack
from gesilab.design.seeded import digest
from gesilab.design.study import Study
from gesilab.errors import Conflict, Refusal
from gesilab.services import studies
from gesilab.services.participation import enrolment
from gesilab.store.store import Store
from gesilab.web.context import FormDep, StoreDep, redirect
from gesilab.web.listener import cookies
from gesilab.web.listener.event_loop import on_event_loop
from gesilab.web.pages import environment, page
from gesilab.web.throttle import address, throttles

router = APIRouter(prefix="/s/{study}", include_in_schema=False)


@on_event_loop
def _study(request: Request, store: StoreDep, study: str) -> Study:
    found = request.state.study = studies.by_name(store, study)  # a refusal is told in its language
    return found


EnteredStudy = Annotated[Study, Depends(_study)]


@router.get("")
@on_event_loop
def enter(request: Request, store: StoreDep, study: EnteredStudy) -> Response:
    """A run opens only with both its ID and its cookie, so never for the next person at a shared device."""
    try:
        arrival = enrolment.read_link(store, study, request.query_params)
    except Refusal as refusal:
        if refusal.code != "bad_id":
            raise
        return _ask_for_id(request, study, refused=True)
    if arrival and (token := enrolment.run_to_resume(store, study, arrival, cookies.tokens(request))):
        return redirect(request, f"/r/{token}")
    enrolment.check_entry(store, study, arrival)
    if arrival is None:
        return _ask_for_id(request, study)
    token = enrolment.unused_token(store, cookies.token_of(request, arrival.recruiter_id))
    response = consent_page(request, study, token, arrival.setting)
    cookies.remember(request, response, study, arrival.recruiter_id, token)
    return response


@router.post("")
@partial(on_event_loop, locks_study=True)
def consent(request: Request, store: StoreDep, study: EnteredStudy, form: FormDep) -> Response:
    throttles(request).consent.count(address(request))
    arrival, declines = (
        enrolment.read_link(store, study, request.query_params),
        form.get("choice") == "decline",
    )
    try:
        return (_decline if declines else _agree)(request, store, study, arrival, form)
    except Conflict:
        # They may have agreed already, in another tab or with an earlier click.
        held = [form.get("token", ""), *cookies.tokens(request)]
        if not arrival or not (token := enrolment.run_to_resume(store, study, arrival, held)):
            raise
        return redirect(request, f"/r/{token}/stop?declined=true" if declines else f"/r/{token}")


def consent_text(study: Study, setting: str | None = None) -> str:
    default = environment(study.settings.language).get_template("listener/consent.txt")
    return study.settings.texts.consent or default.render(study=study, setting=setting).strip()


def consent_page(request: Request, study: Study, token: str, setting: str | None = None) -> Response:
    """A walk-through has no `setting`, as it has no recruiter."""
    text = consent_text(study, setting)
    form = {"text": text, "text_digest": digest(text), "token": token}
    values = {"study": study, "setting": setting, "minutes": minutes_of(study), **form}
    return page(request, "listener/consent.html", 200, study.settings.language, **values)


def declined_page(request: Request, study: Study, setting: str | None = None) -> Response:
    back = recruiters.way_back(study.settings.recruiter, "no_consent") if setting == "remote" else WayBack()
    values = {"study": study, "setting": setting, "back": back}
    return page(request, "listener/declined.html", 200, study.settings.language, **values)


def _agree(
    request: Request, store: Store, study: Study, arrival: Arrival | None, form: dict[str, str]
) -> Response:
    if arrival is None or form.get("choice") != "agree":
        raise Refusal("The consent form is incomplete.", "bad_link")
    if form.get("text") != digest(text := consent_text(study, arrival.setting)):
        raise Conflict("The consent text has changed since it was shown.", "consent_changed")
    enrolment.enrol(store, study, arrival, form.get("token", ""), text)
    return redirect(request, f"/r/{form['token']}")


def _decline(
    request: Request, store: Store, study: Study, arrival: Arrival | None, form: dict[str, str]
) -> Response:
    enrolment.decline(store, study, arrival, form.get("token", ""))
    return declined_page(request, study, arrival.setting if arrival else "remote")


def _ask_for_id(request: Request, study: Study, refused: bool = False) -> Response:
    status = 422 if refused else 200
    return page(request, "listener/entry.html", status, study.settings.language, study=study, refused=refused)
