"""Running listeners' routes on the event loop, which carries a crowd better than threads do."""

from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import Any, TypeVar

T = TypeVar("T")


def on_event_loop(route: Callable[..., T], locks_study: bool = False) -> Callable[..., Awaitable[T]]:
    """Run a route or dependency by `Database.run_on_event_loop`, not in a thread. It must take `store`."""

    @wraps(route)
    async def run(**arguments: Any) -> T:
        result: T = await arguments["store"].database.run_on_event_loop(
            partial(route, **arguments), locks_study
        )
        return result

    return run
