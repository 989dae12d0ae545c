"""Limits on request rate, counted in memory by each server process."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv6Address, IPv6Network
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Request

from gesilab.errors import NotYet, TooFrequent

_MOST_WAITING = 100

T = TypeVar("T")


class Throttle:
    """At most `most` requests for each key in a window of `seconds`."""

    def __init__(self, most: int, seconds: float) -> None:
        self._most, self._seconds = most, seconds
        self._counts: Counter[str] = Counter()
        self._window_end = 0.0

    def count(self, key: str) -> None:
        if time.monotonic() > self._window_end:
            self._counts, self._window_end = Counter(), time.monotonic() + self._seconds
        self._counts[key] += 1
        if self._counts[key] > self._most:
            raise TooFrequent("Too many requests. Wait a minute and try again.", "too_frequent")

    @contextmanager
    def counting_failure(self, key: str) -> Iterator[None]:
        """The block counts while it runs, so parallel attempts gain nothing, and for good if it raises."""
        self.count(key)
        counts = self._counts
        yield
        counts[key] -= 1


class Throttles:
    def __init__(self) -> None:
        self.run = Throttle(1000, 10)  # for each listener, whatever address they share
        self.consent = Throttle(3000, 60)  # for each address: room for a whole campus behind one
        self.guesses = Throttle(10, 60)  # wrong passwords for one user, from one address or browser
        self.guessers = Throttle(30, 60)  # wrong passwords for any names, from one address
        self.hashing = CapacityLimiter(1)  # an Argon2 hash takes 64 MB and several threads
        self.hashes_asked_for = 0


def throttles(request: Request) -> Throttles:
    found: Throttles = request.app.state.throttles
    return found


def address(request: Request) -> str:
    """For counting only: it is never stored or logged. In IPv6, one subscriber has a whole /64."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        ip = IPv6Address(host)
        return str(ip.ipv4_mapped or IPv6Network((int(ip), 64), strict=False))
    return host


async def in_turn(request: Request, hashing: Callable[[], T]) -> T:
    """Run work that hashes a password. Those who wait hold none of the threads that serve listeners."""
    limits = throttles(request)
    if limits.hashes_asked_for > _MOST_WAITING:
        raise NotYet("Too many people are signing in. Try again in a moment.", "busy")
    limits.hashes_asked_for += 1
    try:
        return await to_thread.run_sync(hashing, limiter=limits.hashing)
    finally:
        limits.hashes_asked_for -= 1
