"""Finding keywords in an answer: among its words, or in an unspaced language among its characters."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gesilab.scoring import english, kana, variants
from gesilab.scoring.folding import fold, is_kana, without_punctuation, without_region
from gesilab.scoring.matching import Span
from gesilab.scoring.splitting import length_of, words_in

Spellings = Sequence[str]  # a keyword, followed by its other right spellings

_SHORTEST_IN_A_COMPOUND = 3  # letters, as for single words
_CHARACTERS_PER_KANJI = 2
_MOST_NUMERALS = 16  # of one answer that are tried in words, because spelling one out is slow
_NUMERAL = re.compile(r"\d{2,}")


@dataclass(frozen=True)
class Leniency:
    """The differences of English grammar that do not make a keyword wrong."""

    plurals: bool = False
    tense: bool = False
    articles: bool = False

    def allowed_for(self, word: str) -> set[str]:
        articles = english.ARTICLES if self.articles and word in english.ARTICLES else ()
        return english.with_other_endings(word, self.plurals, self.tense).union(articles)


class _Part(NamedTuple):
    """A word that cannot be split further. "don't", "21" and "ice-cream" have two each."""

    text: str
    letters: str  # folded, to be joined with those of its neighbours


class WordFinder:
    """Finds keywords among the typed words. A span counts the parts of those words."""

    finds_words = True

    def __init__(
        self, sentence: str, keywords: Sequence[Spellings], language: str, leniency: Leniency
    ) -> None:
        self._language, self._count = language, len(keywords)
        spoken = [part for word in words_in(sentence) for part in _parts(word, language)]
        self.length = max(len(spoken), length_of(sentence, language))
        self._spoken = {part.letters for part in spoken}
        self._neighbours = set(pairwise(part.letters for part in spoken))
        self._compounds = {
            first.letters + second.letters: (first, second)
            for first, second in pairwise(spoken)
            if min(len(first.letters), len(second.letters)) >= _SHORTEST_IN_A_COMPOUND
        }
        self._keywords_by_form: defaultdict[str, set[int]] = defaultdict(set)
        for index, spellings in enumerate(keywords):
            for form in set().union(*(_accepted(each, language, leniency) for each in spellings)):
                self._keywords_by_form[form].add(index)
        joined = {form.replace(" ", "") for form in self._keywords_by_form}
        self._beginnings = {form[:end] for form in joined for end in range(1, len(form) + 1)}

    def spans(self, answer: str) -> list[list[Span]]:
        found: list[list[Span]] = [[] for _ in range(self._count)]
        parts: list[_Part] = []
        for word in self._words_in(answer):
            start = len(parts)
            parts += self._split(word)
            if len(parts) > start + 1:
                for keyword in self._spelled_by(word):
                    found[keyword].append((start, len(parts)))
        for start, (text, letters) in enumerate(parts):
            end = start + 1
            while letters in self._beginnings:
                for keyword in self._spelled_by(text):
                    if (start, end) not in found[keyword][:1]:
                        found[keyword].append((start, end))
                if end == len(parts):
                    break
                text, letters, end = f"{text} {parts[end].text}", letters + parts[end].letters, end + 1
        return found

    def is_spoken(self, text: str) -> bool:
        """Whether the sentence has every word of the text."""
        return all(part.letters in self._spoken for word in words_in(text) for part in self._split(word))

    def strays(self, answer: str) -> list[str]:
        """The typed words that are neither spoken nor right."""
        return [
            word
            for word in self._words_in(answer)
            if not (all(part.letters in self._spoken for part in self._split(word)) or self._spelled_by(word))
        ]

    def _words_in(self, answer: str) -> list[str]:
        words = words_in(answer)
        if len(numerals := _NUMERAL.findall(text := " ".join(words))) <= _MOST_NUMERALS:
            return words
        untried = set(numerals[_MOST_NUMERALS:]).difference(numerals[:_MOST_NUMERALS], self._keywords_by_form)
        return _NUMERAL.sub(lambda each: "00" if each[0] in untried else each[0], text).split()

    def _spelled_by(self, text: str) -> set[int]:
        forms = variants.forms(text, self._language)
        return {keyword for form in forms for keyword in self._keywords_by_form.get(form, ())}

    def _split(self, word: str) -> Sequence[_Part]:
        """The word's parts. The sentence decides a doubt, such as whether "well" is "we will"."""
        for pair in _written_out(word, self._language):
            if pair in self._neighbours:
                return [_Part(each, each) for each in pair]
        parts = _parts(word, self._language)
        return self._compounds.get(parts[0].letters, parts) if len(parts) == 1 else parts


