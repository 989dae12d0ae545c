"""Bringing what someone's algorithm made of a sound back into step with that sound."""

from collections.abc import Callable, Iterable
from statistics import median, median_low
from typing import NamedTuple

import numpy as np
import scipy  # its subpackages load on first use, which spares every process half a second at its start
from numpy.typing import NDArray

from gesilab.auditory.signals import excerpt
from gesilab.sound.levels import RATE_HZ, Samples, faded, frames

LONGEST_DELAY_S = 0.5

# Correlations of waveforms. At their best delay, two words by one talker can reach 0.5.
_ALIKE = 0.55
_LEAST_WITH_MIXTURE = 0.3
_LEAST_AT_USUAL_DELAY = 0.2
_DELAY_ERROR = frames(0.002)

_TRACE_BAND_HZ = (100, 3800)  # which any sampling rate keeps
CLEAR_TRACE = 16.0  # of `noise_trace`


class Comparison(NamedTuple):
    """A result may resemble its mixture or, if the algorithm removes the noise well, only the speech."""

    mixture: Samples
    speech: Samples  # as it is in the mixture
    result: Samples


class UsualDelay(NamedTuple):
    samples: int
    from_envelopes: bool  # the algorithm keeps no waveform, as a vocoder does not


class _Match(NamedTuple):
    """Of two matches, the greater is the closer."""

    likeness: float  # the correlation at that delay, up to 1
    delay: int  # by how many samples the result lags


def usual_delay(comparisons: Callable[[], Iterable[Comparison]]) -> UsualDelay:
    """An algorithm's delay, from some of its results. They are read one at a time, to spare memory."""
    matches = [max(_waveform_matches(sounds)) for sounds in comparisons()]
    if not matches or median(match.likeness for match in matches) > _ALIKE:
        return UsualDelay(
            median_low([each.delay for each in matches if each.likeness > _ALIKE] or [0]), False
        )
    delay = median_low(_envelope_match(sounds).delay for sounds in comparisons())
    return UsualDelay(delay if abs(delay) > _DELAY_ERROR else 0, True)


def own_delay(sounds: Comparison, usual: UsualDelay) -> int | None:
    """The delay of one result in samples, or None if it was evidently made from another mixture."""
    if usual.from_envelopes:
        return usual.samples
    matches = _waveform_matches(sounds)
    if max(matches).likeness > _ALIKE or matches[0].likeness >= _LEAST_WITH_MIXTURE:
        return max(matches).delay
    # At a very low SNR, little of the word may be left. That little lies at the usual delay.
    at = frames(LONGEST_DELAY_S) + usual.samples
    nearby = _correlation(sounds.speech, sounds.result)[max(at - _DELAY_ERROR, 0) : at + _DELAY_ERROR]
    return usual.samples if np.abs(nearby).max() >= _LEAST_AT_USUAL_DELAY else None


def noise_trace(result: Samples) -> Callable[[Samples], float]:
    """A function that says how plainly a stretch of noise is in this result, at any delay.

    That is the peak of their correlation in standard deviations. Only phases are compared, so that the
    algorithm's filters and gains do not matter. Chance gives about 5, and up to 10 between speech and babble.
    """
    length = scipy.fft.next_fast_len(len(result), real=True)
    low, high = (round(each_hz * length / RATE_HZ) for each_hz in _TRACE_BAND_HZ)

    def phases(sound: Samples) -> NDArray[np.complexfloating]:
        spectrum = scipy.fft.rfft(sound.astype("float32"), length)[low:high]
        return np.asarray(spectrum / np.maximum(np.abs(spectrum), 1e-30))

    of_result = phases(result)

    def trace(noise: Samples) -> float:
        correlation = np.abs(scipy.fft.ifft(of_result * phases(noise).conj(), 2 * (high - low)))
        return float(correlation.max() / max(np.sqrt(np.mean(correlation**2) / 2), 1e-30))

    return trace


def aligned(result: Samples, delay: int, length: int) -> Samples:
    """The result without its delay, at the source's length."""
    if (delay, len(result)) == (0, length):
        return result
    return faded(excerpt(faded(result, 0.005), delay, delay + length), 0.005)  # a cut must not click


def _waveform_matches(sounds: Comparison) -> list[_Match]:
    """The match with the mixture and, unless that is close, with the speech. A result may be inverted."""
    first = _best(np.abs(_correlation(sounds.mixture, sounds.result)))
    if first.likeness > _ALIKE:
        return [first]
    return [first, _best(np.abs(_correlation(sounds.speech, sounds.result)))]


def _envelope_match(sounds: Comparison) -> _Match:
    """Its delay is right to a millisecond or so."""
    envelopes = [scipy.ndimage.uniform_filter1d(np.abs(sound), frames(0.01)) for sound in sounds]
    *sources, result = (each - scipy.ndimage.uniform_filter1d(each, frames(0.1)) for each in envelopes)
    return max(_best(_correlation(source, result)) for source in sources)


def _best(likeness: Samples) -> _Match:
    return _Match(float(likeness.max()), int(likeness.argmax()) - frames(LONGEST_DELAY_S))


def _correlation(source: Samples, result: Samples) -> Samples:
    reach = frames(LONGEST_DELAY_S)
    around = excerpt(result, -reach, len(source) + reach)
    scale = max(float(np.linalg.norm(source) * np.linalg.norm(around)), 1e-30)
    return np.asarray(scipy.signal.correlate(around, source, "valid", "fft") / scale)
