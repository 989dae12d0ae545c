"""Signing in and out."""

from contextlib import ExitStack
from typing import Annotated

from fastapi import APIRouter, Cookie, Depends, Query, Request, Response

from gesilab.errors import Refusal
from gesilab.services import accounts
from gesilab.services.accounts import SignedIn
from gesilab.web import once, way_back
from gesilab.web.access import SESSION_COOKIE, Reader, Session, require_own_site
from gesilab.web.context import FormDep, StoreDep, redirect, set_cookie
from gesilab.web.pages import page
from gesilab.web.throttle import address, in_turn, throttles

router = APIRouter(include_in_schema=False)

_BROWSER_COOKIE = "gesilab_browser"


def _known_browser(
    store: StoreDep, form: FormDep, secret: Annotated[str, Cookie(alias=_BROWSER_COOKIE)] = ""
) -> str | None:
    """The browser's secret, if the named user has signed in with it before."""
    user = accounts.identify(store, "browser", secret) if secret else None
    return secret if user and user.name == accounts.fold_name(form.get("name", "")) else None


@router.get("/sign-in")
def show(
    request: Request, store: StoreDep, wanted: Annotated[str, Query(alias="next")] = "/", unsent: bool = False
) -> Response:
    once.take_receipt(request, store, signed_out=True)
    return _form(request, wanted, no_users=not accounts.all_users(store), unsent=unsent)


@router.post("/sign-in")
async def sign_in(
    request: Request, store: StoreDep, form: FormDep, browser: Annotated[str | None, Depends(_known_browser)]
) -> Response:
    """Guesses count against where they come from, never against a user alone, so nobody can be locked out.

    A known browser has a count of its own, in case it shares its address with whoever is guessing.
    """
    name, limits = form.get("name", "")[:100], throttles(request)
    wanted = form.get("next", "/")
    try:
        require_own_site(request)
        with ExitStack() as attempt:
            if not browser:
                attempt.enter_context(limits.guessers.counting_failure(address(request)))
            guesser = browser or f"{address(request)} {accounts.fold_name(name)}"
            attempt.enter_context(limits.guesses.counting_failure(guesser))
            secrets = await in_turn(request, lambda: accounts.sign_in(store, name, form.get("password", "")))
    except Refusal as refusal:
        return _form(request, wanted, refusal.status, name=name, error=str(refusal))
    return signed_in(request, secrets, redirect(request, way_back.on_this_site(wanted)))


@router.post("/sign-out")
def sign_out(request: Request, _: Reader, store: StoreDep, session: Session) -> Response:
    accounts.sign_out(store, session or "")
    response = redirect(request, "/sign-in")
    set_cookie(request, response, SESSION_COOKIE, "", "/", seconds=0)
    return response


def signed_in(request: Request, secrets: SignedIn, response: Response) -> Response:
    set_cookie(request, response, SESSION_COOKIE, secrets.session, "/", accounts.SESSION_S)
    set_cookie(request, response, _BROWSER_COOKIE, secrets.browser, "/sign-in", accounts.BROWSER_S)
    return response


def _form(request: Request, wanted: str, status: int = 200, **news: object) -> Response:
    values = {"wanted": wanted, "name": "", "error": "", "no_users": False, "unsent": False} | news
    response = page(request, "dashboard/sign_in.html", status, "en", **values)
    response.headers["referrer-policy"] = "same-origin"  # or else the form's Origin header would be "null"
    return response
