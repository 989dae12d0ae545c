"""An admin's page of all users."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from gesilab.services import accounts
from gesilab.services.accounts import Role, User
from gesilab.web.access import Admin
from gesilab.web.context import FormDep, StoreDep
from gesilab.web.forms import posted
from gesilab.web.once import done
from gesilab.web.pages import page
from gesilab.web.throttle import in_turn

router = APIRouter(prefix="/users", include_in_schema=False)


class Assignment(BaseModel):
    name: str
    role: Role
    seen: str = ""


AssignmentForm = Annotated[Assignment, posted(Assignment)]


@router.get("")
def show(request: Request, _: Admin, store: StoreDep) -> Response:
    users, tokens = accounts.all_users(store), accounts.tokens(store)
    return page(request, "dashboard/accounts/users.html", users=users, tokens=tokens)


@router.post("")
async def add(request: Request, _: Admin, store: StoreDep, form: AssignmentForm) -> Response:
    password = accounts.generate_password()
    user = await in_turn(request, lambda: accounts.add_user(store, form.name, password, form.role))
    return await run_in_threadpool(_hand_over, request, user, password)


@router.post("/password")
async def reset_password(request: Request, _: Admin, store: StoreDep, form: FormDep) -> Response:
    user = await run_in_threadpool(accounts.named, store, form.get("name", ""))
    password = accounts.generate_password()
    await in_turn(request, lambda: accounts.set_password(store, user, password))
    return await run_in_threadpool(_hand_over, request, user, password)


@router.post("/role")
def set_role(request: Request, _: Admin, store: StoreDep, form: AssignmentForm) -> Response:
    user = accounts.named(store, form.name)
    role = accounts.set_role(store, user, form.role, form.seen)
    return done(request, "/users", f"{user.name} has the role {role}.")


@router.post("/remove")
def remove(request: Request, _: Admin, store: StoreDep, form: FormDep) -> Response:
    user = accounts.named(store, form.get("name", ""))
    if form.get("confirm") != user.name:
        return page(request, "dashboard/accounts/remove.html", user=user)
    accounts.remove_user(store, user)
    return done(request, "/users", f"The user {user.name} is removed.")


@router.post("/tokens/{token_id}/revoke")
def revoke_token(request: Request, _: Admin, store: StoreDep, token_id: int) -> Response:
    accounts.revoke_token(store, token_id)
    return done(request, "/users", "The token is revoked.")


def _hand_over(request: Request, user: User, password: str) -> Response:
    message = f"Give this password to {user.name}, who can change it after signing in. It is not shown again."
    return done(request, "/users", message, password=password)
