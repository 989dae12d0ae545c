"""Reading the table of `--pairs`, which names each test file's reference."""

import codecs
import csv
import io
from collections import Counter
from pathlib import Path

from gesilab.cli.models.pairing import Pair

_COLUMNS = "reference", "test", "system"
_ONLY_SYSTEM = "test"


def listed_pairs(table: Path) -> list[Pair]:
    """The table's pairs. Its paths are relative to its own folder."""
    pairs: dict[tuple[str, Path, Path], Pair] = {}
    names: Counter[tuple[str, str]] = Counter()
    for number, row in _rows(table):
        for column in _COLUMNS:
            if row.get(column) == "":
                raise ValueError(f"row {number} of {table} has an empty cell in the column {column}")
        system = row.get("system", _ONLY_SYSTEM)
        # A table that was written on Windows has backslashes in its paths.
        reference, test = (table.parent / row[column].replace("\\", "/") for column in ("reference", "test"))
        if (system, reference, test) in pairs:
            raise ValueError(f"row {number} of {table} repeats an earlier row")
        names[system, test.name] += 1
        name = test.name if names[system, test.name] == 1 else f"row-{number}-{test.name}"
        pairs[system, reference, test] = Pair(reference, test, system, Path(name))
    if not pairs:
        raise ValueError(f"{table} lists no pairs")
    return list(pairs.values())


def _rows(table: Path) -> list[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with its number as a spreadsheet shows it."""
    text = _text(table)
    for delimiter in ",;\t":
        try:
            lines = list(
                csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
            )
        except csv.Error as error:
            raise ValueError(f"{table} is not a CSV file: {error}") from error
        rows = [
            (n, [cell.strip() for cell in line]) for n, line in enumerate(lines, 1) if "".join(line).strip()
        ]
        for index, (_, cells) in enumerate(rows):  # there may be a title above the header
            header = [cell.lower() for cell in cells]
            if "reference" in header and "test" in header:
                if any(header.count(column) > 1 for column in _COLUMNS):
                    raise ValueError(f"{table} names a column twice. Give each pair a row of its own")
                padding = [""] * len(header)
                return [(n, dict(zip(header, row + padding, strict=False))) for n, row in rows[index + 1 :]]
    raise ValueError(f"a row at the top of {table} must name the columns reference and test")


def _text(table: Path) -> str:
    if not table.is_file():
        raise ValueError(f"{table} does not exist, or is not a file")
    data = table.read_bytes()
    try:
        return data.decode(
            "utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        )
    except UnicodeError:
        raise ValueError(f"{table} is not UTF-8 text. Save it as “CSV UTF-8”") from None
