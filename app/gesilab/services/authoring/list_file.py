"""Writing a study's items as a list that gives the same items when it is read."""

from collections.abc import Iterable
from typing import NamedTuple

from gesilab.design.items import Take, Word
from gesilab.report.csv_text import csv_file


class Row(NamedTuple):
    file: str
    word: Word
    take: Take
    group: str | None


def written(rows: Iterable[Row]) -> bytes:
    cells = [_cells(row) for row in rows]
    header = list(dict.fromkeys(name for each in cells for name in each))
    return b"".join(csv_file(header, ([each.get(name) for name in header] for each in cells)))


def _cells(row: Row) -> dict[str, str | None]:
    talker = {"talker": row.take.talker} if row.take.talker else {}
    return {
        "file": row.file,
        **_answer(row.word),
        "familiarity": row.word.familiarity,
        "list": row.group,
    } | talker


def _answer(word: Word) -> dict[str, str]:
    if word.keywords:
        spellings = (f"{each.text}={other}" for each in word.keywords for other in each.listed_alternatives)
        keywords = " ".join(each.text for each in word.keywords)
        return {"sentence": word.text, "keywords": keywords, "alternatives": "|".join(spellings)}
    if word.places:
        cells = {"target": word.text, "item_name": word.name}
        for number, place in enumerate(word.places, start=1):
            between = "|" if {"|", "｜"}.isdisjoint("".join(place.choices)) else "\n"
            cells |= {f"place{number}": place.answer, f"choices{number}": between.join(place.choices)}
        return cells
    return {"word": word.text, "alternatives": "|".join(word.listed_alternatives)}
