"""What the listening page asks of the server.

These are nearly all the requests of a busy study, so they do without FastAPI's dependencies, which would
take a fifth of their time.
"""

from collections.abc import Callable
from functools import partial
from typing import Annotated, TypeVar, TypeVarTuple

from fastapi import APIRouter, Header, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from gesilab.design.steps.replies import Message, Opening, Reply, SafeText
from gesilab.services.participation import listening, playback
from gesilab.store.store import Store
from gesilab.web.throttle import throttles

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

router = APIRouter(prefix="/r/{token}", include_in_schema=False)


class PlaybackError(Message):
    detail: SafeText = Field(max_length=300)


@router.post("/answers")
async def answer(request: Request, reply: Reply) -> Response:
    return JSONResponse(await _for_run(request, listening.answer, reply))


@router.get("/sounds/{sitting}/{step}")
async def sound(request: Request, sitting: int, step: int, x_tab: Annotated[str, Header()]) -> Response:
    return Response(await _for_run(request, playback.fetch, x_tab, sitting, step), media_type="audio/flac")


@router.post("/open")
async def open_page(
    request: Request, opening: Opening, user_agent: Annotated[str, Header()] = ""
) -> Response:
    return JSONResponse(await _for_run(request, listening.open_page, opening, user_agent[:300]))


@router.post("/errors", status_code=204)
async def report_error(request: Request, error: PlaybackError) -> None:
    await _for_run(request, playback.report_error, error.detail)


async def _for_run(
    request: Request, use_case: Callable[[Store, str, *Arguments], T], *arguments: *Arguments
) -> T:
    """Call `use_case(store, token, *arguments)` on the event loop, if the run is within its rate limit."""
    store: Store = request.app.state.store
    throttles(request).run.count(token := request.path_params["token"])
    return await store.database.run_on_event_loop(partial(use_case, store, token, *arguments))
