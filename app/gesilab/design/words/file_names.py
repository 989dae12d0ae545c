"""Telling words from codes, where no header says that something is a word: in file names above all."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"0|[1-9]\d*")


def codes_among(names: Sequence[str]) -> list[str]:
    """Those names, without their suffixes, that a listener could not be expected to type.

    A few numbers or hyphens among words are words, such as 7 and ice-cream. Where most names have them, they
    number the files or join a word to a label.
    """
    if look_like_codes(names):
        return [name for name in names if _is_code(name) or _may_be_code(name)] or list(names)
    return [name for name in names if _is_code(name)]


def look_like_codes(names: Sequence[str]) -> bool:
    """Whether most of the names are codes, or all have one label, as in "forest male" and "river male"."""
    parts = [name.casefold().split() or [""] for name in names]
    have_one_label = len(names) > 1 and any(len({each[end] for each in parts}) == 1 for end in (0, -1))
    return have_one_label or 2 * sum(_is_code(name) or _may_be_code(name) for name in names) > len(names)


def _is_code(name: str) -> bool:
    """Such as 001, w12 and B_forest."""
    return bool(re.search(r"[\d_]", name)) and not _NUMBER.fullmatch(name)


def _may_be_code(name: str) -> bool:
    return bool(_NUMBER.fullmatch(name) or re.search(r"\w ?[-.] ?\w", name))
