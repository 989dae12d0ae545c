"""Where to send someone whose request to the dashboard was turned down."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import Request
from starlette.routing import Match

from gesilab.errors import Refusal
from gesilab.web.context import own_path, root

_ON_THIS_SITE = re.compile(r"/(?!/)[^\x00-\x20\\]*")  # browsers read //name and /\name as another site


def after_refusal(request: Request, refusal: Refusal) -> str:
    """The page that held the form or the link, as nearly as the address tells."""
    if refusal.code == "no_study":
        return "/"
    path = PurePosixPath(own_path(request).removeprefix("/api"))
    if refusal.status == 404 and set(request.path_params) - {"study"}:  # such as a listener who is gone
        named = [at for at, part in enumerate(_pattern(request)) if "{" in part]
        return _nearest_page(request, PurePosixPath(*path.parts[: named[-1]]))
    may_be_the_page = refusal.status != 403 and (request.method == "POST" or request.url.query)
    return _nearest_page(request, path if may_be_the_page else path.parent)


def after_signing_in(request: Request) -> str:
    """The page that was asked for. A form is not sent again, so for a form it is the page that held it."""
    if request.method == "GET":
        return quote(own_path(request)) + (f"?{request.url.query}" if request.url.query else "")
    return _nearest_page(request, PurePosixPath(own_path(request)))


def on_this_site(path: str) -> str:
    return path if _ON_THIS_SITE.fullmatch(path) else "/"


def _pattern(request: Request) -> tuple[str, ...]:
    return PurePosixPath(request.scope["route"].path.removeprefix("/api")).parts


def _nearest_page(request: Request, path: PurePosixPath) -> str:
    def is_page(path: str) -> bool:
        scope = {"type": "http", "method": "GET", "path": root(request) + path, "root_path": root(request)}
        return any(route.matches(scope)[0] == Match.FULL for route in request.app.routes)

    return quote(next(filter(is_page, map(str, (path, *path.parents))), "/"))
