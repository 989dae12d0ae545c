from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gesilab import Listener, Reference, gesi
from gesilab.auditory.signals import resample, rms
from tests.reference.cases import FS, sound

CLEAN, NOISY = sound("en_f_biscuit"), sound("en_f_biscuit_snrp3")
WORDS = st.sampled_from(["en_f_biscuit", "en_m_shoulder", "ja_f_sakamichi"])
VERSIONS = st.sampled_from(["2023", "2025"])
both_versions = pytest.mark.parametrize("version", ["2023", "2025"])


@cache
def prepared(word, version):
    return Reference(sound(word), FS, version=version)


def babble(length, seed):
    noise = sound("en_m_sentence_snrp0") - sound("en_m_sentence")
    return np.roll(noise, 997 * seed)[:length]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(WORDS, VERSIONS, st.floats(0.5, 0.55), st.floats(-12, 20), st.integers(0, 1000), st.booleans())
def test_d_rises_with_snr(word, version, rho, snr_db, seed, white):
    clean = sound(word)
    noise = np.random.default_rng(seed).standard_normal(len(clean)) if white else babble(len(clean), seed)
    worse, better = (
        prepared(word, version).compare(clean + noise * rms(clean) / rms(noise) * 10 ** (-snr / 20), rho).d
        for snr in (snr_db, snr_db + 6)
    )
    assert worse < better


@settings(derandomize=True, deadline=None, max_examples=15)
@given(VERSIONS, st.floats(-60, 60), st.sampled_from([-1, 1]))
def test_scaling_both_signals_changes_nothing(version, exponent, sign):
    gain = sign * 10**exponent
    expected = prepared("en_f_biscuit", version).compare(NOISY).d
    assert gesi(gain * CLEAN, gain * NOISY, FS, version=version).d == pytest.approx(expected, abs=1e-6)


@both_versions
def test_a_reference_gives_what_gesi_gives_whatever_it_compared_before(version):
    reference, old = Reference(CLEAN, FS, 60, version), Listener.preset("70yr")
    for test in NOISY, sound("biscuit_delayed"), NOISY / 3:
        assert reference.compare(test, 0.6, old).d == gesi(CLEAN, test, FS, 0.6, old, 60, version).d


def test_a_dc_offset_changes_nothing():
    expected = prepared("en_f_biscuit", "2023").compare(NOISY).d
    assert gesi(CLEAN + 0.2, NOISY - 0.3, FS).d == pytest.approx(expected, abs=1e-4)


@both_versions
def test_dio_gives_nearly_the_index_of_harvest(version):
    with_harvest = prepared("en_f_biscuit", version).compare(NOISY).d
    assert 0 < abs(gesi(CLEAN, NOISY, FS, version=version, pitch="dio").d - with_harvest) < 0.015


def test_a_reference_keeps_its_own_copy():
    samples = CLEAN.astype(np.float32)
    reference = Reference(samples, FS)
    samples[:] = 0
    reference.excitation_patterns(NOISY)[0][:] = 0
    assert reference.compare(NOISY).d == pytest.approx(
        prepared("en_f_biscuit", "2023").compare(NOISY).d, abs=1e-5
    )


def test_the_seed_sets_the_noise_floor():
    first, again, other = (gesi(CLEAN, NOISY, FS, seed=seed).d for seed in (1, 1, 2))
    assert first == again != other


@both_versions
@pytest.mark.parametrize("fs", [8_000, 11_025, 22_050, 44_100, 96_000])
def test_any_rate_scores_like_the_same_sound_at_48_khz(version, fs):
    pair = [resample(signal, FS, fs) for signal in (CLEAN, NOISY)]
    at_48k = [resample(signal, fs, FS) for signal in pair]
    assert gesi(*pair, fs, version=version).d == pytest.approx(
        gesi(*at_48k, FS, version=version).d, abs=0.002
    )


@both_versions
def test_a_delay_of_any_length_or_polarity_changes_nothing(version):
    reference = prepared("en_f_biscuit", version)
    tests = np.pad(NOISY, (0, 1)), np.pad(NOISY, (4321, 0)), -np.pad(NOISY, (20 * FS, 5 * FS))
    scores = [reference.compare(test).d for test in tests]
    assert scores == pytest.approx([scores[0]] * 3, abs=1e-4)
    assert scores[0] == pytest.approx(reference.compare(NOISY).d, abs=0.02)


@both_versions
def test_a_long_pause_counts_as_half_a_second(version):
    long, short = (np.concatenate([CLEAN, np.zeros(int(pause_s * FS)), CLEAN]) for pause_s in (10, 0.5))
    with_long, with_short = (gesi(signal, signal, FS, version=version).d for signal in (long, short))
    assert with_long == pytest.approx(with_short, abs=0.005)
    assert with_long > 0.85


@both_versions
@pytest.mark.parametrize("noise_floor", [True, False])
@pytest.mark.parametrize("length", [len(CLEAN), FS])
def test_a_silent_test_scores_nothing(version, noise_floor, length):
    result = gesi(CLEAN, np.zeros(length), FS, version=version, noise_floor=noise_floor)
    assert np.abs(result.curve([0.5, 0.55, 1])).max() < 0.01


def test_version_2025_scores_nothing_for_a_listener_who_hears_nothing():
    assert prepared("en_f_biscuit", "2025").compare(NOISY, listener=Listener([120] * 7)).d == 0


def test_the_similarity_map_shows_where_the_damage_is():
    low_passed = resample(resample(CLEAN, FS, 4000), 4000, FS)[: len(CLEAN)]
    result = prepared("en_f_biscuit", "2023").compare(low_passed, rho=0.7)
    assert result.similarity.shape == (100, 10)
    by_channel = result.similarity[:, :5].mean(axis=1)
    assert by_channel[(result.centre_hz > 800) & (result.centre_hz < 1400)].min() > 0.8
    assert by_channel[result.centre_hz > 5000].max() < 0.4


def test_a_pitch_that_was_found_at_one_level_serves_at_any_other():
    f0_hz = prepared("en_f_biscuit", "2023").f0_hz
    assert Reference(CLEAN, FS, 78, f0_hz=f0_hz).compare(NOISY).d == gesi(CLEAN, NOISY, FS, level_db_spl=78).d
    with pytest.raises(ValueError, match="of the same speech"):
        Reference(CLEAN, FS, f0_hz=f0_hz[:-1]).compare(NOISY)
