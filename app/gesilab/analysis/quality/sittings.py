"""A listener's stored answers, grouped by sitting.

A sitting is an unbroken stretch of listening in one browser. Each has its own volume setting, headphone check
and tone pips.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from gesilab.sound.huggins import HEADPHONE_TRIALS
from gesilab.sound.levels import SPEECH_DB_SPL
from gesilab.sound.pips import CHECK_FREQUENCY_HZ, PIP_COUNT, PIP_FREQUENCIES_HZ

_OPENING_COUNTS = 2 * len(PIP_FREQUENCIES_HZ)  # descending and ascending


class Response(NamedTuple):
    """One stored answer. The fields from `word` on are None where they do not apply to its kind."""

    sitting: int
    kind: str
    part: int
    number: int
    value: str
    answered_at: float
    response_ms: int
    plays: int
    hidden: bool
    word: int
    condition: str
    snr_db: float
    downloads: int
    frequency_hz: int
    ascending: bool
    expected: int | None
    allowance_db: int | None = None
    talker: str | None = None

    @property
    def pips(self) -> int:
        """The pip count as it is used. A count above the number of pips that were played is capped."""
        return min(int(self.value), PIP_COUNT)

    @property
    def heard_once(self) -> bool:
        """Whether the sound was played only once. A word that was played again is left out of fits."""
        return self.plays <= 1


@dataclass
class Sitting:
    opening: list[Response] = field(default_factory=list)  # pip counts, without the catch sequence
    closing: list[Response] = field(default_factory=list)
    catch: Response | None = None
    headphones: dict[int, list[bool]] = field(default_factory=dict)  # per attempt, whether each was right
    level_db_spl: float | None = None  # calibrated in a laboratory
    n_words: int = 0

    @property
    def pip_mean(self) -> float | None:
        """The mean of the eight opening pip counts (the paper's N̄pip), or None until all are given."""
        return fmean(each.pips for each in self.opening) if len(self.opening) == _OPENING_COUNTS else None

    def direction_mean(self, ascending: bool) -> float | None:
        """The mean of the ascending or of the descending counts, or None until all four are given."""
        counts = [each.pips for each in self.opening if each.ascending == ascending]
        return fmean(counts) if len(counts) == _OPENING_COUNTS // 2 else None

    @property
    def drift_pips(self) -> float | None:
        """How far the mean count at 1 kHz rose from the opening to the closing check."""
        before = [each.pips for each in self.opening if each.frequency_hz == CHECK_FREQUENCY_HZ]
        if not before or len(self.closing) < len(before):
            return None
        return fmean(each.pips for each in self.closing) - fmean(before)

    @property
    def passed_headphones(self) -> bool | None:
        """None if the check was not taken, or was broken off."""
        last = self.headphones[max(self.headphones)] if self.headphones else []
        return None if all(last) and len(last) < HEADPHONE_TRIALS else all(last)


def analysed_level(calibrated_db_spl: float | None) -> int:
    """The speech level that a sitting is analysed at, in whole dB SPL: as calibrated, or else as presumed."""
    return round(SPEECH_DB_SPL if calibrated_db_spl is None else calibrated_db_spl)


def read_sittings(responses: Iterable[Response]) -> dict[int, Sitting]:
    """Group one listener's answers by the number of their sitting."""
    sittings: dict[int, Sitting] = {}
    for response in responses:
        sitting = sittings.get(response.sitting) or sittings.setdefault(response.sitting, Sitting())
        match response.kind:
            case "word":
                sitting.n_words += 1
            case "pips" if response.expected is not None:
                sitting.catch = response
            case "pips":
                sitting.opening.append(response)
            case "closing_pips":
                sitting.closing.append(response)
            case "headphones":
                right = int(response.value) == response.expected
                sitting.headphones.setdefault(response.part, []).append(right)
            case "calibration":
                sitting.level_db_spl = float(response.value)
    return sittings
