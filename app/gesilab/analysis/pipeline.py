"""From a table of trials to a group's results: SRTs, predicted word correct, and the predictions' errors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gesilab.analysis.cells import Cells, Mask
from gesilab.analysis.findings import (
    ONE_RHO,
    Findings,
    Sigmoids,
)
from gesilab.analysis.plan import Plan
from gesilab.analysis.prediction.calibration import (
    Calibration,
    Prediction,
)
from gesilab.analysis.prediction.hearing_loss import CENSORED
from gesilab.analysis.prediction.of_group import calibrate_midpoint, compare_with_loss, predict_scores
from gesilab.analysis.prediction.rho_fit import fit_line
from gesilab.analysis.prediction.srt import Status, predict_srts
from gesilab.analysis.summary import Finisher
from gesilab.analysis.trials import Trials
from gesilab.analysis.views import settings_shown, view_of

_NONE_TO_LEND = Calibration("uncalibrated", None, "the SNRs are adaptive, which gives no sigmoid")


class Analysed(NamedTuple):
    cells: Cells
    findings: Findings


def analyse(
    trials: Trials, finishers: Sequence[Finisher], plan: Plan, lender: Sigmoids | None = None
) -> Analysed:
    """Analyse a group of listeners. The result depends on nothing but these arguments.

    Args:
        trials: All the listeners' trials.
        finishers: The listeners, by the numbers that `trials` gives them, in the order that they finished.
            Each one's SRTs come from `summary.fit_listener`, so that they can be fitted once and kept.
        plan: How to predict word correct.
        lender: The sigmoids of the study that `plan.sigmoid_from` names, if it has any.
    """
    gesi = trials.gesi_cells()
    cells = _cells(trials, finishers, gesi.too_few_pips)
    rho = np.where(trials.with_own_ears, plan.stated_rho, plan.rho_line.at(trials.rows["pip_mean"]))
    rhos = cells.rho[cells.included & ~cells.has_audiogram & np.isfinite(cells.rho)]
    one_rho = float(rhos.mean()) if len(rhos) else plan.rho_line.at_15_pips
    scores: dict[str, Prediction] = {}
    if plan.adaptive:
        used = {"gesi": calibrate_midpoint(trials, cells, rho, plan, lender)}
        own = dict.fromkeys([*plan.measures, ONE_RHO], _NONE_TO_LEND)
    else:
        cells, own, scores = predict_scores(trials, cells, gesi, one_rho, plan, lender)
        used = {name: each.calibration for name, each in scores.items()}
    srts = predict_srts(trials, rho, used["gesi"])
    unheard = cells.too_few_pips.any(axis=2)
    srts.srt_db[unheard], srts.status[unheard] = np.nan, Status.too_few_pips
    cells = replace(cells, predicted_srt_db=srts.srt_db, predicted_srt_status=srts.status)
    found = Findings(
        n_finishers=len(cells),
        fit_conditions=plan.fit_conditions,
        measures=plan.measures,
        calibrations=used,
        own_calibrations=own,
        adaptive=plan.adaptive,
        answering=plan.answering,
        tone_pips=bool(np.isfinite(cells.pip_mean).any()),
        one_rho=one_rho,
        rho_line=fit_line(cells, gesi, plan.rho_line) if plan.fit_rho_line and scores else None,
        views={
            each: view_of(cells, finishers, each, scores, plan.roles) for each in settings_shown(finishers)
        },
        hearing_loss=compare_with_loss(trials, cells, rho, plan, used["gesi"]),
    )
    return Analysed(cells, found)


def _cells(trials: Trials, finishers: Sequence[Finisher], too_few_pips: Mask) -> Cells:
    """What was observed, with no predictions yet."""
    n_correct, n_trials = trials.counts()
    fits = [list(each.summary.srts.values()) for each in finishers]
    presented = np.zeros(n_trials.shape[1:], bool)
    presented[trials.rows["condition"], np.searchsorted(trials.snrs_db, trials.rows["snr_db"])] = True
    return Cells(
        conditions=np.array(trials.conditions),
        snrs_db=trials.snrs_db,
        presented=presented,
        pseudonyms=np.array([each.pseudonym for each in finishers]),
        settings=np.array([each.setting for each in finishers]),
        included=np.array([each.included for each in finishers]),
        pip_mean=np.array([each.summary.pip_mean for each in finishers], np.float64),
        rho=np.array([each.summary.rho for each in finishers], np.float64),
        srt_db=np.array([[fit.value_db for fit in row] for row in fits], np.float64),
        censored=np.array([[CENSORED.get(fit.reason or "", 0) for fit in row] for row in fits], np.int8),
        curves=np.array([[fit.curve_parameters for fit in row] for row in fits]),
        too_few_pips=too_few_pips,
        predicted_srt_db=np.full(n_trials.shape[:2], np.nan),
        predicted_srt_status=np.full(n_trials.shape[:2], Status.no_prediction, np.int8),
        average_loss_db=np.array([each.average_loss_db for each in finishers], np.float64),
        unmeasured_loss=np.array([x.reports_difficulty and x.average_loss_db is None for x in finishers]),
        n_correct=n_correct,
        n_trials=n_trials,
        guess_rate=trials.guess_rates(),
        dispersion=trials.dispersions(),
    )
