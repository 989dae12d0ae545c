"""Audiograms in a CSV, TSV or xlsx file."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from gesilab.auditory.hearing import Side, Threshold
from gesilab.design.audiogram_files.gathering import Gathered, problem_at
from gesilab.design.audiogram_files.labels import label
from gesilab.design.audiogram_files.layout import Column, Layout, layout
from gesilab.design.audiogram_files.thresholds import threshold
from gesilab.design.words import sheets
from gesilab.design.words.columns import HEADER_WITHIN_ROWS
from gesilab.design.words.sheets import RawRow, Row
from gesilab.design.words.whole_rows import whole_rows
from gesilab.errors import Problems, Refusal

TABLE = sheets.Kind("a table of audiograms", most_bytes=10_000_000, most_columns=500)
_YES, _NO = ("1", "true", "yes", "y", "x", "nr"), ("", "0", "false", "no", "n", "na")


def gather(path: Path, name: str, sheet: str | None, encoding: str) -> Gathered:
    gathered, faults = Gathered(name), dict[int, str]()
    with sheets.readings(path, name, TABLE, encoding) as readings:
        key, top, at, found = _find_header(name, readings, sheet)
        numbered = enumerate(chain(top[at + 1 :], readings[key]), start=at + 2)
        participant = ""
        for number, raw in whole_rows(numbered, top[at], None if sheets.is_workbook(name) else key, faults):
            if (row := sheets.tidy_row(raw)) != top[at]:  # a header may be repeated on each printed page
                row += [""] * (found.width - len(row))
                participant = _read_row(gathered, f"Row {number}", row, found, participant)
    for number, fault in faults.items():
        gathered.note(f"Row {number}", fault)
    return gathered


def _find_header(
    name: str, readings: dict[str, Iterator[RawRow]], sheet: str | None
) -> tuple[str, list[Row], int, Layout]:
    """The sheet or delimiter, its first rows, the index of the header among them, and its layout."""
    if sheet and sheets.is_workbook(name) and sheet not in readings:
        raise Refusal(f"{name} has no sheet named “{sheet}”, only {', '.join(readings)}.")
    keys = (
        [sheet] if sheet in readings and sheet else [key for key in readings if not label(key).is_other_test]
    )
    tops = {key: list(map(sheets.tidy_row, islice(readings[key], HEADER_WITHIN_ROWS))) for key in keys}
    layouts = {(key, at): layout(row, top[:at]) for key, top in tops.items() for at, row in enumerate(top)}
    best = max(layouts, key=lambda place: layouts[place].likelihood, default=None)
    if not best or not (layouts[best].thresholds or (layouts[best].by_role and layouts[best].problems)):
        raise Refusal(
            f"{name} has no columns of air-conduction thresholds. Head them with an ear and a frequency, "
            "such as R500 and L500, or with a frequency alone beside a column ear."
        )
    rivals = dict.fromkeys(key for (key, _), each in layouts.items() if each.likelihood[0])
    if sheets.is_workbook(name) and len(rivals) > 1:
        raise Refusal(f"{name} has audiograms on the sheets {', '.join(rivals)}. Save one of them by itself.")
    (key, at), found = best, layouts[best]
    if found.problems:
        raise Problems([problem_at(f"Row {at + 1}", problem) for problem in found.problems])
    return key, tops[key], at, found


def _read_row(gathered: Gathered, where: str, row: Row, found: Layout, previous: str) -> str:
    """Add the row's thresholds, and return whose they are.

    Where a person has several rows, their ID may be in the first alone, as merged cells have it.
    """
    cells = {role: row[index] for role, index in found.by_role.items()}
    continues = bool(cells.get("ear") or cells.get("frequency"))
    participant = cells["participant"] or (previous if continues else "")
    given, problems = [], []
    is_other_test = any(
        label(text).is_other_test for text in (cells.get("ear", ""), *(row[at] for at in found.tests))
    )
    for column in () if is_other_test else found.thresholds:
        try:
            if value := _threshold(row[column.at], column, cells):
                given.append((_side(column, cells), column.frequency_hz or _frequency_hz(cells), value))
        except ValueError as error:
            problems.append(str(error))
    if not (given or problems or is_other_test):
        return participant
    if not participant:
        gathered.note(where, "it has no ID.")
        return participant
    person = gathered.person(participant, where)
    for problem in dict.fromkeys(problems):
        gathered.note(where, problem, person)
    gathered.add(where, person, given)
    return participant


def _threshold(text: str, column: Column, cells: dict[str, str]) -> Threshold | None:
    try:
        value = threshold(text)
    except ValueError as error:
        raise ValueError(f"{column.heading} {error}.") from None
    if (mark := cells.get("no_response", "").casefold()) in _NO or column.frequency_hz:
        return value
    if mark not in _YES or column.side:
        raise ValueError("no_response must be 1 or 0, in a table that has one threshold to a row.")
    return Threshold(value.level_db_hl if value else None, no_response=True)


def _side(column: Column, cells: dict[str, str]) -> Side:
    if column.side:
        return column.side
    if (ear := label(cells["ear"])).side and ear.is_understood:
        return ear.side
    raise ValueError(f"the ear must be right or left, not “{cells['ear'][:20]}”.")


def _frequency_hz(cells: dict[str, str]) -> int:
    if (found := label(cells["frequency"])).frequency_hz and found.is_understood:
        return found.frequency_hz
    raise ValueError(f"“{cells['frequency'][:20]}” is not one of an audiometer's frequencies.")
