"""How the inner loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function, *freedoms: str) -> _Function:
    """Compile for one core on first use, and keep the machine code on disk."""
    fastmath = {"contract", "ninf", "nnan", "nsz", *freedoms}
    dispatcher = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
        dispatcher.enable_caching()
    return cast(_Function, dispatcher)


def compiled_sum(function: _Function) -> _Function:
    """`compiled`, and free to add the terms of a sum in any order."""
    return compiled(function, "reassoc")
