"""The spellings that count as right: of a study's words, or of its sentences' keywords.

Either is a target, known by its index in `targets`. A keyword is one target, however many sentences have it.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from gesilab.design.items import Keyword, Word
from gesilab.scoring.folding import fold, is_kana
from gesilab.scoring.near_misses import near_misses
from gesilab.scoring.sentence_key import SentenceKey
from gesilab.scoring.word_key import WordKey

_LONGEST_SPELLING = 100


class Target(NamedTuple):
    text: str
    items: tuple[int, ...]  # the test items that have it, once for each time that it is spoken
    accepted: tuple[str, ...]  # in the review
    listed: tuple[str, ...]  # by the list

    @classmethod
    def of(cls, items: Iterable[int], spoken: Sequence[Word] | Sequence[Keyword]) -> "Target":
        right = [(text, text in each.listed_alternatives) for each in spoken for text in each.alternatives]
        accepted = dict.fromkeys(text for text, is_listed in right if not is_listed)
        listed = dict.fromkeys(text for text, is_listed in right if is_listed)
        return cls(spoken[0].text, tuple(items), tuple(accepted), tuple(listed))


class Spellings(ABC):
    most_answers: ClassVar[int | None] = None  # that one look at the review can go through

    def __init__(self, words: Sequence[Word], test_count: int, language: str) -> None:
        self._words, self._test_count, self._language = words, test_count, language

    @property
    @abstractmethod
    def targets(self) -> Sequence[Target]: ...

    @property
    @abstractmethod
    def changed(self) -> dict[str, tuple[str, ...]]:
        """As `speech.alternatives`, what makes the same spellings from the list again."""

    @abstractmethod
    def misses(self, item: int, answer: str) -> Iterable[tuple[int, str]]:
        """The targets that the answer has wrong, each with what was typed for it."""

    @abstractmethod
    def accepting(self, target: int, spelling: str) -> tuple[Word, ...]:
        """The study's items, with this spelling right."""

    @abstractmethod
    def withdrawing(self, target: int, spelling: str) -> tuple[Word, ...]: ...

    def objection(self, target: int, spelling: str) -> str | None:
        """Why this cannot be a spelling of the target, if it cannot."""
        fits = len(spelling) <= _LONGEST_SPELLING and "\0" not in spelling
        if fits and fold(spelling, self._language) and (self._language != "ja" or is_kana(spelling)):
            return None
        return "A spelling needs letters or digits, and in a Japanese study must be kana."


class WordSpellings(Spellings):
    def __init__(self, words: Sequence[Word], test_count: int, key: WordKey) -> None:
        super().__init__(words, test_count, key.language)
        self._key = key

    @cached_property
    def targets(self) -> list[Target]:
        return [Target.of([item], [word]) for item, word in enumerate(self._words[: self._test_count])]

    @property
    def changed(self) -> dict[str, tuple[str, ...]]:
        return {
            each.text: each.alternatives
            for each in self._words
            if each.alternatives != each.listed_alternatives
        }

    def misses(self, item: int, answer: str) -> Iterable[tuple[int, str]]:
        return [] if self._key.is_right(item, answer) else [(item, answer.strip())]

    def accepting(self, target: int, spelling: str) -> tuple[Word, ...]:
        new = () if self._key.is_right(target, spelling) else (spelling,)
        return self._with(target, (*self._words[target].alternatives, *new))

    def withdrawing(self, target: int, spelling: str) -> tuple[Word, ...]:
        return self._with(
            target, tuple(each for each in self._words[target].alternatives if each != spelling)
        )

    def objection(self, target: int, spelling: str) -> str | None:
        if reason := super().objection(target, spelling):
            return reason
        if (other := self._key.item_named(spelling)) is not None and other != target:
            return f"“{self._words[other].text}” is another of the study's words, so it is no spelling."
        return None

    def _with(self, item: int, alternatives: tuple[str, ...]) -> tuple[Word, ...]:
        changed = self._words[item].model_copy(update={"alternatives": alternatives})
        return (*self._words[:item], changed, *self._words[item + 1 :])


class KeywordSpellings(Spellings):
    most_answers = 10_000

    def __init__(self, words: Sequence[Word], test_count: int, key: SentenceKey) -> None:
        super().__init__(words, test_count, key.language)
        self._key = key
        places: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for item, word in enumerate(words):
            for number, keyword in enumerate(word.keywords):
                places[fold(keyword.text, key.language)].append((item, number))
        self._places = list(places.values())  # those of the practice alone come last
        self._target_at = {place: target for target, each in enumerate(self._places) for place in each}

    @cached_property
    def targets(self) -> list[Target]:
        return [self._target(each) for each in self._places if each[0][0] < self._test_count]

    @property
    def changed(self) -> dict[str, tuple[str, ...]]:
        return {each.text: each.accepted for each in map(self._target, self._places) if each.accepted}

    def misses(self, item: int, answer: str) -> Iterable[tuple[int, str]]:
        found = near_misses(self._key, item, answer)
        return dict.fromkeys((self._target_at[item, number], typed) for number, typed in found)

    def accepting(self, target: int, spelling: str) -> tuple[Word, ...]:
        places = self._places[target]
        is_right = all(self._key.sentence(item).finder.spans(spelling)[number] for item, number in places)
        return self._with(target, [*self.targets[target].accepted, *[spelling] * (not is_right)])

    def withdrawing(self, target: int, spelling: str) -> tuple[Word, ...]:
        return self._with(target, [each for each in self.targets[target].accepted if each != spelling])

    def objection(self, target: int, spelling: str) -> str | None:
        if reason := super().objection(target, spelling):
            return reason
        for item, number in self._places[target]:
            finder = self._key.sentence(item).finder
            if finder.is_spoken(spelling) and not finder.spans(spelling)[number]:
                return f"“{spelling}” is itself spoken in “{self._words[item].text}”, so it is no spelling."
        return None

    def _target(self, places: Sequence[tuple[int, int]]) -> Target:
        keywords = [self._words[item].keywords[number] for item, number in places]
        return Target.of([item for item, _ in places if item < self._test_count], keywords)

    def _with(self, target: int, accepted: Sequence[str]) -> tuple[Word, ...]:
        words = list(self._words)
        for item, number in self._places[target]:
            keywords = list(words[item].keywords)
            keywords[number] = keywords[number].accepting(accepted)
            words[item] = words[item].model_copy(update={"keywords": tuple(keywords)})
        return tuple(words)
