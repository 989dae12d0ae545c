"""GESI's modulation filterbank, and the three sums over time that its similarity needs."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gesilab.auditory.filterbank import BLOCK_FRAMES
from gesilab.auditory.kernels import compiled
from gesilab.auditory.lanes import FIRST_CHANNELS, LANES, aligned_zeros, load, spread, store
from gesilab.auditory.pitch import pitch_weights
from gesilab.auditory.scales import CHANNELS, FRAME_RATE_HZ, Floats
from gesilab.auditory.versions import Version

# Two first-order low-passes come before the bands: the envelope's, and then one for the lowest band alone.
_FIRST_BAND = 2
_CHUNK_FRAMES = 64  # that pass one section before the next has its turn


def modulation_sums(
    reference: Floats,
    test: Floats,
    delays: NDArray[np.intp],
    f0_hz: Floats,
    centre_hz: Floats,
    version: Version,
) -> Floats:
    """Σwrt, Σr² and Σt² as 3 × channels × bands, with each channel of the test advanced by its delay."""
    sections = _sections(version)
    state = aligned_zeros(len(FIRST_CHANNELS), len(sections), 4, LANES)
    chunk = aligned_zeros(_FIRST_BAND + 1, _CHUNK_FRAMES, 3, LANES)
    sums = np.zeros((len(sections), 3, CHANNELS))
    for first in range(0, len(reference), BLOCK_FRAMES):
        block = slice(first, first + BLOCK_FRAMES)
        weights = pitch_weights(f0_hz[block], centre_hz.astype(np.float32))
        advanced = _advanced(test, delays, first, len(weights)) if delays.any() else test[block]
        # Single precision is enough for the sums of one block, but not for those of a long signal.
        sums += _run(sections, state, reference[block], advanced, weights, chunk)
    return sums[_FIRST_BAND:].transpose(1, 2, 0)


@compiled
def _advanced(test: Floats, delays: NDArray[np.intp], first: int, count: int) -> Floats:
    """`count` frames from `first` on, with each channel advanced by its delay."""
    block = np.empty((count, CHANNELS), np.float32)
    for m in range(count):
        for k in range(CHANNELS):
            frame = np.uint64(first + m + delays[k])  # a negative frame wraps around to a huge one
            block[m, k] = test[frame, k] if frame < np.uint64(len(test)) else np.float32(0)
    return block


@compiled
def _run(
    sections: Floats, state: Floats, reference: Floats, test: Floats, weights: Floats, chunk: Floats
) -> Floats:
    """The three sums of one block, as sections × 3 × channels.

    `chunk` has room for some frames of r, t and w: as they come, and after each of the two low-passes.
    """
    sums = np.empty((len(sections), 3, CHANNELS), np.float32)
    for g, channel in enumerate(FIRST_CHANNELS):
        for first in range(0, len(weights), _CHUNK_FRAMES):
            count = min(_CHUNK_FRAMES, len(weights) - first)
            for m in range(count):
                store(chunk, (0, m, 0, 0), load(reference, (first + m, channel)))
                store(chunk, (0, m, 1, 0), load(test, (first + m, channel)))
                store(chunk, (0, m, 2, 0), load(weights, (first + m, channel)))
            for s in range(len(sections)):
                c, source = sections[s], s if s <= _FIRST_BAND else 1
                section = spread(c[0]), spread(c[1]), spread(c[2]), spread(c[3]), spread(c[4])
                of_r = load(state, (g, s, 0, 0)), load(state, (g, s, 1, 0))
                of_t = load(state, (g, s, 2, 0)), load(state, (g, s, 3, 0))
                wrt = rr = tt = spread(0)
                for m in range(count):
                    r, of_r = _step(section, of_r, load(chunk, (source, m, 0, 0)))
                    t, of_t = _step(section, of_t, load(chunk, (source, m, 1, 0)))
                    if s < _FIRST_BAND:
                        store(chunk, (s + 1, m, 0, 0), r)
                        store(chunk, (s + 1, m, 1, 0), t)
                    else:
                        wrt, rr, tt = wrt + load(chunk, (0, m, 2, 0)) * r * t, rr + r * r, tt + t * t
                for i, value in enumerate(of_r + of_t):
                    store(state, (g, s, i, 0), value)
                for i, total in enumerate((wrt, rr, tt)):
                    store(sums, (s, i, channel), load(sums, (s, i, channel)) + total if first else total)
    return sums


@compiled
def _step(section: tuple[Any, ...], state: tuple[Any, Any], x: Any) -> tuple[Any, ...]:
    """One frame through a biquad run as a mass on a spring: its output, and its new velocity and position.

    The usual direct forms would lose a 1 Hz filter to rounding in single precision. This one does not.
    """
    (damping, stiffness, from_input, from_velocity, from_position), (velocity, position) = section, state
    output = from_input * x + from_velocity * velocity + from_position * position
    velocity = damping * velocity + x - stiffness * position
    return output, (velocity, position + velocity)


def _difference_form(numerator: tuple[float, ...], denominator: tuple[float, ...]) -> tuple[float, ...]:
    """The coefficients of a biquad for `_step`."""
    b0, b1, b2 = (b / denominator[0] for b in numerator)
    _, a1, a2 = (a / denominator[0] for a in denominator)
    stiffness = 1 + a1 + a2
    return a2, stiffness, b0, b0 * a2 - b2, b0 + b1 + b2 - b0 * stiffness


@cache
def _sections(version: Version) -> Floats:
    """Sections × coefficients. All are bilinear transforms of analogue prototypes."""

    def warped(frequency_hz: float) -> float:
        return float(np.tan(np.pi * frequency_hz / FRAME_RATE_HZ))

    def first_order_low_pass(k: float) -> Any:
        return (k, k, 0), (1 + k, k - 1, 0)

    def poles(k: float) -> tuple[float, float, float]:
        return 1 + k + k**2, 2 * k**2 - 2, 1 - k + k**2

    cutoff_hz = version.envelope_cutoff_hz
    lowest, *others = map(warped, version.band_hz)
    biquads = [
        first_order_low_pass(warped(cutoff_hz)) if cutoff_hz else ((1, 0, 0), (1, 0, 0)),
        first_order_low_pass(lowest),  # with the next, a third-order Butterworth low-pass
        ((lowest**2, 2 * lowest**2, lowest**2), poles(lowest)),
        *(((k, 0, -k), poles(k)) for k in others),
    ]
    return np.array([_difference_form(*biquad) for biquad in biquads], np.float32)
