"""Finding a test signal's delay, but only where the signals show it clearly.

The waveforms are compared first, which finds a delay to the sample. A vocoder or a generative model may keep
nothing of the waveform, so the envelopes are compared next. If neither shows a delay, there is taken to be
none. docs/models.md says how the thresholds were chosen.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from gesilab.auditory.alignment import faded
from gesilab.auditory.resampling import resampled
from gesilab.auditory.scales import Floats, hann
from gesilab.auditory.signals import excerpt, frames

_SEARCH_RATE_HZ = 8_000  # both signals are searched at this rate, or at less than twice it

# The waveforms. Lags are counted in samples at the search rate.
_WHITENING_FLOOR = 0.003  # frequencies weaker than this share of the mean are not amplified any further
_PEAK_LAGS, _NEARBY_LAGS = 16, 400  # a peak is judged against the lags from 2 to 50 ms away
_CLEAR_OVER_RMS, _CLEAR_OVER_RIVAL = 7, 2.5  # its rival is the largest of those
_CLEAR_OVER_EARLIER_RIVAL = 3.5  # this lead is enough too, as later rivals may be a room's reflections
_CERTAIN_OVER_RMS = 20  # a peak this high needs no lead over its rival, which is then an echo

# The envelopes, in twelve bands from 125 Hz up, every 2 ms.
_WINDOW, _HOP = hann(128).astype(np.float32), 16
_BAND_STARTS = (2, 4, 6, 8, 11, 14, 18, 23, 29, 36, 44, 53)  # bins of the window's FFT
_SLOPE_FRAMES = 8
_FRAMES_AT_ONCE = 4096
_CLEAR_CORRELATION, _WORD_FRAMES = 0.45, 450  # chance reaches higher in a signal shorter than a word
_UNCERTAIN_FRAMES = 1


class DelayFinder:
    """Finds the delays of tests against one reference. All signals are in single precision."""

    def __init__(self, reference: Floats, sample_rate_hz: int) -> None:
        self._reference, self._step = reference, sample_rate_hz // _SEARCH_RATE_HZ
        self._searched = self._at_search_rate(reference)
        self._spectra: dict[int, NDArray[Any]] = {}  # of the reference, at the last FFT size used

    def clear_delay(self, test: Floats, shortest: int = 0) -> int:
        """By how many samples the test lags. 0 if that is not clear, or is under `shortest` either way."""
        searched = self._at_search_rate(test)
        if not (searched.any() and self._searched.any()):
            return 0
        rough = _waveform_lag(self._cross_spectrum(searched), len(searched))
        if rough is None:
            lag = self._step * _envelope_lag(self._searched, searched)
        elif self._step * (abs(rough) + 1) < shortest:
            return 0
        else:
            lag = _sharpened(self._reference, test, self._step * rough, self._step)
        return lag if abs(lag) >= shortest else 0

    def _at_search_rate(self, signal: Floats) -> Floats:
        searched = faded(resampled(signal, self._step, 1, crossings=3), _SEARCH_RATE_HZ)
        searched /= np.abs(searched).max() or 1  # so that no product of spectra overflows
        return searched

    def _cross_spectrum(self, searched: Floats) -> NDArray[np.complex64]:
        size = 2 * fft.next_fast_len((len(self._searched) + len(searched) + 1) // 2, real=True)
        spectra = self._spectra
        if size not in spectra:
            spectra = self._spectra = {size: fft.rfft(self._searched, size).conj()}
        return np.asarray(fft.rfft(searched, size) * spectra[size])


def _waveform_lag(spectrum: NDArray[np.complex64], test_length: int) -> int | None:
    """The peak of the whitened cross-correlation (GCC-PHAT), if it stands out from the lags around it."""
    magnitude = np.abs(spectrum)
    spectrum *= 1 / (magnitude + _WHITENING_FLOOR * magnitude.mean())
    strength = np.abs(fft.irfft(spectrum))
    peak = int(strength.argmax())
    distances = np.arange(_PEAK_LAGS, _NEARBY_LAGS)
    nearby = strength.take([peak - distances, peak + distances], mode="wrap")
    if _stands_out(strength[peak], nearby):
        return peak if peak < test_length else peak - len(strength)
    return None


def _stands_out(height: float, nearby: Floats) -> bool:
    """`nearby` has a row for the lags before the peak, and one for those after it."""
    rms = np.sqrt(np.mean(nearby**2))
    if height > _CERTAIN_OVER_RMS * rms:
        return True
    leads = height > _CLEAR_OVER_RIVAL * nearby.max() or height > _CLEAR_OVER_EARLIER_RIVAL * nearby[0].max()
    return bool(leads and height > _CLEAR_OVER_RMS * rms)


def _sharpened(reference: Floats, test: Floats, lag: int, reach: int) -> int:
    """The lag within `reach` of `lag` at which the signals' slopes correlate best, at their own rate."""
    slope = np.diff(reference)
    around = np.diff(excerpt(test, lag - reach, lag + reach + len(reference)))
    strengths = [abs(np.einsum("i,i", slope, around[n : n + len(slope)])) for n in range(2 * reach + 1)]
    return lag - reach + int(np.argmax(strengths))


def _envelope_lag(reference: Floats, test: Floats) -> int:
    """The lag at which the bands' envelopes rise and fall together, or 0 if they never clearly do."""
    clean, heard = _envelope_slopes(reference), _envelope_slopes(test)
    size = fft.next_fast_len(len(clean) + len(heard), real=True)
    spectrum = fft.rfft(heard, size, axis=0) * fft.rfft(clean, size, axis=0).conj()
    products = fft.irfft(spectrum.sum(axis=1), size)
    peak = int(products.argmax())
    lag = peak if peak < len(heard) else peak - size
    # A whole reference's length of the test is judged, as a short overlap can match well by chance.
    stretch = heard[max(min(lag, len(heard) - len(clean)), 0) :][: len(clean)]
    needed = _CLEAR_CORRELATION * np.sqrt(max(1, _WORD_FRAMES / len(clean)))
    clear = products[peak] > needed * np.sqrt(np.sum(clean**2) * np.sum(stretch**2))
    return _HOP * lag if clear and abs(lag) > _UNCERTAIN_FRAMES else 0


def _envelope_slopes(signal: Floats) -> Floats:
    """How much each band's compressed envelope changes within 16 ms, as frames × bands."""
    pieces = frames(signal, 0, (len(signal) - len(_WINDOW)) // _HOP + 1, len(_WINDOW), _HOP)
    powers = [
        np.add.reduceat(np.abs(fft.rfft(some * _WINDOW)) ** 2, _BAND_STARTS, axis=1)
        for some in np.array_split(pieces, len(pieces) // _FRAMES_AT_ONCE + 1)
    ]
    envelopes = np.concatenate(powers)[_SLOPE_FRAMES:-_SLOPE_FRAMES] ** 0.25  # without the fades
    return np.asarray(envelopes[_SLOPE_FRAMES:] - envelopes[:-_SLOPE_FRAMES])
