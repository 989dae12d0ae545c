"""The table that a model command prints: one row per file, with the settings that made it."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"


class Table:
    """Checks where it is to go when it is made, so that no work is done for nothing."""

    def __init__(
        self, columns: Sequence[str], settings: Mapping[str, object], form: Format | None, path: Path | None
    ) -> None:
        self._header, self._settings = (*columns, *settings, "error"), tuple(settings.values())
        self._form, self._path = form or Format.CSV, path
        if path:
            suffixes = [f".{each}" for each in ([form] if form else Format)]
            if path.suffix.lower() not in suffixes:
                raise ValueError(f"--output must end in {' or '.join(suffixes)}, not {path}")
            if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
                raise ValueError(f"{path} cannot be written: check that its folder exists and is writable")
            self._form = Format(path.suffix.lower()[1:])

    def write(self, results: Sequence[tuple[Sequence[object], str | None]]) -> None:
        """Write each file's values of the columns, and its error if it has one."""
        from gesilab.report.csv_text import BOM, csv_chunks

        rows = [(*values, *self._settings, error) for values, error in results]
        if self._form is Format.JSON:
            records = (json.dumps(dict(zip(self._header, row, strict=True))) for row in rows)
            text = "[\n  " + ",\n  ".join(records) + "\n]\n"
        else:
            text = "".join(csv_chunks(self._header, ([_cell(value) for value in row] for row in rows)))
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
