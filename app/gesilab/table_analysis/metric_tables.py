"""The tables that sound files add: the measures, and how well each metric predicts the listeners."""

from collections.abc import Iterator
from dataclasses import astuple
from math import isnan

import numpy as np
from numpy.typing import ArrayLike

from gesilab.analysis.prediction.srt import srt_pairs
from gesilab.batch.gesi_settings import CHANNELS, columns_of
from gesilab.report.table import Columns, ResultTable, Row, rounded
from gesilab.table_analysis.findings import Findings

WHO: Columns = {"listener": "Who listened.", "condition": "The condition's name."}
_METRIC: Columns = {"metric": "gesi, or one of the metrics that it is compared with."}


def tables_of(findings: Findings) -> dict[str, ResultTable[Findings]]:
    if not findings.predictions:
        return {}
    tables = {
        "measures": _measures_table(findings),
        "metric_errors": _METRIC_ERRORS,
        "metric_conditions": _METRIC_CONDITIONS,
        "metric_predictions": _METRIC_PREDICTIONS,
    }
    return tables | ({"predicted_srt": _PREDICTED_SRT} if findings.predictions.srts else {})


def _values(numbers: ArrayLike) -> list[float | None]:
    return [None if isnan(each) else each for each in np.asarray(numbers, float).round(6).tolist()]


def _measures(findings: Findings) -> Iterator[Row]:
    table, found = findings.table, findings.predictions
    assert found
    is_own = found.heard != table.sound
    distinct = np.column_stack([table.sound, np.where(is_own, table.listener, -1), found.rho])
    for trial in np.unique(distinct, axis=0, return_index=True)[1]:
        others = [value for values in found.other_metrics.values() for value in values[trial]]
        values = _values([found.rho[trial], found.gesi_d[trial], *others])
        error = found.measures.errors.get(found.heard[trial])
        row = *table.file_names[table.sound[trial]], *values, error
        whose = table.names.listeners[table.listener[trial]], None if error else CHANNELS[found.ear[trial]]
        yield (*row, *(whose if is_own[trial] else (None, None))) if table.audiograms.by_listener else row


def _metric_errors(findings: Findings) -> Iterator[Row]:
    assert findings.predictions
    for metric, result in findings.predictions.comparison.metrics.items():
        *slopes, offset = result.calibration.weights or (None, None)
        errors, sigmoid = result.errors, rounded(*(*slopes, None)[:2], offset)
        test = astuple(result.test) if result.test else [None] * 5
        values = errors.n_cells, *rounded(errors.overall, errors.correlation), *test
        yield metric, *sigmoid, *values, result.calibration.reason or None


def _metric_conditions(findings: Findings) -> Iterator[Row]:
    assert findings.predictions
    for metric, result in findings.predictions.comparison.metrics.items():
        for condition, each in result.by_condition.items():
            values = rounded(each.observed_pct, each.predicted_pct, each.error_pct, each.rms_error_pct)
            yield metric, findings.table.names.conditions[condition], each.n_cells, *values, each.fitted


def _metric_predictions(findings: Findings) -> Iterator[Row]:
    table, found = findings.table, findings.predictions
    assert found
    comparison, cells = found.comparison, list[Row]()
    for trial, n_scored, observed_pct in zip(
        found.first_trial, comparison.n_scored.tolist(), _values(comparison.observed_pct), strict=True
    ):
        row, (_, test) = table.rows[trial], table.file_names[table.sound[trial]]
        shared = (float(row["snr_db"]), None) if found.by_snr else (None, test)
        cells.append((*table.who(table.listener[trial], row["condition"]), *shared, n_scored, observed_pct))
    for metric, result in comparison.metrics.items():
        features = map(_values, result.features)
        for cell, values, predicted_pct in zip(cells, features, _values(result.held_out_pct), strict=True):
            yield *cell, metric, *[*values, None][:2], predicted_pct


def _predicted_srts(findings: Findings) -> Iterator[Row]:
    assert findings.predictions and findings.predictions.srts
    pairs = srt_pairs(findings.alone_db, findings.predictions.srts)
    for (listener, condition), fit in findings.fitted_alone.items():
        pair = pairs[listener][condition]
        values = rounded(pair.observed_db, pair.predicted_db, pair.error_db)
        yield *findings.table.who(listener, condition), *values, fit.reason, pair.status.label


