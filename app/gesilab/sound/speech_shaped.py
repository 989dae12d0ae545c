"""Steady noise with the long-term spectrum of some speech."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gesilab.sound.levels import RATE_HZ, SPEECH_DB, Samples, frames, gain, rms_db

SECONDS = 60

# Three bands make up each third octave, from 18 Hz up. So the noise matches the speech in third octaves, and
# yet does not copy the harmonics of single words.
_EDGES_HZ = 1000 * 10 ** ((np.arange(-53, 41) + 0.5) / 30)
_FFT_STEP = 2**17  # samples. A spectrum of this length resolves the narrowest band


def speech_shaped_noise(speech: Iterable[Samples], seed: int) -> Samples:
    """Noise at the speech level, with the spectrum that these sounds would have if joined end to end.

    The phases come from a hash, so that no library's upgrade can change the noise.
    """
    energies = np.sum([_band_energies(sound) for sound in speech], axis=0)
    bands = _bands(frames(SECONDS))
    magnitudes = np.sqrt(energies / np.bincount(bands))[bands] * (bands > 0)
    turns = np.frombuffer(hashlib.shake_128(f"phases {seed}".encode()).digest(2 * len(bands)), "<u2") / 2**16
    noise = np.fft.irfft(magnitudes * np.exp(2j * np.pi * turns))
    return noise * gain(SPEECH_DB - rms_db(noise))


def _band_energies(sound: Samples) -> Samples:
    """A sound is transformed whole, as a cut would spread energy over the weak bands."""
    length = _FFT_STEP * -(-len(sound) // _FFT_STEP)
    return np.bincount(_bands(length), np.abs(np.fft.rfft(sound, length)) ** 2) / length


def _bands(length: int) -> NDArray[np.intp]:
    """The band of each frequency in the spectrum of this many samples. Band 0 lies below hearing."""
    starts = np.ceil(_EDGES_HZ * length / RATE_HZ).astype(np.intp)
    return np.repeat(np.arange(len(starts) + 1), np.diff(starts, prepend=0, append=length // 2 + 1))
