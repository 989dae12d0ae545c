"""Who may do what. Every route outside the listeners' pages takes one of the dependencies at the end.

A route names it first, and reads its form through a later dependency. FastAPI reads `Form`, `File` and body
parameters before any dependency runs, so a route that takes uploads must have none of those.
"""

import hashlib
import hmac
import secrets
from collections.abc import AsyncIterator, Callable
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer

from gesilab.errors import Forbidden
from gesilab.services import accounts
from gesilab.services.accounts import Role, User
from gesilab.web import once
from gesilab.web.context import StoreDep, absolute, form_fields
from gesilab.web.failures import SignInNeeded

SESSION_COOKIE = "gesilab_session"

Session = Annotated[str | None, Depends(APIKeyCookie(name=SESSION_COOKIE, auto_error=False))]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _signed_in(request: Request, store: StoreDep, session: Session) -> User:
    """Templates find the user, and their forms' `csrf` and `page_id`, in `request.state`."""
    if not session or not (user := accounts.identify(store, "session", session)):
        raise SignInNeeded("Sign in, or send an API token.", "sign_in")
    request.state.user = user
    request.state.csrf = hashlib.sha256(f"csrf {session}".encode()).hexdigest()
    refreshed = request.headers.get("x-page-id")  # a page that updates itself stays the same page
    request.state.page_id = refreshed or secrets.token_hex(16)
    if request.method == "GET" and not refreshed:
        once.take_receipt(request, store)
    return user


def _with_role(*roles: Role) -> Callable[..., AsyncIterator[User]]:
    async def check(
        request: Request, user: Annotated[User, Depends(_signed_in)], store: StoreDep, session: Session
    ) -> AsyncIterator[User]:
        if user.role not in roles:
            raise Forbidden(f"This needs the role {' or '.join(roles)}.", "forbidden")
        if request.method in ("GET", "HEAD"):
            yield user
            return
        request.state.form = form = await form_fields(request)
        if not hmac.compare_digest(form.get("csrf", "").encode(), request.state.csrf.encode()):
            raise Forbidden("This form has expired. Open its page again, and try once more.", "csrf")
        async with once.carried_out_once(request, store, session or ""):
            yield user

    return check


def require_own_site(request: Request) -> None:
    """For the sign-in form, which has no session to tie a `csrf` value to. Programs send neither header."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    public = urlsplit(absolute(request, ""))
    ours = (None, f"{public.scheme}://{public.netloc}", f"{request.url.scheme}://{request.url.netloc}")
    if not (site in ("same-origin", "none") if site else origin in ours):
        raise Forbidden("That form came from another site. Sign in here instead.", "csrf")


def _token_or_session(request: Request, store: StoreDep, bearer: Bearer, session: Session) -> User:
    if bearer is None:
        return _signed_in(request, store, session)
    if not (user := accounts.identify(store, "token", bearer.credentials)):
        raise SignInNeeded("This API token is unknown or revoked.", "sign_in")
    return user


Reader = Annotated[User, Depends(_with_role("analyst", "experimenter", "admin"))]
Experimenter = Annotated[User, Depends(_with_role("experimenter", "admin"))]
Admin = Annotated[User, Depends(_with_role("admin"))]
ApiReader = Annotated[User, Depends(_token_or_session)]  # for GET only
