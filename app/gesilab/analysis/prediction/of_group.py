"""A group's predictions: calibrating each metric as the plan says, on its own data or another study's."""

from dataclasses import replace

import numpy as np

from gesilab.analysis.cells import Cells, Mask
from gesilab.analysis.findings import (
    ALL_CONDITIONS,
    ALL_CONDITIONS_ONE_RHO,
    ONE_RHO,
    Sigmoids,
)
from gesilab.analysis.plan import Plan
from gesilab.analysis.prediction import held_out
from gesilab.analysis.prediction.calibration import (
    PLACEHOLDERS,
    Calibration,
    Prediction,
    fit_and_predict,
    predict,
)
from gesilab.analysis.prediction.hearing_loss import HearingLoss, Observed, against_hearing_loss
from gesilab.analysis.prediction.midpoint import fit_midpoint, indices_at_srts
from gesilab.analysis.prediction.rho import Floats, RhoLine
from gesilab.analysis.prediction.rho_fit import GesiCells
from gesilab.analysis.prediction.snr_range import SnrRange
from gesilab.analysis.trials import Trials


def predict_scores(
    trials: Trials, cells: Cells, gesi: GesiCells, one_rho: float, plan: Plan, lender: Sigmoids | None
) -> tuple[Cells, dict[str, Calibration], dict[str, Prediction]]:
    """The cells with their predicted word correct, the study's own sigmoids, and the predictions."""
    by_metric = {"gesi": gesi.d(plan.rho_line)} | {
        name: trials.metric_means(name) for name in trials.other_metrics
    }
    # Cells with too few pips have no ρ. No other metric predicts them either, so that all are judged alike.
    usable = {name: np.where(cells.too_few_pips[..., None], np.nan, each) for name, each in by_metric.items()}
    own, used = _predictions(cells, usable | {ONE_RHO: gesi.d(RhoLine(one_rho, 0))}, plan, lender)
    cells = replace(
        cells,
        features=by_metric,
        predicted_pct={metric: used[metric].predicted_pct for metric in by_metric},
        fitted={metric: used[metric].fitted for metric in by_metric},
        extrapolated={metric: used[metric].calibration.extrapolates(usable[metric]) for metric in by_metric},
    )
    return cells, {name: each.calibration for name, each in own.items()}, used


def calibrate_midpoint(
    trials: Trials, cells: Cells, rho: Floats, plan: Plan, lender: Sigmoids | None
) -> Calibration:
    """GESI's calibration in an adaptive study."""
    placeholders = PLACEHOLDERS[plan.gesi_version]
    if plan.sigmoid_from:
        return _borrowed(plan, lender, "gesi", "gesi", placeholders)
    return fit_midpoint(trials, rho, _srts_to_fit(cells, plan), placeholders)


def compare_with_loss(
    trials: Trials, cells: Cells, rho: Floats, plan: Plan, calibration: Calibration
) -> HearingLoss | None:
    """GESI is calibrated as for everyone else, but without the listener whom it predicts."""
    folds = held_out.Folds(np.where(cells.included, cells.average_loss_db, np.nan))
    if not len(folds.listeners):
        return None
    if calibration.status != "fitted":
        sigmoids = np.full((len(cells), 2), np.nan)
        if calibration.status == "borrowed" and calibration.weights:
            slope = np.nan if plan.adaptive else calibration.weights[0]
            sigmoids[folds.listeners] = calibration.midpoint, slope
    elif plan.adaptive:
        sigmoids = folds.mean_midpoints(indices_at_srts(trials, rho, _srts_to_fit(cells, plan)))
    else:
        fitted = cells.fitted["gesi"]
        points = np.nonzero(fitted)[0], cells.features["gesi"][fitted, 0], cells.heard_pct[fitted]
        sigmoids = folds.sigmoids(*points)
    names, heard = (cells.pseudonyms.tolist(), cells.conditions.tolist()), cells.n_trials.sum(axis=2) > 0
    snrs = SnrRange.of(trials.rows, len(trials.conditions))
    observed = Observed(*names, cells.srt_db, cells.censored, heard, snrs)
    return against_hearing_loss(observed, folds, held_out.gesi_srts(trials, rho, sigmoids))


def _subset(cells: Cells, plan: Plan) -> Mask:
    """Listeners × conditions: the part of the data that a sigmoid is fitted on.

    Once indices hold listeners' losses, someone whose index lacks theirs would shift the sigmoid for all.
    """
    listeners = cells.counted(plan.fit_setting)
    if cells.has_audiogram[cells.included].any():
        listeners &= ~cells.unmeasured_loss
    listeners &= np.cumsum(listeners) <= (plan.fit_listeners or len(cells))
    return np.asarray(listeners[:, None] & np.isin(cells.conditions, plan.fit_conditions))


def _srts_to_fit(cells: Cells, plan: Plan) -> Floats:
    return np.where(_subset(cells, plan) & (cells.censored == 0), cells.srt_db, np.nan)


def _predictions(
    cells: Cells, features: dict[str, Floats], plan: Plan, lender: Sigmoids | None
) -> tuple[dict[str, Prediction], dict[str, Prediction]]:
    """By name: the predictions with sigmoids fitted on these cells, and the predictions that are reported."""
    subset = _subset(cells, plan)[..., None]
    own, used = {}, {}
    for name, values in features.items():
        metric = "gesi" if name == ONE_RHO else name
        placeholders = PLACEHOLDERS[plan.gesi_version] if metric == "gesi" else None
        used[name] = own[name] = fit_and_predict(cells, values, subset, placeholders)
        if plan.sigmoid_from:
            used[name] = predict(_borrowed(plan, lender, name, metric, placeholders), cells, values)
    for name, like in ((ALL_CONDITIONS, "gesi"), (ALL_CONDITIONS_ONE_RHO, ONE_RHO)):
        used[name] = fit_and_predict(cells, features[like], cells.included[:, None, None])
    return own, used


def _borrowed(
    plan: Plan, lender: Sigmoids | None, prediction: str, metric: str, placeholders: tuple[float, ...] | None
) -> Calibration:
    """The other study's sigmoid, or else the placeholders and the reason why it cannot be used."""
    if lender is None:
        reason = f"the study {plan.sigmoid_from} has no results to take a sigmoid from"
    elif not lender.answering.is_like(plan.answering):
        reason = f"the study {plan.sigmoid_from} scores {lender.answering}, and this one {plan.answering}"
    elif lender.measures.get(metric) != plan.measures[metric]:
        reason = f"the study {plan.sigmoid_from} does not use the same metric, version and route"
    elif (theirs := lender.calibrations[prediction]).status != "fitted":
        reason = f"in the study {plan.sigmoid_from}, {theirs.reason}"
    else:
        return replace(theirs, status="borrowed", lender=plan.sigmoid_from or "")
    return Calibration("uncalibrated", placeholders, reason)
