"""Experimenters' recordings, as a study uses them."""

from pathlib import Path

import numpy as np

from gesilab.auditory.signals import resample
from gesilab.sound.files import read_audio
from gesilab.sound.levels import RATE_HZ, Samples, gain

LOWEST_RATE_HZ = 8000
HIGHEST_RATE_HZ = 384_000  # the resampling filter grows with the rate
SILENT_BELOW_DB = -70.0  # the peak, re full scale
_MOST_FLAT_SAMPLES = 4
_AT_FULL_SCALE = (0.98, 1.0)
_NEAR_FULL_SCALE_OR_ABOVE = (0.9, np.inf)
_LEAST_POWER_OF_MEAN = 0.6  # as a share of the strongest channel's
_LARGEST_OFFSET = 0.005  # as a share of the peak: too small to move a word's span


def read_recording(path: Path) -> Samples:
    """Any audio file as one channel at 48 kHz."""
    return _as_used(*read_audio(path))


def read_checked(path: Path, name: str, *, may_be_limited: bool = False) -> Samples:
    """`read_recording` for a file that is new. A ValueError says, by `name`, why a study cannot use it.

    An algorithm's result `may_be_limited` on purpose, so its flat peaks count as clipped only at full scale.
    """
    try:
        channels, rate_hz = read_audio(path)
    except ValueError as error:
        raise ValueError(str(error).replace(str(path), name)) from error
    if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
        raise ValueError(
            f"{name} is sampled at {rate_hz} Hz; "
            f"the rate must be from {LOWEST_RATE_HZ} to {HIGHEST_RATE_HZ} Hz"
        )
    if np.ptp(channels, axis=0).max() / 2 < gain(SILENT_BELOW_DB):
        raise ValueError(f"{name} is silent")
    if _has_flat_peaks(channels, *(_AT_FULL_SCALE if may_be_limited else _NEAR_FULL_SCALE_OR_ABOVE)):
        raise ValueError(f"{name} is clipped: its peaks are cut off at full scale")
    return _as_used(channels, rate_hz)


def _as_used(channels: Samples, rate_hz: int) -> Samples:
    sound = _one_channel(channels)
    offset = np.median(sound[:: 1 + len(sound) // 100_000])
    if abs(offset) > _LARGEST_OFFSET * np.abs(sound).max():  # it would be taken for sound
        sound = sound - offset
    return resample(sound, rate_hz, RATE_HZ)


def _one_channel(channels: Samples) -> Samples:
    """The channels' mean or, where they cancel or one is dead, the strongest."""
    if channels.shape[1] == 1:
        return channels[:, 0]
    mean: Samples = channels.mean(axis=1)
    powers = np.array([channel.var() for channel in channels.T])  # one at a time, to spare memory
    return mean if mean.var() >= _LEAST_POWER_OF_MEAN * powers.max() else channels[:, powers.argmax()]


def _has_flat_peaks(channels: Samples, above: float, up_to: float) -> bool:
    """Whether the sound is cut off at a height in this range. A peak that merely touches it is not flat."""
    extremes = [extreme for extreme in (channels.min(), channels.max()) if above < abs(extreme) <= up_to]
    at_limit = np.isin(channels, extremes)
    return bool((at_limit[:-2] & at_limit[1:-1] & at_limit[2:]).sum() > _MOST_FLAT_SAMPLES)
