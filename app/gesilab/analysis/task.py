"""What an item asks of a listener, as far as the statistics care."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gesilab.analysis.dependence import chance_in_one_trial

_ALIKE_GUESS_RATES = 0.03


class Task(NamedTuple):
    """The defaults are those of a single typed word.

    Attributes:
        n_scored: How many keywords or places are scored. That of an average item need not be whole.
        guess_rate: The chance that a guess at one of them is right.
    """

    n_scored: float = 1
    guess_rate: float = 0.0

    @classmethod
    def average(cls, tasks: Iterable[Self]) -> Self:
        counts, rates = np.transpose(list(tasks))
        return cls(float(counts.mean()), float(np.average(rates, weights=counts)))

    def draw(self, chance: float, correlation: float, random: np.random.Generator) -> list[bool]:
        """Whether each part is right in one trial, if each has this chance and they go together so much."""
        if (count := round(self.n_scored)) == 1:
            return [bool(random.random() < chance)]
        own_chance = chance_in_one_trial(chance, self.guess_rate, correlation, random.normal())
        return [bool(each) for each in random.random(count) < own_chance]


ONE_WORD = Task()


@dataclass(frozen=True)
class Answering:
    """How a study's items are answered. A sigmoid holds only for the way of answering that it was fitted on.

    Attributes:
        item_noun, scored_noun: What is heard in one trial, and what is counted as right or wrong.
        task: That of the average item.
    """

    item_noun: str = "word"
    scored_noun: str = "word"
    task: Task = ONE_WORD

    @property
    def guess_rate(self) -> float:
        return self.task.guess_rate

    @property
    def has_parts(self) -> bool:
        """Whether some items have several keywords or places."""
        return self.task.n_scored > 1

    def is_like(self, other: Self) -> bool:
        return (
            self.scored_noun == other.scored_noun
            and abs(self.guess_rate - other.guess_rate) < _ALIKE_GUESS_RATES
        )

    def __str__(self) -> str:
        return f"{self.scored_noun}s" + f" with a guess rate of {self.guess_rate:.0%}" * bool(self.guess_rate)


TYPED_WORDS = Answering()
