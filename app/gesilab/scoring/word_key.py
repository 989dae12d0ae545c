"""The answer key of a study of single words."""

from dataclasses import dataclass
from functools import cached_property

from gesilab.scoring import variants
from gesilab.scoring.answer_key import AnswerKey, Mark
from gesilab.scoring.words import fold, is_right, partial_credit


@dataclass(frozen=True)
class WordKey(AnswerKey):
    """Two items that are variants of each other, such as Masse and Maße, are told apart by their spelling.

    Attributes:
        spellings: For each item, the word followed by its other right spellings.
    """

    spellings: tuple[tuple[str, ...], ...]

    def marks(self, item: int, answer: str) -> tuple[bool, ...]:
        return (is_right(answer, self.spellings[item], self.language, self._items_by_word),)

    def score(self, item: int, answer: str) -> Mark:
        if self.is_right(item, answer):
            return Mark((True,), partial=1.0)
        return Mark((False,), partial_credit(answer, self.spellings[item], self.language))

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
