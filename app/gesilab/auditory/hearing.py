"""A person's measured hearing: a pure-tone audiogram of each ear, as a clinic records it.

`Listener` is one ear as the models take it. `Hearing` keeps what was measured, including levels below
0 dB HL and tones that were not heard at all, and gives a `Listener` for each ear.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from gesilab.auditory.listener import Listener

Side = Literal["right", "left"]
SIDES: tuple[Side, Side] = ("right", "left")

LOWEST_HZ, HIGHEST_HZ = 125, 20_000
LOWEST_DB_HL, HIGHEST_DB_HL = -30, 130
NO_RESPONSE_DB_HL = 120
AVERAGED_HZ = (500, 1000, 2000, 4000)


class Threshold(NamedTuple):
    """The softest tone that was heard. With `no_response`, the loudest that was tried, if that is known."""

    level_db_hl: float | None
    no_response: bool = False

    @property
    def modelled_db_hl(self) -> float:
        """No response counts as `NO_RESPONSE_DB_HL`, or as the level that was tried if that is higher."""
        level = self.level_db_hl or 0.0
        return float(max(level, NO_RESPONSE_DB_HL) if self.no_response else level)

    def __str__(self) -> str:
        """As it is typed: 35, NR or >110."""
        if self.level_db_hl is None:
            return "NR"
        return f"{'>' * self.no_response}{self.level_db_hl:g}"


NO_RESPONSE = Threshold(None, no_response=True)


@dataclass(frozen=True)
class Ear:
    """One ear's air-conduction thresholds, by rising frequency in Hz. Make one with `Ear.of`."""

    thresholds: tuple[tuple[int, Threshold], ...]

    @classmethod
    def of(cls, levels: Mapping[int, float | Threshold]) -> Self:
        """From ``{frequency_hz: level in dB HL}``, in which a level may be a `Threshold`."""
        if len(levels) < 2:
            raise ValueError("an ear needs thresholds at two frequencies or more")
        return cls(tuple(sorted(_checked(*each) for each in levels.items())))

    @property
    def levels_db_hl(self) -> dict[int, float]:
        """By measured frequency, the level that the models and the average take."""
        return {frequency_hz: threshold.modelled_db_hl for frequency_hz, threshold in self.thresholds}

    @property
    def listener(self) -> Listener:
        """The ear as the models take it: `Listener(levels_db_hl)`, with that class's defaults."""
        return Listener(self.levels_db_hl)

    @property
    def average_db_hl(self) -> float:
        """The pure-tone average: the mean at 500, 1000, 2000 and 4000 Hz.

        A frequency that was not measured is interpolated in octaves. Beyond those that were measured, the
        nearest one's level holds.
        """
        levels = self.levels_db_hl
        return float(np.interp(np.log2(AVERAGED_HZ), np.log2([*levels]), [*levels.values()]).mean())


@dataclass(frozen=True)
class Hearing:
    """A person's two audiograms. An ear that was not measured is None. Immutable and hashable."""

    right: Ear | None = None
    left: Ear | None = None

    def __post_init__(self) -> None:
        if not self.ears:
            raise ValueError("an audiogram needs air-conduction thresholds of at least one ear")

    @classmethod
    def of(
        cls,
        right: Mapping[int, float | Threshold] | None = None,
        left: Mapping[int, float | Threshold] | None = None,
    ) -> Self:
        """From each ear's ``{frequency_hz: level in dB HL}``."""
        return cls(Ear.of(right) if right else None, Ear.of(left) if left else None)

    @property
    def ears(self) -> dict[Side, Ear]:
        """The ears that were measured."""
        return {side: ear for side, ear in zip(SIDES, (self.right, self.left), strict=True) if ear}

    @property
    def listeners(self) -> dict[Side, Listener]:
        return {side: ear.listener for side, ear in self.ears.items()}

    @property
    def better_ear_average_db_hl(self) -> float:
        """The lower of the ears' pure-tone averages."""
        return min(ear.average_db_hl for ear in self.ears.values())

    def to_json(self) -> dict[str, list[list[Any]]]:
        """By side, a list of [frequency in Hz, level in dB HL, whether there was no response]."""
        return {side: [[hz, *each] for hz, each in ear.thresholds] for side, ear in self.ears.items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, list[list[Any]]]) -> Self:
        return cls.of(*({hz: Threshold(*each) for hz, *each in stored.get(side, [])} for side in SIDES))

    def __str__(self) -> str:
        return "; ".join(
            f"{side} ear: {', '.join(f'{each} at {hz} Hz' for hz, each in ear.thresholds)}"
            for side, ear in self.ears.items()
        )


def _checked(frequency_hz: int, given: float | Threshold) -> tuple[int, Threshold]:
    if not LOWEST_HZ <= frequency_hz <= HIGHEST_HZ or frequency_hz != int(frequency_hz):
        raise ValueError(f"a frequency is a whole number from {LOWEST_HZ} to {HIGHEST_HZ:,} Hz")
    level, no_response = given if isinstance(given, Threshold) else Threshold(given)
    if level is None and no_response:
        return int(frequency_hz), NO_RESPONSE
    if level is None or not LOWEST_DB_HL <= level <= HIGHEST_DB_HL:
        raise ValueError(f"a threshold is from {LOWEST_DB_HL} to {HIGHEST_DB_HL} dB HL")
    return int(frequency_hz), Threshold(float(level) + 0.0, no_response)  # -0.0 would be written "-0"
