"""Running the filters of `gammachirp.py`, and smoothing the power of their outputs.

Each term residue·pole^n is one resonator of two coefficients, and the outputs y and z are two weighted sums
of the same resonators. Every D-th tap of that term is residue·(pole^D)^n, which is again a resonator. So a
channel whose response ends far below 24 kHz gives the same output at 1/D of the rate, for 1/D of the work.

The little that is left of a response at high frequencies then folds down to low ones. There speech is strong
and the true response is weak, so it would matter. Tap 0 cancels it, by restoring the exact gain at 0 Hz.
"""

from functools import cache
from typing import Any

import numpy as np

from gesilab.auditory.ear import through_ear
from gesilab.auditory.gammachirp import PASSIVE_TERMS, TERMS, Complexes, asymmetric_terms, passive_terms
from gesilab.auditory.kernels import compiled
from gesilab.auditory.lanes import FIRST_CHANNELS, LANES, aligned_zeros, load, spread, store
from gesilab.auditory.scales import CHANNELS, HOP, Floats, hann

# By a bank's top frequency, D for each group of channels from the lowest. Each divides a frame's 24 samples.
# A rate must hold the skirts of its filters, and keep the aliases of y² out of the smoothing window's
# passband. docs/models.md says how close these keep each channel to its definition.
_DECIMATIONS = {8_000: (8, 8, 6, 4, 3, 2, 1), 12_000: (8, 8, 8, 4, 3, 2, 1)}
_CHUNK = 4 * HOP  # samples that pass one resonator before the next has its turn
_FEEDBACK, _TO_Y, _TO_Z = range(3)  # three pairs of weights of a resonator's last two values
_CARRIED, _STATE_ROWS = TERMS, TERMS + 1  # after the resonators' values comes the next frame's power so far

# In silence the filters would decay into subnormal numbers, which some processors handle a hundred times
# more slowly. An offset at −190 dB SPL prevents that.
_OFFSET = np.float32(1e-11)


