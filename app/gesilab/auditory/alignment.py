"""Bringing a test signal into step with its reference."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from gesilab.auditory.kernels import compiled
from gesilab.auditory.lanes import FIRST_CHANNELS, LANES, aligned_zeros, load, spread, store
from gesilab.auditory.scales import CHANNELS, Floats, hann
from gesilab.auditory.signals import frames

_FADE_S = 0.02
_PAUSE_FRAME_S, _PAUSE_DEPTH_DB, _LONGEST_PAUSE_S = 0.01, 40, 0.5
_ROWS_PER_FFT = 4

_BLOCK_FRAMES, _LAGS_AT_ONCE = 192, 6


def delay(reference: Floats, test: Floats) -> int:
    """By how many samples the test lags: the lag of the largest absolute cross-correlation.

    Correlating piece by piece gives the same sums as one long FFT, in a fraction of the memory.
    """
    longest = max(len(reference), len(test))
    size = fft.next_fast_len(longest // min(8 + longest // 2**15, 32) + 1, real=True)  # 8 to 32 pieces
    pieces, spans = -(-len(reference) // size), -(-len(test) // size) + 1
    conjugates = fft.rfft(frames(reference, 0, pieces, size, size), 2 * size).conj()
    spectra = fft.rfft(frames(test, -size, spans, 2 * size, size))
    peaks = []
    for first in range(-pieces, spans - 1, _ROWS_PER_FFT):
        products = np.zeros((_ROWS_PER_FFT, size + 1), np.complex64)
        for step, product in enumerate(products, first):  # the lags from step·size to (step + 1)·size
            for i in range(max(0, -step - 1), min(pieces, spans - step - 1)):
                product += conjugates[i] * spectra[i + step + 1]
        strength = np.abs(fft.irfft(products)[:, :size])
        peaks.append((strength.max(), first * size + int(strength.argmax())))
    return max(peaks)[1]


def faded(signal: Floats, sample_rate_hz: int) -> Floats:
    """A copy that fades in and out over 20 ms."""
    length = int(_FADE_S * sample_rate_hz)
    ramp = _ramp(length)
    result = signal.copy()
    result[:length] *= ramp
    result[-length:] *= ramp[::-1]
    return result


@lru_cache(maxsize=8)
def _ramp(length: int) -> Floats:
    return hann(2 * length + 1)[:length]


def outside_long_pauses(reference: Floats, sample_rate_hz: int) -> NDArray[np.bool_] | slice:
    """The samples that remain when every long pause loses its middle and so lasts 0.5 s."""
    size = round(_PAUSE_FRAME_S * sample_rate_hz)
    pieces = frames(reference, 0, -(-len(reference) // size), size, size)
    power = np.einsum("ij,ij->i", pieces, pieces, dtype=np.float64)
    quiet = power < power.max() * 10 ** (-_PAUSE_DEPTH_DB / 10)
    edges = np.minimum(np.flatnonzero(np.diff(quiet, prepend=False, append=False)) * size, len(reference))
    margin = round(_LONGEST_PAUSE_S * sample_rate_hz / 2)
    cuts = [
        (start + margin, stop - margin) for start, stop in edges.reshape(-1, 2) if stop - start > 2 * margin
    ]
    if not cuts:
        return slice(None)
    kept = np.ones(len(reference), bool)
    for start, stop in cuts:
        kept[start:stop] = False
    return kept


def channel_delays(reference: Floats, test: Floats, largest: int) -> NDArray[np.intp]:
    """`delay` in each channel of two excitation patterns, within ±`largest` frames."""
    if not largest:
        return np.zeros(CHANNELS, np.intp)
    lags = 2 * largest + 1
    correlation = aligned_zeros(len(FIRST_CHANNELS), lags + _LAGS_AT_ONCE, LANES)
    _correlate(
        reference, test, largest, aligned_zeros(2, _BLOCK_FRAMES + lags + _LAGS_AT_ONCE, LANES), correlation
    )
    delays = np.empty(CHANNELS, np.intp)
    for channel, peaks in zip(FIRST_CHANNELS, np.abs(correlation[:, :lags]).argmax(axis=1), strict=True):
        delays[channel : channel + LANES] = peaks - largest
    return delays


@compiled
def _correlate(reference: Floats, test: Floats, largest: int, block: Floats, correlation: Floats) -> None:
    """Fill groups × lags × lanes, a `block` of both patterns at a time."""
    for start in range(0, len(reference), _BLOCK_FRAMES):
        count = min(_BLOCK_FRAMES, len(reference) - start)
        for g, channel in enumerate(FIRST_CHANNELS):
            for m in range(count):
                store(block, (0, m, 0), load(reference, (start + m, channel)))
            for m in range(block.shape[1]):
                frame = start - largest + m
                store(block, (1, m, 0), load(test, (frame, channel)) if 0 <= frame < len(test) else spread(0))
            for lag in range(0, 2 * largest + 1, _LAGS_AT_ONCE):
                s0 = s1 = s2 = s3 = s4 = s5 = spread(0)  # separate sums need not wait for each other
                for m in range(count):
                    r, n = load(block, (0, m, 0)), m + lag
                    s0, s1 = s0 + r * load(block, (1, n, 0)), s1 + r * load(block, (1, n + 1, 0))
                    s2, s3 = s2 + r * load(block, (1, n + 2, 0)), s3 + r * load(block, (1, n + 3, 0))
                    s4, s5 = s4 + r * load(block, (1, n + 4, 0)), s5 + r * load(block, (1, n + 5, 0))
                for n, total in enumerate((s0, s1, s2, s3, s4, s5)):
                    store(correlation, (g, lag + n, 0), load(correlation, (g, lag + n, 0)) + total)
