"""The fast filterbank against the equations of docs/models.md, read literally in double precision."""

import numpy as np
import pytest
from scipy.signal import fftconvolve, lfilter

from gesilab import Listener
from gesilab.auditory import resonators
from gesilab.auditory.compression import (
    channel_hearing,
    gain_db,
    healthy_gain_db,
    healthy_input_db,
    look_up,
    output_db,
)
from gesilab.auditory.ear import ear_gain_db, through_ear
from gesilab.auditory.filterbank import filterbank
from gesilab.auditory.gammachirp import asymmetric_terms, passive_terms
from gesilab.auditory.lanes import FIRST_CHANNELS
from gesilab.auditory.scales import B1, B2, C1, C2, centres_hz, erb_width_hz, hann, passive_peak_hz
from gesilab.auditory.signals import model_rms, rms, scaled
from tests.reference.cases import FS, error_db, sound

OLD = Listener.preset("80yr")


def passive_gammachirp(centre_hz):
    taps = int(3 * (160 / B1 + 200) * erb_width_hz(1000) / erb_width_hz(centre_hz))
    t = np.arange(1, taps) / FS
    phase = 2 * np.pi * centre_hz * t + C1 * np.log(t * centre_hz / 1000)
    response = np.r_[0, t**3 * np.exp(-2 * np.pi * B1 * erb_width_hz(centre_hz) * t) * np.cos(phase)]
    size = 2 * 2 ** int(np.ceil(np.log2(taps)))
    return response / abs(np.fft.rfft(response, size)[round(passive_peak_hz(centre_hz) * size / FS)])


def through_asymmetry(signal, centre_hz, health):
    c, q = health * C2, 1.08 * passive_peak_hz(centre_hz)
    width = B2 * erb_width_hz(q)
    u = 1.7818 * (1 - 0.0791 * B2) * (1 - 0.1655 * c)
    v = 0.5689 * (1 - 0.1620 * B2) * (1 - 0.0857 * c)
    for s in range(4):
        radius = np.exp(-2 * np.pi * u * (2 / 1.0724) ** s * width / FS)
        shift = (2 * 1.0724) ** s * v * c * width
        b, a = (
            np.poly(radius * np.exp([2j * np.pi * f / FS, -2j * np.pi * f / FS]))
            for f in (max(q - shift, 0), q + shift)
        )
        at_q = np.exp(2j * np.pi * q / FS)
        signal = lfilter(b.real, a.real, signal) * abs(np.polyval(a, at_q) / np.polyval(b, at_q))
    return signal


