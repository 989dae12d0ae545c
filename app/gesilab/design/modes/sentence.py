"""Open-set sentences: the listener types what they heard, and each keyword in it is scored.

The empty answer says that they understood nothing. An answer that is too long is stored like any other: the
page has asked for a shorter one, and the key makes sure that it does not pay.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from numpy.random import Generator

from gesilab.design.modes.base import ResponseMode
from gesilab.design.modes.spellings import KeywordSpellings
from gesilab.scoring.finders import Leniency
from gesilab.scoring.folding import in_capitals
from gesilab.scoring.keywords import capitalised
from gesilab.scoring.sentence_key import SentenceKey
from gesilab.scoring.splitting import is_unspaced

_RULES = {  # each as the methods give it when it is off, and when it is on
    "plurals": ("Plurals had to be right.", "Regular plurals and their singulars counted as the same."),
    "tense": ("The tense had to be right.", "Regular past tenses and their presents counted as the same."),
    "articles": ("No article stood for another.", "The articles a, an and the counted as the same."),
}


class SentenceMode(ResponseMode):
    item_noun = "sentence"
    scored_noun = "keyword"
    trial_s, part_s = 6, 1.8
    longest_answer = 500
    own_tables = ("keywords",)
    item_columns: ClassVar = {
        "alternatives": "Other spellings that count as right, each as keyword=spelling, parted by |.",
        "keywords": "The words that are scored, parted by spaces.",
    }

    @cached_property
    def key(self) -> SentenceKey:
        return SentenceKey(
            self.settings.language,
            tuple(word.text for word in self.words),
            tuple(tuple((each.text, *each.alternatives) for each in word.keywords) for word in self.words),
            Leniency(**self.settings.scoring.model_dump()),
        )

    @cached_property
    def spellings(self) -> KeywordSpellings:
        return KeywordSpellings(self.words, self.settings.word_count, self.key)

    @property
    def unit(self) -> str:
        """What the limit of an answer counts."""
        return "character" if is_unspaced(self.settings.language) else "word"

    @property
    def how_scored(self) -> list[str]:
        rules = self.settings.scoring.model_dump() if self.settings.language == "en" else {}
        return [
            f"The score was the number of keywords typed, in any order. Each typed {self.unit} counted once.",
            *(_RULES[name][is_used] for name, is_used in rules.items()),
            "The length of an answer was limited, and listeners could say that they had understood nothing.",
        ]

    def revealed(self, item: int) -> str:
        """All in capitals if those mark the keywords, so that nobody learns which words count."""
        text, language = self.words[item].text, self.settings.language
        return in_capitals(text, language) if capitalised(text, language) else text

    def missed(self, item: int, right: Sequence[bool]) -> list[str]:
        keywords = zip(self.words[item].keywords, right, strict=True)
        return [keyword.text for keyword, is_right in keywords if not is_right]

    def item_cells(self, item: int) -> list[str]:
        return [" ".join(each.text for each in self.words[item].keywords)]

    def answer_limit(self, item: int) -> int:
        return self.key.sentence(item).limit

    def fastest_answer_s(self, item_s: float) -> float:
        return max(super().fastest_answer_s(item_s), round(item_s / 2, 1))

    def require_valid(self, item: int, answer: str) -> None:
        self._require_kana_if_japanese(answer)

    def simulated_answer(self, item: int, right: Sequence[bool], random: Generator) -> str:
        """The right keywords, and now and then one of another sentence in place of a wrong one."""
        heard, guessed = [], []
        for keyword, is_right in zip(self.words[item].keywords, right, strict=True):
            if is_right:
                heard.append(keyword.text)
                guessed.append(keyword.text)
            elif random.random() < 1 / 3:
                others = self.words[int(random.integers(len(self.words)))].keywords
                guessed.append(others[random.integers(len(others))].text)
        is_as_wanted = self.key.marks(item, " ".join(guessed)) == tuple(right)
        return " ".join(guessed if is_as_wanted else heard)
