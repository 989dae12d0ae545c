"""The cells of a closed set as people save them: several choices in one, and numbers that were rewritten."""

import re
import unicodedata
from statistics import multimode

from gesilab.design.words.entries import Entry, most, some_named

_SEPARATORS, _DOUBTFUL_SEPARATORS = ("\n", "[|｜]", "[;；]", "[,、，]"), ("/", r"\s")


def with_foils_apart(rows: list[Entry]) -> list[Entry]:
    """One cell may hold several. What is part of a right answer, as the comma of 1,000 is, separates none."""
    cells, answers = [cell for row in rows for cell in row.cells.foils if cell], "".join(r.text for r in rows)
    usual = [each for each in _DOUBTFUL_SEPARATORS if most(re.search(each, cell) for cell in cells)]
    if any(re.search(each, cell) for each in _SEPARATORS for cell in cells):
        usual = []
    between = "|".join(["\n", *(each for each in (*_SEPARATORS, *usual[:1]) if not re.search(each, answers))])
    return [
        row._replace(cells=row.cells._replace(foils=tuple(_split("\n".join(row.cells.foils), between))))
        for row in rows
    ]


def choices_in(cell: str) -> list[str]:
    """Split at the first kind of separator that the cell has, so that a choice may hold the later kinds."""
    found = (each for each in (*_SEPARATORS, *_DOUBTFUL_SEPARATORS) if re.search(each, cell))
    return _split(cell, next(found, "\n"))


def _split(cell: str, between: str) -> list[str]:
    return [each.strip() for each in re.split(between, cell) if each.strip()]


def with_plain_numbers(row: Entry) -> Entry:
    """Programs write 58 as 58.0, and Japanese keyboards as ５８."""

    def plain(cell: str) -> str:
        number = re.fullmatch(r"([0-9]+)(\.0+)?", unicodedata.normalize("NFKC", cell))
        return number[1] if number else cell

    return row._replace(
        text=plain(row.text), cells=row.cells._replace(parts=tuple(map(plain, row.cells.parts)))
    )


def with_leading_zeros(rows: list[Entry]) -> tuple[list[Entry], list[str]]:
    """A spreadsheet turns 058 into 58. That has happened if zeros occur in the list, but none comes first."""
    texts = [row.text for row in rows if row.text.isdecimal()]
    lacks_zeros = any("0" in text for text in texts) and not any(text.startswith("0") for text in texts)
    if not lacks_zeros or most(map(_is_one_choice, rows)):
        return rows, []
    usual = max(multimode(map(len, texts)))
    short = dict.fromkeys(text for text in texts if len(text) < usual)
    read_as = some_named(f"{text} as {text.zfill(usual)}" for text in short)
    return (
        [row._replace(text=row.text.zfill(usual)) if row.text in short else row for row in rows],
        [f"Spreadsheets drop leading zeros, so they are put back: {read_as}."] if short else [],
    )


def _is_one_choice(row: Entry) -> bool:
    """As 15 is beside 50, rather than a 1 and a 5."""
    listed = (*row.cells.parts, *(each for cell in row.cells.choices for each in choices_in(cell)))
    return any(row.cells.foils) or row.text in listed
