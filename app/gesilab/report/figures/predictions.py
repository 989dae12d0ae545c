"""A metric's predictions beside the answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from gesilab.report.figures.drawing import (
    FAINT,
    MUTED,
    Drawing,
    Panel,
    cloud,
    conditions_of,
    legend,
    looks,
    new_figure,
    plot,
    same_x_range,
    set_title,
    word_correct_axes,
)
from gesilab.report.wording import METRIC_LABELS, number, score_name

_OPEN: dict[str, Any] = {"markerfacecolor": "none", "linestyle": ""}
_GROUP = {
    "linestyle": "",
    "markersize": 7,
    "mew": 1.4,
    "zorder": 3,
    "path_effects": [withStroke(linewidth=3.5, foreground="white")],
}


def against_observed(panels: Sequence[Panel], metric: str) -> Drawing:
    """Plot observed against predicted word correct.

    Each listener's cell is a small point, and the group's is a large one. A point is filled if the sigmoid
    was fitted on it.
    """
    figure, all_axes = new_figure(len(panels))
    look, rows = looks(conditions_of(panels)), list[tuple[object, ...]]()
    for panel, axes in zip(panels, all_axes, strict=True):
        cells, calibration = panel.cells, panel.findings.calibrations[metric]
        own = (
            cells.observed_pct,
            cells.predicted_pct[metric],
            cells.fitted[metric],
            cells.extrapolated[metric],
        )
        group = cells.pooled_pct, cells.pooled_prediction_pct(own[1]), own[2].any(axis=0), own[3].any(axis=0)
        layers: list[tuple[Any, Any, Any]] = [
            (cells.pseudonyms, own, cloud(4 * own[0].size)),
            (["group"], [np.array([each]) for each in group], _GROUP),
        ]
        for who, (observed_pct, predicted_pct, fitted, extrapolated), size in layers:
            for index, condition in enumerate(cells.conditions.tolist()):
                x, y, filled = predicted_pct[:, index], observed_pct[:, index], fitted[:, index] != 0
                plot(axes, x[filled], y[filled], look[condition], size)
                plot(axes, x[~filled], y[~filled], look[condition], size, _OPEN)
            where = np.meshgrid(who, cells.conditions, cells.snrs_db, indexing="ij")
            columns = (
                each[:, cells.presented].ravel().tolist()
                for each in (*where, observed_pct, predicted_pct, fitted, extrapolated)
            )
            rows += [(*panel.source, *row, calibration.status) for row in zip(*columns, strict=True)]
        _frame(axes, panel, metric)
    entries = {name: style | _OPEN for name, style in look.items()}
    entries["small: one listener"] = _OPEN | {"color": MUTED, "marker": "o", "markersize": 3}
    if any(panel.cells.fitted[metric].any() for panel in panels):
        entries["filled: fitted"] = {"color": MUTED, "marker": "o", "linestyle": ""}
    if any(len(panel.findings.calibrations[metric].lowest) == 1 for panel in panels):
        entries["extrapolated"] = {"color": FAINT, "alpha": 0.6, "linewidth": 8}
    legend(figure, entries)
    header = "listener", "condition", "snr_db", "observed_pct", "predicted_pct", "fitted", "extrapolated"
    return Drawing(figure, (*header, "calibration"), rows)


def _frame(axes: Axes, panel: Panel, metric: str) -> None:
    """The diagonal, and grey bands where the index lies outside the range that was fitted."""
    calibration, answering = panel.findings.calibrations[metric], panel.findings.answering
    axes.plot([0, 100], [0, 100], color=MUTED, linewidth=0.8)
    if len(calibration.lowest) == 1:
        heard_pct = calibration.predict(np.array([calibration.lowest, calibration.highest]))
        low, high = heard_pct + answering.guess_rate * (100 - heard_pct)
        for band in ((-3, low), (high, 103)):
            axes.axvspan(*band, color=FAINT, alpha=0.45, linewidth=0)
    axes.set(xlim=(-3, 103), ylim=(-3, 103))
    set_title(axes, f"{panel.label}\n{_verdict(panel, metric)}{_borrowing(panel, metric)}")
    axes.set(
        xlabel=f"Predicted by {METRIC_LABELS[metric]} (%)",
        ylabel=f"Observed {score_name(answering).lower()} (%)",
    )


def against_snr(panels: Sequence[Panel], metric: str) -> Drawing:
    """The group's word correct as points, and its prediction as lines."""
    figure, all_axes = new_figure(len(panels), share_x=False)
    look, rows = looks(conditions_of(panels)), list[tuple[object, ...]]()
    for panel, axes in zip(panels, all_axes, strict=True):
        cells, status = panel.cells, panel.findings.calibrations[metric].status
        predicted_pct = cells.pooled_prediction_pct(cells.predicted_pct[metric])
        fitted, extrapolated = cells.fitted[metric].sum(axis=0), cells.extrapolated[metric].sum(axis=0)
        note = " (uncalibrated)" if status == "uncalibrated" else " (filled: fitted)" if fitted.any() else ""
        key = f"Lines: {METRIC_LABELS[metric]}. Points: observed{note}"
        word_correct_axes(axes, panel, f"{panel.label}\n{key}{_borrowing(panel, metric)}")
        for index, condition in enumerate(cells.conditions.tolist()):
            columns = (
                cells.snrs_db,
                *(each[index] for each in (cells.pooled_pct, predicted_pct, fitted, extrapolated)),
            )
            snrs_db, observed, predicted, *counts = (
                each[cells.presented[index]].tolist() for each in columns
            )
            face = {} if fitted[index].any() else {"markerfacecolor": "none"}
            plot(axes, snrs_db, predicted, look[condition], marker="")
            plot(axes, snrs_db, observed, look[condition], face, linestyle="")
            values = zip(snrs_db, observed, predicted, *counts, strict=True)
            rows += [(*panel.source, condition, *row, status) for row in values]
    same_x_range(all_axes)
    legend(figure, {name: style | {"markerfacecolor": "none"} for name, style in look.items()})
    header = (
        "condition",
        "snr_db",
        "observed_pct",
        "predicted_pct",
        "n_fitted",
        "n_extrapolated",
        "calibration",
    )
    return Drawing(figure, header, rows)


def _borrowing(panel: Panel, metric: str) -> str:
    """A further line for the title, if the sigmoid is another study's."""
    lender = panel.findings.calibrations[metric].lender
    return f"\nSigmoid from the study {lender}" if lender else ""


def _verdict(panel: Panel, metric: str) -> str:
    errors, calibration = panel.view.errors[metric], panel.findings.calibrations[metric]
    if calibration.status == "uncalibrated":
        return "Uncalibrated: " + (
            "the sigmoid is a placeholder" if calibration.weights else "no predictions yet"
        )
    if panel.simulated:
        return "Simulated answers say nothing of its accuracy"
    return f"RMS error {number(errors.overall)} points, r = {number(errors.correlation, 2)}"
