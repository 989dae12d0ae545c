"""The Huggins pitch headphone check (Milne et al. 2021, doi:10.3758/s13428-020-01514-0)."""

import numpy as np

from gesilab.sound.levels import RATE_HZ, SPEECH_DB, Samples, faded, frames, gain, rms_db

INTERVALS = 3
HEADPHONE_TRIALS = 6  # in one attempt at the check; all must be right
_NOISE_S = 1.0
_GAP_S = 0.5
_RAMP_S = 0.02
_BAND_HZ = (564, 636)


def huggins_trial(target: int, seed: int, level_db: float = SPEECH_DB) -> Samples:
    """Three stereo noises at this RMS level. Over headphones, number `target` (1 to 3) hides a tone."""
    random = np.random.default_rng([seed, target])
    gap = np.zeros((frames(_GAP_S), 2))
    pieces = []
    for interval in range(1, INTERVALS + 1):
        left = random.standard_normal(frames(_NOISE_S))
        left *= gain(level_db - rms_db(left))
        right = _band_inverted(left) if interval == target else left
        pieces += [faded(np.column_stack([left, right]), _RAMP_S), gap]
    return np.round(np.concatenate(pieces[:-1]) * 2**15) / 2**15  # ample here, and it halves the file


def _band_inverted(noise: Samples) -> Samples:
    spectrum = np.fft.rfft(noise)
    frequency_hz = np.fft.rfftfreq(len(noise), 1 / RATE_HZ)
    spectrum[(frequency_hz >= _BAND_HZ[0]) & (frequency_hz <= _BAND_HZ[1])] *= -1
    return np.fft.irfft(spectrum, len(noise))
