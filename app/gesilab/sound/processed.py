"""Bringing what someone's algorithm made of a sound back into step with that sound."""

import numpy as np
import scipy  # its subpackages load on first use, which spares every process half a second at its start

from gesilab.auditory.signals import excerpt
from gesilab.sound.levels import Samples, faded, frames

LONGEST_DELAY_S = 0.5


def waveform_delay(source: Samples, result: Samples) -> tuple[int, float]:
    """By how many samples the result lags, and how alike the two then are, from 0 to 1."""
    likeness = np.abs(_correlation(source, result))  # an algorithm may invert the sound
    return int(likeness.argmax()) - frames(LONGEST_DELAY_S), float(likeness.max())


def envelope_delay(source: Samples, result: Samples) -> int:
    """The lag of a result that keeps no waveform, such as a vocoder's. It is right to a millisecond or so."""
    envelopes = [scipy.ndimage.uniform_filter1d(np.abs(sound), frames(0.01)) for sound in (source, result)]
    changes = [envelope - scipy.ndimage.uniform_filter1d(envelope, frames(0.1)) for envelope in envelopes]
    return int(_correlation(*changes).argmax()) - frames(LONGEST_DELAY_S)


def aligned(result: Samples, delay: int, length: int) -> Samples:
    """The result without its delay, at the source's length."""
    if (delay, len(result)) == (0, length):
        return result
    return faded(excerpt(faded(result, 0.005), delay, delay + length), 0.005)  # a cut must not click


def _correlation(source: Samples, result: Samples) -> Samples:
    reach = frames(LONGEST_DELAY_S)
    around = excerpt(result, -reach, len(source) + reach)
    scale = max(float(np.linalg.norm(source) * np.linalg.norm(around)), 1e-30)
    return np.asarray(scipy.signal.correlate(around, source, "valid", "fft") / scale)
