"""What every response mode provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from numpy.random import Generator

from gesilab.analysis.task import Answering, Task
from gesilab.design.items import Word
from gesilab.design.modes.spellings import Spellings
from gesilab.design.settings import StudySettings
from gesilab.errors import Refusal
from gesilab.scoring.answer_key import AnswerKey
from gesilab.scoring.choice_key import Pick
from gesilab.scoring.folding import is_kana


class ResponseMode(ABC):
    """A mode as one study uses it. Items are known by their index in `words`."""

    item_noun: ClassVar[str]  # what is heard in one trial, such as "sentence"
    scored_noun: ClassVar[str]  # what is counted as right or wrong, such as "keyword"
    scores_parts: ClassVar[bool] = True  # or else an answer is right or wrong as a whole
    trial_s: ClassVar[float]  # the time that is allowed for hearing and answering an item,
    part_s: ClassVar[float] = 0  # and more for each of its keywords or places
    longest_answer: ClassVar[int]  # in characters
    how_answered: ClassVar[str] = "typed each"  # for the report's methods
    own_tables: ClassVar[tuple[str, ...]] = ()  # the exported tables that other modes do not have
    item_columns: ClassVar[dict[str, str]] = {}  # what the table `words` adds or redefines, with meanings
    shows_answer: ClassVar[bool] = False  # if it is among those shown, so that any small hint gives it away

    def __init__(self, settings: StudySettings, words: Sequence[Word]) -> None:
        self.settings, self.words = settings, words

    @property
    @abstractmethod
    def key(self) -> AnswerKey: ...

    @property
    def spellings(self) -> Spellings | None:
        """What the Answers tab reviews. None if listeners type nothing."""
        return None

    @property
    def how_scored(self) -> list[str]:
        """What the report's methods say about the scoring."""
        return []

    def task(self, item: int) -> Task:
        word = self.words[item]
        return Task(len(word.keywords or word.places) or 1, self.key.guess_rate(item))

    @cached_property
    def average_task(self) -> Task:
        return Task.average(map(self.task, range(len(self.words))))

    @property
    def answering(self) -> Answering:
        return Answering(self.item_noun, self.scored_noun, self.average_task)

    def shown(self, item: int, seed: int) -> list[list[str]]:
        """The choices at each of the item's places, as the listener with this secret seed sees them.

        It is all that the browser learns of an item, so it must not depend on which choice is right.
        """
        return []

    def revealed(self, item: int) -> str:
        """What a listener is told that they heard, after answering a practice item."""
        return self.words[item].text

    def missed(self, item: int, right: Sequence[bool]) -> list[str]:
        """The parts that an answer lacks, if an experimenter cannot see them at a glance."""
        return []

    def item_cells(self, item: int) -> list[str]:
        """The item's values in the columns that `item_columns` adds."""
        return []

    def answer_limit(self, item: int) -> int:
        """How many words the page lets a listener type, if it counts them."""
        return 0

    def fastest_answer_s(self, item_s: float) -> float:
        """How soon after the start of an item of this length a listener can have heard enough to answer."""
        return 0.5

    def picks(self, item: int, answer: str, seed: int) -> list[Pick]:
        """What that listener picked among the choices at each place."""
        return []

    @abstractmethod
    def require_valid(self, item: int, answer: str) -> None:
        """Refuse what cannot be an answer to this item."""

    @abstractmethod
    def simulated_answer(self, item: int, right: Sequence[bool], random: Generator) -> str:
        """A valid answer that the key marks as `right`."""

    def _require_kana_if_japanese(self, answer: str) -> None:
        if self.settings.language == "ja" and not is_kana(answer):
            raise Refusal("The answer must be in kana.", "not_kana")
