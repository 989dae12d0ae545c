"""WHIS: change a sound so that it excites a normal ear as it would have excited an impaired one."""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from gesilab.auditory.checks import check_not_silent, checked_level, checked_rate, checked_signal
from gesilab.auditory.compression import TABLE_LEVELS_DB, healthy_gain_db, healthy_input_db, look_up
from gesilab.auditory.filterbank import Filterbank, filterbank, frame_count
from gesilab.auditory.gammachirp import Complexes
from gesilab.auditory.kernels import compiled
from gesilab.auditory.listener import Listener, checked_listener
from gesilab.auditory.resampling import LONG_FILTER, resampled
from gesilab.auditory.scales import CHANNELS, HOP, SAMPLE_RATE_HZ, Floats, centres_hz, hann
from gesilab.auditory.signals import centred, frames, minimum_phase, model_rms, rms, scaled

TOP_HZ = 12_000
_STEP = 480  # samples from one filter to the next, and the taps of each
_FRAMES_PER_STEP = _STEP // HOP
_STEPS_PER_BLOCK = 72
_FFT_SIZE = 1536  # what wraps around is the far tail of the filter, at the faint ends of two windows
_ADVANCE = (4000 // centres_hz(TOP_HZ)).astype(np.int64)  # frames, in each channel
_REACH_FRAMES = 80  # one step draws on a window of 40 frames, advanced by up to 40
_WINDOW = np.sqrt(hann(2 * _STEP)).astype(np.float32)
_SMOOTHING = (hann(2 * _FRAMES_PER_STEP) / hann(2 * _FRAMES_PER_STEP).sum()).astype(np.float32)

# Beyond the bank, the gain falls away from that of the nearest channel.
_BELOW_HZ, _ABOVE_HZ = np.arange(0, 81, 20), np.arange(12_500, 24_001, 500)
_BELOW_DB = (10 * np.log10(2) * (_BELOW_HZ / 80 - 1)).astype(np.float32)
_ABOVE_DB = (10 * np.log10(2) * (1 - _ABOVE_HZ / 12_500)).astype(np.float32)
_POINTS_HZ = np.concatenate([_BELOW_HZ, centres_hz(TOP_HZ), _ABOVE_HZ], dtype=np.float64)
_BIN_PLACES = np.interp(fft.rfftfreq(1024, 1 / SAMPLE_RATE_HZ), _POINTS_HZ, np.arange(len(_POINTS_HZ)))


def whis(signal: ArrayLike, fs: float, listener: Listener, level_db_spl: float = 65) -> Floats:
    """Simulate a hearing loss, so that a listener with normal hearing hears the signal as `listener` would.

    Args:
        signal: One channel, 0.1 to 600 s long, on any scale.
        fs: Its sampling rate in Hz, from 8,000 to 96,000.
        listener: Whose hearing to simulate.
        level_db_spl: The level in dB SPL that the signal's RMS stands for, from 0 to 130.

    Returns:
        What that listener hears: a float64 array of the input's length, rate and scale. It is quieter
        than the input, and has no DC offset.

    Raises:
        ValueError: If the signal is silent, or it or a setting is outside these limits.

    Example:
        >>> speech, fs = soundfile.read("speech.wav")
        >>> heard = gesilab.whis(speech, fs, gesilab.Listener.preset("80yr"), level_db_spl=70)
        >>> soundfile.write("heard.wav", heard, fs, "FLOAT")

    Reference:
        Irino (2023), IEEE Access 11, doi:10.1109/ACCESS.2023.3298673.
    """
    return whis_ears([signal], fs, listener, level_db_spl)[0]


def whis_ears(
    ears: Iterable[ArrayLike], fs: float, listener: Listener, level_db_spl: float = 65, keep_dc: bool = False
) -> list[Floats]:
    """`whis` for each ear's signal, all on one scale. The loudest is at `level_db_spl`."""
    rate = checked_rate(fs)
    checked = (checked_signal("the signal", ear, rate) for ear in ears)
    signals = [signal if keep_dc else centred(signal) for signal in checked]
    bank = filterbank(TOP_HZ, checked_listener(listener))
    loudest = max(signals, key=rms)
    check_not_silent("the signal", loudest)
    gain = model_rms(checked_level(level_db_spl)) / rms(loudest)

    def heard(signal: Floats) -> Floats:
        sound = resampled(scaled(signal, gain), rate, SAMPLE_RATE_HZ, LONG_FILTER)
        filtered = _filtered(sound, _gains_db(sound, bank))
        output = resampled(filtered, SAMPLE_RATE_HZ, rate, LONG_FILTER)[: len(signal)]
        return np.divide(output, gain, dtype=np.float64)

    return [heard(signal) for signal in signals]


def _gains_db(sound: Floats, bank: Filterbank) -> Floats:
    """Steps 1 to 4: D̄, as steps × channels."""
    smoothed_db = np.zeros((-(-len(sound) // _STEP) + 1, CHANNELS), np.float32)
    recent_db, done = np.empty((0, CHANNELS), np.float32), 0
    for block in bank.analyse(sound):
        kept_db = recent_db[-_REACH_FRAMES:]
        recent_db = np.empty((len(kept_db) + len(block.level_db), CHANNELS), np.float32)
        recent_db[: len(kept_db)] = kept_db
        look_up(_gain_table_db(bank), block.level_db, recent_db[len(kept_db) :])
        stop = block.frames.stop
        ready = len(smoothed_db) if stop == frame_count(sound) else (stop - _ADVANCE[0]) // _FRAMES_PER_STEP
        _advance_and_smooth(recent_db, stop - len(recent_db), _weights(), done, ready, smoothed_db)
        done = ready
    return smoothed_db


@lru_cache(maxsize=16)
def _gain_table_db(bank: Filterbank) -> Floats:
    """Step 2: D as a table over the level, before it is capped at 0 dB."""
    output_db = TABLE_LEVELS_DB + healthy_gain_db(TOP_HZ) * bank.hearing.health
    gain_db = healthy_input_db(TOP_HZ, output_db) - TABLE_LEVELS_DB - bank.hearing.passive_loss_db
    return np.asarray(gain_db, np.float32)


@cache
def _weights() -> Floats:
    """The smoothing window, moved by each channel's advance: for the first step, and for all the others."""
    weights = np.zeros((2, _REACH_FRAMES, CHANNELS), np.float32)
    for n, weight in enumerate(_SMOOTHING):
        weights[0, max(n, _FRAMES_PER_STEP) + _ADVANCE, range(CHANNELS)] += weight  # it has no earlier half
        weights[1, n + _ADVANCE, range(CHANNELS)] = weight
    return weights


@compiled
def _advance_and_smooth(
    gain_db: Floats, first_frame: int, weights: Floats, start: int, stop: int, smoothed_db: Floats
) -> None:
    """Fill some steps of D̄. Where a gain is missing, at either end, the nearest one stands in."""
    for j in range(start, stop):
        for n in range(_REACH_FRAMES):
            m = min(max((j - 1) * _FRAMES_PER_STEP + n - first_frame, 0), len(gain_db) - 1)
            step_db, weight, frame_db = smoothed_db[j], weights[min(j, 1), n], gain_db[m]
            for k in range(CHANNELS):
                step_db[k] += weight[k] * min(frame_db[k], np.float32(0))


def _filtered(sound: Floats, gain_db: Floats) -> Floats:
    """Steps 5 to 7: filter each frame by its own gain curve, and overlap-add."""
    output = np.zeros((len(gain_db) + 1, _STEP), np.float32)
    for first in range(0, len(gain_db), _STEPS_PER_BLOCK):
        part_db = gain_db[first : first + _STEPS_PER_BLOCK]
        points_db = np.hstack([part_db[:, :1] + _BELOW_DB, part_db, part_db[:, -1:] + _ABOVE_DB])
        half_filter = minimum_phase(_at_bins(points_db / 2, _BIN_PLACES), _STEP)
        pieces = frames(sound, (first - 1) * _STEP, len(part_db), 2 * _STEP, _STEP) * _WINDOW
        # Both passes are causal, so cutting once after the second equals cutting after each.
        spectra = fft.rfft(pieces, _FFT_SIZE)
        _filter_twice(spectra.ravel(), fft.rfft(half_filter, _FFT_SIZE).ravel())
        pieces = fft.irfft(spectra)[:, : 2 * _STEP] * _WINDOW
        output[first:][: len(pieces)] += pieces[:, :_STEP]
        output[first + 1 :][: len(pieces)] += pieces[:, _STEP:]
    return output.reshape(-1)[_STEP:][: len(sound)]


@compiled
def _at_bins(points_db: Floats, places: Floats) -> Floats:
    """Each row interpolated at these places, which count its points."""
    curves_db = np.empty((len(points_db), len(places)), np.float32)
    for n, place in enumerate(places):
        left = np.uint64(min(place, points_db.shape[1] - 2))
        fraction = np.float32(place - left)
        for j in range(len(points_db)):
            below, above = points_db[j, left], points_db[j, left + np.uint64(1)]
            curves_db[j, n] = below + fraction * (above - below)
    return curves_db


@compiled
def _filter_twice(spectrum: Complexes, response: Complexes) -> None:
    """The gain is capped at 1, as the short filter overshoots beside a steep loss."""
    for n in range(len(spectrum)):
        once = response[n]
        cap = np.float32(1) / max(once.real * once.real + once.imag * once.imag, np.float32(1))
        twice = spectrum[n] * once * once
        spectrum[n] = complex(cap * twice.real, cap * twice.imag)
