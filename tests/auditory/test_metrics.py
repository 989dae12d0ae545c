"""What every metric promises, on bundled words in babble."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from scipy.signal import resample_poly

from gesilab.auditory.listener import Listener
from gesilab.auditory.metrics import METRICS
from gesilab.sound.levels import RATE_HZ, frames, gain, level_db_spl
from tests.support.needs import missing
from tests.support.noisy_words import WORDS, in_babble, word

STOIS = ["stoi", "estoi", "mbstoi"]
HASPIS = ["haspi_v2", "haspi_v1"]
CLEAN = word(WORDS[1])
HEARD = in_babble(WORDS[1], 10)
LEVEL = level_db_spl(CLEAN)

every_metric = pytest.mark.parametrize("name", METRICS)


def measure(name, clean=CLEAN, heard=HEARD, rate_hz=RATE_HZ, level=LEVEL):
    if not METRICS[name].available():
        missing("pyclarity")
    return METRICS[name].measure(clean, heard, rate_hz, level)


@cache
def usual(name):
    return measure(name)


@every_metric
def test_identical_signals_score_one(name):
    values = measure(name, heard=CLEAN)
    assert values == pytest.approx((1, 1) if name == "haspi_v1" else (1,), abs=1e-3)
    assert all(type(value) is float for value in values)


@every_metric
def test_values_rise_with_the_snr(name):
    """On a string of words: on one word HASPI has a floor of chance correlation (docs/metrics.md)."""
    clean = np.concatenate([word(each) for each in WORDS[:3]])
    values = [
        measure(name, clean, np.concatenate([in_babble(each, snr_db) for each in WORDS[:3]]))
        for snr_db in (-6, 9, 24)
    ]
    assert (np.diff(values, axis=0) > 0.03).all()


@every_metric
def test_only_haspi_minds_an_audiogram(name):
    """In quiet, where a normal ear scores 1: in noise, a single word is near HASPI's floor already."""
    if not METRICS[name].available():
        missing("pyclarity")
    index = METRICS[name].measure(CLEAN, CLEAN, RATE_HZ, LEVEL, Listener([130] * 7))[0]
    assert METRICS[name].minds_hearing == (name in HASPIS)
    assert index == pytest.approx(0 if name in HASPIS else 1, abs=0.05)


@pytest.mark.parametrize("name", STOIS)
def test_the_stoi_family_cannot_tell_levels_apart(name):
    assert measure(name, heard=HEARD * gain(-60)) == pytest.approx(usual(name), abs=1e-9)
    assert measure(name, level=20) == pytest.approx(usual(name), abs=1e-9)


@pytest.mark.parametrize("name", HASPIS)
def test_haspi_loses_a_sound_that_is_below_threshold(name):
    assert max(measure(name, heard=CLEAN * gain(-90))) < 0.2


@pytest.mark.parametrize("name", HASPIS)
def test_haspi_has_no_value_for_clean_speech_below_threshold(name):
    assert measure(name, level=0) is None


@every_metric
def test_the_digital_scale_does_not_matter(name):
    assert measure(name, CLEAN * 2**15, HEARD * 2**15) == pytest.approx(usual(name), abs=1e-9)


@every_metric
def test_another_sampling_rate_gives_nearly_the_same(name):
    clean, heard = (resample_poly(x, 44_100, RATE_HZ) for x in (CLEAN, HEARD))
    assert measure(name, clean, heard, 44_100) == pytest.approx(usual(name), abs=0.02)


@every_metric
def test_values_repeat_and_the_global_generator_is_left_alone(name):
    expected = usual(name)
    np.random.seed(7)
    undisturbed = np.random.standard_normal(3)
    np.random.seed(7)
    first = np.random.standard_normal()  # leaves the second of a pair waiting in the generator
    assert measure(name) == expected
    assert [first, *np.random.standard_normal(2)] == list(undisturbed)


def test_threads_do_not_disturb_each_other():
    expected = usual("haspi_v2")
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(measure, ["haspi_v2"] * 2)) == [expected] * 2


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", STOIS)
def test_the_stoi_family_needs_about_four_tenths_of_a_second(name):
    noise = np.random.default_rng(0).standard_normal(RATE_HZ)
    for seconds in [0.1, 0.2, *np.arange(0.36, 0.43, 0.01)]:  # by single frames, across the limit
        values = measure(name, noise[: frames(seconds)], noise[: frames(seconds)])
        assert values in ([None] if seconds < 0.38 else [None, pytest.approx((1,))])
    assert values is not None
    padded = np.pad(CLEAN[frames(0.1) : frames(0.4)], RATE_HZ)
    assert measure(name, padded, padded) is None


@every_metric
def test_a_scrap_a_click_and_silence_are_missing_values(name):
    click = np.eye(1, len(CLEAN), 1000)[0]
    assert measure(name, CLEAN[:1000], HEARD[:1000]) is None
    assert measure(name, clean=click) is None
    assert measure(name, heard=np.zeros(len(CLEAN))) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"heard": HEARD[:-1]}, "equally long"),
        ({"heard": HEARD * np.nan}, "NaN"),
        ({"clean": CLEAN * 0}, "silent"),
        ({"clean": np.c_[CLEAN, CLEAN], "heard": np.c_[HEARD, HEARD]}, "mono"),
        ({"rate_hz": 48}, "sampling rate"),
        ({"level": -26}, "level"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        measure("stoi", **arguments)


def test_stoi_and_estoi_are_those_of_pystoi():
    from pystoi import stoi

    assert usual("stoi") == pytest.approx((stoi(CLEAN, HEARD, RATE_HZ),), abs=1e-9)
    assert usual("estoi") == pytest.approx((stoi(CLEAN, HEARD, RATE_HZ, extended=True),), abs=1e-9)


def test_mbstoi_is_that_of_pyclarity_with_both_ears_alike():
    values = usual("mbstoi")
    from clarity.evaluator.mbstoi import mbstoi

    assert values == pytest.approx((mbstoi(CLEAN, CLEAN, HEARD, HEARD, RATE_HZ),), abs=1e-9)


def test_haspi_v2_is_that_of_pyclarity_at_the_true_levels():
    quiet = HEARD * gain(-20)
    values = measure("haspi_v2", heard=quiet)
    from clarity.evaluator.haspi import haspi_v2
    from clarity.utils.audiogram import Audiogram

    np.random.seed(0)
    full_scale_db_spl = level_db_spl(np.ones(1))
    direct, _ = haspi_v2(CLEAN, RATE_HZ, quiet, RATE_HZ, Audiogram(np.zeros(8)), level1=full_scale_db_spl)
    assert values == pytest.approx((direct,), abs=1e-6)
    assert values != pytest.approx(usual("haspi_v2"), abs=1e-3)


@every_metric
def test_without_the_extra_the_error_says_how_to_install_it(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "clarity", None)
    metric = METRICS[name]
    assert metric.available() == (name in ("stoi", "estoi")) != metric.needs_extra
    if metric.needs_extra:
        with pytest.raises(ValueError, match="pip install --no-deps pyclarity=="):
            metric.measure(CLEAN, HEARD, RATE_HZ, LEVEL)


def test_importing_and_asking_what_is_available_load_no_heavy_library():
    program = (
        "import sys; from gesilab.auditory.metrics import METRICS;"
        "[metric.available() for metric in METRICS.values()];"
        "print(*{'pystoi', 'clarity', 'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
