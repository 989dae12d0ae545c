"""What the models refuse, and the looser forms that they take."""

import numpy as np
import pytest

from gesilab import Listener, Reference, gesi, whis
from tests.reference.cases import FS, error_db, sound

CLEAN, NOISY = sound("en_f_biscuit"), sound("en_f_biscuit_snrp3")
OLD = Listener.preset("80yr")
AS_REFERENCE, AS_TEST, AS_WHIS = PLACES = (
    lambda signal: gesi(signal, NOISY, FS),
    lambda signal: gesi(CLEAN, signal, FS),
    lambda signal: whis(signal, FS, OLD),
)


def as_16_bit(signal):
    return np.round(signal / np.abs(NOISY).max() * 20_000).astype(np.int16)


@pytest.mark.parametrize("use", PLACES, ids=["reference", "test", "whis"])
@pytest.mark.parametrize(
    ("signal", "cause"),
    [
        ([], "empty"),
        (np.r_[CLEAN, np.nan], "NaN"),
        (np.r_[CLEAN, -np.inf], "infinite"),
        (CLEAN * 1e200, "beyond"),
        (CLEAN[:1000], "too short"),
        (np.broadcast_to(0.5, 601 * FS), "too long"),
        (np.column_stack([CLEAN, CLEAN]), "one channel"),
        (np.vstack([CLEAN, CLEAN]), "one channel"),
        (CLEAN + 0j, "real numbers"),
        ("speech.wav", "real numbers"),
        (None, "real numbers"),
        ([[1, 2], [3]], "rows differ"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_signal_is_refused(use, signal, cause):
    with pytest.raises(ValueError, match=cause):
        use(signal)


@pytest.mark.parametrize("use", [AS_REFERENCE, AS_WHIS])
@pytest.mark.parametrize("signal", [0 * CLEAN, 0 * CLEAN + 0.1, 1e-200 * CLEAN])
def test_silence_cannot_have_a_level(use, signal):
    with pytest.raises(ValueError, match="silent"):
        use(signal)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        *(({"fs": fs}, "sampling rate") for fs in (48, 192_000, 44_100.5, "48000", CLEAN)),
        *(({"level_db_spl": level}, "level") for level in (-26, 200, np.nan, None)),
        ({"listener": "80yr"}, "Listener.preset"),
    ],
)
def test_a_bad_setting_is_refused_by_both_models(setting, cause):
    arguments = {"fs": FS, "listener": OLD} | setting
    with pytest.raises(ValueError, match=cause):
        gesi(CLEAN, NOISY, **arguments)
    with pytest.raises(ValueError, match=cause):
        whis(NOISY, **arguments)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("rho", rho) for rho in (55, np.nan, True)),
        *(("seed", seed) for seed in (-1, None)),
        ("version", "2024"),
        ("pitch", "yin"),
        ("align", "no"),
    ],
)
def test_a_bad_gesi_setting_is_refused(name, value):
    with pytest.raises(ValueError, match=name):
        gesi(CLEAN, NOISY, FS, **{name: value})


def test_swapped_signals_of_very_different_length_are_refused():
    with pytest.raises(ValueError, match="swapped"):
        gesi(np.pad(NOISY, FS), CLEAN, FS)


@pytest.mark.parametrize(
    "pair",
    [
        (CLEAN, as_16_bit(NOISY)),
        (CLEAN, np.pad(as_16_bit(NOISY), 30 * FS)),
        (as_16_bit(CLEAN), NOISY),
        (CLEAN, as_16_bit(NOISY / 30)),
        (CLEAN, as_16_bit(NOISY / 1000).tolist()),
        (CLEAN, (as_16_bit(NOISY) // 256 + 128).astype(np.uint8)),
        ((as_16_bit(CLEAN) // 256 + 128).astype(np.uint8), NOISY),
        (as_16_bit(CLEAN).astype(np.int32) << 16, as_16_bit(NOISY)),
    ],
)
def test_signals_on_different_scales_are_refused(pair):
    with pytest.raises(ValueError, match="scale"):
        gesi(*pair, FS)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.int16,
        np.int32,
        np.float32,
        lambda x: x[:, None],
        lambda x: x[None],
        lambda x: x.astype(">f8"),
    ],
)
def test_integers_lists_and_single_columns_work(form):
    clean, noisy = (as_16_bit(signal).astype(float) for signal in (CLEAN, NOISY))
    assert gesi(form(clean), form(noisy), float(FS)).d == gesi(clean, noisy, FS).d
    assert error_db(whis(form(noisy), FS, OLD), whis(noisy, FS, OLD)) < -200


def test_unsigned_8_bit_samples_are_centred():
    signed = as_16_bit(NOISY) // 256
    assert np.array_equal(whis((signed + 128).astype(np.uint8), FS, OLD), whis(signed, FS, OLD))


def test_whis_output_of_integers_is_on_their_scale():
    heard = whis(as_16_bit(NOISY), FS, OLD)
    expected = gesi(CLEAN, whis(NOISY, FS, OLD), FS).d
    assert Reference(as_16_bit(CLEAN), FS).compare(heard).d == pytest.approx(expected, abs=0.005)
