"""Small operations on sampled signals."""

import numpy as np
import scipy  # `scipy.signal` loads on first use, which spares most processes half a second
from scipy import fft

from gesilab.auditory.scales import NEPERS_PER_DB, UNIT_LEVEL_DB_SPL, Floats


def resample(x: Floats, from_hz: int, to_hz: int) -> Floats:
    """Change the sampling rate along the first axis, without delay. Equal rates return `x` itself.

    This is for files: it keeps double precision, and a study's recordings depend on its every sample. The
    models use the faster `resampling.resampled`.
    """
    return x if from_hz == to_hz else np.asarray(scipy.signal.resample_poly(x, to_hz, from_hz))


def rms(x: Floats) -> float:
    """The root mean square of one channel, summed in double precision."""
    return float(np.sqrt(np.einsum("i,i", x, x, dtype=np.float64) / len(x)))


def centred(x: Floats) -> Floats:
    """Samples along the first axis, in double precision and without their DC offset, which nobody hears."""
    shifted = np.subtract(x, x[0], dtype=np.float64)  # so that a constant becomes exactly zero
    shifted -= shifted.mean(axis=0)
    return np.asarray(shifted)


def model_rms(level_db_spl: float) -> float:
    """The RMS, in model units, of a signal at this level."""
    return float(10 ** ((level_db_spl - UNIT_LEVEL_DB_SPL) / 20))


def scaled(x: Floats, gain: float) -> Floats:
    """gain·x in single precision, in which the models run."""
    return np.multiply(x, gain, out=np.empty(len(x), np.float32), dtype=np.float64, casting="same_kind")


def excerpt(x: Floats, start: int, stop: int) -> Floats:
    """A copy of x[start:stop] along the first axis, with zeros where that lies outside x."""
    piece = np.zeros((stop - start, *x.shape[1:]), x.dtype)
    inside = x[max(start, 0) : max(stop, 0)]
    piece[max(-start, 0) :][: len(inside)] = inside
    return piece


def frames(x: Floats, start: int, count: int, length: int, hop: int) -> Floats:
    """`count` rows of `length` samples, `hop` apart from `start` on, with zeros outside x."""
    whole = excerpt(x, start, start + (count - 1) * hop + length)
    return np.ndarray((count, length), x.dtype, whole, strides=(hop * x.itemsize, x.itemsize))


def minimum_phase(gain_db: Floats, taps: int) -> Floats:
    """Minimum-phase impulse responses for gains from 0 Hz to half the sampling rate, on the last axis."""
    log_gain = NEPERS_PER_DB * gain_db
    cepstrum = fft.irfft(log_gain)
    # Folding the cepstrum keeps the magnitude, and doubles the phase of its causal half.
    cepstrum[..., gain_db.shape[-1] :] = 0
    phase = 2 * fft.rfft(cepstrum).imag
    gain = np.exp(log_gain)
    spectrum = np.empty(gain.shape, np.result_type(gain, np.complex64))
    spectrum.real, spectrum.imag = gain * np.cos(phase), gain * np.sin(phase)  # far faster than complex exp
    return np.asarray(fft.irfft(spectrum)[..., :taps])
