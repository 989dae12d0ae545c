"""Finding recruiter IDs in free text, such as a row of a spreadsheet or a sentence."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from gesilab.design.recruitment.recruiters import fold_id

_JOINERS = "._@+-"  # between letters, they are part of a name: bob.smith is not bob


class Mentions:
    def __init__(self, recruiter_ids: Iterable[str]) -> None:
        self._ids: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for each in recruiter_ids:
            self._ids[words(each)].append(each)
        self._lengths = sorted({len(each) for each in self._ids if each}, reverse=True)

    def found_in(self, text: str) -> list[str]:
        """The IDs in the text. The longest counts, so that Mary Jane is not also taken for Mary."""
        given, start, found = words(text), 0, list[str]()
        while start < len(given):
            stretches = (given[start : start + length] for length in self._lengths)
            name = next((each for each in stretches if each in self._ids), None)
            found += self._ids[name] if name else []
            start += len(name) if name else 1
        return list(dict.fromkeys(found))


def words(text: str) -> tuple[str, ...]:
    """Split text into words, ignoring case, width and punctuation.

    In scripts that are written without spaces, each letter counts as a word.
    """
    stripped = (each.strip(_JOINERS) for each in "".join(map(_spaced, fold_id(text))).split())
    return tuple(filter(None, stripped))


@lru_cache(maxsize=4096)
def _spaced(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf":  # invisible
        return ""
    if category[0] not in "LMN" and character not in _JOINERS:
        return " "
    is_unspaced = unicodedata.east_asian_width(character) == "W" or "\u0e00" <= character <= "\u0eff"
    return f" {character} " if is_unspaced else character  # Chinese, Japanese, Korean, Thai and Lao