def _measures_table(findings: Findings) -> ResultTable[Findings]:
    others = [column for metric in findings.options.scoring.metrics for column in columns_of(metric)]
    columns = {
        "reference": "The clean speech.",
        "test": "What was heard.",
        "rho": "GESI's ρ.",
        "gesi_d": "GESI's index at that ρ.",
        **dict.fromkeys(others, "That metric's value. Empty if there is too little speech for it."),
        "error": "Why the pair could not be measured. Empty if it was.",
    }
    about = "One row for each pair of sound files, at each ρ that it has."
    if findings.table.audiograms.by_listener:
        about += " A listener with an audiogram has rows of their own."
        columns["listener"] = "Whose audiogram GESI and HASPI heard it with. Empty for normal hearing."
        columns["ear"] = "Their better ear for this sound, which gesi_d is of."
    return ResultTable(about, columns, _measures)


_METRIC_PREDICTIONS = ResultTable(
    "One row for each metric and cell. A cell is one listener's trials in one condition at one SNR or, if "
    "the listeners share no set of SNRs, with one sound.",
    {
        **WHO,
        "snr_db": "The cell's SNR, if cells are by SNR.",
        "test": "The cell's sound, if cells are by sound.",
        "n_scored": "How many answers were scored in it.",
        "observed_pct": "The percentage right, with lucky guesses taken off if there is a guess rate.",
        **_METRIC,
        "value": "Its mean over the cell's trials that have one. For haspi_v1, the cepstral correlation.",
        "second_value": "For haspi_v1, the high-level coherence.",
        "predicted_pct": "The prediction by the sigmoid that was fitted without this listener.",
    },
    _metric_predictions,
)
_METRIC_ERRORS = ResultTable(
    "One row for each metric: its sigmoid, and how well it predicts listeners that it was not fitted on.",
    {
        **_METRIC,
        "a": "The slope in 100/(1 + exp(a·value + b)), fitted on all listeners.",
        "second_a": "For haspi_v1, the slope of its second value.",
        "b": "The offset.",
        "n_cells": "How many cells it predicts.",
        "rms_error_pct": "The RMS error of those predictions, in percentage points.",
        "correlation": "Their correlation with the observed scores.",
        "difference_pct": "GESI's RMS error minus this metric's, averaged over listeners, on the same cells.",
        "t": "The paired t statistic of that difference. A negative value favours GESI.",
        "degrees_of_freedom": "Those of t.",
        "p": "Its two-sided p value.",
        "p_holm": "The same, with Holm's correction for the number of metrics.",
        "reason": "Why no sigmoid could be fitted. Empty if one was.",
    },
    _metric_errors,
)
_METRIC_CONDITIONS = ResultTable(
    "One row for each metric and condition: the score of held-out listeners, observed and predicted.",
    {
        **_METRIC,
        "condition": WHO["condition"],
        "n_cells": "How many of its cells the metric predicts. The next four columns rest on these.",
        "observed_pct": "The percentage right, with lucky guesses taken off if there is a guess rate.",
        "predicted_pct": "The mean of the predictions, weighted by the cells' answers.",
        "error_pct": "Predicted minus observed.",
        "rms_error_pct": "The RMS error over the cells.",
        "fitted": "1 if the sigmoid was fitted on this condition, and 0 if it is only predicted.",
    },
    _metric_conditions,
)
_PREDICTED_SRT = ResultTable(
    "One row for each listener and condition: the SRT as observed, and as GESI predicts it.",
    {
        **WHO,
        "srt_db": "The observed SRT, fitted alone as in the table srt. Empty if there is a reason.",
        "predicted_srt_db": "The SNR at which GESI, calibrated on all listeners, predicts the midpoint.",
        "error_db": "Predicted minus observed.",
        "reason": "Why there is no observed SRT, as in the table srt.",
        "prediction_status": "Whether the prediction lies within the measured SNRs, or why there is none.",
    },
    _predicted_srts,
)
