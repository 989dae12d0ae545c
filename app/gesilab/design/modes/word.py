"""Open-set words: the listener types the one word that they heard, or a guess."""

from collections.abc import Sequence
from functools import cached_property

from numpy.random import Generator

from gesilab.design.modes.base import ResponseMode
from gesilab.design.modes.spellings import WordSpellings
from gesilab.errors import Refusal
from gesilab.scoring.word_key import WordKey


class WordMode(ResponseMode):
    item_noun = scored_noun = "word"
    scores_parts = False
    trial_s = 5
    longest_answer = 100

    @cached_property
    def key(self) -> WordKey:
        return WordKey(self.settings.language, tuple((word.text, *word.alternatives) for word in self.words))

    @cached_property
    def spellings(self) -> WordSpellings:
        return WordSpellings(self.words, self.settings.word_count, self.key)

    def require_valid(self, item: int, answer: str) -> None:
        if not answer.strip():
            raise Refusal("An answer is required, even if it is a guess.")
        self._require_kana_if_japanese(answer)

    def simulated_answer(self, item: int, right: Sequence[bool], random: Generator) -> str:
        other = self.words[int(random.integers(len(self.words)))].text
        if all(right):
            return self.words[item].text
        return other * 2 if self.key.is_right(item, other) else other
