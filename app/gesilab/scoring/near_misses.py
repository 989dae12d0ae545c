"""What a listener seems to have typed for a keyword that they got wrong. It is for people to review."""

from collections.abc import Iterator
from functools import lru_cache

from gesilab.scoring.sentence_key import SentenceKey
from gesilab.scoring.words import fold, partial_credit

_LEAST_LIKENESS = 0.5


def near_misses(key: SentenceKey, item: int, answer: str) -> Iterator[tuple[int, str]]:
    """The number of each wrong keyword that has something like it in the answer, and that text.

    If one keyword is wrong and one word is left over, they need not be alike: so "ate" is found for "eight".
    """
    sentence = key.sentence(item)
    if not (strays := sentence.finder.strays(answer)) or sentence.surplus(answer):
        return
    wrong = [number for number, is_right in enumerate(sentence.marks(answer)) if not is_right]
    least = 0 if len(wrong) == len(strays) == 1 and sentence.finder.finds_words else _LEAST_LIKENESS
    for number in wrong:
        keyword = key.keywords[item][number][0]
        likeness, typed = max(
            _nearest(each, keyword, key.language, sentence.finder.finds_words) for each in strays
        )
        if likeness >= least:
            yield number, typed


@lru_cache(maxsize=65536)
def _nearest(stray: str, keyword: str, language: str, is_one_word: bool) -> tuple[float, str]:
    """How like the keyword the stray text is, or in an unspaced language the piece of it that is most so."""
    lengths = [] if is_one_word else range(max(1, len(keyword) - 1), len(keyword) + 2)
    pieces = {stray[start : start + length] for length in lengths for start in range(len(stray) - length + 1)}
    scored = [(_likeness(each, keyword, language), each) for each in sorted(pieces) or [stray]]
    return max(scored, key=lambda pair: (pair[0], -abs(len(pair[1]) - len(keyword))))


def _likeness(typed: str, keyword: str, language: str) -> float:
    """Swapped letters, as in "teh", count as two errors, which a short word could not otherwise afford."""
    is_shuffled = sorted(fold(typed, language)) == sorted(fold(keyword, language))
    return max(partial_credit(typed, [keyword], language), _LEAST_LIKENESS * is_shuffled)
