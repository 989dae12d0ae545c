"""The digital level scale on which every sound of a study is made.

Sounds are made in floating point, where they may exceed full scale. A study in which some would clip lowers
all of its sounds by one amount as the very last step, so their levels in dB SPL stay the same.
"""

import math

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.floating]

RATE_HZ = 48_000
SPEECH_DB = -26.0  # RMS re 1.0 of every word's span
SPEECH_DB_SPL = 65.0  # what that level is taken to be at the ear


def frames(seconds: float) -> int:
    return round(seconds * RATE_HZ)


def gain(db: float) -> float:
    return float(10 ** (db / 20))


def rms_db(sound: Samples) -> float:
    return float(10 * np.log10(np.mean(np.square(sound))))


def peak_db(sound: Samples) -> float:
    return float(20 * np.log10(np.abs(sound).max()))


def lowering_db(highest_peak_db: float) -> int:
    """The least whole number of dB that brings this peak below full scale."""
    return max(0, math.floor(highest_peak_db) + 1)


def level_db_spl(sound: Samples, speech_db_spl: float = SPEECH_DB_SPL) -> float:
    """The true level of a sound, where speech plays at `speech_db_spl`."""
    return speech_db_spl + rms_db(sound) - SPEECH_DB


def faded(sound: Samples, seconds: float) -> Samples:
    """The sound with raised-cosine ramps at both ends."""
    count = frames(seconds)
    ramp = 0.5 - 0.5 * np.cos(np.pi * np.arange(count) / count)
    envelope = np.concatenate([ramp, np.ones(len(sound) - 2 * count), ramp[::-1]])
    return (sound.T * envelope).T
