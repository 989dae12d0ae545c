"""A list's rows, first as they were written and then as items."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gesilab.design.items import ChoiceSet, Keyword
from gesilab.design.words import columns
from gesilab.scoring.words import fold


class Cells(NamedTuple):
    """What a row says of a sentence or a closed set. A list may have several columns of each tuple."""

    sentence: str | None = None  # None if the list has no such column
    digits: str = ""
    keywords: tuple[str, ...] = ()
    foils: tuple[str, ...] = ()  # the wrong choices
    choices: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()  # the answer at each place, or one choice in each column


class Entry(NamedTuple):
    place: str  # where to look for it, such as "words.csv, row 7"
    file: str
    text: str
    alternatives: tuple[str, ...] = ()
    familiarity: str | None = None
    group: str | None = None
    overflows: bool = False  # it has more cells than the header
    talker: str | None = None
    label: str | None = None
    cells: Cells = Cells()
    keywords: tuple[Keyword, ...] = ()
    places: tuple[ChoiceSet, ...] = ()
    other_takes: tuple["Entry", ...] = ()  # the rows of the same item by other talkers

    @property
    def name(self) -> str:
        return self.label or self.text

    @property
    def takes(self) -> tuple["Entry", ...]:
        return self, *self.other_takes


class Items(NamedTuple):
    """What was made of a list."""

    entries: list[Entry]  # one for each item
    problems: list[str]
    remarks: list[str]


def unreadable(text: str, noun: str, longest: int) -> str | None:
    """Why this cell cannot be an item's text, if it cannot."""
    if not text:
        return f"the {noun} is missing."
    if len(text) > longest or re.search(r"[\x00-\x1f]", text):
        return f"the {noun} must be one line of up to {longest} characters, with no control characters."
    if "\ufffd" in text or re.fullmatch(r"#(N/A|[A-Z/0]+[!?])|\d{4}-\d\d-\d\d [\d:]{8}", text):
        return f"“{text}” is what another program has made of the {noun}. Type it again."
    if columns.has_audio_suffix(text):
        return f"“{text}” is a file's name. Give the {noun} that is spoken in it."
    return None


def untypable(text: str, noun: str, longest: int, language: str) -> str | None:
    """The same, for an item that listeners type."""
    if fault := unreadable(text, noun, longest):
        return fault
    if re.search(r"[(<\[（].*[)>\]）]|&\w+;", text):
        return f"“{text}” holds a note or markup, which no listener would type. Give the {noun} alone."
    if not fold(text, language):
        return f"“{text}” holds no letters or digits."
    if language == "en" and re.search("[ぁ-ゖ]", fold(text, "ja")):
        return f"“{text}” is Japanese, but the study's `language` is en. Set it to ja."
    return None


def most(flags: Iterable[object]) -> bool:
    """Whether more than half are true."""
    return sum(1 if flag else -1 for flag in flags) > 0


def some_named(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:10]) + (f" and {len(listed) - 10} more" if len(listed) > 10 else "")
