"""Whether a typed answer is the word that was spoken, and how near it came."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from gesilab.scoring import kana
from gesilab.scoring.folding import fold, is_kana
from gesilab.scoring.variants import is_variant

__all__ = ["Score", "fold", "is_kana", "is_right", "partial_credit", "score_answer"]


@dataclass(frozen=True, slots=True)
class Score:
    """`partial` runs from 0 to 1, and is 1 exactly when the answer is `correct`."""

    correct: bool
    partial: float


def score_answer(answer: str, key: str, language: str = "en", alternatives: Iterable[str] = ()) -> Score:
    """Score a typed answer against the word that was spoken.

    Case, width and punctuation do not count. Nor do the differences that the language's writers take for the
    same word, such as 8 for "eight", or Tuer for "Tür".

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
    spellings = (key, *alternatives)
    accepted = [fold(word, language) for word in spellings]
    if not accepted[0]:
        raise ValueError(f"the key {key!r} holds no letters or digits")
    if language == "ja" and not is_kana(key):
        raise ValueError(f"a Japanese key must be written in kana, not {key!r}")
    if is_right(answer, spellings, language):
        return Score(correct=True, partial=1.0)
    return Score(correct=False, partial=partial_credit(answer, spellings, language))


def is_right(answer: str, spellings: Sequence[str], language: str, other_words: Container[str] = ()) -> bool:
    """Whether the answer is one of the spellings or a variant of one. An empty answer is never right.

    `other_words` are the folded words of the same list. An answer that spells one of them is taken for that
    word, and not for a variant: so Masse is right for Maße only in a list without Masse.
    """
    if not (typed := fold(answer, language)):
        return False
    if any(typed == fold(spelling, language) for spelling in spellings):
        return True
    return typed not in other_words and any(is_variant(answer, spelling, language) for spelling in spellings)


def partial_credit(answer: str, spellings: Iterable[str], language: str) -> float:
    """How near a wrong answer came to the nearest of the spellings."""
    units = kana.morae if language == "ja" else list
    typed, accepted = fold(answer, language), (fold(spelling, language) for spelling in spellings)
    return max(_similarity(units(typed), units(word)) for word in accepted if word)


def _similarity(typed: Sequence[str], word: Sequence[str]) -> float:
    """One minus the Levenshtein distance as a share of the longer sequence."""
    above = list(range(len(word) + 1))
    for count, unit in enumerate(typed, start=1):
        row = [count]
        for column, wanted in enumerate(word):
            row.append(min(above[column] + (unit != wanted), above[column + 1] + 1, row[column] + 1))
        above = row
    return 1 - above[-1] / max(len(typed), len(word))
