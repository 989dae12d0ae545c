"""How refusals and faults are told: as JSON to programs, as a page to people."""

import logging
from pathlib import Path
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException

from gesilab.design.editing.merging import EditConflict
from gesilab.errors import Conflict, NotYet, Refusal
from gesilab.web import once, way_back
from gesilab.web.context import own_path, redirect
from gesilab.web.pages import LANGUAGES, page

log = logging.getLogger(__name__)


class SignInNeeded(Refusal):
    status = 401


def install(app: FastAPI) -> None:
    for kind in (Refusal, HTTPException, RequestValidationError, OperationalError, PoolTimeout, OSError):
        app.add_exception_handler(kind, _tell)
    app.add_exception_handler(once.SentAlready, once.answer_again)


def _tell(request: Request, error: Exception) -> Response:
    refusal = _as_refusal(request, error)
    if (route := request.scope.get("route")) and refusal.status != 401:  # its pattern: the path holds secrets
        log.info("Refused %s %s: %s %s", request.method, route.path, refusal.status, refusal.code)
    if "text/html" not in request.headers.get("accept", ""):
        headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}, 503: {"Retry-After": "1"}}
        body = {"error": refusal.code, "detail": str(refusal)}
        return JSONResponse(body, refusal.status, headers.get(refusal.status))
    if isinstance(refusal, SignInNeeded):
        return _to_sign_in(request)
    if hasattr(request.state, "user"):
        template = f"dashboard/{'edit_conflict' if isinstance(refusal, EditConflict) else 'refusal'}.html"
        back = way_back.after_refusal(request, refusal)
        return page(request, template, refusal.status, refusal=refusal, way_back=back)
    study = getattr(request.state, "study", None)
    preferred = request.headers.get("accept-language", "")[:2]
    language = study.settings.language if study else preferred if preferred in LANGUAGES else "en"
    return page(request, "listener/refusal.html", refusal.status, language, study=study, code=refusal.code)


def _to_sign_in(request: Request) -> Response:
    query = {"next": wanted} if (wanted := way_back.after_signing_in(request)) != "/" else {}
    if request.method == "POST" and own_path(request) != "/sign-out":
        query["unsent"] = "true"
    return redirect(request, f"/sign-in?{urlencode(query)}" if query else "/sign-in")


def _as_refusal(request: Request, error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case RequestValidationError():
            problems = (
                f"{'.'.join(map(str, each['loc'][1:])) or 'request'}: {each['msg']}"
                for each in error.errors()
            )
            return Refusal("; ".join(problems)[:1000])
        case HTTPException():
            refusal = Refusal(
                error.detail, {404: "not_found", 413: "too_large"}.get(error.status_code, "invalid")
            )
            refusal.status = error.status_code
            return refusal
        case FileNotFoundError(filename=str(name)) if _is_recording(request, Path(name)):
            return Conflict(
                "One of the study's recordings is missing from the data folder, so nothing was done. On the "
                "server, `gesilab backup` names all that are missing, and says how to put them back.",
                "recording_lost",
            )
    log.error("Storage is out of reach: %s", getattr(error, "orig", error))
    return NotYet("The server cannot reach its storage just now. Nothing was changed.", "unavailable")


def _is_recording(request: Request, path: Path) -> bool:
    return path.resolve().is_relative_to(request.app.state.store.recordings.folder.resolve())
