"""What listeners hear and answer: a word, a sentence with its keywords, or an item of a closed set."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

ModeName = Literal["word", "sentence", "choices"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Keyword(_Stored):
    text: str
    alternatives: tuple[str, ...] = ()  # the other spellings that count as right
    listed_alternatives: tuple[str, ...] = ()  # those that the list gave

    def accepting(self, spellings: Iterable[str]) -> Self:
        """With these beside the list's own, which may differ between sentences, as they do for "read"."""
        alternatives = tuple(dict.fromkeys([*self.listed_alternatives, *spellings]))
        return self.model_copy(update={"alternatives": alternatives})


class ChoiceSet(_Stored):
    """One place of a closed-set item, such as the second of three digits."""

    choices: tuple[str, ...]
    answer: str


class Take(_Stored):
    """One talker's recording of an item."""

    talker: str | None
    file: str  # as the experimenter named it
    recording: str  # its key in the store


class Word(_Stored):
    """An item of any response mode."""

    text: str
    alternatives: tuple[str, ...] = ()  # the other spellings that count as right
    listed_alternatives: tuple[str, ...] = ()  # those that the word list gave
    file: str  # as the experimenter named it
    recording: str  # its key in the store
    group: str | None = None  # the balanced list that it belongs to
    familiarity: str | None = None
    label: str | None = None  # tells apart items that have the same text
    keywords: tuple[Keyword, ...] = ()  # of a sentence
    places: tuple[ChoiceSet, ...] = ()  # of a closed-set item
    talker: str | None = None  # who speaks in `file`
    other_takes: tuple[Take, ...] = ()

    @property
    def name(self) -> str:
        """What results call it. No two items of a study have the same name."""
        return self.label or self.text

    @property
    def other_spellings(self) -> list[str]:
        """All that count as right beside the item's own. Those of a keyword are written keyword=spelling."""
        of_keywords = (f"{each.text}={other}" for each in self.keywords for other in each.alternatives)
        return [*self.alternatives, *of_keywords]

    @property
    def takes(self) -> tuple[Take, ...]:
        return Take(talker=self.talker, file=self.file, recording=self.recording), *self.other_takes


def recordings_of(words: Iterable[Word]) -> list[str]:
    """The key of every talker's recording of these items, in order."""
    return [take.recording for word in words for take in word.takes]
