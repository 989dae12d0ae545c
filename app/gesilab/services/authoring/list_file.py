"""Writing a study's items as a list that gives the same items when it is read."""

from collections.abc import Iterable
from typing import NamedTuple

from gesilab.design.items import Take, Word
from gesilab.design.words.kinds import Kind
from gesilab.report.csv_text import csv_file


class Row(NamedTuple):
    file: str
    word: Word
    take: Take
    group: str | None


def written(kind: Kind, rows: Iterable[Row]) -> bytes:
    cells = [_cells(kind, row) for row in rows]
    header = list(dict.fromkeys(name for each in cells for name in each))
    return b"".join(csv_file(header, ([each.get(name) for name in header] for each in cells)))


def _cells(kind: Kind, row: Row) -> dict[str, str | None]:
    talker = {"talker": row.take.talker} if row.take.talker else {}
    return {
        "file": row.file,
        **kind.write(row.word),
        "familiarity": row.word.familiarity,
        "list": row.group,
    } | talker
