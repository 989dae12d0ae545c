"""Heavy work that someone waits for, done in a process of its own so that it holds up no listener."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import ParamSpec, TypeVar

from gesilab.errors import Problems, Refusal

P = ParamSpec("P")
T = TypeVar("T")

_turns = threading.Semaphore(2)  # each may take a gigabyte


def call(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The function's result. Its refusals come back as `Problems`."""
    context = multiprocessing.get_context("spawn")
    with _turns, ProcessPoolExecutor(1, context, initializer=os.nice, initargs=(10,)) as process:
        try:
            results, problems = process.submit(_outcome, partial(function, *args, **kwargs)).result()
        except BrokenProcessPool as error:
            raise Refusal("The work was stopped, perhaps for want of memory. Nothing was changed.") from error
    if problems:
        raise Problems(problems)
    return results[0]


def _outcome(work: Callable[[], T]) -> tuple[list[T], list[str]]:
    try:
        return [work()], []
    except Refusal as refusal:
        return [], str(refusal).splitlines()
