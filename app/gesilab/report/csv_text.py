"""Writing CSV that spreadsheets, pandas and R all read correctly."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import isnan

BOM = "\ufeff"  # without it, Excel garbles everything but ASCII
_ROWS_PER_CHUNK = 2000
_PLAIN = frozenset([int, type(None)])

# Spreadsheets that expect semicolons or tabs start a cell there too, and then a row at any line break.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])')


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield the table piece by piece. Text that a spreadsheet would run gets a leading apostrophe.

    True and False are 1 and 0; None and NaN are empty.
    """
    yield _lines([header])
    remaining = iter(rows)
    while chunk := _lines(islice(remaining, _ROWS_PER_CHUNK)):
        yield chunk


def csv_file(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Yield the table as the bytes of a UTF-8 file with a byte order mark."""
    for number, chunk in enumerate(csv_chunks(header, rows)):
        yield (chunk if number else BOM + chunk).encode()


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [each if type(each) in _PLAIN else _cell(each) for each in row] for row in rows
    )
    return text.getvalue()


@lru_cache(maxsize=8192, typed=True)  # most of a long table repeats a few values
def _cell(value: object) -> object:
    if isinstance(value, str):
        return _FORMULA.sub(_with_apostrophe, value)
    if isinstance(value, float):
        return None if isnan(value) else str(value + 0.0)  # which turns −0.0 into 0.0
    return int(value) if isinstance(value, bool) else value


def _with_apostrophe(cell_start: re.Match[str]) -> str:
    return cell_start[0] + "'"
