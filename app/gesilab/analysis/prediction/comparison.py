"""Comparing metrics on any table of trials, by how well each predicts listeners that it was not fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gesilab.analysis.cells import CellCounts
from gesilab.analysis.prediction import evaluation
from gesilab.analysis.prediction.calibration import Calibration, Prediction, fit_and_predict
from gesilab.analysis.prediction.evaluation import Errors, TTest
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.trials import Numbers, Rows, dispersions, mean_by_answer


@dataclass(frozen=True)
class ConditionResult:
    """The scores in those cells of one condition that a metric predicts, pooled over held-out listeners."""

    n_cells: int
    observed_pct: float
    predicted_pct: float
    rms_error_pct: float | None
    fitted: bool

    @property
    def error_pct(self) -> float:
        return self.predicted_pct - self.observed_pct


@dataclass(frozen=True, eq=False)
class MetricResult:
    """One metric's results. Its arrays have one entry for each cell of the `Comparison`.

    Attributes:
        features: The mean of the metric over the cell's trials, with one more axis for its features.
        held_out_pct: The prediction by the sigmoid that the other listeners give.
        errors: Those of `held_out_pct`.
        by_condition: By the number of each condition in which it predicts anything.
        test: GESI against this metric.
    """

    calibration: Calibration
    features: Floats
    held_out_pct: Floats
    errors: Errors
    by_condition: dict[int, ConditionResult]
    test: TTest | None


@dataclass(frozen=True, eq=False)
class Comparison:
    """A cell holds one listener's trials in one condition that share a value, such as the SNR.

    Attributes:
        first_trial: For each cell, the index of one of its trials.
        condition: For each cell, the number of its condition.
        observed_pct: For each cell, the percentage right, with lucky guesses taken off.
        binomial_error: The error that a perfect prediction would have, if every cell has several answers.
    """

    first_trial: Numbers
    condition: Numbers
    n_scored: Numbers
    observed_pct: Floats
    binomial_error: float | None
    metrics: dict[str, MetricResult]

    @property
    def predicting(self) -> dict[str, MetricResult]:
        """The metrics that have a sigmoid."""
        return {metric: each for metric, each in self.metrics.items() if each.by_condition}

    @property
    def n_tests(self) -> int:
        """How many metrics GESI was tested against."""
        return sum(each.test is not None for each in self.metrics.values())


def compare_metrics(
    rows: Rows,
    listener: Numbers,
    shared: NDArray[Any],
    features: Mapping[str, Floats],
    fit_conditions: Sequence[int],
) -> Comparison:
    """Fit each metric's sigmoid, and judge it on each listener in turn with that listener held out.

    Args:
        rows: Trials that all count, as an array of `TRIAL`.
        listener: For each row, the number of its listener.
        shared: For each row, the value that the trials of a cell share.
        features: By metric, each row's features, or NaN where it has none. GESI must be among them.
        fit_conditions: The numbers of the conditions that the sigmoids are fitted on.
    """
    first, cell, place = _cells(listener, rows["condition"], shared)

    def laid_out(by_cell: NDArray[Any]) -> NDArray[Any]:
        """As listeners × conditions × cells, padded with zeros."""
        array = np.zeros((*(axis.max() + 1 for axis in place), *by_cell.shape[1:]))
        array[place] = by_cell
        return array

    n_scored, guess_rate = rows["n_scored"].astype(np.float64), rows["guess_rate"].astype(np.float64)
    n_heard = (rows["n_correct"] - guess_rate * n_scored) / (1 - guess_rate)
    heard, scored = (laid_out(np.bincount(cell, each)) for each in (n_heard, n_scored))
    dispersion = laid_out(mean_by_answer(rows, dispersions(rows, listener), cell, len(first), 1))
    counts = CellCounts(heard, scored, np.zeros_like(heard), np.maximum(dispersion, 1))
    subset = np.isin(np.arange(counts.n_trials.shape[1]), fit_conditions)[:, None]
    means = {metric: _means(values, cell, n_scored) for metric, values in features.items()}
    predictions = {metric: fit_and_predict(counts, laid_out(each), subset) for metric, each in means.items()}
    held_out = {metric: each.left_out_pct for metric, each in predictions.items()}
    others = {metric: pct for metric, pct in held_out.items() if metric != "gesi"}
    tests = evaluation.t_tests(counts.observed_pct, held_out["gesi"], others)
    has_plain_noise = counts.n_trials[place].min() > 1 and not guess_rate.any()
    return Comparison(
        first_trial=first,
        condition=place[1],
        n_scored=counts.n_trials[place].astype(np.intp),
        observed_pct=counts.observed_pct[place],
        binomial_error=evaluation.binomial_errors(counts)[-1] if has_plain_noise else None,
        metrics={
            metric: MetricResult(
                each.calibration,
                means[metric],
                each.left_out_pct[place],
                evaluation.errors(counts, each.left_out_pct, each.fitted, each.left_out_pct),
                _by_condition(counts, each),
                tests.get(metric),
            )
            for metric, each in predictions.items()
        },
    )


def _by_condition(counts: CellCounts, prediction: Prediction) -> dict[int, ConditionResult]:
    observed_pct, predicted_pct = counts.observed_pct, prediction.left_out_pct
    known, results = np.isfinite(observed_pct + predicted_pct), {}
    for condition in np.flatnonzero(known.any(axis=(0, 2))).tolist():
        observed, predicted, weights, fitted = (
            each[:, condition][known[:, condition]]
            for each in (observed_pct, predicted_pct, counts.n_trials, prediction.fitted)
        )
        results[condition] = ConditionResult(
            n_cells=len(weights),
            observed_pct=float(np.average(observed, weights=weights)),
            predicted_pct=float(np.average(predicted, weights=weights)),
            rms_error_pct=evaluation.rms(np.asarray(predicted - observed, np.float64)),
            fitted=bool(fitted.any()),
        )
    return results


def _cells(
    listener: Numbers, condition: Numbers, shared: NDArray[Any]
) -> tuple[Numbers, Numbers, tuple[Numbers, ...]]:
    """Each cell's first trial, each trial's cell, and each cell's place in listeners × conditions × cells."""
    values, value = np.unique(shared, return_inverse=True)
    group = listener * (int(condition.max()) + 1) + condition
    _, first, cell = np.unique(group * len(values) + value, return_index=True, return_inverse=True)
    within_group = np.arange(len(first)) - np.searchsorted(group[first], group[first])
    return first, cell, (listener[first], condition[first].astype(np.intp), within_group)


def _means(features: Floats, cell: Numbers, weights: Floats) -> Floats:
    """Each cell's mean over the trials that have features, weighted by their answers. NaN if none has."""
    known = np.isfinite(features).all(axis=1)
    total = np.bincount(cell, weights * known)
    sums = [np.bincount(cell, np.where(known, column * weights, 0)) for column in features.T]
    return np.asarray(np.column_stack(sums) / np.where(total, total, np.nan)[:, None])
