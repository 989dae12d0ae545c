"""From a table of trials to a group's results: SRTs, predicted word correct, and the predictions' errors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from gesilab.analysis import findings
from gesilab.analysis.cells import CellCounts, Cells, Mask, Setting
from gesilab.analysis.crossing import Roles
from gesilab.analysis.findings import (
    ALL_CONDITIONS,
    ALL_CONDITIONS_ONE_RHO,
    ONE_RHO,
    Findings,
    Sigmoids,
    View,
)
from gesilab.analysis.prediction import evaluation, held_out
from gesilab.analysis.prediction.calibration import (
    PLACEHOLDERS,
    Calibration,
    Prediction,
    fit_and_predict,
    predict,
)
from gesilab.analysis.prediction.hearing_loss import CENSORED, HearingLoss, Observed, against_hearing_loss
from gesilab.analysis.prediction.midpoint import fit_midpoint, indices_at_srts
from gesilab.analysis.prediction.rho import Floats, RhoLine
from gesilab.analysis.prediction.rho_fit import GesiCells, fit_line
from gesilab.analysis.prediction.srt import Status, errors_by_condition, predict_srts
from gesilab.analysis.summary import Summary
from gesilab.analysis.task import TYPED_WORDS, Answering
from gesilab.analysis.trials import Trials

_SETTINGS: tuple[Setting, ...] = ("laboratory", "remote")
_NONE_TO_LEND = Calibration("uncalibrated", None, "the SNRs are adaptive, which gives no sigmoid")


@dataclass(frozen=True)
class Plan:
    """The choices that an analysis follows. docs/settings.md explains those that a study can set.

    Attributes:
        measures: By metric, the name of what was measured (see `Findings`).
        fit_conditions, fit_setting, fit_listeners: The part of the data that the sigmoid is fitted on.
        sigmoid_from: The name of another study whose sigmoids are used in place of this one's.
        adaptive: Whether the SNRs followed the answers, which biases the scores at each SNR.
        roles: Each condition's noise and reference, if the conditions cross.
        stated_rho: The ρ of listeners with an audiogram.
    """

    rho_line: RhoLine
    gesi_version: str
    measures: dict[str, str]
    fit_conditions: list[str]
    fit_setting: Setting = "all"
    fit_listeners: int | None = None
    fit_rho_line: bool = False
    sigmoid_from: str | None = None
    adaptive: bool = False
    stated_rho: float = 0.55
    roles: Roles = field(default_factory=dict)
    answering: Answering = TYPED_WORDS


class Finisher(NamedTuple):
    """A listener who has finished. Only those who are `included` count in the group's results."""

    pseudonym: str
    setting: str
    included: bool
    summary: Summary
    average_loss_db: float | None = None  # in the better ear, if they have an audiogram
    reports_difficulty: bool = False  # in hearing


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
        used = {"gesi": _midpoint(trials, cells, rho, plan, lender)}
        own = dict.fromkeys([*plan.measures, ONE_RHO], _NONE_TO_LEND)
    else:
        cells, own, scores = _with_scores(trials, cells, gesi, one_rho, plan, lender)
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
        views={each: _view(cells, finishers, each, scores, plan.roles) for each in settings_shown(finishers)},
        hearing_loss=_hearing_loss(trials, cells, rho, plan, used["gesi"]),
    )
    return Analysed(cells, found)


def settings_shown(finishers: Sequence[Finisher]) -> tuple[Setting, ...]:
    """The groups that have results: all who are included, and each setting if they are from both."""
    present = {each.setting for each in finishers if each.included}
    return ("all", *(_SETTINGS if present.issuperset(_SETTINGS) else ())) if present else ()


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


def _subset(cells: Cells, plan: Plan) -> Mask:
    """Listeners × conditions: the part of the data that a sigmoid is fitted on.

    Once indices hold listeners' losses, someone whose index lacks theirs would shift the sigmoid for all.
    """
    listeners = cells.counted(plan.fit_setting)
    if cells.has_audiogram[cells.included].any():
        listeners &= ~cells.unmeasured_loss
    listeners &= np.cumsum(listeners) <= (plan.fit_listeners or len(cells))
    return np.asarray(listeners[:, None] & np.isin(cells.conditions, plan.fit_conditions))