class Resonators:
    """The linear filters of one bank, for one compression health per channel."""

    def __init__(self, top_hz: float, health: Floats) -> None:
        poles, residues = asymmetric_terms(top_hz, health)
        passive_residues = np.pad(passive_terms(top_hz)[1], ((0, TERMS - PASSIVE_TERMS), (0, 0)))
        self._decimations = _DECIMATIONS[int(top_hz)]
        self._weights = aligned_zeros(len(FIRST_CHANNELS), TERMS, 3, 2, LANES)
        self._first_taps = aligned_zeros(len(FIRST_CHANNELS), 2, LANES)
        for g, (first, by) in enumerate(zip(FIRST_CHANNELS, self._decimations, strict=True)):
            channels = slice(first, first + LANES)
            pole = poles[:, channels] ** by
            self._weights[g, :, _FEEDBACK] = np.stack([2 * pole.real, -(np.abs(pole) ** 2)], axis=1)
            for output, each in enumerate((passive_residues[:, channels], residues[:, channels])):
                self._weights[g, :, _TO_Y + output] = _output_weights(pole, by * each)
                self._first_taps[g, output] = _tap_sum(poles[:, channels], each) - _tap_sum(pole, by * each)

    @staticmethod
    def at_rest() -> Floats:
        """The state of the filters before a signal begins, for `powers`."""
        return aligned_zeros(len(FIRST_CHANNELS), _STATE_ROWS, 2, LANES)

    def powers(self, state: Floats, signal: Floats, first: int, stop: int) -> Floats:
        """Run the ear and the filters on from frame `first` to `stop`. P² and S², as frames × channels."""
        sounds = through_ear(signal, first * HOP, stop * HOP, set(self._decimations))
        power, outputs = np.empty((2, stop - first, CHANNELS), np.float32), aligned_zeros(_CHUNK, 2, LANES)
        for g, (channel, by) in enumerate(zip(FIRST_CHANNELS, self._decimations, strict=True)):
            samples_left = -((first * HOP - len(signal)) // by)
            _run(
                self._weights[g],
                self._first_taps[g],
                state[g],
                sounds[by],
                samples_left,
                _window(by),
                outputs,
                power,
                channel,
            )
        return power


def _output_weights(pole: Complexes, residue: Complexes) -> Floats:
    """Of a resonator's last two values, so that tap 0 is 0 and tap n is the real part of residue·pole^n."""
    return np.stack([(residue * pole).real, -residue.real * np.abs(pole) ** 2], axis=1)


def _tap_sum(poles: Complexes, residues: Complexes) -> Floats:
    """The sum of the taps from n = 1 on."""
    return np.asarray((residues * poles / (1 - poles)).real.sum(axis=0))


@cache
def _window(decimation: int) -> Floats:
    window = hann(2 * HOP)[::decimation]
    return np.asarray(window / window.sum(), np.float32)


@compiled
def _run(
    weights: Floats,
    first_taps: Floats,
    state: Floats,
    sound: Floats,
    samples_left: int,
    window: Floats,
    outputs: Floats,
    power: Floats,
    channel: int,
) -> None:
    """smooth(y², 48) and smooth(z², 48) of one group. Past the signal's end, y and z count as 0."""
    hop, m = len(window) // 2, 0
    for start in range(0, len(sound), _CHUNK):
        count = min(_CHUNK, len(sound) - start)
        for n in range(count):
            x = spread(sound[np.uint64(start + n)])
            store(outputs, (n, 0, 0), x * load(first_taps, (0, 0)))
            store(outputs, (n, 1, 0), x * load(first_taps, (1, 0)))
        # A resonator must wait for its own last value, so two take turns to keep the processor busy.
        for a in range(0, TERMS, 2):
            b = a + 1
            a_feedback, a_to_y, a_to_z = _pairs(weights, a)
            b_feedback, b_to_y, b_to_z = _pairs(weights, b)
            a_values = load(state, (a, 0, 0)), load(state, (a, 1, 0))
            b_values = load(state, (b, 0, 0)), load(state, (b, 1, 0))
            for n in range(count):
                x = spread(sound[np.uint64(start + n)] + _OFFSET)
                if a < PASSIVE_TERMS:
                    y = load(outputs, (n, 0, 0))
                    store(outputs, (n, 0, 0), _plus(_plus(y, a_to_y, a_values), b_to_y, b_values))
                z = load(outputs, (n, 1, 0))
                store(outputs, (n, 1, 0), _plus(_plus(z, a_to_z, a_values), b_to_z, b_values))
                a_values = _plus(x, a_feedback, a_values), a_values[0]
                b_values = _plus(x, b_feedback, b_values), b_values[0]
            for i in range(2):
                store(state, (a, i, 0), a_values[i])
                store(state, (b, i, 0), b_values[i])
        for first in range(0, count, hop):  # these samples end frame m and begin frame m + 1
            for i in range(2):
                this_frame, next_frame = load(state, (_CARRIED, i, 0)), spread(0)
                for n in range(min(hop, samples_left - start - first)):
                    output = load(outputs, (first + n, i, 0))
                    square = output * output
                    this_frame += spread(window[np.uint64(hop + n)]) * square
                    next_frame += spread(window[np.uint64(n)]) * square
                store(power, (i, m, channel), this_frame)
                store(state, (_CARRIED, i, 0), next_frame)
            m += 1


@compiled
def _pairs(weights: Floats, term: int) -> tuple[Any, ...]:
    return (
        (load(weights, (term, _FEEDBACK, 0, 0)), load(weights, (term, _FEEDBACK, 1, 0))),
        (load(weights, (term, _TO_Y, 0, 0)), load(weights, (term, _TO_Y, 1, 0))),
        (load(weights, (term, _TO_Z, 0, 0)), load(weights, (term, _TO_Z, 1, 0))),
    )


@compiled
def _plus(total: Any, weights: tuple[Any, Any], values: tuple[Any, Any]) -> Any:
    """`total` plus a resonator's last value and the one before it, each times its weight."""
    return total + weights[1] * values[1] + weights[0] * values[0]
