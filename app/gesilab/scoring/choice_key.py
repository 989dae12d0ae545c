"""The key of a closed set. An item has one or more places, and the listener picks one choice at each.

An answer is stored as one text. With one place, it is the choice as it stands. With several, it is the
choices with spaces between them, and a choice that holds a space or a double quote is quoted as in CSV.
`static/listener/modes/choices.js` writes the same text.
"""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import starmap
from operator import eq
from statistics import fmean
from typing import NamedTuple

from gesilab.scoring.answer_key import AnswerKey


class Pick(NamedTuple):
    """What a listener chose at one place. Positions count from 1, in the order that they were shown."""

    spoken: str
    chosen: str
    spoken_position: int
    chosen_position: int
    n_choices: int


@dataclass(frozen=True)
class ChoiceKey(AnswerKey):
    """Choices are compared exactly as they are written, because listeners do not type them.

    Attributes:
        spoken: For each item, the right choice at each place.
        n_choices: For each item, how many choices each place has.
    """

    spoken: tuple[tuple[str, ...], ...]
    n_choices: tuple[tuple[int, ...], ...]

    def marks(self, item: int, answer: str) -> tuple[bool, ...]:
        pairs = zip(self.spoken[item], self.chosen(item, answer), strict=True)
        return tuple(starmap(eq, pairs))

    def guess_rate(self, item: int) -> float:
        return _guess_rate(self.n_choices[item])

    def chosen(self, item: int, answer: str) -> list[str]:
        return as_choices(answer, len(self.spoken[item]))


@cache
def _guess_rate(n_choices: tuple[int, ...]) -> float:
    return fmean(1 / count for count in n_choices)


def as_choices(answer: str, n_places: int) -> list[str]:
    """The choices that an answer is made of."""
    return [answer] if n_places == 1 else next(csv.reader([answer], delimiter=" "))


def as_answer(chosen: Sequence[str]) -> str:
    """The text that stands for these choices."""
    return chosen[0] if len(chosen) == 1 else " ".join(map(_quoted, chosen))


def _quoted(choice: str) -> str:
    return '"' + choice.replace('"', '""') + '"' if " " in choice or '"' in choice else choice
