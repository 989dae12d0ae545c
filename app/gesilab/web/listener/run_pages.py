"""The pages under a listener's private link."""

from typing import Annotated

from babel import Locale
from babel.localedata import exists
from fastapi import APIRouter, Depends, Request, Response

from gesilab.design.recruitment import recruiters
from gesilab.design.steps import questionnaire, replies
from gesilab.errors import Problems, Refusal
from gesilab.services import erasure
from gesilab.services.authoring import previews
from gesilab.services.participation import enrolment, runs
from gesilab.services.participation.runs import Run
from gesilab.web import assets
from gesilab.web.context import FormDep, StoreDep, absolute, redirect, root, set_cookie
from gesilab.web.listener import entry
from gesilab.web.listener.event_loop import on_event_loop
from gesilab.web.pages import page
from gesilab.web.throttle import throttles

router = APIRouter(prefix="/r", include_in_schema=False)

# What the listening page needs in order to load without a network.
_RUN_ASSETS = ["base.css", "icon.svg", *sorted(name for name in assets.FILES if name.startswith("listener/"))]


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


@router.get("/{token}")
@on_event_loop
def resume(request: Request, store: StoreDep, run: RunDep) -> Response:
    listener, recruiter = run.listener, run.study.settings.recruiter
    if listener.outcome:
        paid = listener.cohort == "real" and listener.setting == "remote"
        link = recruiters.exit_link(recruiter, listener.outcome, listener.recruiter_id) if paid else None
        codes = {
            "code": listener.completion_code,
            "prolific": recruiters.prolific_code(recruiter, listener.outcome),
        }
        code = codes.get(recruiter.kind) if paid else None
        response = _page(request, run, listener.outcome, link=link, code=code)
        if listener.cohort == "preview":
            previews.erase_spent(store)
    elif listener.questionnaire is None:
        response = _questions(request, run, given={}, wrong=[])
    else:
        needed = [f"{root(request)}/static/{name}" for name in _RUN_ASSETS]
        response = _page(request, run, "run", assets=needed, limits=replies, away_s=runs.AWAY_S)
    if listener.cohort == "real":
        entry.remember(request, response, run.study, listener.token)
    return response


@router.post("/{token}/questions")
@on_event_loop
def answer_questions(request: Request, store: StoreDep, run: RunDep, token: str, form: FormDep) -> Response:
    try:
        enrolment.answer_questions(store, token, form)
    except Problems as refusal:
        return _questions(request, run, given=form, wrong=refusal.problems)
    return redirect(request, f"/r/{token}")


@router.get("/{token}/stop")
def stop(request: Request, run: RunDep) -> Response:
    return _page(request, run, "stop")


@router.post("/{token}/withdraw")
def withdraw(request: Request, store: StoreDep, run: RunDep, token: str, form: FormDep) -> Response:
    if form.get("confirm") != "erase":
        raise Refusal("Erasing must be confirmed.")
    erasure.withdraw(store, token)
    response = _page(request, run, "withdrawn")
    set_cookie(request, response, entry.COOKIE, "", f"/s/{run.study.name}", seconds=0)
    return response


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
    shared = {"study": run.study, "listener": run.listener, "home": root(request) + path}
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
