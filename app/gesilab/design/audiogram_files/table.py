"""Audiograms in a CSV, TSV or xlsx file."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from gesilab.auditory.hearing import SIDES, Side, Threshold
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
_SUMMARIES = {"mean", "groupmean", "average", "avg", "median", "total", "standarddeviation", "平均", "合計"}
_FURTHER_SUMMARIES = {"sd", "std", "stdev", "se", "sem", "min", "max", "minimum", "maximum", "n", "sum"}
_ONE_TABLE = "Give one table, with a column ear or type, or a sheet for each."


class _Header(NamedTuple):
    key: str  # the sheet or delimiter
    top: list[Row]  # the first rows
    at: int  # the header's index among them
    layout: Layout
    row: str = "Row"  # what a problem calls a row


def gather(path: Path, name: str, sheet: str | None, encoding: str) -> Gathered:
    gathered = Gathered(name)
    with sheets.readings(path, name, TABLE, encoding) as readings:
        for header in _find_headers(name, readings, sheet):
            _read_rows(gathered, header, readings[header.key])
    return gathered


def _find_headers(name: str, readings: dict[str, Iterator[RawRow]], sheet: str | None) -> list[_Header]:
    """The table's header, or two if a workbook has a sheet for each ear."""
    if sheet and sheets.is_workbook(name) and sheet not in readings:
        raise Refusal(f"{name} has no sheet named “{sheet}”, only {', '.join(readings)}.")
    keys = (
        [sheet] if sheet in readings and sheet else [key for key in readings if not label(key).is_other_test]
    )
    headers = sorted((_likeliest(key, readings[key]) for key in keys), key=_likelihood, reverse=True)
    best = headers[0].layout if headers else None
    if not best or not (best.thresholds or (best.by_role and best.problems)):
        raise Refusal(
            f"{name} has no columns of air-conduction thresholds. Head them with an ear and a frequency, "
            "such as R500 and L500, or with a frequency alone beside a column ear. Whatever stands under "
            "a title with a word such as bone, aided or SPL is skipped."
        )
    rivals = [each for each in headers if each.layout.likelihood[0]]
    found = _of_each_ear(name, rivals) if sheets.is_workbook(name) and len(rivals) > 1 else headers[:1]
    if problems := [
        problem_at(f"{each.row} {each.at + 1}", problem) for each in found for problem in each.layout.problems
    ]:
        raise Problems(problems)
    return found


def _likeliest(key: str, rows: Iterator[RawRow]) -> _Header:
    top = list(map(sheets.tidy_row, islice(rows, HEADER_WITHIN_ROWS))) or [[]]
    return max((_Header(key, top, at, layout(row, top[:at])) for at, row in enumerate(top)), key=_likelihood)


def _likelihood(header: _Header) -> tuple[bool, bool, int]:
    return header.layout.likelihood


def _of_each_ear(name: str, headers: list[_Header]) -> list[_Header]:
    sides = [label(each.key).side for each in headers]
    if len(headers) != len(SIDES) or set(sides) != set(SIDES):
        keys = ", ".join(each.key for each in headers)
        raise Refusal(f"{name} has audiograms on the sheets {keys}. Save one of them by itself.")
    return [
        _Header(key, top, at, layout(top[at], top[:at], side), f"The {side} ear's row")
        for (key, top, at, *_), side in zip(headers, sides, strict=True)
    ]


def _read_rows(gathered: Gathered, header: _Header, rest: Iterator[RawRow]) -> None:
    key, top, at, found, row_name = header
    numbered, faults = enumerate(chain(top[at + 1 :], rest), start=at + 2), dict[int, str]()
    participant, in_summary = "", False
    for number, raw in whole_rows(
        numbered, top[at], None if sheets.is_workbook(gathered.name) else key, faults
    ):
        if (row := sheets.tidy_row(raw)) == top[at]:  # a header may be repeated on each printed page
            continue
        where, filled = f"{row_name} {number}", [index for index, cell in enumerate(row) if cell]
        row += [""] * (found.width - len(row))
        if first := row[found.by_role["participant"]] or "".join(row[:1]):
            in_summary = _is_summary(first, in_summary)
        is_lone = len(filled) == 1 and filled[0] not in (found.by_role.get("ear"), *found.tests)
        if is_lone and _is_title(title := row[filled[0]]):
            gathered.note(where, f"“{title[:40]}” begins another table. {_ONE_TABLE}")
        elif not in_summary:
            participant = _read_row(gathered, where, row, found, participant)
    for number, fault in faults.items():
        gathered.note(f"{row_name} {number}", fault)


def _is_summary(text: str, follows_one: bool) -> bool:
    """Whether a row that begins so is about the group. Max or SD alone may be somebody."""
    word = re.sub(r"\(.*|[\W_]", "", text[:40].casefold())
    return word in _SUMMARIES or (follows_one and word in _FURTHER_SUMMARIES)


def _is_title(text: str) -> bool:
    """Whether a lone cell gives the ear or the test of the rows below it. AS or BC may be initials."""
    found = label(text)
    return (
        len(text) > 3
        and found.number is None
        and found.is_understood
        and bool(found.side or found.is_other_test)
    )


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
