"""Checking the completion codes that listeners handed in to their recruiter."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from gesilab.design.recruitment.recruiters import fold_id
from gesilab.errors import Refusal

MOST_LINES = 10_000
_LENGTH = 8
_LOOKALIKE = re.compile(r"(?<![A-Z0-9_-])[A-Z0-9]{4}-[A-Z0-9]{4}(?![A-Z0-9_-])")
_NAMES = re.compile(r"[\w.@+-]+")


class Verdict(NamedTuple):
    number: int  # of the line, from 1
    line: str
    code: str | None  # None where the line holds nothing like one
    status: Literal["valid", "unknown", "reused"]


def check(text: str, owners: Mapping[str, str]) -> list[Verdict]:
    """A verdict on every code, and on every line without one. `owners` gives each true code's recruiter ID.

    Case, width, dashes, spaces and other text on the line do not matter. A code that comes more than once is
    valid on the first line that also names its owner, or else where it first comes.
    """
    lines = text.splitlines()
    if len(lines) > MOST_LINES:
        raise Refusal(f"Paste at most {MOST_LINES:,} lines at a time, not {len(lines):,}.")
    known, ids = {_bare(code): code for code in owners}, set(map(fold_id, owners.values()))
    found = [
        Verdict(number, line.strip(), code, "reused" if code in owners else "unknown")
        for number, line in enumerate(lines, start=1)
        if line.strip()
        for code in dict.fromkeys(_codes(line, known, ids)) or (None,)
    ]

    def is_anonymous(each: Verdict) -> bool:
        return fold_id(owners[each.code or ""]) not in _NAMES.findall(fold_id(each.line))

    rightful: dict[str | None, int] = {}
    for each in sorted((each for each in found if each.code in owners), key=is_anonymous):
        rightful.setdefault(each.code, each.number)
    return [
        each._replace(status="valid") if rightful.get(each.code) == each.number else each for each in found
    ]


def _codes(line: str, known: Mapping[str, str], ids: set[str]) -> Iterator[str]:
    """The true codes in a line, then whatever else is written like one and is not someone's ID."""
    bare = _bare(line)
    stretches = (bare[start : start + _LENGTH] for start in range(len(bare) - _LENGTH + 1))
    yield from (known[stretch] for stretch in stretches if stretch in known)
    yield from (each for each in _LOOKALIKE.findall(_plain(line)) if fold_id(each) not in ids)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper()


def _bare(text: str) -> str:
    return re.sub("[^A-Z0-9]", "", _plain(text))
