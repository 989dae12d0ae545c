"""A study's answer key. Every part of gesilab that asks whether an answer is right asks it here."""

from dataclasses import dataclass
from functools import cached_property

from gesilab.scoring import variants
from gesilab.scoring.words import Score, fold, is_right, partial_credit


@dataclass(frozen=True)
class AnswerKey:
    """The right answers to a list of items, which are known by their index in the list.

    Two items that are variants of each other, such as Masse and Maße, are told apart by their spelling.

    Attributes:
        language: A code such as "en" or "ja".
        spellings: For each item, the word followed by its other right spellings.
    """

    language: str
    spellings: tuple[tuple[str, ...], ...]

    def score(self, item: int, answer: str) -> Score:
        if self.is_right(item, answer):
            return Score(correct=True, partial=1.0)
        return Score(correct=False, partial=partial_credit(answer, self.spellings[item], self.language))

    def is_right(self, item: int, answer: str) -> bool:
        """The same as `score(...).correct`, without the cost of working out partial credit."""
        return is_right(answer, self.spellings[item], self.language, self._items_by_word)

    def item_named(self, answer: str) -> int | None:
        """The item whose word, rather than one of its other spellings, this answer is."""
        if (spelled := self._items_by_word.get(fold(answer, self.language))) is not None:
            return spelled
        forms = variants.forms(answer, self.language)
        return min((self._items_by_form[form] for form in forms if form in self._items_by_form), default=None)

    @cached_property
    def _items_by_word(self) -> dict[str, int]:
        return {fold(word, self.language): item for item, (word, *_) in enumerate(self.spellings)}

    @cached_property
    def _items_by_form(self) -> dict[str, int]:
        return {
            form: item
            for item, (word, *_) in enumerate(self.spellings)
            for form in variants.accepted_forms(word, self.language)
        }
