"""What the text of one threshold means, in a cell or in a form."""

import re
import unicodedata

from gesilab.auditory.hearing import HIGHEST_DB_HL, LOWEST_DB_HL, NO_RESPONSE, Threshold

_NOT_MEASURED = frozenset({"", "-", "--", ".", "na", "n/a", "#n/a", "nan", "null", "nt", "dnt", "cnt"})
_UNITS = frozenset({"db", "dbhl"})  # in a row below the header
_NO_RESPONSE = re.compile(r"n[./]?r\.?|noresponse|>=?|≥|↓|(?<=[0-9])\+$|スケールアウト")
_LEVEL = re.compile(r"([+-]?[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?)(?:db(?:hl)?)?")
_SPELLINGS = str.maketrans(",−–—", ".---", "()")


def threshold(text: str) -> Threshold | None:
    """None if the tone was not tested. A ValueError says what the text must be."""
    plain = "".join(unicodedata.normalize("NFKC", text[:40]).casefold().split())
    if plain.translate(_SPELLINGS) in _NOT_MEASURED | _UNITS:
        return None
    rest, marks = _NO_RESPONSE.subn("", plain)
    if marks and not rest:
        return NO_RESPONSE
    is_bracketed = "(" in rest and not marks  # which is how some spreadsheets write a negative number
    found = None if is_bracketed else _LEVEL.fullmatch(rest.translate(_SPELLINGS))
    if not found or not LOWEST_DB_HL <= float(found[1]) <= HIGHEST_DB_HL:
        raise ValueError(
            f"must be a level from {LOWEST_DB_HL} to {HIGHEST_DB_HL} dB HL, NR for no response, or empty, "
            f"not “{text[:20]}”"
        )
    return Threshold(float(found[1]), no_response=bool(marks))
