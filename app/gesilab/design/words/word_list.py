"""Reading the rows of a list of words, sentences or closed sets, as people write them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gesilab.design.settings import MOST_WORDS, Speech
from gesilab.design.words import columns, file_names, sheets
from gesilab.design.words.columns import Columns, HasRecording
from gesilab.design.words.entries import Cells, Entry
from gesilab.design.words.sheets import Row
from gesilab.errors import Refusal

_WORD_LIST = sheets.Kind("a word list", most_bytes=5_000_000, most_columns=100)
_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]*)?(e[+-][0-9]+)?")
_BETWEEN_ALTERNATIVES = re.compile(r"[|;,/、｜，；\n]")


class _Table(NamedTuple):
    columns: Columns
    top: list[Row]  # the rows within which a header may be
    rest: Iterator[Row]


def read_word_list(
    path: Path,
    speech: Speech | None = None,
    name: str | None = None,
    has_recording: HasRecording = lambda _: False,
) -> list[Entry]:
    """The list's rows. Without a `file` column, each recording is named after its word."""
    name, speech = name or path.name, speech or Speech()
    with sheets.readings(path, name, _WORD_LIST, speech.encoding) as raw:
        readings: dict[str, Iterator[Row]] = {key: map(sheets.tidy_row, rows) for key, rows in raw.items()}
        table = _table(name, readings, speech.sheet, has_recording)
        _require_clear_header(name, table, has_recording)
        return _within_limit(name, list(islice(_entries(name, table), MOST_WORDS + 1)))


def from_file_names(name: str, files: Iterable[str]) -> list[Entry]:
    """The words of recordings that are named after them."""
    return _within_limit(name, [Entry(file, file, sheets.tidy(PurePosixPath(file).stem)) for file in files])


def file_name_problems(name: str, entries: list[Entry]) -> Iterator[str]:
    """Why the words that `from_file_names` gave cannot be the right answers, if they cannot."""
    if codes := file_names.codes_among([entry.text for entry in entries]):
        examples = " and ".join(f"“{code}”" for code in codes[:2])
        yield (
            f"{name} has no word list, so listeners would have to type its files' names, such as {examples}. "
            "Give a list with the columns `file` and `word`, or name each file after its word alone."
        )


def label(text: str | None) -> str | None:
    """A familiarity rank or a list's name, in which case, width and a number's spelling do not count."""
    folded = unicodedata.normalize("NFKC", text or "").casefold()
    return f"{float(folded.replace(',', '.')):.12g}" if _NUMBER.fullmatch(folded) else folded or None


def _table(
    name: str, readings: dict[str, Iterator[Row]], sheet: str | None, has_recording: HasRecording
) -> _Table:
    """Of the sheets, or of the ways to split a text's lines, the one that is most like a word list."""
    if sheet and sheets.is_workbook(name):
        if sheet not in readings:
            raise Refusal(f"{name} has no `sheet` named “{sheet}”, only {', '.join(readings)}.")
        readings = {sheet: readings[sheet]}
    tables, likeness = {}, {}
    for key, rows in readings.items():
        top = list(islice(rows, columns.HEADER_WITHIN_ROWS))
        if found := columns.find(top, has_recording):
            tables[key] = _Table(found, top, rows)
            likeness[key] = (len(found.by_role), found.header is not None)
    if not tables:
        raise Refusal(
            f"{name} has no column headed `word` or `sentence`. Give it a header row with that and `file`."
        )
    best = [key for key in tables if likeness[key] == max(likeness.values())]
    if len(best) > 1 and sheets.is_workbook(name):
        raise Refusal(f"{name} has word lists on the sheets {', '.join(best)}. Set `sheet` to one of them.")
    return tables[best[0]]


def _require_clear_header(name: str, table: _Table, has_recording: HasRecording) -> None:
    by_role, header = table.columns
    if header is None:
        return
    headings = [columns.heading(cell) for cell in table.top[header]]
    single = [headings[at] for role, at in by_role.items() if role in columns.HEADINGS]
    if twice := [each for each in single if headings.count(each) > 1]:
        raise Refusal(f"{name} has two columns headed `{twice[0]}`. Rename one.")
    for number, row in enumerate(table.top[:header], start=1):
        cell = _by_role(row, table.columns)
        if _text(cell, by_role) and columns.names_recording(cell.get("file", ""), has_recording):
            raise Refusal(f"{name} has a word in row {number}, above its header. Move the header to the top.")


def _entries(name: str, table: _Table) -> Iterator[Entry]:
    by_role, header = table.columns
    if header is None:
        headings, first, width = None, 0, max(by_role.values()) + 1
    else:
        headings, first, width = table.top[header], header + 1, len(table.top[header])
    for number, row in enumerate(chain(table.top[first:], table.rest), start=first + 1):
        if not row or not any((cell := _by_role(row, table.columns)).values()):
            continue
        if len(cell) > 1 and row == headings:  # repeated, as when lists are pasted one below the other
            continue
        text = _text(cell, by_role)
        alternatives = map(sheets.tidy, _BETWEEN_ALTERNATIVES.split(cell.get("alternatives", "")))
        yield Entry(
            f"{name}, row {number}",
            cell.get("file", "") if "file" in by_role else text,
            text,
            tuple(dict.fromkeys(filter(None, alternatives))),
            label(cell.get("familiarity")),
            label(cell.get("list")),
            overflows=any(row[width:]),
            talker=cell.get("talker") or None,
            label=cell.get("name") or None,
            cells=Cells(
                cell.get("sentence"),
                "" if "word" in by_role or "sentence" in by_role else cell.get("digits", ""),
                keywords=_series(cell, "keywords"),
                foils=_series(cell, "foils"),
                choices=_series(cell, "choices") or _as_one_set(_series(cell, "options")),
                parts=_series(cell, "parts"),
            ),
        )


def _text(cell: dict[str, str], by_role: dict[str, int]) -> str:
    texts = (cell.get(role, "") for role in ("word", "sentence", "digits") if role in by_role)
    return next(texts, " ".join(filter(None, _series(cell, "parts"))))


def _series(cell: dict[str, str], role: str) -> tuple[str, ...]:
    return tuple(text for name, text in cell.items() if name.startswith(f"{role}."))


def _as_one_set(options: tuple[str, ...]) -> tuple[str, ...]:
    return ("\n".join(options),) if any(options) else ()


def _by_role(row: Row, found: Columns) -> dict[str, str]:
    return {role: row[column] for role, column in found.by_role.items() if column < len(row)}


def _within_limit(name: str, entries: list[Entry]) -> list[Entry]:
    if not entries:
        raise Refusal(f"{name} holds no words.")
    if len(entries) > MOST_WORDS:
        raise Refusal(f"{name} has more than {MOST_WORDS:,} rows, which is the limit.")
    return entries
