"""What the listening page asks of the server."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from gesilab.design.steps.replies import Message, Opening, Reply, SafeText
from gesilab.services.participation import listening, playback
from gesilab.web.context import StoreDep
from gesilab.web.listener.event_loop import on_event_loop
from gesilab.web.throttle import throttles


async def _throttle(request: Request, token: str) -> None:
    throttles(request).run.count(token)


router = APIRouter(prefix="/r/{token}", include_in_schema=False, dependencies=[Depends(_throttle)])


class PlaybackError(Message):
    detail: SafeText = Field(max_length=300)


@router.post("/answers")
@on_event_loop
def answer(store: StoreDep, token: str, reply: Reply) -> Response:
    return JSONResponse(listening.answer(store, token, reply))


@router.get("/sounds/{sitting}/{step}")
@on_event_loop
def sound(store: StoreDep, token: str, sitting: int, step: int, x_tab: Annotated[str, Header()]) -> Response:
    return Response(playback.fetch(store, token, x_tab, sitting, step), media_type="audio/flac")


@router.post("/open")
@on_event_loop
def open_page(
    store: StoreDep, token: str, opening: Opening, user_agent: Annotated[str, Header()] = ""
) -> Response:
    return JSONResponse(listening.open_page(store, token, opening, user_agent[:300]))


@router.post("/errors", status_code=204)
def report_error(store: StoreDep, token: str, error: PlaybackError) -> None:
    playback.report_error(store, token, error.detail)
