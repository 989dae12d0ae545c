"""The cookies that lead a study's link back to a run: one for each ID, so that people can share a browser."""

from fastapi import Request, Response

from gesilab.design.recruitment.recruiters import fold_id
from gesilab.design.seeded import digest
from gesilab.design.study import Study
from gesilab.services.participation import runs
from gesilab.web.context import set_cookie

PREFIX = "gesilab_run"  # in 0.1.0, the whole name of a study's one cookie
_KEPT_S = 90 * 24 * 3600


def tokens(request: Request) -> list[str]:
    """Of all the runs that this browser has opened in the study."""
    return [token for name, token in request.cookies.items() if name.startswith(PREFIX)]


def token_of(request: Request, recruiter_id: str) -> str:
    token = request.cookies.get(_name(recruiter_id), "")
    return token if runs.TOKEN.fullmatch(token) else ""


def remember(request: Request, response: Response, study: Study, recruiter_id: str, token: str) -> None:
    set_cookie(request, response, _name(recruiter_id), token, f"/s/{study.name}", _KEPT_S)


def forget(request: Request, response: Response, study: Study, recruiter_id: str) -> None:
    set_cookie(request, response, _name(recruiter_id), "", f"/s/{study.name}", seconds=0)


def _name(recruiter_id: str) -> str:
    """16 bits of a hash tell apart the people at one device, and are too few to identify anyone."""
    return f"{PREFIX}_{digest(fold_id(recruiter_id))[:4]}"
