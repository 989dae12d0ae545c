"""A user's own password and API tokens."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from gesilab.errors import Refusal
from gesilab.services import accounts
from gesilab.services.accounts import User
from gesilab.store.store import Store
from gesilab.web.access import Reader
from gesilab.web.accounts.sign_in import signed_in
from gesilab.web.context import FormDep, StoreDep
from gesilab.web.once import done
from gesilab.web.pages import page
from gesilab.web.throttle import in_turn, throttles

router = APIRouter(prefix="/account", include_in_schema=False)


@router.get("")
def show(request: Request, user: Reader, store: StoreDep) -> Response:
    return _page(request, store, user)


@router.post("/password")
async def change_password(request: Request, user: Reader, store: StoreDep, form: FormDep) -> Response:
    present, new = form.get("present", ""), form.get("new", "")
    try:
        if new != form.get("again"):
            raise Refusal("The two new passwords differ.")
        with throttles(request).guesses.counting_failure(str(user.id)):
            secrets = await in_turn(request, lambda: accounts.change_password(store, user, present, new))
    except Refusal as refusal:
        return await run_in_threadpool(_page, request, store, user, refusal.status, error=str(refusal))
    message = "Your password is changed, and every other browser is signed out."
    return signed_in(request, secrets, await run_in_threadpool(done, request, "/account", message))


@router.post("/tokens")
def issue_token(request: Request, user: Reader, store: StoreDep, form: FormDep) -> Response:
    token = accounts.issue_token(store, user, form.get("label", ""))
    return done(request, "/account", "Copy your new token now. It is not shown again.", token=token)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(request: Request, user: Reader, store: StoreDep, token_id: int) -> Response:
    accounts.revoke_token(store, token_id, owner=user)
    return done(request, "/account", "The token is revoked.")


def _page(request: Request, store: Store, user: User, status: int = 200, **news: object) -> Response:
    tokens = accounts.tokens(store, user)
    return page(request, "dashboard/accounts/own.html", status, "en", tokens=tokens, limits=accounts, **news)
