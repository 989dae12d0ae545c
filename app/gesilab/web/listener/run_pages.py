"""The pages under a listener's private link."""

from typing import Annotated

from babel import Locale
from babel.localedata import exists
from fastapi import APIRouter, Depends, Query, Request, Response

from gesilab.design.recruitment import recruiters
from gesilab.design.recruitment.recruiters import WayBack
from gesilab.design.steps import questionnaire, replies
from gesilab.errors import NotFound, Problems, Refusal
from gesilab.services import erasure, studies
from gesilab.services.authoring import previews
from gesilab.services.participation import enrolment, runs
from gesilab.services.participation.runs import Run
from gesilab.web import assets
from gesilab.web.context import FormDep, StoreDep, absolute, redirect, root
from gesilab.web.listener import cookies
from gesilab.web.listener.event_loop import on_event_loop
from gesilab.web.listener.leaver import Leaver, Pseudonym
from gesilab.web.pages import page
from gesilab.web.throttle import throttles

router = APIRouter(prefix="/r", include_in_schema=False)

# What the listening page needs in order to load without a network.
_RUN_ASSETS = ["base.css", "icon.svg", *sorted(name for name in assets.FILES if name.startswith("listener/"))]
# Twenty answers of 500 characters, each of which a form may send as 12 bytes.
_MOST_QUESTIONNAIRE_BYTES = 128 * 1024


@on_event_loop
def _run(request: Request, store: StoreDep, token: str) -> Run:
    throttles(request).run.count(token)
    run = runs.find(store, token)
    request.state.study = run.study  # a refusal is told in its language
    return run


RunDep = Annotated[Run, Depends(_run)]


@router.get("/offline.js")
async def offline_script(request: Request) -> Response:
    """A service worker controls only the addresses beside it, so it is served from here."""
    return assets.asset(request, "listener/offline.js")


@router.get("/status")
@on_event_loop
def status(store: StoreDep, listener: Annotated[Pseudonym, Query()]) -> dict[str, str]:
    """A browser asks this about the runs that it remembers, and forgets those that are over."""
    return {"status": runs.status(store, listener)}


@router.get("/{token}")
@on_event_loop
def resume(request: Request, store: StoreDep, run: RunDep) -> Response:
    listener = run.listener
    if listener.outcome:
        response = _page(request, run, listener.outcome, back=_way_back(run))
        if listener.cohort == "preview":
            previews.erase_spent(store)
    elif listener.questionnaire is None:
        response = _questions(request, run, given={}, wrong=[])
    else:
        needed = [f"{root(request)}/static/{name}" for name in _RUN_ASSETS]
        response = _page(request, run, "run", assets=needed, limits=replies, away_s=runs.AWAY_S)
    if listener.cohort == "real":
        cookies.remember(request, response, run.study, listener.recruiter_id, listener.token)
    return response


@router.get("/{token}/questions")
@router.get("/{token}/withdraw")
async def leave_form_address(request: Request, run: RunDep) -> Response:
    """A form's address stays in the address bar and the history, and a browser may open it again."""
    return redirect(request, f"/r/{run.listener.token}")


@router.post("/{token}/questions", max_body_size=_MOST_QUESTIONNAIRE_BYTES)
@on_event_loop
def answer_questions(request: Request, store: StoreDep, run: RunDep, token: str, form: FormDep) -> Response:
    try:
        enrolment.answer_questions(store, token, form)
    except Problems as refusal:
        return _questions(request, run, given=form, wrong=refusal.problems)
    return redirect(request, f"/r/{token}")


@router.get("/{token}/stop")
def stop(request: Request, run: RunDep, declined: bool = False) -> Response:
    return _page(request, run, "stop", declined=declined, leaver=Leaver.of(run))


@router.post("/{token}/withdraw")
def withdraw(request: Request, store: StoreDep, token: str, form: FormDep) -> Response:
    throttles(request).run.count(token)
    try:
        run = runs.find(store, token)
        request.state.study = run.study
        if form.get("confirm") != "erase":
            raise Refusal("Erasing must be confirmed.")
        erasure.withdraw(store, token)
        leaver = Leaver.of(run)
    except NotFound:
        # Either the form has been sent before, or the link has been replaced and the data is still there.
        if not (repeated := Leaver.from_form(form)) or runs.status(store, repeated.pseudonym) != "erased":
            raise
        leaver = repeated
    study = studies.by_name(store, leaver.study)
    values = {
        "study": study,
        "listener": leaver,
        "setting": leaver.setting,
        "home": f"{root(request)}/r/{token}",
    }
    response = page(request, "listener/withdrawn.html", 200, study.settings.language, **values)
    cookies.forget(request, response, study, leaver.recruiter_id)
    return response


def _way_back(run: Run) -> WayBack:
    listener, recruiter = run.listener, run.study.settings.recruiter
    if run.setting != "remote":
        return WayBack()
    return recruiters.way_back(recruiter, listener.outcome, listener.recruiter_id, listener.completion_code)


def _questions(request: Request, run: Run, given: dict[str, str], wrong: list[str]) -> Response:
    language = run.study.settings.language
    values = {
        "given": given,
        "wrong": wrong,
        "most": questionnaire.MOST_CHARACTERS,
        "language_name": Locale(language).get_language_name() if exists(language) else language,
    }
    return _page(request, run, "questions", 422 if wrong else 200, **values)


def _page(request: Request, run: Run, name: str, status: int = 200, **values: object) -> Response:
    path = f"/r/{run.listener.token}"
    shared = {
        "study": run.study,
        "listener": run.listener,
        "setting": run.setting,
        "gave_every_word": run.gave_every_word,
        "home": root(request) + path,
    }
    language = run.study.settings.language
    return page(
        request,
        f"listener/{name}.html",
        status,
        language,
        link_home=absolute(request, path),
        **shared,
        **values,
    )
