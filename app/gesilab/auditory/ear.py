"""The outer and middle ear. `ear.csv` holds Glasberg and Moore's tables, as in ANSI S3.4.

The filterbank runs its lower channels at lower sampling rates. The sound is brought to those rates here, as
the same FFT can serve the ear's filter and the low-passes.
"""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from gesilab.auditory.scales import SAMPLE_RATE_HZ, Floats, erb_number
from gesilab.auditory.signals import frames, minimum_phase

_TAPS = 512
LOW_PASS_REACH = 192  # samples, both before and after an impulse
_LOW_PASS_EDGE_HZ = 280  # a low-pass falls over twice this width, and ends at half the lower rate
_FFT_SIZE, _OVERLAP = 3840, 960  # every decimation divides both


def ear_gain_db(frequency_hz: Floats) -> Floats:
    """The gain from the free field to the cochlea."""
    table = files(__package__).joinpath("ear.csv").read_text().splitlines()
    known_hz, free_field_db, middle_ear_db = np.loadtxt(table, delimiter=",", skiprows=1, unpack=True)
    gain_db = free_field_db + middle_ear_db - 2.6
    return np.asarray(np.interp(erb_number(frequency_hz), erb_number(known_hz), gain_db))


def through_ear(signal: Floats, start: int, stop: int, decimations: Iterable[int]) -> dict[int, Floats]:
    """Samples `start` to `stop` of the signal as it reaches the cochlea, by overlap-save.

    For each decimation D, the result has every D-th sample of the low-passed sound.
    """
    hop = _FFT_SIZE - _OVERLAP
    pieces = frames(signal, start + LOW_PASS_REACH - _OVERLAP, -((start - stop) // hop), _FFT_SIZE, hop)
    spectra = fft.rfft(pieces)

    def decimated(by: int) -> Floats:
        response = _response(by)
        outputs = fft.irfft(spectra[:, : len(response)] * response)[:, _OVERLAP // by :]
        return np.asarray(outputs.reshape(-1)[: (stop - start) // by])

    return {by: decimated(by) for by in decimations}


@cache
def _response(decimation: int) -> NDArray[np.complex64]:
    """The ear and one low-pass, in the bins that the lower rate keeps."""
    ear = minimum_phase(ear_gain_db(fft.rfftfreq(8192, 1 / SAMPLE_RATE_HZ)), _TAPS)
    positions = np.arange(-LOW_PASS_REACH, LOW_PASS_REACH + 1)
    band = 1 / decimation - 2 * _LOW_PASS_EDGE_HZ / SAMPLE_RATE_HZ
    low_pass = band * np.sinc(band * positions) * np.kaiser(len(positions), 7)
    response = fft.rfft(np.convolve(ear, low_pass), _FFT_SIZE) / decimation
    return response[: _FFT_SIZE // decimation // 2 + 1].astype(np.complex64)
