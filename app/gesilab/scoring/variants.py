"""The ways of writing a word that a language's writers take for the same word.

These are the differences that come from a keyboard or a habit, such as Tuer for Tür, 8 for eight, and
icecream for ice cream. Accents that change a word's sound, as in Spanish papa and papá, are not among them.
"""

import re
import unicodedata
from functools import cache, lru_cache

from unicode_rbnf import FormatPurpose, RbnfEngine

from gesilab.scoring.folding import fold, without_region

_SAME_IN_ANY_LANGUAGE = {"ß": "ss", "æ": "ae", "œ": "oe", "ʼ": ""}
_SAME_LETTERS = {
    "de": {"ä": "ae", "ö": "oe", "ü": "ue"},
    **{language: {"å": "aa", "ø": "oe"} for language in ("da", "nb", "nn", "no")},
    "fa": {"ي": "ی", "ك": "ک"},  # as typed on an Arabic keyboard
    "ro": {"ş": "ș", "ţ": "ț"},
}
# The combining marks that a writer may leave out. One who adds or moves them has written another word.
_OPTIONAL_MARKS = {
    "ar": "[\u064b-\u0652]",  # vowel signs
    "el": "\u0301",  # the stress accent, which capitals do not have
    "en": "[\u0300-\u036f]",  # the accents of loanwords, such as café
    "fa": "[\u064b-\u0652]",
    "he": "[\u05b0-\u05c7]",  # vowel points
    "ru": "\u0308",  # the dots of ё
}
SPACES_NEVER_COUNT = frozenset({"ko", "th", "yue", "zh"})
# This space is ignored: "hot dog" is "hotdog", but "a part" is not "apart".
_SPACE_IN_A_COMPOUND = re.compile(r"(?<=\S{3}) (?=\S{3})|(?<=\d) (?=\d)")
_HYPHEN = re.compile("[-‐‑–]")
_WHOLE_NUMBER = re.compile(r"(?<!\S)(0|[1-9][0-9]{0,3})(?=[.,!?]*(?!\S))")  # not 1.5, -8 or 007
_ENGLISH_ORDINAL = re.compile("([1-9][0-9]{0,3})(?:st|nd|rd|th)", re.IGNORECASE)


def is_variant(answer: str, spelling: str, language: str) -> bool:
    """Whether the answer is the spelling, as someone with another keyboard or habit would write it."""
    return not forms(answer, language).isdisjoint(accepted_forms(spelling, language))


@lru_cache(maxsize=8192)
def forms(text: str, language: str) -> frozenset[str]:
    """The forms in which a text is compared: one with its numbers as digits, and one with them in words.

    Both are folded, and letters that count as the same, such as ü and ue in German, are written in one way.
    """
    if language == "ja":
        return frozenset({fold(text, language)})  # kana is already written by its sound
    code = without_region(language)
    both = (fold(each, language).translate(_same_letters(code)) for each in {text, in_words(text, code)})
    if code in SPACES_NEVER_COUNT:
        return frozenset(form.replace(" ", "") for form in both)
    return frozenset(_SPACE_IN_A_COMPOUND.sub("", form) for form in both)


@lru_cache(maxsize=8192)
def accepted_forms(spelling: str, language: str) -> frozenset[str]:
    """The spelling's forms, also with spaces for hyphens, with no spaces, and without optional marks."""
    accepted = forms(spelling, language)
    if language != "ja" and _HYPHEN.search(spelling):  # in Japanese, a hyphen stands for a long vowel
        accepted |= forms(_HYPHEN.sub(" ", spelling), language)
    accepted |= {form.replace(" ", "") for form in accepted}
    if not spelling.isascii() and (marks := _OPTIONAL_MARKS.get(without_region(language))):
        decomposed = (unicodedata.normalize("NFD", form) for form in accepted)
        accepted |= {unicodedata.normalize("NFC", re.sub(marks, "", form)) for form in decomposed}
    return accepted - {""}


@cache
def _same_letters(language: str) -> dict[int, str]:
    return str.maketrans(_SAME_IN_ANY_LANGUAGE | _SAME_LETTERS.get(language, {}))


def in_words(text: str, language: str) -> str:
    """The text with its whole numbers under 10,000 spelled out. `language` has no region."""
    text = unicodedata.normalize("NFKC", text)
    return _WHOLE_NUMBER.sub(lambda number: _spelled(number[0], language), text)


def ordinal_in_words(word: str, language: str) -> str:
    """Such as "second" for "2nd", in English. Any other word stays as it is."""
    ordinal = _ENGLISH_ORDINAL.fullmatch(word) if language == "en" else None
    return _spelled(ordinal[1], language, FormatPurpose.ORDINAL) if ordinal else word


def with_any_stress(word: str, language: str) -> set[str]:
    """What a Greek word in capitals, which have no stress accent, may be in small letters."""
    vowels = re.finditer("[ΑΕΗΙΟΥΩΪΫ]", word) if without_region(language) == "el" and word.isupper() else ()
    return {f"{word[: vowel.end()]}\u0301{word[vowel.end() :]}" for vowel in vowels}


@lru_cache(maxsize=8192)
def _spelled(number: str, language: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
    rules = _number_rules(language)
    return rules.format_number(int(number), purpose).text if rules else number


@cache
def _number_rules(language: str) -> RbnfEngine | None:
    """The language's rules for spelling numbers, if the Unicode Common Locale Data Repository has any."""
    language = "no" if language == "nb" else language  # the repository files Bokmål under Norwegian
    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None