class CharacterFinder:
    """Finds keywords anywhere in the typed characters. A span counts those, without spaces or punctuation."""

    finds_words = False

    def __init__(self, sentence: str, keywords: Sequence[Spellings], language: str) -> None:
        self._language = language
        self._spoken = [self._plain(text) for text in (sentence, *(keyword for keyword, *_ in keywords))]
        self._keywords = [_patterns(tuple(spellings), language) for spellings in keywords]
        kanji = sum(not is_kana(each) for each in sentence) if language == "ja" else 0
        written = length_of(sentence, language) + (_CHARACTERS_PER_KANJI - 1) * kanji
        self.length = max(written, sum(length_of(keyword, language) for keyword, *_ in keywords))

    def spans(self, answer: str) -> list[list[Span]]:
        typed = self._plain(answer)
        found = {
            patterns: [match.span(1) for pattern in patterns for match in pattern.finditer(typed)]
            for patterns in set(self._keywords)
        }
        return [found[patterns] for patterns in self._keywords]

    def is_spoken(self, text: str) -> bool:
        """Whether the text is in the sentence, other than as a piece of one keyword."""
        plain, (sentence, *keywords) = self._plain(text), self._spoken
        return plain in keywords or sentence.count(plain) > sum(each.count(plain) for each in keywords)

    def strays(self, answer: str) -> list[str]:
        """The typed characters between the keywords that were found."""
        found = {place for spans in self.spans(answer) for span in spans for place in range(*span)}
        return "".join(
            " " if place in found else each for place, each in enumerate(self._plain(answer))
        ).split()

    def _plain(self, text: str) -> str:
        if self._language == "ja":
            # Long vowels are folded within each keyword: in あのうみ, the う of うみ lengthens nothing.
            return without_punctuation(kana.to_hiragana(text))
        return fold(text, self._language).replace(" ", "")


@lru_cache(maxsize=8192)
def _patterns(spellings: Spellings, language: str) -> tuple[re.Pattern[str], ...]:
    """Each looks ahead, and so finds overlapping matches too."""
    folded = dict.fromkeys(fold(each, language).replace(" ", "") for each in spellings)
    return tuple(re.compile(f"(?=({kana.pattern(each)}))") for each in folded if each)


@lru_cache(maxsize=32768)
def _written_out(word: str, language: str) -> list[english.Pair]:
    return english.written_out(word.lower()) if without_region(language) == "en" else []


@lru_cache(maxsize=32768)
def _parts(word: str, language: str) -> tuple[_Part, ...]:
    """The word split at its hyphens and elisions, with numbers and sure contractions written out."""
    texts: list[str] = []
    code = without_region(language)
    for piece in re.split("-" if code == "en" else "['-]", word):
        pairs = _written_out(piece, language)
        if pairs and not english.may_be_one_word(piece.lower()):
            texts += pairs[0]
        else:
            spelled = variants.ordinal_in_words(variants.in_words(piece.replace(",", ""), code), code)
            texts += re.split("[ -]", spelled)
    return tuple(_Part(text, min(variants.forms(text, language))) for text in texts)


@lru_cache(maxsize=8192)
def _accepted(spelling: str, language: str, leniency: Leniency) -> frozenset[str]:
    """Every form in which this spelling of a keyword may be typed."""
    words = words_in(spelling)
    texts = {spelling, " ".join(part.text for word in words for part in _parts(word, language))}
    texts |= variants.with_any_stress(spelling, language)
    if len(words) == 1 and ("'" in words[0] or not english.may_be_one_word(words[0].lower())):
        texts |= {" ".join(pair) for pair in _written_out(words[0], language)}
    if spelling[:1].isdigit():
        texts |= {text.replace(" hundred ", " hundred and ") for text in texts}
    if leniency != Leniency():
        texts |= leniency.allowed_for(fold(spelling, language))
    return frozenset().union(*(variants.accepted_forms(text, language) for text in texts))
