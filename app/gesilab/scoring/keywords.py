"""Which words of a sentence are its keywords."""

import re
from collections.abc import Sequence

from gesilab.scoring.finders import Leniency
from gesilab.scoring.folding import fold, is_kana, without_region
from gesilab.scoring.matching import best_match
from gesilab.scoring.sentence_key import Sentence
from gesilab.scoring.splitting import is_unspaced, words_in

_ABBREVIATION = re.compile(r"[B-DF-HJ-NP-TV-XZ]+|(.\.)+.|AI|AM|EU|FBI|ID|OK|UFO|UK|UN|US|USA|USB|VIP")
_ONE_WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)?"
_VARIATION = re.compile(rf"\( *{_ONE_WORD}(?: */ *{_ONE_WORD})+ *\)|\b{_ONE_WORD}(?:/{_ONE_WORD})+")


def without_variations(sentence: str, language: str) -> tuple[str, list[tuple[str, str]]]:
    """The sentence as it is spoken, and each word of it paired with another that may stand for it.

    Lists such as the HINT's write these as in "(A/The) boy (is/was) late", with the spoken word first.
    """
    pairs: list[tuple[str, str]] = []

    def spoken(variation: re.Match[str]) -> str:
        first, *others = words_in(variation[0])
        pairs.extend((first, other) for other in others)
        return first

    return sentence if is_unspaced(language) else _VARIATION.sub(spoken, sentence), pairs


def keywords_of(sentence: str, listed: str | Sequence[str] | None, language: str) -> tuple[str, ...]:
    """The listed keywords, or else the words in capitals, or else every word.

    Raises:
        ValueError: If there is none, or one could not be scored, because it is not in the sentence or, in
            Japanese, not in kana.
    """
    if not (fold(sentence, language) and words_in(sentence)):
        raise ValueError(f"the sentence {sentence!r} holds no letters or digits")
    if not isinstance(listed, str | Sequence | None):
        raise ValueError(f"keywords must be a list of words, not {listed!r}")
    keywords = words_of(listed, language) if isinstance(listed, str) else tuple(listed or ())
    if language == "ja" and not keywords and not (is_kana(sentence) and len(sentence.split()) > 1):
        raise ValueError(
            "a Japanese sentence needs keywords in kana, or to be in kana with spaces between words"
        )
    if not keywords:
        if is_unspaced(language) and len(words_of(sentence, language)) == 1:
            raise ValueError(f"the sentence {sentence!r} needs keywords, as no spaces show its words")
        marked = () if is_in_capitals(sentence) else capitalised(sentence, language)
        return marked or words_of(sentence, language)
    for keyword in keywords:
        if not fold(keyword, language):
            raise ValueError(f"the keyword {keyword!r} holds no letters or digits")
        if language == "ja" and not is_kana(keyword):
            raise ValueError(f"a Japanese keyword must be written in kana, not {keyword!r}")
    if language != "ja" or is_kana(sentence):  # the reading of kanji is not known
        _require_in(sentence, keywords, language)
    return keywords


def words_of(sentence: str, language: str) -> tuple[str, ...]:
    if language == "ja":  # a hyphen or a tilde is a long vowel, and so a part of its word
        pieces = re.split(r"[\s,.;|/!?｜、。，．；／・！？「」]+", sentence)
        return tuple(piece for piece in pieces if fold(piece, language))
    return tuple(words_in(sentence))


def capitalised(sentence: str, language: str) -> tuple[str, ...]:
    """The words that capitals mark as keywords, as in "The OLD DOG SLEPT on a MAT".

    There are none if only abbreviations such as TV are in capitals. "I" is never marked, nor is a single
    letter that begins a sentence.
    """
    marked = []
    for clause in re.split(r"[.!?:]\s+(?=[\"“‘']?\w\b)", sentence):
        for place, word in enumerate(words_in(clause)):
            pieces = re.split("-" if without_region(language) == "en" else "['-]", word)
            for piece in [word] if is_in_capitals(word) else pieces:
                stem = piece if is_in_capitals(piece) else piece.partition("'")[0]  # as in DOG's
                if is_in_capitals(stem) and (len(stem) > 1 or (place > 0 and stem == word != "I")):
                    marked.append(piece)
    is_marked = any(len(each) > 1 and not _ABBREVIATION.fullmatch(each.partition("'")[0]) for each in marked)
    return tuple(marked) if is_marked else ()


def is_in_capitals(text: str) -> bool:
    return text.replace("ß", "").isupper()  # ß is often left as it is, as in GROß


def _require_in(sentence: str, keywords: Sequence[str], language: str) -> None:
    spans = Sentence(sentence, [[each] for each in keywords], language, Leniency()).finder.spans(sentence)
    for keyword, found, is_right in zip(keywords, spans, best_match(spans), strict=True):
        if not is_right:
            where = "listed more often than it is spoken" if found else "not in the sentence"
            raise ValueError(f"the keyword {keyword!r} is {where}")
