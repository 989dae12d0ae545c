"""Japanese kana, rewritten so that spellings that sound alike are equal, and split into morae."""

import re
import unicodedata
from itertools import pairwise

_LONG = "ー"
_LONG_LOOKALIKES = "-‐‒–—―−─~〜"  # what people type for ー
_SAME_SOUND = str.maketrans(
    {chr(code + 0x60): chr(code) for code in range(ord("ぁ"), ord("ゖ") + 1)}  # katakana
    | dict(zip("をヲぢヂづヅ", "おおじじずず", strict=True))
    | dict.fromkeys(_LONG_LOOKALIKES, _LONG)
)
_ROWS = {
    "あ": "あかがさざただなはばぱまやらわぁゃゎゕ",
    "い": "いきぎしじちにひびぴみりゐぃ",
    "う": "うくぐすずつぬふぶぷむゆるゔぅゅ",
    "え": "えけげせぜてでねへべぺめれゑぇゖ",
    "お": "おこごそぞとどのほぼぽもよろぉょ",
}
_VOWEL = {kana: vowel for vowel, row in _ROWS.items() for kana in row}
_LENGTHENED_BY = {"お": "う", "え": "い"}
_SMALL = "ぁぃぅぇぉゃゅょゎ"
_MORA = re.compile(f".[{_SMALL}]*")

LETTERS = frozenset([*_VOWEL, "ん", "っ", _LONG])
"""Every character that kana holds after `to_hiragana`."""


def to_hiragana(text: str) -> str:
    """Write kana of either script and width as hiragana, with を, ぢ, づ as お, じ, ず and no spaces."""
    # Normalising puts a space before a free-standing ゛. So spaces are removed, and it is normalised again.
    joined = "".join(unicodedata.normalize("NFKC", text).split())
    return unicodedata.normalize("NFC", joined).translate(_SAME_SOUND)


def spell_long_vowels(hiragana: str) -> str:
    """Write every long vowel by repeating it: こー and こう become こお, せい becomes せえ."""
    spelled = []
    vowel = None
    for kana in hiragana:
        if vowel and kana in (_LONG, _LENGTHENED_BY.get(vowel)):
            spelled.append(vowel)
        else:
            spelled.append(kana)
            vowel = _VOWEL.get(kana)
    return "".join(spelled)


def pattern(spelled: str) -> str:
    """A regular expression for the whole morae that `spell_long_vowels` spells in this way."""
    pieces = [re.escape(spelled[:1])]
    for before, kana in pairwise(spelled):
        is_long = _VOWEL.get(before) == kana
        pieces.append(f"[{kana}{_LONG}{_LENGTHENED_BY.get(kana, '')}]" if is_long else re.escape(kana))
    return f"{''.join(pieces)}(?![{_SMALL}])"


def morae(hiragana: str) -> list[str]:
    """Split into morae: きょ is one, and so is each of ん and っ."""
    return _MORA.findall(hiragana)
