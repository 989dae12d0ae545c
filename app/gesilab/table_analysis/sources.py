"""The columns of a file, a DataFrame or a mapping, as text.

A long table repeats a few values, so each column holds its distinct texts once, and each is parsed once.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sized
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gesilab.analysis.trials import Numbers
from gesilab.design.words import sheets
from gesilab.design.words.columns import HEADER_WITHIN_ROWS
from gesilab.design.words.sheets import RawRow, Row
from gesilab.design.words.whole_rows import whole_rows
from gesilab.errors import Refusal
from gesilab.table_analysis.headings import Layout, Mapped, candidates, layout

MOST_ROWS = 2_000_000
TABLE = sheets.Kind("a table of trials", most_bytes=500_000_000, most_columns=500)
_ROWS_PER_CHUNK = 500
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_MISSING_IN_PANDAS = frozenset({"nan", "<NA>", "NaT"})


class Column(NamedTuple):
    heading: str
    texts: list[str]
    codes: Numbers  # for each row, the index of its text


@dataclass(frozen=True)
class Source:
    """A table as it was given.

    Attributes:
        path: The file, if it is one.
        row_numbers: Each row's number as a spreadsheet shows it. A DataFrame's first row is 1.
        columns: The columns that are read, by their roles.
        selecting: The columns that select rows, by the names that they were asked for under.
        unused: The headings of the other columns.
        faults: What is wrong with whole rows, by their numbers.
    """

    name: str
    path: Path | None
    row_numbers: Numbers
    columns: dict[str, Column]
    selecting: dict[str, Column]
    unused: list[str]
    faults: dict[int, str]

    @property
    def folder(self) -> Path:
        """Where the paths of sound files start from."""
        return self.path.parent if self.path else Path()


class _Coder:
    """Gathers one column."""

    def __init__(self) -> None:
        self._code_of: dict[object, int] = defaultdict(count().__next__)
        self._codes = array("q")

    def add(self, cells: Iterable[object]) -> None:
        self._codes.extend(map(self._code_of.__getitem__, cells))

    def column(self, heading: str) -> Column:
        return Column(heading, list(map(cell_text, self._code_of)), np.array(self._codes, np.intp))


def cell_text(cell: object) -> str:
    """A cell as one line of text, with nothing in it that would steer a terminal or break a figure's file."""
    return _UNPRINTABLE.sub(" ", sheets.tidy(cell)).strip()


def from_file(
    path: Path, mapped: Mapped, selecting: Collection[str], sheet: str | None, encoding: str
) -> Source:
    if not path.is_file():
        raise Refusal(f"{path} does not exist, or is not a file.")
    with sheets.readings(path, path.name, TABLE, encoding) as readings:
        key, top, at = _find_header(path.name, readings, mapped, sheet)
        header = list(map(cell_text, top[at]))
        found = layout(path.name, header, mapped, selecting)
        coders, numbers, faults = {column: _Coder() for column in found.used}, array("q"), dict[int, str]()
        delimiter = None if sheets.is_workbook(path.name) else key
        numbered = enumerate(chain(top[at + 1 :], readings[key]), start=at + 2)
        rows = whole_rows(numbered, header, delimiter, faults)
        while chunk := list(islice(rows, _ROWS_PER_CHUNK)):
            numbers.extend(number for number, _ in chunk)
            _require_within_limit(path.name, len(numbers) + len(faults))
            for column, coder in coders.items():
                coder.add([row[column] for _, row in chunk])
    columns = {column: coder.column(header[column]) for column, coder in coders.items()}
    return Source(path.name, path, np.array(numbers, np.intp), *_arranged(found, columns), faults)


def from_columns(table: Any, mapped: Mapped, selecting: Collection[str]) -> Source:
    """From a pandas DataFrame, or a mapping from each heading to its column."""
    name = "The table"
    if not hasattr(table, "items"):
        raise Refusal(f"Give a path, a DataFrame or a mapping of columns, not a {type(table).__name__}.")
    given = list(table.items())
    header = [cell_text(heading) for heading, _ in given]
    found, columns = layout(name, header, mapped, selecting), {}
    for at in sorted(found.used):
        cells = given[at][1]
        if not isinstance(cells, Sized) or isinstance(cells, str | bytes | dict | set):
            raise Refusal(f"The column “{header[at]}” must be a list or an array, with a value for each row.")
        _require_within_limit(name, len(cells))
        coder = _Coder()
        coder.add(map(_plain, np.asarray(cells, object).tolist()))
        columns[at] = coder.column(header[at])
    lengths = {column.heading: len(column.codes) for column in columns.values()}
    if len(set(lengths.values())) > 1:
        each = ", ".join(f"{heading} has {length:,}" for heading, length in lengths.items())
        raise Refusal(f"The columns must have equally many rows, but {each}.")
    return Source(name, None, np.arange(max(lengths.values())) + 1, *_arranged(found, columns), {})


def _plain(cell: object) -> object:
    """A cell of a DataFrame as a workbook would hold it, with None for a missing value."""
    if isinstance(cell, str | int) or (isinstance(cell, float) and cell == cell):
        return cell
    return None if cell is None or str(cell) in _MISSING_IN_PANDAS else str(cell)


def _find_header(
    name: str, readings: dict[str, Iterator[RawRow]], mapped: Mapped, sheet: str | None
) -> tuple[str, list[Row], int]:
    """The sheet or delimiter, its first rows, and among these the header: the row that names most roles."""
    if sheet and sheets.is_workbook(name):
        if sheet not in readings:
            raise Refusal(f"{name} has no `sheet` named “{sheet}”, only {', '.join(readings)}.")
        readings = {sheet: readings[sheet]}
    tops = {
        key: list(map(sheets.tidy_row, islice(rows, HEADER_WITHIN_ROWS))) for key, rows in readings.items()
    }
    roles = {(key, at): candidates(row, mapped) for key, top in tops.items() for at, row in enumerate(top)}
    if not roles:
        raise Refusal(f"{name} is empty.")
    most = max(map(len, roles.values()))
    best = [place for place, found in roles.items() if len(found) == most]
    if most < 2:  # no row is much like a header, so the one with most cells is quoted in the refusal
        best = [max(best, key=lambda place: sum(map(bool, tops[place[0]][place[1]])))]
    if sheets.is_workbook(name) and len(rivals := dict.fromkeys(key for key, _ in best)) > 1:
        raise Refusal(f"{name} has trials on the sheets {', '.join(rivals)}. Set `sheet` to one of them.")
    key, at = best[0]
    return key, tops[key], at


def _arranged(
    found: Layout, columns: dict[int, Column]
) -> tuple[dict[str, Column], dict[str, Column], list[str]]:
    """The columns by role, those that select rows, and the headings of the rest."""
    return (
        {role: columns[at] for role, at in found.by_role.items()},
        {name: columns[at] for name, at in found.selecting.items()},
        [heading for at, heading in enumerate(found.header) if heading and at not in columns],
    )


def _require_within_limit(name: str, n_rows: int) -> None:
    if n_rows > MOST_ROWS:
        raise Refusal(f"{name} has more than {MOST_ROWS:,} rows, which is the limit.")
