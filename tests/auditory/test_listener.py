import pickle
import subprocess
import sys

import numpy as np
import pytest

from gesilab import Listener, Reference, whis
from gesilab.auditory.compression import channel_hearing
from gesilab.auditory.listener import PRESETS
from gesilab.auditory.scales import centres_hz, erb_number
from gesilab.auditory.signals import rms
from tests.reference.cases import FS, sound


def test_listeners_are_values():
    own = Listener(np.array([8, 8, 9, 10, 19, 43, 59]))
    assert {own, pickle.loads(pickle.dumps(own))} == {Listener.preset("70yr")}
    with pytest.raises(AttributeError):
        own.compression_health = 1


def test_an_unknown_preset_lists_the_known():
    assert set(PRESETS) == {"normal", "60yr", "60yr-female", "70yr", "70yr-female", "80yr"}
    with pytest.raises(ValueError, match=r"'90yr'.*normal.*80yr"):
        Listener.preset("90yr")


def test_a_clinic_audiogram_keeps_its_frequencies_and_gains_the_missing_octaves():
    given = {6000: 60, 250: 10, 500: 15, 1000: 20, 2000: 30, 3000: 40}
    listener = Listener(given)
    at_4k = 40 + 20 * (erb_number(4000) - erb_number(3000)) / (erb_number(6000) - erb_number(3000))
    assert listener.levels_db_hl == pytest.approx(given | {125: 10, 4000: at_4k, 8000: 60})
    assert list(listener.levels_db_hl) == sorted(listener.levels_db_hl)
    assert Listener(listener.audiogram) == listener


@pytest.mark.parametrize("missing", [None, np.nan, np.float32("nan")])
def test_a_frequency_that_was_not_measured_is_skipped(missing):
    expected = Listener({250: 10, 500: 10, 1000: 20, 4000: 50})
    assert Listener([missing, 10, 10, 20, missing, 50, missing]) == expected
    assert Listener({250: 10, 500: 10, 1000: 20, 3000: missing, 4000: 50}) == expected


def test_both_models_hear_a_notch_between_the_octaves():
    octaves = {125: 0, 2000: 0, 4000: 15, 8000: 10}
    smooth, notched = Listener(octaves), Listener(octaves | {3000: 55, 6000: 60})
    for frequency_hz, least_db, most_db in (1000, -1, 1), (3000, 20, 55), (6000, 20, 60):
        tone = np.sin(2 * np.pi * frequency_hz * np.arange(FS // 5) / FS)
        lost_db = 20 * np.log10(rms(whis(tone, FS, smooth, 50)) / rms(whis(tone, FS, notched, 50)))
        assert least_db < lost_db < most_db
    reference = Reference(sound("en_f_biscuit"), FS, noise_floor=False, pitch="dio")
    heard = [reference.excitation_patterns(sound("en_f_biscuit"), ear)[1] for ear in (smooth, notched)]
    lost_db = 20 * np.log10(heard[0].mean(axis=0) / heard[1].mean(axis=0))
    at_1k, at_3k, at_6k = np.interp([1000, 3000, 6000], centres_hz(8000), lost_db)
    assert abs(at_1k) < 0.1
    assert min(at_3k, at_6k) > 15


def test_two_close_frequencies_at_an_end_do_not_run_away_beyond_it():
    octaves = {125: 0, 250: 60, 4000: 60, 8000: 20}
    plain, cliffs = (
        channel_hearing(Listener(levels), centres_hz(12_000)).passive_loss_db
        for levels in (octaves, octaves | {130: 60, 7900: 60})
    )
    assert cliffs[[0, -1]] == pytest.approx(plain[[0, -1]])


def test_levels_below_zero_count_as_zero():
    assert Listener([-10, -5, 0, 0, 0, 5, 10]).audiogram == (0, 0, 0, 0, 0, 5, 10)
    assert Listener({500: -10, 2000: 20}) == Listener({500: 0, 2000: 20})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"audiogram": [10] * 6}, "seven levels"),
        ({"audiogram": "70yr"}, "seven levels"),
        ({"audiogram": None}, "seven levels"),
        ({"audiogram": np.array(20)}, "seven levels"),
        ({"audiogram": [10] * 6 + [np.inf]}, "level in dB HL"),
        ({"audiogram": [10] + [None] * 6}, "two frequencies"),
        ({"audiogram": [(500, 10), (500, 20)]}, "twice"),
        ({"audiogram": [10] * 6 + [200]}, "level in dB HL"),
        ({"audiogram": [-60] * 7}, "level in dB HL"),
        ({"audiogram": {1000: 20}}, "two frequencies"),
        ({"audiogram": {0.5: 20, 4: 40}}, "frequency in Hz"),
        ({"compression_health": 50}, "compression_health"),
        ({"tmtf_cutoff_hz": 0}, "tmtf_cutoff_hz"),
        ({"tmtf_depth_db": 23}, "tmtf_depth_db"),
    ],
)
def test_impossible_hearing_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Listener(**{"audiogram": [10] * 7} | arguments)


def test_listeners_and_results_need_numpy_alone():
    code = "import sys, gesilab.auditory.listener, gesilab.auditory.result; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"scipy", "numba", "pyworld"} & set(loaded.split())
