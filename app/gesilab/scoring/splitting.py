"""Splitting a sentence, or an answer to one, into its words."""

import re
import unicodedata
from functools import lru_cache

from gesilab.scoring.folding import without_region
from gesilab.scoring.variants import SPACES_NEVER_COUNT

_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ´`′", "'"))
_LETTERS = r"[^ '.,-]+"
_RUN_OF_LETTERS = re.compile(_LETTERS)
_INITIALS = r"(?:[A-Za-z]\.)+[A-Za-z](?![^ .,])"  # as in p.m.
_WITHIN_A_WORD = r"['-]|(?<=\d)\.(?=\d)|(?<=\d),(?=\d{3}(?!\d))"  # as in don't, x-ray, 1.5 and 1,000
_WORD = re.compile(rf"{_INITIALS}|{_LETTERS}(?:(?:{_WITHIN_A_WORD}){_LETTERS})*")


def is_unspaced(language: str) -> bool:
    """Whether spaces cannot be relied on to part the language's words."""
    return without_region(language) in SPACES_NEVER_COUNT | {"ja"}


def words_in(text: str) -> list[str]:
    """The words as they are written. Punctuation parts them as a space does, so "dog,cat" is two."""
    return _WORD.findall(_cleaned(text))


def length_of(text: str, language: str) -> int:
    """How much was typed: in characters if the language is unspaced, and else in words.

    A hyphen or an apostrophe starts a new word here, so that neither can string guesses together.
    static/listener/modes/sentence.js counts in the same way.
    """
    runs = _RUN_OF_LETTERS.findall(_cleaned(text))
    return sum(map(len, runs)) if is_unspaced(language) else len(runs)


@lru_cache(maxsize=16)  # an answer is first measured, and then split
def _cleaned(text: str) -> str:
    if text.isascii():
        return text.translate(_KEPT_OF_ASCII)
    # Apostrophes come first: normalising would turn ´ into a space and an accent.
    return "".join(map(_kept, unicodedata.normalize("NFKC", text.translate(_APOSTROPHES))))


@lru_cache(maxsize=8192)
def _kept(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LMN" or character in "'.,":
        return character
    return "-" if character in "-‐–" else "" if category == "Cf" else " "


_KEPT_OF_ASCII = "".join(_kept(chr(code).translate(_APOSTROPHES)) for code in range(128))
