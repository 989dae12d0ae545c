"""The findings among all listeners, and among those of each setting."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from gesilab.analysis import findings
from gesilab.analysis.cells import CellCounts, Cells, Mask, Setting
from gesilab.analysis.crossing import Roles
from gesilab.analysis.findings import (
    View,
)
from gesilab.analysis.prediction import evaluation
from gesilab.analysis.prediction.calibration import (
    Prediction,
)
from gesilab.analysis.prediction.srt import errors_by_condition
from gesilab.analysis.summary import Finisher

_SETTINGS: tuple[Setting, ...] = ("laboratory", "remote")


def settings_shown(finishers: Sequence[Finisher]) -> tuple[Setting, ...]:
    """The groups that have results: all who are included, and each setting if they are from both."""
    present = {each.setting for each in finishers if each.included}
    return ("all", *(_SETTINGS if present.issuperset(_SETTINGS) else ())) if present else ()


def view_of(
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


def _errors(cells: CellCounts, who: Mask, prediction: Prediction) -> evaluation.Errors:
    """A placeholder sigmoid has no errors, as they would say nothing of its metric."""
    predicted_pct = prediction.predicted_pct[who]
    if prediction.calibration.status == "uncalibrated":
        predicted_pct = np.full_like(predicted_pct, np.nan)
    return evaluation.errors(cells, predicted_pct, prediction.fitted[who], prediction.left_out_pct[who])
