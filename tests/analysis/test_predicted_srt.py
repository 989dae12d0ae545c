"""GESI's predicted SRT, against indices whose SRT is known in closed form."""

from dataclasses import replace

import numpy as np
import pytest

from gesilab.analysis.prediction.calibration import Calibration
from gesilab.analysis.prediction.midpoint import fit_midpoint
from gesilab.analysis.prediction.rho import TERMS
from gesilab.analysis.prediction.srt import PredictedSrts, Status, predict_srts, srt_errors
from gesilab.analysis.trials import TRIAL, Trials

SIGMOID = Calibration("fitted", (-20.0, 6.0))  # 50% at d = 0.3
N_LISTENERS, N_ITEMS = 12, 100
RANDOM = np.random.default_rng(0)
HARDNESS_DB = RANDOM.normal(0, 3, N_ITEMS)
HARDNESS_DB -= HARDNESS_DB.mean()
LISTENER, ITEM = np.divmod(np.arange(N_LISTENERS * N_ITEMS), N_ITEMS)
FIXED_DB = np.array([-3.0, 0, 3, 6, 9])[(LISTENER + ITEM) % 5]
RHO = np.full(len(ITEM), 0.5)


def table(snr_db, srt_db, per_db=0.015):
    """At ρ = 0.5, the average item's d is 0.3 at `srt_db`. Each 0.1 more of ρ costs 1 dB."""
    rows = np.zeros(len(ITEM), TRIAL)
    rows["item"], rows["snr_db"], rows["n_scored"], rows["counted"] = ITEM, snr_db, 1, True
    sounds, stimulus = np.unique(rows[["item", "snr_db"]], return_inverse=True)
    series = np.zeros((len(sounds), TERMS))
    series[:, 0] = 0.3 + per_db * (sounds["snr_db"] - srt_db - HARDNESS_DB[sounds["item"]])
    series[:, 1] = -5 * per_db
    return Trials(rows, LISTENER, ["heard", "unheard"], stimulus, series, {})


def test_each_listener_s_srt_follows_from_their_own_rho():
    found = predict_srts(table(FIXED_DB, 2), 0.5 + 0.02 * LISTENER, SIGMOID)
    assert found.srt_db[:, 0] == pytest.approx(2 + 0.2 * np.arange(N_LISTENERS))
    assert (found.status == [Status.within_the_snrs, Status.too_few_snrs]).all()


def test_giving_hard_items_higher_snrs_does_not_move_it():
    """The listeners are 4 dB worse than predicted. A line through all sounds would be over 5 dB out."""
    snr_db = np.round(6 + HARDNESS_DB[ITEM] + np.random.default_rng(1).normal(0, 2, len(ITEM)))
    assert predict_srts(table(snr_db, 2), RHO, SIGMOID).srt_db[:, 0] == pytest.approx([2] * 12, abs=0.3)


def test_a_perfect_index_has_no_error_for_listeners_whose_allowances_differ():
    """Half the listeners hear only the hard items. Fitted without the allowances, everyone's SRT is 2 dB."""
    allowance_db = np.round(HARDNESS_DB)[ITEM]
    trials = table(FIXED_DB + allowance_db, 2)
    trials.rows["allowance_db"] = allowance_db
    trials.rows["counted"] = (HARDNESS_DB[ITEM] > 0) | (LISTENER % 2 == 0)
    calibration = fit_midpoint(trials, RHO, np.tile([2, np.nan], (N_LISTENERS, 1)), (-20.0, 0.0))
    assert calibration.weights == pytest.approx(SIGMOID.weights, abs=0.05)
    assert predict_srts(trials, RHO, calibration).srt_db[:, 0] == pytest.approx([2] * N_LISTENERS, abs=0.2)


@pytest.mark.parametrize(
    ("srt_db", "per_db", "expected_db", "status"),
    [
        (14, 0.015, 14, Status.extrapolated),
        (-8, 0.015, -8, Status.extrapolated),
        (25, 0.015, np.nan, Status.far_above_the_snrs),
        (-20, 0.015, np.nan, Status.far_below_the_snrs),
        (2, -0.015, np.nan, Status.index_falls_with_snr),
    ],
)
def test_an_srt_outside_the_measured_snrs_is_marked_or_withheld(srt_db, per_db, expected_db, status):
    found = predict_srts(table(FIXED_DB, srt_db, per_db), RHO, SIGMOID)
    assert found.srt_db[0, 0] == pytest.approx(expected_db, nan_ok=True) and found.status[0, 0] == status


def test_there_is_none_from_placeholders_without_rho_or_before_the_sounds_are_measured():
    trials = table(FIXED_DB, 2)
    found = predict_srts(trials, RHO, replace(SIGMOID, status="uncalibrated"))
    assert np.isnan(found.srt_db).all() and (found.status == Status.uncalibrated).all()

    trials.gesi_series[trials.stimulus[0]] = np.nan  # which listeners 0, 5 and 10 heard
    found = predict_srts(trials, np.where(LISTENER == 1, np.nan, RHO), SIGMOID)
    assert np.flatnonzero(found.status[:, 0] == Status.no_prediction).tolist() == [0, 1, 5, 10]
    assert np.flatnonzero(np.isnan(found.srt_db[:, 0])).tolist() == [0, 1, 5, 10]

    trials.gesi_series[:] = np.nan
    assert (predict_srts(trials, RHO, SIGMOID).status[:, 0] == Status.no_prediction).all()


def test_errors_are_over_the_listeners_who_have_both_srts():
    predicted = PredictedSrts(np.array([1, 12, 5, np.nan]), np.array([0, 1, 0, 6], np.int8))
    errors = srt_errors(np.array([2, 5, np.nan, 0]), predicted)
    assert (errors.n_compared, errors.n_extrapolated, errors.mean_error_db, errors.rms_error_db) == (
        2,
        1,
        3,
        5,
    )
