"""Checking the completion codes that listeners handed in to their recruiter."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from gesilab.design.recruitment.mentions import Mentions, words
from gesilab.errors import Refusal

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # without those that look alike, such as O and 0
MOST_LINES = 10_000
_LENGTH = 8
_LOOKALIKE = re.compile(rf"(?<![A-Z0-9_-])[{CODE_LETTERS}]{{4}}-[{CODE_LETTERS}]{{4}}(?![A-Z0-9_-])")


class Verdict(NamedTuple):
    number: int  # of the line, from 1
    line: str
    code: str | None  # None where the line holds nothing like one
    status: Literal["valid", "unknown", "reused", "mismatched"]
    other_ids: tuple[str, ...] = ()  # of the listeners whom the line names in place of the code's owner


class _Line(NamedTuple):
    number: int
    text: str
    codes: list[str]  # those that belong to a listener
    rest: str  # the text without them
    named: list[str]  # recruiter IDs


def check(text: str, owners: Mapping[str, str], other_ids: Iterable[str] = ()) -> list[Verdict]:
    """A verdict on every code, and on every line without one.

    `owners` gives each true code's recruiter ID, and `other_ids` are those of listeners who have no code.
    Case, width, dashes, spaces and other text on the line do not matter. A code is valid on one line at most:
    the one that most clearly names its owner, or else the first that names no other listener.
    """
    texts = text.splitlines()
    if len(texts) > MOST_LINES:
        raise Refusal(f"Paste at most {MOST_LINES:,} lines at a time, not {len(texts):,}.")
    known, mentions = {_bare(code): code for code in owners}, Mentions([*owners.values(), *other_ids])
    lines = [_read(number, each, known, mentions) for number, each in enumerate(texts, 1) if each.strip()]

    rightful: dict[str, int] = {}
    claims = ((_doubt(line, owners[code]), line.number, code) for line in lines for code in line.codes)
    for (names_only_others, *_), number, code in sorted(claims):
        if not names_only_others:
            rightful.setdefault(code, number)

    verdicts = []
    for line in lines:
        for code in line.codes:
            others = () if owners[code] in line.named else tuple(line.named)
            verdict = Verdict(line.number, line.text, code, "mismatched", others)
            if code in rightful:
                verdict = verdict._replace(status="valid" if rightful[code] == line.number else "reused")
            verdicts.append(verdict)
        verdicts += [Verdict(line.number, line.text, each, "unknown") for each in _unknown(line, mentions)]
    return verdicts


def _read(number: int, text: str, known: Mapping[str, str], mentions: Mentions) -> _Line:
    plain = _plain(text)
    letters = list(re.finditer("[A-Z0-9]", plain))
    bare, codes, rest = "".join(each[0] for each in letters), [], list(plain)
    for first in range(len(bare) - _LENGTH + 1):
        if code := known.get(bare[first : first + _LENGTH]):
            codes.append(code)
            start, end = letters[first].start(), letters[first + _LENGTH - 1].end()
            rest[start:end] = " " * (end - start)
    without_codes = "".join(rest)
    return _Line(
        number, text.strip(), list(dict.fromkeys(codes)), without_codes, mentions.found_in(without_codes)
    )


def _doubt(line: _Line, owner: str) -> tuple[bool, ...]:
    """Sorts the lines that hold one code, from the likeliest to be its owner's to the least likely."""
    names_owner, names_others = owner in line.named, any(each != owner for each in line.named)
    return (
        names_others and not names_owner,
        not names_owner,
        not _fills_a_cell(owner, line.text),  # a copier hands in "bob-CODE" too, but not in bob's row
        not _fills_a_cell(owner, line.rest),
        names_others,
    )


def _fills_a_cell(recruiter_id: str, row: str) -> bool:
    return words(recruiter_id) in map(words, re.split("[\t,;]", _plain(row)))


def _unknown(line: _Line, mentions: Mentions) -> Iterable[str | None]:
    """The strings on the line that look like a code but belong to nobody, or None if it has no code at all.

    A line with other text is taken to hold only one code, because an ID can look like a code too.
    """
    lookalikes = [each for each in _LOOKALIKE.findall(line.rest) if not mentions.found_in(each)]
    if words(_LOOKALIKE.sub(" ", line.rest)):
        lookalikes = [] if line.codes else lookalikes[-1:]
    return dict.fromkeys(lookalikes if lookalikes or line.codes else [None])


def _plain(text: str) -> str:
    """Put the ASCII letters in upper case. Other letters stay, as upper case can lose their spelling."""
    return re.sub("[a-z]+", lambda letters: letters[0].upper(), unicodedata.normalize("NFKC", text))


def _bare(code: str) -> str:
    return code.replace("-", "")
