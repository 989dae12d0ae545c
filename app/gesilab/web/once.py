"""Each of the dashboard's forms is carried out once, however often it is sent, and the next page says so.

`access.py` runs every form inside `carried_out_once`. A route that changes something ends with `done`.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from gesilab.errors import Conflict
from gesilab.services import receipts
from gesilab.services.receipts import Receipt
from gesilab.store.store import Store
from gesilab.web.context import own_path, redirect, set_cookie

RECEIPT_COOKIE = "gesilab_receipt"
_SENT_AGAIN = "-again"  # follows the ticket in that cookie
_PATIENCE_S = 60


class SentAlready(Exception):
    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


@asynccontextmanager
async def carried_out_once(request: Request, store: Store, session: str) -> AsyncIterator[None]:
    """A second copy of a form waits for the first to end, and then gets the same receipt."""
    form = await request.form()
    page_id = str(form.get("page_id") or request.state.page_id)  # a request without one is never a copy
    request.state.ticket = ticket = receipts.ticket_of(session, _described(request, page_id, form))
    deadline = time.monotonic() + _PATIENCE_S
    while not await run_in_threadpool(receipts.reserve, store, ticket):
        if receipt := await run_in_threadpool(receipts.find, store, ticket):
            raise SentAlready(receipt)
        if time.monotonic() > deadline:
            raise Conflict(
                "This form was sent before, and is still being carried out or was cut short. "
                "Open its page again to see what has been done.",
                "under_way",
            )
        await asyncio.sleep(0.2)
    try:
        yield
    finally:
        await run_in_threadpool(receipts.release, store, ticket)


def done(request: Request, path: str, message: str, **secret: str) -> Response:
    """Go on to `path`, and say there what was done. A keyword, such as `password=`, gives text to copy."""
    kind, text = next(iter(secret.items()), ("", ""))
    receipt = Receipt(path=path, message=message, secret=text, secret_kind=kind)
    receipts.complete(request.app.state.store, request.state.ticket, receipt)
    return _go_on(request, receipt, request.state.ticket)


def answer_again(request: Request, error: Exception) -> Response:
    assert isinstance(error, SentAlready)
    return _go_on(request, error.receipt, request.state.ticket + _SENT_AGAIN)


def take_receipt(request: Request, store: Store, signed_out: bool = False) -> None:
    """Put in `request.state` the receipt that the page is to show, if there is one.

    A form that has ended its own session leads to the sign-in page instead of its own, with no secret.
    """
    cookie = request.cookies.get(RECEIPT_COOKIE, "")
    if not cookie or not (receipt := receipts.find(store, cookie.removesuffix(_SENT_AGAIN))):
        return
    if signed_out or urlsplit(receipt.path).path == own_path(request):
        request.state.receipt = receipt.model_copy(update={"secret": ""}) if signed_out else receipt
        request.state.sent_again = cookie.endswith(_SENT_AGAIN)


def _go_on(request: Request, receipt: Receipt, cookie: str) -> Response:
    response = redirect(request, receipt.path)
    set_cookie(request, response, RECEIPT_COOKIE, cookie, "/", seconds=60)
    return response


def _described(request: Request, page_id: str, form: FormData) -> str:
    fields = [
        (name, each if isinstance(each, str) else (each.filename, each.size))
        for name, each in form.multi_items()
    ]
    return json.dumps([page_id, own_path(request), request.url.query, fields])
