"""A study's link: the ID, and consent. Only agreeing creates a listener."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Cookie, Depends, Request, Response

from gesilab.design.forecast import expected_minutes
from gesilab.design.recruitment import recruiters
from gesilab.design.seeded import digest
from gesilab.design.study import Study
from gesilab.errors import Conflict, Refusal
from gesilab.services import studies
from gesilab.services.participation import enrolment, runs
from gesilab.web.context import FormDep, StoreDep, redirect, set_cookie
from gesilab.web.listener.event_loop import on_event_loop
from gesilab.web.pages import environment, page
from gesilab.web.throttle import address, throttles

router = APIRouter(prefix="/s/{study}", include_in_schema=False)

COOKIE = "gesilab_run"
_COOKIE_S = 90 * 24 * 3600


@on_event_loop
def _study(request: Request, store: StoreDep, study: str) -> Study:
    found = request.state.study = studies.by_name(store, study)  # a refusal is told in its language
    return found


EnteredStudy = Annotated[Study, Depends(_study)]


@router.get("")
@on_event_loop
def enter(
    request: Request, store: StoreDep, study: EnteredStudy, cookie: Annotated[str, Cookie(alias=COOKIE)] = ""
) -> Response:
    query, cookie = request.query_params, cookie if runs.TOKEN.fullmatch(cookie) else ""
    try:
        arrival = enrolment.read_link(store, study, query)
    except Refusal as refusal:
        if refusal.code != "bad_id":
            raise
        return _ask_for_id(request, study, status=422)
    if "new" not in query and (token := enrolment.run_to_resume(store, study, arrival, cookie)):
        return redirect(request, f"/r/{token}")
    enrolment.check_entry(store, study, arrival)
    if arrival is None:
        return _ask_for_id(request, study)
    return consent_page(request, study, enrolment.unused_token(store, cookie))


@router.post("")
@partial(on_event_loop, locks_study=True)
def consent(request: Request, store: StoreDep, study: EnteredStudy, form: FormDep) -> Response:
    throttles(request).consent.count(address(request))
    if form.get("choice") == "decline":
        enrolment.decline(store, study)
        link = recruiters.exit_link(study.settings.recruiter, "no_consent")
        return page(
            request, "listener/declined.html", language=study.settings.language, study=study, link=link
        )
    arrival, text = enrolment.read_link(store, study, request.query_params), consent_text(study)
    if arrival is None or form.get("choice") != "agree":
        raise Refusal("The consent form is incomplete.", "bad_link")
    if form.get("text") != digest(text):
        raise Conflict("The consent text has changed since it was shown.", "consent_changed")
    enrolment.enrol(store, study, arrival, form.get("token", ""), text)
    return redirect(request, f"/r/{form['token']}")


def consent_text(study: Study) -> str:
    default = environment(study.settings.language).get_template("listener/consent.txt")
    return study.settings.texts.consent or default.render().strip()


def consent_page(request: Request, study: Study, token: str) -> Response:
    text = consent_text(study)
    values = {"study": study, "text": text, "text_digest": digest(text), "token": token}
    values["minutes"] = expected_minutes(study.settings)
    response = page(request, "listener/consent.html", 200, study.settings.language, **values)
    remember(request, response, study, token)
    return response


def remember(request: Request, response: Response, study: Study, token: str) -> None:
    """Let the study's link lead this browser back to its run."""
    set_cookie(request, response, COOKIE, token, f"/s/{study.name}", _COOKIE_S)


def _ask_for_id(request: Request, study: Study, status: int = 200) -> Response:
    parameter = recruiters.ID_PARAMETER[study.settings.recruiter.kind]
    values = {"study": study, "parameter": parameter, "refused": status != 200}
    return page(request, "listener/entry.html", status, study.settings.language, **values)
