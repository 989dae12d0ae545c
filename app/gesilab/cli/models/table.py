"""The table that a model command prints or writes, as CSV or JSON."""

import json
import os
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

Row = dict[str, object]  # by column


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"


class Table:
    """A table for standard output, or for `path`. The path is checked at once, before any slow work."""

    def __init__(
        self, columns: Sequence[str], form: Format | None, path: Path | None, option: str = "--output"
    ) -> None:
        self._columns, self._form, self._path = columns, form or Format.CSV, path
        if path:
            suffixes = [f".{each}" for each in ([form] if form else Format)]
            if path.suffix.lower() not in suffixes:
                raise ValueError(f"{option} must end in {' or '.join(suffixes)}, not {path}")
            if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
                raise ValueError(f"{path} cannot be written: check that its folder exists and is writable")
            self._form = Format(path.suffix.lower()[1:])

    def write(self, rows: Sequence[Row]) -> None:
        """Write the table. A column that a row lacks is left empty."""
        from gesilab.report.csv_text import BOM, csv_chunks

        records = [{column: row.get(column) for column in self._columns} for row in rows]
        if self._form is Format.JSON:
            text = "[\n  " + ",\n  ".join(map(json.dumps, records)) + "\n]\n"
        else:
            text = "".join(csv_chunks(self._columns, (list(map(_cell, each.values())) for each in records)))
            text = BOM + text if self._path else text
        data = text.encode(errors="backslashreplace")  # a file's name need not be valid Unicode
        if self._path:
            self._path.write_bytes(data)
        else:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


def _cell(value: object) -> object:
    """An audiogram is written as `--audiogram` takes it."""
    if not isinstance(value, tuple):
        return value
    return " ".join(f"{each[0]:g}:{each[1]:g}" if isinstance(each, tuple) else f"{each:g}" for each in value)
