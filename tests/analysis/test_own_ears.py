"""Listeners with an audiogram in the analysis, with indices whose SRTs are known in closed form."""

from dataclasses import replace

import numpy as np
import pytest

from gesilab.analysis.pipeline import analyse
from gesilab.analysis.prediction.rho import RhoLine, d_at
from gesilab.analysis.prediction.srt import Status, predict_srts
from gesilab.analysis.summary import Finisher, fit_listener
from gesilab.analysis.trials import OwnEars
from tests.analysis import test_pipeline as group
from tests.analysis import test_predicted_srt as srts

ADAPTIVE_DB = np.round(6 + srts.HARDNESS_DB[srts.ITEM] + np.random.default_rng(1).normal(0, 2, 1200))


def with_losses(trials, listeners, share=0.9, floor=0.0):
    """Their d is this share of the normal ear's, above a floor."""
    rows = np.flatnonzero(np.isin(trials.listener, listeners))
    return replace(
        trials, own=OwnEars(rows, floor + share * d_at(trials.gesi_series[trials.stimulus[rows]], 0.5))
    )


@pytest.mark.parametrize("snr_db", [srts.FIXED_DB, ADAPTIVE_DB], ids=["fixed", "adaptive"])
def test_a_loss_that_flattens_the_index_gets_a_curve_of_its_own(snr_db):
    """0.135 + d/2 is 0.3 where d is 0.33, which is 2 dB above the normal ear's SRT."""
    trials = with_losses(srts.table(snr_db, 2), [1, 5], share=0.5, floor=0.135)
    expected_db = np.where(np.isin(np.arange(srts.N_LISTENERS), [1, 5]), 4, 2)
    assert predict_srts(trials, srts.RHO, srts.SIGMOID).srt_db[:, 0] == pytest.approx(expected_db, abs=0.3)


def test_the_normal_ear_never_stands_in_for_an_index_that_is_awaited():
    trials = with_losses(srts.table(srts.FIXED_DB, 2), [1, 5])
    trials.own.gesi_d[0], trials.rows["pip_mean"] = np.nan, 11
    status = predict_srts(trials, srts.RHO, srts.SIGMOID).status[:, 0]
    assert np.flatnonzero(status == Status.no_prediction).tolist() == [1]
    assert np.argwhere(np.isnan(trials.gesi_cells().d(group.LINE)[:, 0]))[:, 0].tolist() == [1]


def test_their_pips_decide_nothing_and_they_leave_the_line_of_rho_alone():
    trials = with_losses(group.table(), [10, 11])
    trials.gesi_series[:, 1] = -0.05  # so that ρ matters
    trials.rows["pip_mean"] = np.array([9, 10, 11, 12, 13] * 2 + [0, 15])[trials.listener]
    lines = [group.LINE] * 10 + [RhoLine.stated(0.55)] * 2
    finishers = [
        Finisher(f"L{n}", "laboratory", True, summary, 40 if n >= 10 else None)
        for n, line in enumerate(lines)
        for summary in [fit_listener(trials.rows[trials.listener == n], group.CONDITIONS, line)]
    ]
    plan = replace(group.PLAN, fit_rho_line=True)
    cells, findings = analyse(trials, finishers, plan)
    assert cells.rho[10:].tolist() == [0.55, 0.55] and not cells.too_few_pips.any()
    assert np.allclose(cells.features["gesi"][10:].reshape(2, -1), 0.9 * group.D)
    assert findings.calibrations["gesi"].n_listeners == findings.views["all"].n_listeners == 12

    first = trials.listener < 10
    others = replace(
        trials,
        rows=trials.rows[first],
        listener=trials.listener[first],
        stimulus=trials.stimulus[first],
        own=OwnEars(),
    )
    without = analyse(others, finishers[:10], plan).findings
    assert findings.rho_line and (findings.rho_line, findings.one_rho) == (without.rho_line, without.one_rho)
