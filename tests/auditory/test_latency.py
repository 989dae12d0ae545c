"""A delay is removed when the signals show it, and never invented."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import butter, fftconvolve, hilbert, sosfiltfilt

from gesilab import Listener, Reference, whis
from gesilab.auditory.latency import DelayFinder
from gesilab.auditory.signals import excerpt, resample, rms
from tests.reference.cases import FS, sound

WORDS = "en_f_biscuit", "en_m_shoulder", "ja_f_sakamichi"


@cache
def pair(fs):
    clean, noisy = (resample(sound(name), FS, fs) for name in ("en_f_biscuit", "en_f_biscuit_snrp3"))
    return Reference(clean, fs, pitch="dio"), noisy


def late(signal, lag):
    """Delayed, and cut to its old length."""
    return excerpt(signal, -lag, len(signal) - lag)


def found(reference, test, fs=FS):
    return DelayFinder(reference.astype(np.float32), fs).clear_delay(test.astype(np.float32))


def noises(length):
    babble = sound("en_m_sentence_snrp0") - sound("en_m_sentence")
    for seed in range(15):
        white = np.random.default_rng(seed).standard_normal(length)
        yield from (white, np.cumsum(white), np.roll(babble, 9973 * seed)[:length])
        yield white * np.sin(np.arange(length) * 12 / FS + seed) ** 2


@pytest.mark.parametrize("fs", [8_000, 16_000, 44_100, 48_000])
@pytest.mark.parametrize("delay_s", [0.001, 0.004, 0.01, -0.01, 0.032])
def test_a_delay_at_the_same_length_is_removed_and_reported(fs, delay_s):
    reference, noisy = pair(fs)
    lag = round(delay_s * fs)
    result = reference.compare(late(noisy, lag))
    assert result.delay_s == lag / fs
    assert result.d == pytest.approx(reference.compare(noisy).d, abs=0.03 if lag > fs / 50 else 0.015)


def test_without_alignment_only_a_test_of_another_length_is_shifted():
    reference, noisy = pair(16_000)
    unaligned = reference.compare(late(noisy, 160), align=False)
    assert unaligned.delay_s == 0
    assert unaligned.d < reference.compare(noisy).d - 0.05
    assert reference.compare(np.pad(noisy, (160, 0)), align=False).delay_s == 0.01


def test_the_short_delay_of_a_filter_is_left():
    reference, noisy = pair(FS)
    for test in late(noisy, 40), whis(noisy, FS, Listener.preset("80yr")):
        assert reference.compare(test).to_bytes() == reference.compare(test, align=False).to_bytes()


@pytest.mark.parametrize("word", WORDS)
@pytest.mark.parametrize("extra", [0, FS // 2])
def test_noise_alone_shows_no_delay(word, extra):
    assert {found(sound(word), noise) for noise in noises(len(sound(word)) + extra)} == {0}


@pytest.mark.parametrize("word", WORDS)
def test_a_very_low_snr_invents_no_delay(word):
    clean = sound(word)
    lags = [found(clean, clean + 20 * noise * rms(clean) / rms(noise)) for noise in noises(len(clean))]
    assert np.abs(lags).max() < FS / 1000


def test_a_long_delay_is_found_in_a_long_signal():
    sentence = sound("en_m_sentence")
    clean = np.concatenate([sentence, sentence[::-1], *map(sound, WORDS)])
    noisy = clean + rms(clean) * np.random.default_rng(0).standard_normal(len(clean))
    assert found(clean, late(noisy, 2 * FS + 1)) == 2 * FS + 1


@pytest.mark.parametrize("word", WORDS)
@pytest.mark.parametrize("lag", [0, 320])
def test_the_delay_in_a_room_is_that_of_the_direct_sound(word, lag):
    """The reflections have 8 dB more energy than the direct sound, and so they delay the envelopes."""
    clean = resample(sound(word), FS, 16_000)
    for seed in range(5):
        room = np.random.default_rng(seed).standard_normal(4000) * np.exp(-np.arange(4000) / 800)
        room *= 10 ** (8 / 20) / np.linalg.norm(room)
        room[0] = 1
        heard = late(fftconvolve(clean, room)[: len(clean)], lag)
        assert found(clean, heard, 16_000) == pytest.approx(lag, abs=1)


@pytest.mark.parametrize("lag", [0, 480])
def test_the_envelopes_show_the_delay_of_a_vocoder(lag):
    clean = resample(sound("en_m_sentence"), FS, 16_000)
    generator, edges_hz, vocoded = np.random.default_rng(0), np.geomspace(100, 7000, 13), 0
    for band_hz in pairwise(edges_hz):
        band = butter(2, band_hz, "band", fs=16_000, output="sos")
        envelope = np.abs(hilbert(sosfiltfilt(band, clean)))
        vocoded += sosfiltfilt(band, envelope * generator.standard_normal(len(clean)))
    assert found(clean, late(vocoded, lag), 16_000) == pytest.approx(lag, abs=32 if lag else 0)


def test_the_shortest_signals_can_be_searched():
    noise = np.random.default_rng(0).standard_normal((2, 800))
    assert found(*noise, 8000) == 0
    assert found(noise[0], late(noise[0], 20), 8000) == 20