def _midpoint(trials: Trials, cells: Cells, rho: Floats, plan: Plan, lender: Sigmoids | None) -> Calibration:
    """GESI's calibration in an adaptive study."""
    placeholders = PLACEHOLDERS[plan.gesi_version]
    if plan.sigmoid_from:
        return _borrowed(plan, lender, "gesi", "gesi", placeholders)
    return fit_midpoint(trials, rho, _srts_to_fit(cells, plan), placeholders)


def _srts_to_fit(cells: Cells, plan: Plan) -> Floats:
    return np.where(_subset(cells, plan) & (cells.censored == 0), cells.srt_db, np.nan)


def _hearing_loss(
    trials: Trials, cells: Cells, rho: Floats, plan: Plan, calibration: Calibration
) -> HearingLoss | None:
    """GESI is calibrated as for everyone else, but without the listener whom it predicts."""
    folds = held_out.Folds(np.where(cells.included, cells.average_loss_db, np.nan))
    if not len(folds.listeners):
        return None
    if calibration.status != "fitted":
        midpoints = np.full(len(cells), calibration.midpoint if calibration.status == "borrowed" else np.nan)
    elif plan.adaptive:
        midpoints = folds.mean_midpoints(indices_at_srts(trials, rho, _srts_to_fit(cells, plan)))
    else:
        fitted = cells.fitted["gesi"]
        points = np.nonzero(fitted)[0], cells.features["gesi"][fitted, 0], cells.heard_pct[fitted]
        midpoints = folds.sigmoid_midpoints(*points)
    names, heard = (cells.pseudonyms.tolist(), cells.conditions.tolist()), cells.n_trials.sum(axis=2) > 0
    observed = Observed(*names, cells.srt_db, cells.censored, heard)
    return against_hearing_loss(observed, folds, held_out.gesi_srts(trials, rho, midpoints))


def _with_scores(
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


def _errors(cells: CellCounts, who: Mask, prediction: Prediction) -> evaluation.Errors:
    """A placeholder sigmoid has no errors, as they would say nothing of its metric."""
    predicted_pct = prediction.predicted_pct[who]
    if prediction.calibration.status == "uncalibrated":
        predicted_pct = np.full_like(predicted_pct, np.nan)
    return evaluation.errors(cells, predicted_pct, prediction.fitted[who], prediction.left_out_pct[who])


def _view(
    everyone: Cells,
    finishers: Sequence[Finisher],
    setting: Setting,
    predictions: dict[str, Prediction],
    roles: Roles,
) -> View:
    """The findings among the listeners of one setting. An adaptive study has no `predictions` of scores."""
    who = everyone.counted(setting)
    cells = everyone.of(who)
    view = View(
        n_listeners=len(cells),
        n_audiograms=int(cells.has_audiogram.sum()),
        n_unmeasured_losses=int(cells.unmeasured_loss.sum()),
        n_too_few_pips=int(cells.too_few_pips.any(axis=(1, 2)).sum()),
        n_trials=int(cells.n_trials.sum()),
        mean_srts=findings.mean_srts(cells),
        pip_trend=findings.pip_trend(cells),
        srt_errors=errors_by_condition(*findings.both_srts(cells)),
        track_ends=dict(
            Counter(name for each in compress(finishers, who) for name in each.summary.track_ends)
        ),
    )
    if not predictions:
        return view
    n_correct, n_trials = (each * ~cells.too_few_pips for each in (cells.n_correct, cells.n_trials))
    predicted = CellCounts(n_correct, n_trials, cells.guess_rate, cells.dispersion)
    calibrated = {
        metric: predicted_pct
        for metric, predicted_pct in cells.predicted_pct.items()
        if predictions[metric].calibration.status != "uncalibrated"
    }
    gesi_pct = calibrated.pop("gesi", None)
    return replace(
        view,
        srts=findings.condition_srts(cells),
        contrasts=findings.contrasts(cells, roles),
        errors={name: _errors(predicted, who, each) for name, each in predictions.items()},
        binomial_errors=evaluation.binomial_errors(predicted),
        t_tests={} if gesi_pct is None else evaluation.t_tests(cells.observed_pct, gesi_pct, calibrated),
    )
