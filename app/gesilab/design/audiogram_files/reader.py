"""A file of audiograms, in any of the formats."""

from pathlib import Path, PurePath

from gesilab.design.audiogram_files import clarity, table
from gesilab.design.audiogram_files.gathering import Entry, Gathered
from gesilab.errors import Refusal

__all__ = ["MOST_BYTES", "Entry", "gather", "read"]

MOST_BYTES = table.TABLE.most_bytes


def read(
    path: Path, name: str | None = None, sheet: str | None = None, encoding: str = "utf-8"
) -> list[Entry]:
    """Everyone's audiogram, in the file's order. Anything that is wrong is raised as `Problems`, by row."""
    return gather(path, name, sheet, encoding).entries()


def gather(
    path: Path, name: str | None = None, sheet: str | None = None, encoding: str = "utf-8"
) -> Gathered:
    """What the file holds, for a caller who has problems of their own to add before `entries` lists them."""
    if not path.is_file():
        raise Refusal(f"{path} does not exist, or is not a file.")
    name = name or path.name
    if PurePath(name).suffix.lower() == ".json":
        return clarity.gather(path, name)
    return table.gather(path, name, sheet, encoding)
