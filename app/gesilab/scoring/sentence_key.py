"""The answer key of a study of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from gesilab.scoring.answer_key import AnswerKey
from gesilab.scoring.finders import CharacterFinder, Leniency, Spellings, WordFinder
from gesilab.scoring.matching import best_match
from gesilab.scoring.splitting import is_unspaced, length_of

# An answer may be half as long again as its sentence, and always this much longer.
_SPARE_WORDS = 4
_SPARE_CHARACTERS = 8


class Sentence:
    """A sentence that is ready to score answers.

    Attributes:
        limit: The longest answer that is scored in full, as `length_of` counts.
    """

    def __init__(self, text: str, keywords: Sequence[Spellings], language: str, leniency: Leniency) -> None:
        self._language, self._count = language, len(keywords)
        self.finder: CharacterFinder | WordFinder
        if is_unspaced(language):
            self.finder, spare = CharacterFinder(text, keywords, language), _SPARE_CHARACTERS
        else:
            self.finder, spare = WordFinder(text, keywords, language, leniency), _SPARE_WORDS
        self.limit = self.finder.length + max(spare, self.finder.length // 2)

    def surplus(self, answer: str) -> int:
        return max(0, length_of(answer, self._language) - self.limit)

    def marks(self, answer: str) -> tuple[bool, ...]:
        """Whether each keyword is right. Each word past the limit cancels one, so that guesses do not pay."""
        surplus = self.surplus(answer)
        if surplus >= self._count:
            return (False,) * self._count
        right = best_match(self.finder.spans(answer))
        if not surplus:
            return right
        kept = [index for index, is_right in enumerate(right) if is_right][:-surplus]
        return tuple(index in kept for index in range(self._count))


@dataclass(frozen=True)
class SentenceKey(AnswerKey):
    """Each item is scored by its keywords.

    Attributes:
        sentences: The text of each item.
        keywords: For each keyword of each item, the keyword followed by its other right spellings.
    """

    sentences: tuple[str, ...]
    keywords: tuple[tuple[tuple[str, ...], ...], ...]
    leniency: Leniency

    def marks(self, item: int, answer: str) -> tuple[bool, ...]:
        return self.sentence(item).marks(answer)

    def sentence(self, item: int) -> Sentence:
        if item not in self._ready:
            self._ready[item] = Sentence(
                self.sentences[item], self.keywords[item], self.language, self.leniency
            )
        return self._ready[item]

    @cached_property
    def _ready(self) -> dict[int, Sentence]:
        """Each is made when it is first needed, because a listener's request must not wait for all."""
        return {}
