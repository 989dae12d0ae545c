"""A study's answer key. Every part of gesilab that asks whether an answer is right asks it here."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple


class Mark(NamedTuple):
    """The score of one answer."""

    right: tuple[bool, ...]  # for the word, for each keyword of a sentence, or for each place of a closed set
    partial: float  # from 0 to 1, and 1 exactly when all are right

    @property
    def n_correct(self) -> int:
        return sum(self.right)

    @property
    def n_scored(self) -> int:
        return len(self.right)

    @property
    def correct(self) -> bool:
        return all(self.right)


@dataclass(frozen=True)
class AnswerKey(ABC):
    """The right answers to a list of items, which are known by their index in the list.

    Each response mode has its own kind of key. Its fields hold all that a score depends on, in a form that
    JSON can hold, because stored results are made again when they change.

    Attributes:
        language: A code such as "en" or "ja".
    """

    language: str

    @abstractmethod
    def marks(self, item: int, answer: str) -> tuple[bool, ...]:
        """Whether each scored part of the item is right."""

    def is_right(self, item: int, answer: str) -> bool:
        return all(self.marks(item, answer))

    def score(self, item: int, answer: str) -> Mark:
        right = self.marks(item, answer)
        return Mark(right, partial=sum(right) / len(right))

    def guess_rate(self, item: int) -> float:
        """The share of the item's parts that a guess gets right, on average."""
        return 0.0
