"""What a heading such as "R_0.5kHz" or a cell such as "left (bone)" says of ear, frequency and test."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from gesilab.auditory.hearing import Side

# Those of audiometers: octaves, half octaves, third octaves and the extended high frequencies.
CLINIC_HZ = frozenset(
    {125, 160, 200, 250, 315, 400, 500, 630, 750, 800, 1000, 1250, 1500, 1600, 2000, 2500, 3000, 3150, 4000}
    | {5000, 6000, 6300, 8000, 9000, 10_000, 11_200, 12_000, 12_500, 14_000, 16_000, 18_000, 20_000}
)

_SIDES: dict[str, Side] = {
    **dict.fromkeys(("r", "re", "rt", "right", "ad", "rechts", "右"), "right"),
    **dict.fromkeys(("l", "le", "lt", "left", "as", "li", "links", "左"), "left"),
}
_UNITS = {"hz", "k", "khz"}
_AIR = {"ac", "air", "気導"}
_OTHER_TESTS = {
    *("bc", "bone", "骨導", "ucl", "ull", "ldl", "mcl", "uncomfortable", "discomfort", "comfortable"),
    *("aided", "spl", "oae", "dpoae", "teoae", "reflex", "abr", "assr", "gap", "abg", "gain"),
}
_FILLERS = {
    *("ear", "耳", "at", "db", "hl", "conduction", "threshold", "thresholds", "thresh", "thr", "level"),
    *("hearing", "audiogram", "audio", "pta", "unaided", "freq", "frequency", "f", "x"),
    *("htl", "masked", "unmasked"),
}
_KNOWN = sorted({*_SIDES, *_UNITS, *_AIR, *_OTHER_TESTS, *_FILLERS}, key=lambda word: (-len(word), word))
_FRACTION = "(?:125|25|5|75)(?![0-9])"  # of a kHz
_DECIMALS = {
    rf"(?<=[a-z])\.(?!{_FRACTION})": " ",  # Right.4k is 4 kHz, but R.5k is half a kHz
    rf"(?<![0-9.,])0_?(?={_FRACTION})": "0.",  # R0_5k and R05
    r"(?<![0-9])(12?(?=_5)|11)_([25])(?![0-9])": r"\1.\2",  # R12_5k
    r"(?<=[0-9])(?:['’]|[ _](?=000)| (?=[0-9]00 ?hz))": "",  # 1'000 and 1 500 Hz
}
_NUMBER = re.compile(r"[0-9]+k[0-9]+|[0-9]*[.,]?[0-9]+")
_NUMBER_OF_A_TONE = re.compile(r"[0-9]{3,}|[0-9]*[.,]?[0-9]+(?= ?k)")
_AVERAGE = re.compile("pta|avg|average|mean")
_LETTERS = re.compile(r"[^\W0-9_]+")


class Label(NamedTuple):
    side: Side | None
    number: float | None  # in Hz, unless the label has none, or is an average of several
    has_unit: bool
    is_in_bare_khz: bool  # as in R4, which is less surely a frequency
    is_other_test: bool  # such as bone conduction
    is_understood: bool  # every word of it is known

    @property
    def frequency_hz(self) -> int | None:
        return int(self.number) if self.number in CLINIC_HZ and self.number else None


@lru_cache(maxsize=1024)
def label(text: str) -> Label:
    plain = unicodedata.normalize("NFKC", text[:80]).casefold()
    for spelling, replacement in _DECIMALS.items():
        plain = re.sub(spelling, replacement, plain)
    numbers = _NUMBER.findall(plain)
    runs = [_words(run) for run in _LETTERS.findall(plain)]
    words = {word for run in runs for word in run or ()}
    sides = {_SIDES[word] for word in words & _SIDES.keys()}
    has_unit = bool(words & _UNITS)
    tones = numbers if len(numbers) == 1 or _AVERAGE.search(plain) else _NUMBER_OF_A_TONE.findall(plain)
    number = _number(tones[0]) if len(tones) == 1 else None
    in_khz = number is not None and number <= 20
    if in_khz and "pta" in words and not has_unit:  # PTA4 is an average of four frequencies
        number = None
    return Label(
        side=min(sides) if len(sides) == 1 else None,
        number=round(number * 1000) if number and in_khz else number,
        has_unit=has_unit,
        is_in_bare_khz=in_khz and not has_unit,
        is_other_test=bool(words & _OTHER_TESTS) and (not words & _AIR or bool(numbers)),
        is_understood=None not in runs and len(sides) < 2 and len(numbers) < 2,
    )


def _number(text: str) -> float:
    """1k5 is 1.5. Whether the mark in 1,000 parts thousands or decimals, it gives the same frequency."""
    return float(re.sub("[k,]", ".", text))


@lru_cache(maxsize=1024)
def _words(letters: str) -> tuple[str, ...] | None:
    """The known words that the letters are made of, as "acr" is of "ac" and "r". None if there are none."""
    if not letters:
        return ()
    for word in _KNOWN:
        if letters.startswith(word) and (rest := _words(letters.removeprefix(word))) is not None:
            return word, *rest
    return None
