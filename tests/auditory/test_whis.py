import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.signal import welch

from gesilab import Listener, whis
from gesilab.auditory.listener import PRESETS
from gesilab.auditory.signals import resample, rms
from gesilab.auditory.whis import whis_ears
from tests.reference.cases import FS, error_db, sound

OLD = Listener.preset("80yr")
NOISE = np.random.default_rng(0).standard_normal(FS // 2)
NOISE -= NOISE.mean()
LISTENERS = st.builds(Listener, st.lists(st.floats(-10, 130), min_size=7, max_size=7), st.floats(0, 1))
LEVELS = st.floats(0, 130)
quickly = settings(derandomize=True, deadline=None, max_examples=80)


def third_octaves_db(signal):
    frequency_hz, density = welch(np.pad(signal, 4800), FS, nperseg=4800)
    return 10 * np.log10(np.histogram(frequency_hz, 1000 * 2 ** (np.arange(-12, 15) / 3), weights=density)[0])


@quickly
@given(st.sampled_from(["en_f_biscuit", "en_m_shoulder", "ja_f_sakamichi", "en_m_sentence"]), LEVELS)
def test_a_normal_listener_hears_the_speech_unchanged(name, level_db_spl):
    assert error_db(whis(sound(name), FS, PRESETS["normal"], level_db_spl), sound(name)) < -25


@quickly
@given(LISTENERS, LEVELS)
@example(Listener([5, 5, 5, 5, 10, 50, 10]), 65)
@example(Listener([0, 0, 0, 0, 0, 130, 0], 0), 65)
def test_no_band_is_amplified(listener, level_db_spl):
    assert (third_octaves_db(whis(NOISE, FS, listener, level_db_spl)) - third_octaves_db(NOISE)).max() < 0.1


@pytest.mark.parametrize("audiogram", [[0, 0, 120, 120, 0, 0, 0], [0, 0, 0, 0, 130, 0, 0]])
def test_no_tone_is_amplified_beside_a_cliff(audiogram):
    for frequency_hz in np.geomspace(100, 8000, 60):
        tone = np.sin(2 * np.pi * frequency_hz * np.arange(FS // 5) / FS)
        assert rms(whis(tone, FS, Listener(audiogram))) < 1.002 * rms(tone)


@quickly
@given(LISTENERS, LEVELS, st.integers(0, 479))
@example(OLD, 65, 0)
def test_the_ends_do_not_click(listener, level_db_spl, shorter_by):
    heard = np.abs(whis(NOISE[shorter_by:], FS, listener, level_db_spl))
    end = FS // 20
    assert max(heard[:end].max(), heard[-end:].max()) < 2 * heard[end:-end].max()


@pytest.mark.parametrize("fs", [8_000, 11_025, 16_000, 44_100, 96_000])
def test_any_rate_keeps_its_length_and_sounds_as_at_48_khz(fs):
    signal = resample(sound("en_m_shoulder"), FS, fs)
    heard = whis(signal, fs, OLD)
    assert (heard.shape, heard.dtype) == (signal.shape, np.float64)
    at_48k = whis(resample(signal, fs, FS), FS, OLD)
    # The short filter of `resample` is flat only over the lower part of the band.
    flat = slice(len(signal) * 7 // 20)
    ours, expected = (np.fft.rfft(each, len(signal))[flat] for each in (heard, resample(at_48k, FS, fs)))
    assert np.linalg.norm(ours - expected) < 0.01 * np.linalg.norm(expected)


@pytest.mark.parametrize("fs", [8_000, 16_000, 22_050])
@pytest.mark.parametrize("share", [0.5, 0.85, 0.95])
def test_a_normal_ear_keeps_the_top_of_the_band(fs, share):
    tone = np.sin(np.pi * share * np.arange(fs // 4))
    assert 20 * np.log10(rms(whis(tone, fs, PRESETS["normal"])) / rms(tone)) == pytest.approx(0, abs=0.5)


def test_a_dc_offset_changes_nothing():
    assert error_db(whis(NOISE + 3, FS, OLD), whis(NOISE, FS, OLD)) < -100


@pytest.mark.parametrize("gain", [1e-60, 32768, 1e60])
def test_the_output_is_on_the_input_s_scale(gain):
    assert error_db(whis(gain * NOISE, FS, OLD) / gain, whis(NOISE, FS, OLD)) < -100


def test_block_boundaries_leave_no_trace():
    early, late = (whis(np.pad(NOISE, (480 * n, 480 * (70 - n))), FS, OLD) for n in (53, 60))
    assert error_db(np.roll(early, 480 * 7), late) < -80


def test_loudness_recruits():
    quiet, loud = (rms(whis(sound("en_m_shoulder"), FS, OLD, level)) for level in (40, 90))
    assert loud > 1.5 * quiet


def test_each_ear_is_heard_at_its_own_level():
    quiet, loud, silent = whis_ears([NOISE / 10, NOISE, 0 * NOISE], FS, OLD, 70)
    assert error_db(loud, whis(NOISE, FS, OLD, 70)) < -100
    assert error_db(quiet, whis(NOISE / 10, FS, OLD, 50)) < -80
    assert not silent.any()
