"""Heavy work that someone is waiting for, such as an export or checking an upload.

It runs in a process of its own at low priority. In a thread it would share the interpreter with the
listeners' requests, and hold them up. The function and its arguments must be picklable.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import AsyncIterator, Callable, Generator, Iterable
from contextlib import closing, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import ParamSpec, TypeVar

from anyio import to_thread

from gesilab.errors import Problems, Refusal

P = ParamSpec("P")
T = TypeVar("T")

# Each process is forked from one that has imported these, which takes milliseconds instead of seconds.
_PRELOADED = [
    "gesilab.auditory.whis",
    "gesilab.services.authoring.inputs.materials",
    "gesilab.services.export.bundle",
    "gesilab.services.export.tasks",
]
_calls_at_once = threading.Semaphore(2)  # each may take a gigabyte


def call(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Wait for the function's result. A refusal is raised as `Problems`, with one for each of its lines."""
    try:
        with _calls_at_once:
            [result] = _from_process(partial(_only_result, partial(function, *args, **kwargs)))
    except EOFError as error:
        raise Refusal("The work was stopped, perhaps for want of memory. Nothing was changed.") from error
    except Refusal as refusal:
        raise Problems(str(refusal).splitlines()) from refusal
    return result


async def stream(turns: asyncio.Semaphore, produce: Callable[[], Iterable[bytes]]) -> AsyncIterator[bytes]:
    """The pieces that `produce` yields, once one of the `turns` is free.

    An error before the first piece is raised here, while a response can still say so. If the process dies
    later, the iterator raises EOFError, so that a download that is cut short does not look complete.
    """

    async def pieces() -> AsyncIterator[bytes]:
        async with turns:
            with closing(_from_process(produce)) as made:
                take = partial(next, filter(None, made), b"")
                piece = await to_thread.run_sync(take)
                yield b""
                while piece:
                    yield piece
                    piece = await to_thread.run_sync(take)

    started = pieces()
    await anext(started)
    return started


def _from_process(produce: Callable[[], Iterable[T]]) -> Generator[T]:
    """Yield or raise here what `produce` yields or raises in a new process. Closing this ends the process."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_send, args=(theirs, produce), daemon=True)
    with theirs:
        process.start()
    try:
        while not isinstance(item := ours.recv(), Exception):
            yield item
        if not isinstance(item, StopIteration):
            raise item
    finally:
        process.kill()


def _send(pipe: Connection, produce: Callable[[], Iterable[object]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    os.nice(10)
    with suppress(BrokenPipeError):
        try:
            for item in produce():
                pipe.send(item)
            pipe.send(StopIteration())
        except Exception as error:
            error.add_note(traceback.format_exc())  # a traceback cannot be pickled
            pipe.send(error)


def _only_result(work: Callable[[], T]) -> list[T]:
    return [work()]
