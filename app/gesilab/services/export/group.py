"""The tables of the included listeners as a group."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np

from gesilab.analysis.cells import Setting
from gesilab.analysis.findings import View
from gesilab.report.srt_columns import SRT_FIT, srt_cells
from gesilab.report.table import Columns, Row, rounded
from gesilab.services.export.estimates import CALIBRATION, COUNTS
from gesilab.services.export.table import CELL, CONDITION, GROUP, STUDY, Export, Table

_LISTENERS: Columns = {"n_listeners": "How many listeners it rests on."}
_CAVEAT: Columns = {"caveat": "too few listeners for an interval, or interval extrapolated past a bound."}
_PREDICTION: Columns = {
    "prediction": "A metric; or GESI with one ρ for everybody (gesi_one_rho), with its sigmoid fitted on "
    "all conditions (gesi_all), or with both (gesi_all_one_rho)."
}
_REAL_ONLY = "Empty for simulated listeners, who say nothing of a prediction's accuracy."


def _views(export: Export, real_only: bool = False) -> Iterator[tuple[Row, Setting, View]]:
    if export.snapshot.analysed and (export.snapshot.cohort == "real" or not real_only):
        for setting, view in export.snapshot.analysed.findings.views.items():
            yield (*export.study_cells, setting), setting, view


def _group_srts(export: Export) -> Iterator[Row]:
    for who, _, view in _views(export):
        for each in view.srts:
            pooled = each.group.n_listeners, *srt_cells(each.group.fit), each.group.caveat
            yield *who, each.condition, *pooled, *rounded(each.mean_db, each.sd_db), each.n_censored


def _differences(export: Export) -> Iterator[Row]:
    for who, _, view in _views(export):
        for contrast in view.contrasts:
            each = contrast.difference
            values = rounded(each.difference_db, *(each.ci_db or (None, None)), each.bound_db)
            yield (
                *who,
                contrast.condition,
                contrast.reference,
                each.n_listeners,
                *values,
                each.reason,
                each.caveat,
            )


def _group_predictions(export: Export) -> Iterator[Row]:
    for who, setting, _ in _views(export):
        assert export.snapshot.analysed
        everyone, findings = export.snapshot.analysed
        cells = everyone.of(everyone.counted(setting))
        counts, observed_pct = (cells.n_trials.sum(axis=0), cells.n_correct.sum(axis=0)), cells.pooled_pct
        for metric, each in cells.predicted_pct.items():
            predicted_pct, status = cells.pooled_prediction_pct(each), findings.calibrations[metric].status
            shares = cells.fitted[metric].sum(axis=0), cells.extrapolated[metric].sum(axis=0)
            for at in zip(*np.nonzero(cells.presented), strict=True):
                cell = cells.conditions[at[0]], cells.snrs_db[at[1]], *(int(count[at]) for count in counts)
                word_correct = rounded(observed_pct.item(at), predicted_pct.item(at))
                yield *who, metric, *cell, *word_correct, status, *(int(count[at]) for count in shares)


def _sigmoids(export: Export) -> Iterator[Row]:
    analysed = export.snapshot.analysed
    for name, each in analysed.findings.calibrations.items() if analysed else ():
        *slopes, b = each.weights or (None,)
        fit = *(*slopes, None, None)[:2], b, *(each.lowest or [None])[:1], *(each.highest or [None])[:1]
        yield *export.study_cells, name, each.status, *fit, each.n_listeners, each.n_trials, each.reason


def _errors(export: Export) -> Iterator[Row]:
    for who, _, view in _views(export, real_only=True):
        assert export.snapshot.analysed
        conditions = [each.condition for each in view.srts]
        for name, errors in view.errors.items():
            head = *who, name, export.snapshot.analysed.findings.calibrations[name].status
            for condition, *values in zip(
                conditions, errors.by_condition, view.binomial_errors, strict=False
            ):
                yield *head, condition, *rounded(*values), *[None] * 4
            overall = errors.overall, view.binomial_errors[-1], errors.unfitted, errors.left_out
            yield *head, None, *rounded(*overall, errors.group, errors.correlation)


def _t_tests(export: Export) -> Iterator[Row]:
    for who, _, view in _views(export, real_only=True):
        yield from ((*who, metric, *astuple(test)) for metric, test in view.t_tests.items())


GROUP_SRT = Table(
    "One row for each condition: the SRT of the pooled counts, with an interval over listeners.",
    {
        **GROUP,
        **CONDITION,
        **_LISTENERS,
        **SRT_FIT,
        **_CAVEAT,
        "mean_srt_db": "The mean of the listeners' own SRTs, with censored ones at their bounds.",
        "sd_srt_db": "Their standard deviation.",
        "n_censored": "How many of them are censored.",
    },
    _group_srts,
)
SRT_DIFFERENCES = Table(
    "One row for each pair of conditions: the paired difference of their group SRTs.",
    {
        **GROUP,
        **CONDITION,
        "reference": "The condition that is subtracted.",
        **_LISTENERS,
        "difference_db": "Positive if the condition is harder than the reference.",
        "ci_low_db": "The lower end of its 95% interval over listeners.",
        "ci_high_db": "The upper end.",
        "bound_db": "The difference with a censored SRT at its bound.",
        "reason": "at least or at most, for a bound; both censored; too few trials; or scores do not rise.",
        **_CAVEAT,
    },
    _differences,
)
GROUP_PREDICTIONS = Table(
    "One row for each metric, condition and SNR: the group's score, observed and predicted.",
    {
        **GROUP,
        "metric": "gesi, or one of the others.",
        **CELL,
        **COUNTS,
        "observed_pct": "The pooled percentage right.",
        "predicted_pct": "The listeners' predictions, weighted by their items.",
        **CALIBRATION,
        "n_fitted": "How many listeners' cells the sigmoid was fitted on.",
        "n_extrapolated": "How many lie outside the range that it was fitted on.",
    },
    _group_predictions,
    needs_measures=True,
)
SIGMOIDS = Table(
    "One row for each prediction: its sigmoid, 100/(1 + exp(a·index + b)). That percentage is heard. In a "
    "closed set, the rest is right at the guess rate.",
    {
        **STUDY,
        **_PREDICTION,
        **CALIBRATION,
        "a": "The weight of the index. For haspi_v1, of the cepstral correlation.",
        "second_a": "For haspi_v1, the weight of the high-level coherence.",
        "b": "The bias.",
        "lowest_index": "The lowest index that it was fitted on.",
        "highest_index": "The highest.",
        "n_listeners": "The listeners in the subset for fitting.",
        "n_trials": "Their words, keywords or choices in it.",
        "reason": "Why it is uncalibrated.",
    },
    _sigmoids,
    needs_measures=True,
)
PREDICTION_ERRORS = Table(
    f"One row for each prediction and condition: RMS errors in percentage points. An uncalibrated "
    f"prediction has none. {_REAL_ONLY}",
    {
        **GROUP,
        **_PREDICTION,
        **CALIBRATION,
        "condition": "Empty in the row for all conditions, which alone has the last four columns.",
        "rms_error_pct": "Over the listeners' cells.",
        "binomial_error_pct": "What binomial noise alone would give, widened if keywords go together.",
        "unfitted_error_pct": "Over the cells that the sigmoid was not fitted on.",
        "left_out_error_pct": "With each listener predicted by the sigmoid that the others give.",
        "group_error_pct": "Of the group's prediction, against the pooled score.",
        "correlation": "Pearson's, between predicted and observed over the listeners' cells.",
    },
    _errors,
    needs_measures=True,
)
T_TESTS = Table(
    f"One row for each other metric: a paired t-test of per-listener RMS errors against GESI's. {_REAL_ONLY}",
    {
        **GROUP,
        "metric": "The one that GESI is set against.",
        "difference_pct": "GESI's mean error minus this metric's. Negative favours GESI.",
        "t": "Student's t.",
        "degrees_of_freedom": "One less than the listeners.",
        "p": "Two-sided.",
        "p_holm": "With Holm's correction for the number of metrics.",
    },
    _t_tests,
    needs_measures=True,
)
