"""From a cohort's cells to its predictions and findings, by the study's analysis settings."""

from dataclasses import replace

import numpy as np

from gesilab.analysis import findings
from gesilab.analysis.cells import Cells, Mask, Setting
from gesilab.analysis.findings import ALL_CONDITIONS, ALL_CONDITIONS_ONE_RHO, ONE_RHO, Findings, View
from gesilab.analysis.prediction import evaluation
from gesilab.analysis.prediction.calibration import (
    PLACEHOLDERS,
    Calibration,
    Prediction,
    fit_and_predict,
    predict,
)
from gesilab.analysis.prediction.rho import RhoLine
from gesilab.analysis.prediction.rho_fit import GesiCells, fit_line
from gesilab.design import measures
from gesilab.design.results import outcome
from gesilab.design.study import Study

_SETTINGS: tuple[Setting, ...] = ("laboratory", "remote")


def fit_conditions(study: Study) -> list[str]:
    names = [condition.name for condition in study.settings.conditions]
    chosen = study.settings.analysis.fit_conditions or (
        "unprocessed" if "unprocessed" in names else names[0],
    )
    return [name for name in names if name in chosen]


def infer(study: Study, cells: Cells, gesi: GesiCells, source: Findings | None) -> tuple[Cells, Findings]:
    """`cells` comes with the other metrics' features. `source` is the analysis that `sigmoid_from` names."""
    settings, line = study.settings.analysis, outcome.rho_line(study)
    one_rho = float(cells.rho[cells.included].mean()) if cells.included.any() else line.at_15_pips
    by_metric = {"gesi": gesi.d(line), **cells.features}
    features = by_metric | {ONE_RHO: gesi.d(RhoLine(one_rho, 0))}
    metric_of = {name: name if name in by_metric else "gesi" for name in features}
    placeholders = {"gesi": PLACEHOLDERS[settings.gesi_version]}

    subset, measured = _subset(study, cells), measures.names(study)
    own = {
        name: fit_and_predict(cells, values, subset, placeholders.get(metric_of[name]))
        for name, values in features.items()
    }
    used = dict(own)
    if settings.sigmoid_from:
        for name, metric in metric_of.items():
            taken = _borrow(
                settings.sigmoid_from, source, name, metric, measured[metric], placeholders.get(metric)
            )
            used[name] = predict(taken, features[name])
    for name, like in ((ALL_CONDITIONS, "gesi"), (ALL_CONDITIONS_ONE_RHO, ONE_RHO)):
        used[name] = fit_and_predict(cells, features[like], cells.included[:, None, None])

    cells = replace(
        cells,
        features=by_metric,
        predicted_pct={metric: used[metric].predicted_pct for metric in by_metric},
        fitted={metric: used[metric].fitted for metric in by_metric},
        extrapolated={
            metric: used[metric].calibration.extrapolates(by_metric[metric]) for metric in by_metric
        },
    )
    split = _SETTINGS if all(cells.counted(setting).any() for setting in _SETTINGS) else ()
    shown: tuple[Setting, ...] = ("all", *split) if cells.included.any() else ()
    return cells, Findings(
        n_finishers=len(cells),
        fit_conditions=fit_conditions(study),
        measures=measured,
        calibrations={name: each.calibration for name, each in used.items()},
        own_calibrations={name: each.calibration for name, each in own.items()},
        one_rho=one_rho,
        rho_line=fit_line(cells, gesi, line) if settings.fit_rho_line else None,
        views={setting: _view(cells, cells.counted(setting), used) for setting in shown},
    )


def _subset(study: Study, cells: Cells) -> Mask:
    settings = study.settings.analysis
    listeners = cells.counted(settings.fit_setting)
    listeners &= np.cumsum(listeners) <= (settings.fit_listeners or len(cells))
    return np.asarray(listeners[:, None, None] & np.isin(cells.conditions, fit_conditions(study))[:, None])


def _borrow(
    study_name: str,
    source: Findings | None,
    prediction: str,
    metric: str,
    measure: str,
    placeholders: tuple[float, ...] | None,
) -> Calibration:
    if source is None:
        reason = f"the study {study_name} has no results to take a sigmoid from"
    elif source.measures.get(metric) != measure:
        reason = f"the study {study_name} does not use the same metric, version and route"
    elif (theirs := source.own_calibrations[prediction]).status != "fitted":
        reason = f"in the study {study_name}, {theirs.reason}"
    else:
        return replace(theirs, status="borrowed")
    return Calibration("uncalibrated", placeholders, reason)


def _view(everyone: Cells, who: Mask, predictions: dict[str, Prediction]) -> View:
    cells = everyone.of(who)
    calibrated = {
        metric: predicted_pct
        for metric, predicted_pct in cells.predicted_pct.items()
        if predictions[metric].calibration.status != "uncalibrated"
    }
    gesi_pct = calibrated.pop("gesi", None)
    return View(
        n_listeners=len(cells),
        n_trials=int(cells.n_trials.sum()),
        srts=findings.condition_srts(cells),
        contrasts=findings.contrasts(cells),
        pip_trend=findings.pip_trend(cells),
        errors={
            name: evaluation.errors(cells, each.predicted_pct[who], each.fitted[who], each.left_out_pct[who])
            for name, each in predictions.items()
        },
        binomial_errors=evaluation.binomial_errors(cells),
        t_tests={} if gesi_pct is None else evaluation.t_tests(cells.observed_pct, gesi_pct, calibrated),
    )
