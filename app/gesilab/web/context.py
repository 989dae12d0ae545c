"""What routes need from the application: the store, and addresses as the outside world sees them."""

from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse

from gesilab.design.study import Study
from gesilab.errors import Conflict
from gesilab.services import studies
from gesilab.store.store import Store

_LARGEST_FIELD_BYTES = 8 * 2**20  # the longest list of IDs: 20,000 of 64 characters, in any script


async def current_store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


StoreDep = Annotated[Store, Depends(current_store)]


def named_study(request: Request, store: StoreDep, study: str) -> Study:
    found = studies.by_name(store, study)
    if getattr(request.state, "form", {}).get("study_id", str(found.id)) != str(found.id):
        raise Conflict("Nothing was changed. That page was of an earlier study of the same name.", "changed")
    return found


async def form_fields(request: Request) -> dict[str, str]:
    form = await request.form(max_part_size=_LARGEST_FIELD_BYTES)
    return {name: value for name, value in form.items() if isinstance(value, str)}


StudyDep = Annotated[Study, Depends(named_study)]
FormDep = Annotated[dict[str, str], Depends(form_fields)]


def root(request: Request) -> str:
    """The sub-path that the application is served under, or ""."""
    return str(request.scope.get("app_root_path", request.scope.get("root_path", "")))


def own_path(request: Request) -> str:
    """The path that was asked for, without the sub-path."""
    return str(request.scope["path"]).removeprefix(root(request))


def absolute(request: Request, path: str) -> str:
    """A link to hand out."""
    return str(request.base_url).rstrip("/") + path


def redirect(request: Request, path: str) -> RedirectResponse:
    return RedirectResponse(root(request) + path, status_code=303)


def set_cookie(request: Request, response: Response, name: str, value: str, path: str, seconds: int) -> None:
    secure = absolute(request, "").startswith("https:")
    response.set_cookie(
        name, value, seconds, path=root(request) + path, secure=secure, httponly=True, samesite="lax"
    )
