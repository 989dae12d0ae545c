"""Lists of IDs or of studies' names, as people paste them."""

import re
from collections.abc import Iterable

_SEPARATORS = re.compile(r"[,;\t、，；]")  # no ID or name holds one of these


def one_by_one(entries: object) -> object:
    """Split the entries that hold several, such as "bad1, bad2". Anything but text is left to validation."""
    if not isinstance(entries, list | tuple):
        return entries
    return [part for entry in entries for part in _parts(entry)]


def _parts(entry: object) -> Iterable[object]:
    if isinstance(entry, str) and _SEPARATORS.search(entry):
        return filter(str.strip, _SEPARATORS.split(entry))
    return [entry]
