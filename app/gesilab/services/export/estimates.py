"""The tables of each finisher's SRTs and predictions."""

from collections.abc import Iterator

import numpy as np

from gesilab.analysis.findings import predicted_srts
from gesilab.analysis.prediction.rho import FEWEST_PIPS
from gesilab.analysis.prediction.srt import FARTHEST_EXTRAPOLATION_DB, Status
from gesilab.analysis.trials import count_right
from gesilab.report.srt_columns import SRT_FIT, srt_cells
from gesilab.report.table import Columns, Row, rounded
from gesilab.services.export.table import CELL, CONDITION, LISTENER, Export, Table

COUNTS: Columns = {
    "n_trials": "Words, keywords or choices scored in sounds that were played once.",
    "n_correct": "Those that were right.",
}
CALIBRATION: Columns = {
    "calibration": "The sigmoid was fitted here, borrowed from another study, or is uncalibrated."
}
_PIP_MEAN: Columns = {"pip_mean": "The listener's N̄pip. Empty in a study without tone pips."}
_PREDICTED: Columns = {
    "predicted_pct": "The predicted score. Empty if there is a reason, or while sounds are measured.",
    **CALIBRATION,
    "fitted": "1 if the sigmoid was fitted on this cell, and 0 if it is only predicted.",
    "extrapolated": "1 if the index lies outside the range that the sigmoid was fitted on.",
    "reason": f"too few pips, if an item of the cell was heard in a sitting with N̄pip under {FEWEST_PIPS}.",
}
_OBSERVED: Columns = {**CELL, **COUNTS, "observed_pct": "The percentage right."}
_TRACK_END: Columns = {"track_end": "lowest or highest, if the track reached that end of the study's SNRs."}


def _srts(export: Export) -> Iterator[Row]:
    for who, listener in export.listeners():
        if finisher := export.snapshot.finishers.get(listener.id):
            rows = export.snapshot.trials[listener.id]
            right, counted = count_right(rows, rows["condition"], len(finisher.summary.srts))
            for index, (condition, fit) in enumerate(finisher.summary.srts.items()):
                counts = int(counted[index]), int(right[index])
                end = [finisher.summary.track_ends.get(condition)] * export.is_adaptive
                yield *who, condition, *srt_cells(fit), *counts, *rounded(finisher.summary.pip_mean), *end


def _predicted_srts(export: Export) -> Iterator[Row]:
    if not export.snapshot.analysed:
        return
    cells, findings = export.snapshot.analysed
    pairs, calibration = predicted_srts(cells), findings.calibrations["gesi"].status
    for who, listener in export.listeners():
        if finisher := export.snapshot.finishers.get(listener.id):
            fits = finisher.summary.srts.items()
            for (condition, fit), pair in zip(fits, pairs[listener.pseudonym], strict=True):
                error_db = pair.error_db if export.snapshot.cohort == "real" else None
                values = rounded(pair.observed_db, pair.predicted_db, error_db)
                yield *who, condition, *values, fit.reason, pair.status.label, calibration


def _cells(export: Export, metric: str) -> Iterator[tuple[Row, Row, Row, Row]]:
    """For each cell: who and what was observed, their pips and ρ, the features, and the prediction."""
    assert export.snapshot.analysed
    cells, findings = export.snapshot.analysed
    status, index_of = (
        findings.calibrations[metric].status,
        {name: i for i, name in enumerate(cells.pseudonyms)},
    )
    condition, snr = heard = np.nonzero(cells.presented)
    grid = list(zip(cells.conditions[condition].tolist(), cells.snrs_db[snr].tolist(), strict=True))
    arrays = (
        cells.n_trials,
        cells.n_correct,
        cells.observed_pct.round(6),
        cells.predicted_pct[metric].round(6),
    )
    reasons = np.where(cells.too_few_pips, Status.too_few_pips.label, "")
    for who, listener in export.listeners():
        if (index := index_of.get(listener.pseudonym)) is None:
            continue
        own = rounded(float(cells.pip_mean[index]), float(cells.rho[index]))
        features = np.round(cells.features[metric][index][heard], 8).tolist()
        columns = (
            each[index][heard].tolist()
            for each in (*arrays, cells.fitted[metric], cells.extrapolated[metric], reasons)
        )
        for cell, values, *observed, pct, fitted, outside, why in zip(grid, features, *columns, strict=True):
            yield (*who, *cell, *observed), own, values, (pct, status, fitted, outside, why)


def _predictions(export: Export) -> Iterator[Row]:
    if export.snapshot.analysed:
        for observed, own, d, predicted in _cells(export, "gesi"):
            yield *observed, *own, *d, *predicted


def _metric_predictions(export: Export) -> Iterator[Row]:
    analysed = export.snapshot.analysed
    for metric in analysed.cells.features if analysed else ():
        if metric != "gesi":
            for observed, _, values, predicted in _cells(export, metric):
                yield *observed, metric, *(*values, None)[:2], *predicted


SRT = Table(
    "One row for each finisher and condition: the speech reception threshold.",
    {
        **LISTENER,
        **CONDITION,
        **SRT_FIT,
        **COUNTS,
        **_PIP_MEAN,
    },
    _srts,
    more_columns=lambda export: _TRACK_END if export.is_adaptive else {},
)
PREDICTED_SRT = Table(
    "One row for each finisher and condition: the SRT as observed, and as GESI predicts it.",
    {
        **LISTENER,
        **CONDITION,
        "srt_db": "The observed SRT, fitted alone as in the table srt. Empty if there is a reason.",
        "predicted_srt_db": "The SNR midway between guessing and all correct by GESI, at the listener's ρ.",
        "error_db": "Predicted minus observed. Empty for simulated listeners.",
        "reason": "Why there is no observed SRT, as in the table srt.",
        "prediction_status": "within the SNRs that were measured, or extrapolated beyond them. Otherwise "
        f"it says why there is no prediction: far means more than {FARTHEST_EXTRAPOLATION_DB:g} dB, and no "
        "prediction means that a sound is not measured yet.",
        **CALIBRATION,
    },
    _predicted_srts,
    needs_measures=True,
)
PREDICTIONS = Table(
    "One row for each finisher, condition and SNR: the score as observed, and as GESI predicts it.",
    {
        **LISTENER,
        **_OBSERVED,
        **_PIP_MEAN,
        "rho": "The listener's ρ. Each item is analysed at the ρ of its own sitting.",
        "gesi_d": "GESI's index, averaged over the items that this listener heard in the cell.",
        **_PREDICTED,
    },
    _predictions,
    needs_measures=True,
)
METRIC_PREDICTIONS = Table(
    "The same as predictions, for each of the other metrics.",
    {
        **LISTENER,
        **_OBSERVED,
        "metric": "stoi, estoi, mbstoi, haspi_v2 or haspi_v1.",
        "value": "Its mean over the cell's items that have one. For haspi_v1, the cepstral correlation.",
        "second_value": "For haspi_v1, the high-level coherence.",
        **_PREDICTED,
    },
    _metric_predictions,
    needs_measures=True,
)
