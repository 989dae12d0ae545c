"""Telling a table's whole rows from those that a separator or a quotation mark has broken."""

from collections.abc import Iterable, Iterator
from typing import cast

from gesilab.design.words import sheets
from gesilab.design.words.sheets import RawRow, Row

_TOO_WIDE = (
    "it has more cells than the header. Give every column a heading, and put quotes round a cell that holds "
    "the separator, such as a decimal comma."
)


def whole_rows(
    rows: Iterable[tuple[int, RawRow]], header: Row, delimiter: str | None, faults: dict[int, str]
) -> Iterator[tuple[int, RawRow]]:
    """The rows, each at least as wide as the header. Those that a text has split wrongly go to `faults`."""
    width = max(at for at, heading in enumerate(header) if heading) + 1
    for number, row in rows:
        if not row:
            continue
        if delimiter and len(row) > len(header) and any(sheets.tidy_row(row[len(header) :])):
            faults[number] = _TOO_WIDE
        elif delimiter and _swallows_rows(cast(Row, row), delimiter, width):
            faults[number] = "a quotation mark is not closed."
        else:
            yield number, row if len(row) >= width else [*row, *[None] * width]


def _swallows_rows(row: Row, delimiter: str, width: int) -> bool:
    """Whether a cell runs on over a line that has as many cells as a row."""
    if "\n" not in "".join(row):
        return False
    return any(line.count(delimiter) >= width - 1 for cell in row for line in cell.split("\n")[1:])
