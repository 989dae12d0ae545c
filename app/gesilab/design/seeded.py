"""Random choices made by hashing, so that no library's upgrade can reshuffle a running study."""

import hashlib
import json
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def digest(*parts: object) -> str:
    """A 128-bit name for anything that JSON can hold."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()


def fraction(*seed: object) -> float:
    """A number from 0 up to 1."""
    return int(digest(*seed)[:13], 16) / 16**13


def chosen(options: Iterable[T], *seed: object) -> T:
    return shuffled(options, *seed)[0]


def shuffled(items: Iterable[T], *seed: object) -> list[T]:
    return [item for _, item in sorted(enumerate(items), key=lambda pair: digest(*seed, pair[0]))]


def shuffled_few(items: Iterable[T], *seed: object) -> list[T]:
    """Quicker than `shuffled`, as it takes one hash for all. That has enough bits for up to 25 items."""
    left, number, order = list(items), int(digest(*seed), 16), []
    while left:
        number, index = divmod(number, len(left))
        order.append(left.pop(index))
    return order
