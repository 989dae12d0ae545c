"""Whether a typed answer is the word that was spoken, and how near it came."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from gesilab.scoring import kana

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_][A-Za-z0-9]+)*")


@dataclass(frozen=True, slots=True)
class Score:
    """`partial` runs from 0 to 1, and is 1 exactly when the answer is `correct`."""

    correct: bool
    partial: float


def score_answer(answer: str, key: str, language: str = "en", alternatives: Iterable[str] = ()) -> Score:
    """Score a typed answer against the word that was spoken, ignoring case, width and punctuation.

    Args:
        answer: What the listener typed.
        key: The word that was spoken. A Japanese key must be written in kana.
        language: A code such as "en" or "ja".
        alternatives: Other spellings that count as right, such as homophones.

    Returns:
        Whether the answer is correct, and its partial credit. That is one minus the edit distance to the
        nearest right spelling, as a share of the longer of the two. It is counted in morae for "ja", and
        in letters for any other language.

    Raises:
        ValueError: If an argument is not text, or the key could not be typed.

    Example:
        >>> score_answer("Flour!", "flower", alternatives=["flour"])
        Score(correct=True, partial=1.0)
        >>> score_answer("cart", "card")
        Score(correct=False, partial=0.75)
    """
    if isinstance(alternatives, str) or not isinstance(alternatives, Iterable):
        raise ValueError(f"alternatives must be a list of words, not {alternatives!r}")
    typed, spellings = fold(answer, language), (key, *alternatives)
    accepted = [fold(word, language) for word in spellings]
    if not accepted[0]:
        raise ValueError(f"the key {key!r} holds no letters or digits")
    if language == "ja" and not kana.LETTERS.issuperset(accepted[0]):
        raise ValueError(f"a Japanese key must be written in kana, not {key!r}")
    if is_right(answer, spellings, language):
        return Score(correct=True, partial=1.0)
    units = kana.morae if language == "ja" else list
    partial = max(_similarity(units(typed), units(word)) for word in accepted if word)
    return Score(correct=False, partial=partial)


def is_right(answer: str, spellings: Iterable[str], language: str) -> bool:
    """Whether the answer is one of the spellings, once both are folded. An empty answer is never right."""
    typed = fold(answer, language)
    return bool(typed) and any(typed == fold(spelling, language) for spelling in spellings)


def fold(text: str, language: str) -> str:
    """Reduce text to the form in which answers and keys are compared.

    Case, width, punctuation and outer spaces go, and a run of inner spaces becomes one. For "ja", all
    spaces go, and kana becomes hiragana spelled by sound: ｶﾞｯｺｰ and がっこう both give がっこお.
    """
    if not isinstance(text, str):
        raise ValueError(f"answers, keys and alternatives must be text, not {text!r}")
    if not isinstance(language, str) or not _LANGUAGE_CODE.fullmatch(language):
        raise ValueError(f"language must be a code such as 'en' or 'ja', not {language!r}")
    return _fold_japanese(text) if language == "ja" else _fold_alphabet(text)


def is_kana(text: str) -> bool:
    """Whether the text holds nothing but kana, long-vowel marks, spaces and punctuation, in any width."""
    return kana.LETTERS.issuperset(fold(text, "ja"))


@lru_cache(maxsize=8192)
def _fold_japanese(text: str) -> str:
    return kana.spell_long_vowels(_without_punctuation(kana.to_hiragana(text)).casefold())


@lru_cache(maxsize=8192)
def _fold_alphabet(text: str) -> str:
    # Punctuation goes first: normalising would turn ´, a common apostrophe, into a space and an accent.
    return " ".join(unicodedata.normalize("NFKC", _without_punctuation(text)).casefold().split())


def _without_punctuation(text: str) -> str:
    """Keep spaces, letters, their marks and digits; symbols and invisible characters go too."""
    return "".join(char for char in text if char.isspace() or unicodedata.category(char)[0] in "LMN")


def _similarity(typed: Sequence[str], word: Sequence[str]) -> float:
    """One minus the Levenshtein distance as a share of the longer sequence."""
    above = list(range(len(word) + 1))
    for count, unit in enumerate(typed, start=1):
        row = [count]
        for column, wanted in enumerate(word):
            row.append(min(above[column] + (unit != wanted), above[column + 1] + 1, row[column] + 1))
        above = row
    return 1 - above[-1] / max(len(typed), len(word))
