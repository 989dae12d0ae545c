"""Bringing a signal to the models' sampling rate, and back.

This is the polyphase filter of SciPy's `resample_poly`, compiled for single precision. SciPy's own loop would
take as long as the whole filterbank.
"""

from functools import lru_cache
from math import gcd

import numpy as np

from gesilab.auditory.kernels import compiled_sum
from gesilab.auditory.lanes import LANES
from gesilab.auditory.scales import Floats
from gesilab.auditory.signals import excerpt

# A filter's length, as the zero crossings of its sinc on each side.
SHORT_FILTER = 10  # MATLAB's, which GESI's authors use. It weakens the top sixth of the band
LONG_FILTER = 31  # flat up to 95% of the band


def resampled(signal: Floats, from_hz: int, to_hz: int, crossings: int = SHORT_FILTER) -> Floats:
    """One single-precision channel at another rate, without delay. Equal rates return `signal` itself."""
    if from_hz == to_hz:
        return signal
    up, down = (rate // gcd(from_hz, to_hz) for rate in (to_hz, from_hz))
    phases, centre = _phases(up, down, crossings), crossings * max(up, down)
    taps = phases.shape[1]
    output = np.empty(-(-len(signal) * up // down), np.float32)
    padded = excerpt(signal, centre // up + 1 - taps, len(signal) + taps)
    _convolve(padded, phases, centre % up, down, output)
    return output


@lru_cache(maxsize=8)
def _phases(up: int, down: int, crossings: int) -> Floats:
    """The low-pass filter as `up` rows, each with every `up`-th tap, last tap first."""
    period = max(up, down)
    positions = np.arange(-crossings * period, crossings * period + 1)
    response = np.sinc(positions / period) * np.kaiser(len(positions), 5)
    taps = -(-len(response) // (up * LANES)) * LANES
    padded = excerpt(response * up / response.sum(), 0, taps * up)
    return np.ascontiguousarray(padded.reshape(taps, up).T[:, ::-1], np.float32)


@compiled_sum
def _convolve(signal: Floats, phases: Floats, phase: int, down: int, output: Floats) -> None:
    up, taps = phases.shape
    whole_steps, phase_step = divmod(down, up)
    first = 0
    for n in range(len(output)):
        total = np.float32(0)
        for j in range(taps):
            total += phases[np.uint64(phase), j] * signal[np.uint64(first + j)]
        output[n] = total
        first, phase = first + whole_steps, phase + phase_step
        if phase >= up:
            first, phase = first + 1, phase - up
