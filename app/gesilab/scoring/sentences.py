"""The library's way to score one typed sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gesilab.scoring.finders import Leniency
from gesilab.scoring.folding import fold, without_region
from gesilab.scoring.keywords import keywords_of, without_variations
from gesilab.scoring.sentence_key import Sentence


@dataclass(frozen=True, slots=True)
class SentenceScore:
    """The score of one typed sentence.

    Attributes:
        n_correct, n_scored: Keywords right, and keywords spoken.
        keywords, right: Each keyword, and whether it is right.
        surplus: By how many words, or Japanese characters, the answer was too long. Each cancels a keyword.
    """

    n_correct: int
    n_scored: int
    keywords: tuple[str, ...]
    right: tuple[bool, ...]
    surplus: int


def score_sentence(
    typed: str,
    sentence: str,
    keywords: str | Sequence[str] | None = None,
    language: str = "en",
    *,
    alternatives: Mapping[str, Sequence[str]] | None = None,
    plurals: bool = False,
    tense: bool = False,
    articles: bool = False,
) -> SentenceScore:
    """Count the keywords of a sentence that a listener typed, in any order, using each typed word once.

    Words are compared as in `score_answer`. Also, "don't" is "do not", and 21 is "twenty one". An answer may
    have half as many words again as the sentence, and always four more. Each further word cancels a right
    keyword, so that typing many guesses does not pay.

    Args:
        typed: What the listener typed.
        sentence: What was spoken. In "(a/the) boy", either article is right.
        keywords: The words that count. Without them, those in capitals count, or if there are none, all.
            Japanese keywords must be written in kana.
        language: A code such as "en" or "ja".
        alternatives: For any keyword, other spellings that count as right, such as homophones.
        plurals: Whether "dogs" is right for "dog", and "dog" for "dogs".
        tense: Whether "walked" is right for "walk", and "walk" for "walked".
        articles: Whether "a", "an" and "the" are right for each other.

    Raises:
        ValueError: If an argument is not text, a keyword is not in the sentence, or a rule of English
            grammar is asked for in another language.

    Example:
        >>> score = score_sentence("the cold dogs slept", "The OLD DOG SLEPT on a MAT", plurals=True)
        >>> score.n_correct, score.n_scored, score.right
        (2, 4, (False, True, True, False))

    The three rules follow those of Autoscore: Borrie, Barrett and Yoho (2019), "Autoscore: An open-source
    automated tool for scoring listener perception of speech", J. Acoust. Soc. Am. 145, 392-399.
    """
    for text in (typed, sentence):
        fold(text, language)  # which refuses what is not text, or no language
    language = "ja" if without_region(language) == "ja" else language
    if (plurals or tense or articles) and without_region(language) != "en":
        raise ValueError(f"plurals, tense and articles are rules of English, not of {language!r}")
    sentence, variations = without_variations(sentence, language)
    found = keywords_of(sentence, keywords, language)
    others = _by_folded_keyword({} if alternatives is None else alternatives, language)
    for word, other in variations:
        others.setdefault(fold(word, language), []).append(other)
    spellings = [(each, *others.get(fold(each, language), ())) for each in found]
    ready = Sentence(sentence, spellings, language, Leniency(bool(plurals), bool(tense), bool(articles)))
    right = ready.marks(typed)
    return SentenceScore(sum(right), len(right), found, right, ready.surplus(typed))


def _by_folded_keyword(alternatives: Mapping[str, Sequence[str]], language: str) -> dict[str, list[str]]:
    if not isinstance(alternatives, Mapping) or any(
        isinstance(each, str) or not isinstance(each, Sequence) for each in alternatives.values()
    ):
        raise ValueError(f"alternatives must give a list of spellings for each keyword, not {alternatives!r}")
    return {
        fold(keyword, language): [each for each in spellings if fold(each, language)]
        for keyword, spellings in alternatives.items()
    }
