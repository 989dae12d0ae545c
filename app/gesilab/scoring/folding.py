"""Folding: removing from text what is no part of a word's spelling, such as case and punctuation."""

import re
import unicodedata
from functools import lru_cache

from gesilab.scoring import kana

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_][A-Za-z0-9]+)*")
_WITH_DOTLESS_I = frozenset({"az", "tr"})
_LOWER_I = str.maketrans("Iİ", "ıi")


def fold(text: str, language: str) -> str:
    """Reduce text to its spelling. Two words of a list must differ in this form.

    Case, width, punctuation and outer spaces go, and a run of inner spaces becomes one. For "ja", all
    spaces go, and kana becomes hiragana spelled by sound: ｶﾞｯｺｰ and がっこう both give がっこお.
    """
    if not isinstance(text, str):
        raise ValueError(f"answers, keys and alternatives must be text, not {text!r}")
    if not isinstance(language, str) or not _LANGUAGE_CODE.fullmatch(language):
        raise ValueError(f"language must be a code such as 'en' or 'ja', not {language!r}")
    return _fold_japanese(text) if language == "ja" else _fold_alphabet(text, language)


def is_kana(text: str) -> bool:
    """Whether the text holds nothing but kana, long-vowel marks, spaces and punctuation, in any width."""
    return kana.LETTERS.issuperset(fold(text, "ja"))


def in_capitals(text: str, language: str) -> str:
    return (text.replace("i", "İ") if without_region(language) in _WITH_DOTLESS_I else text).upper()


def without_region(language: str) -> str:
    """Such as "fr" for "fr-CA"."""
    return language[:3].rstrip("-_")


@lru_cache(maxsize=8192)
def _fold_japanese(text: str) -> str:
    return kana.spell_long_vowels(without_punctuation(kana.to_hiragana(text)).casefold())


@lru_cache(maxsize=8192)
def _fold_alphabet(text: str, language: str) -> str:
    # Punctuation goes first: normalising would turn ´, a common apostrophe, into a space and an accent.
    text = unicodedata.normalize("NFKC", without_punctuation(text))
    if without_region(language) in _WITH_DOTLESS_I:
        text = text.translate(_LOWER_I)
    lower = "ß".join(part.casefold() for part in re.split("[ßẞ]", text))  # `casefold` would write ß as ss
    return " ".join(lower.split())


def without_punctuation(text: str) -> str:
    """Keep spaces, letters, their marks and digits; symbols and invisible characters go too."""
    return "".join(char for char in text if char.isspace() or unicodedata.category(char)[0] in "LMN")
