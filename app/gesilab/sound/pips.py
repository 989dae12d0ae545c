"""Tone pips, whose count tells how far above threshold someone listens, and the calibration tone."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from gesilab.sound.levels import RATE_HZ, SPEECH_DB, Samples, faded, frames, gain

PIP_COUNT = 15
PIP_STEP_DB = 5.0
PIP_FREQUENCIES_HZ = (500, 1000, 2000, 4000)  # each sitting opens with these, descending and ascending
CHECK_FREQUENCY_HZ = 1000  # of the catch sequence, and of the two sequences that close a run

_REFERENCE_S = 1.0
_FIRST_PIP_S = _REFERENCE_S + 0.525
_PIP_S = 0.1
_PERIOD_S = _PIP_S + 0.35
_RAMP_S = 0.005


def tone_pips(frequency_hz: float, ascending: bool = False) -> Samples:
    """Make the tone pips that a listener counts to show how far above their threshold they are listening.

    A 1 s tone at the RMS level of the speech is followed by 15 pips that fall from that level in 5 dB steps.

    Args:
        frequency_hz: The frequency of the tone and the pips, from 20 to 20,000 Hz.
        ascending: Whether the same pips come from softest to loudest.

    Returns:
        Mono samples at 48 kHz, where full scale is 1.

    Example:
        >>> sound = tone_pips(1000)
        >>> len(sound) / 48000
        8.275
    """
    if not isinstance(frequency_hz, Real) or not 20 <= frequency_hz <= 20_000:
        raise ValueError(f"frequency_hz must be a number from 20 to 20000, not {frequency_hz!r}")
    levels_db = [SPEECH_DB - PIP_STEP_DB * number for number in range(PIP_COUNT)]
    return _sequence(frequency_hz, levels_db[::-1] if ascending else levels_db)


def catch_pips(frequency_hz: float, count: int) -> Samples:
    """A sequence as long as the others, with only `count` pips, all plainly audible."""
    return _sequence(frequency_hz, [SPEECH_DB] * count)


def calibration_tone() -> Samples:
    """Ten seconds of 1 kHz at the speech's RMS, for a sound level meter."""
    return _tone(1000, 10.0, SPEECH_DB)


def pips_within_16_bits(lowered_db: float) -> int:
    """How many of the pips a 16-bit device plays. It rounds to silence a peak of under half its step."""
    first_peak_db = SPEECH_DB + 10 * np.log10(2) - lowered_db
    return sum(gain(first_peak_db - PIP_STEP_DB * number) > 2**-16 for number in range(PIP_COUNT))


def _sequence(frequency_hz: float, levels_db: Sequence[float]) -> Samples:
    sound = np.zeros(frames(_FIRST_PIP_S + PIP_COUNT * _PERIOD_S))
    sound[: frames(_REFERENCE_S)] = _tone(frequency_hz, _REFERENCE_S, SPEECH_DB)
    for number, level_db in enumerate(levels_db):
        start = frames(_FIRST_PIP_S + number * _PERIOD_S)
        sound[start : start + frames(_PIP_S)] = _tone(frequency_hz, _PIP_S, level_db)
    return sound


def _tone(frequency_hz: float, seconds: float, level_db: float) -> Samples:
    phase = 2 * np.pi * frequency_hz * np.arange(frames(seconds)) / RATE_HZ
    return faded(np.sqrt(2) * gain(level_db) * np.sin(phase), _RAMP_S)