def smoothed_amplitude(signal, decimation=1):
    hop, window = 24 // decimation, hann(48)[::decimation]
    power = np.correlate(np.pad(signal**2, (hop, 2 * hop)), window / window.sum())
    return np.sqrt(power[::hop][: len(signal) // hop + 1])


def speech():
    signal = sound("en_f_biscuit_snrp3")
    return scaled(signal, model_rms(65) / rms(signal))


def worst_error_db(top_hz, health):
    """Of P and S in any channel."""
    signal, filters = speech()[:12_007], resonators.Resonators(top_hz, np.full(100, health))
    frames = len(signal) // 24 + 1
    passive, asymmetric = np.sqrt(filters.powers(filters.at_rest(), signal, -8, frames)[:, 8:])
    at_cochlea, errors_db = through_ear(signal, 0, 24 * frames, [1])[1], []
    for k, centre_hz in enumerate(centres_hz(top_hz)):
        y = fftconvolve(at_cochlea, passive_gammachirp(centre_hz))[: len(signal)]
        errors_db.append(error_db(passive[:, k], smoothed_amplitude(y)))
        errors_db.append(
            error_db(asymmetric[:, k], smoothed_amplitude(through_asymmetry(y, centre_hz, health)))
        )
    return max(errors_db)


@pytest.mark.parametrize("top_hz", [8_000, 12_000])
@pytest.mark.parametrize("health", [0, 0.5, 1])
def test_the_sums_of_terms_equal_the_defining_filters_in_every_channel(top_hz, health):
    def taps(terms, k, count):
        poles, residues = (each[:, k, None] for each in terms)
        return (residues * poles ** np.arange(count)).real.sum(axis=0)

    both = asymmetric_terms(top_hz, np.full(100, health))
    for k, centre_hz in enumerate(centres_hz(top_hz)):
        passive = passive_gammachirp(centre_hz)
        assert error_db(taps(passive_terms(top_hz), k, len(passive)), passive) < -60
        assert error_db(taps(both, k, len(passive)), through_asymmetry(passive, centre_hz, health)) < -60


@pytest.mark.parametrize("top_hz", [8_000, 12_000])
@pytest.mark.parametrize("health", [0, 0.5, 1])
def test_the_resonators_equal_the_defining_filters_at_each_channel_s_own_rate(top_hz, health):
    filters, decimations = (
        resonators.Resonators(top_hz, np.full(100, health)),
        resonators._DECIMATIONS[top_hz],
    )
    amplitudes = np.sqrt(filters.powers(filters.at_rest(), speech(), 0, 500))
    sounds = through_ear(speech(), 0, 24 * 500, set(decimations))
    for k, centre_hz in enumerate(centres_hz(top_hz)):
        decimation = decimations[np.searchsorted(FIRST_CHANNELS, k, "right") - 1]
        passive, at_cochlea = np.pad(passive_gammachirp(centre_hz), (0, 500)), sounds[decimation]
        for ours, taps in zip(
            amplitudes, (passive, through_asymmetry(passive, centre_hz, health)), strict=True
        ):
            kept = decimation * taps[::decimation]
            kept[0] = taps.sum() - kept[1:].sum()
            output = fftconvolve(at_cochlea, kept)[: len(at_cochlea)]
            assert error_db(ours[:, k], smoothed_amplitude(output, decimation)[:500]) < -60


@pytest.mark.parametrize("top_hz", [8_000, 12_000])
@pytest.mark.parametrize("health", [0, 0.5, 1])
def test_the_lower_sampling_rates_change_little_in_any_channel(top_hz, health):
    assert worst_error_db(top_hz, health) < -45


@pytest.mark.parametrize("top_hz", [8_000, 12_000])
def test_no_health_brings_two_poles_so_close_that_their_terms_cancel_in_single_precision(top_hz):
    passive = np.abs(passive_terms(top_hz)[1]).max(axis=0)
    for health in np.linspace(0, 1, 201):
        poles, residues = asymmetric_terms(top_hz, np.full(100, health))
        assert (np.abs([residues.real, (residues * poles).real]) < 100 * passive).all()


def test_the_ear_has_the_tabulated_gain():
    impulse = np.eye(1, 4800, dtype=np.float32)[0]
    frequency_hz = np.fft.rfftfreq(4800, 1 / FS)
    measured_db = 20 * np.log10(np.abs(np.fft.rfft(through_ear(impulse, 0, 4800, [1])[1])))
    in_bank = (frequency_hz >= 100) & (frequency_hz <= 12_000)
    assert measured_db[in_bank] == pytest.approx(ear_gain_db(frequency_hz[in_bank]), abs=0.4)
    assert ear_gain_db(np.array([1000, 4000])) == pytest.approx([-2.6, 5.0])


def test_block_boundaries_leave_no_trace():
    bank = filterbank(8_000, OLD)
    later = bank.excitation(np.pad(speech(), (24 * 137, 0)))
    assert error_db(later[137:], bank.excitation(speech())) < -80


def test_digital_silence_excites_nothing():
    assert not filterbank(8_000, OLD).excitation(np.zeros(FS, np.float32)).any()


def test_the_tables_equal_the_level_functions():
    peak_hz = passive_peak_hz(centres_hz(12_000))
    bank = filterbank(12_000, OLD)
    for block in bank.analyse(speech()):
        tabulated_db = look_up(healthy_gain_db(12_000), block.level_db, np.empty_like(block.level_db))
        assert np.abs(tabulated_db - gain_db(peak_hz, 1, block.level_db)).max() < 0.001
        round_trip_db = healthy_input_db(12_000, output_db(peak_hz, 1, block.level_db))
        assert np.abs(round_trip_db - block.level_db).max() < 0.05


def test_health_falls_only_as_far_as_the_audiogram_allows():
    intact = channel_hearing(Listener([0] * 7, compression_health=0), centres_hz(8_000))
    assert intact.health == pytest.approx(1)
    assert intact.passive_loss_db == pytest.approx(0, abs=0.01)
    conductive = channel_hearing(Listener([40] * 7, compression_health=1), centres_hz(8_000))
    assert conductive.passive_loss_db == pytest.approx(40, abs=0.01)
    assert channel_hearing(Listener([90] * 7, 0.25), centres_hz(8_000)).health == pytest.approx(0.25)
