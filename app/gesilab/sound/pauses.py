"""Shortening the pauses of a masker, such as one competing talker, so that no word is heard in quiet."""

import numpy as np
from numpy.typing import NDArray

from gesilab.sound.levels import Samples, frames, gain, rms_db

LONG_S, SHORTENED_S = 0.3, 0.1

_STEP = frames(0.01)
_QUIET_DB = -30  # re the masker's own level


def shortened(masker: Samples) -> Samples:
    """If the masker has a long pause, all of its pauses lose their middles. Otherwise it stays as it is."""
    if not _quiet_from(masker, LONG_S).any():
        return masker
    cut = np.pad(np.repeat(_quiet_from(masker, SHORTENED_S), _STEP), (frames(SHORTENED_S / 2), 0))
    return masker[~np.pad(cut, (0, len(masker) - len(cut)))]


def _quiet_from(masker: Samples, seconds: float) -> NDArray[np.bool_]:
    """For each step, whether the masker is quiet for this long from there."""
    energy, window = np.cumsum(np.square(masker))[::_STEP], frames(seconds) // _STEP
    least = frames(seconds) * gain(rms_db(masker) + _QUIET_DB) ** 2
    return np.asarray(energy[window:] - energy[:-window] < least)
