"""The scores of a bare table of trials, whose SNRs need not lie on a grid, and the metrics' predictions."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from gesilab.analysis.prediction.comparison import Comparison
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.trials import Numbers, Rows
from gesilab.report.figures.drawing import (
    MUTED,
    STYLE,
    Drawing,
    cloud,
    legend,
    looks,
    new_figure,
    plot,
    score_lines,
    set_title,
)
from gesilab.report.table import Row
from gesilab.report.wording import METRIC_LABELS, number

_MOST_SNRS = 12
_PREDICTION_GROUPS = 6
_MOST_CELLS_DRAWN = 20_000


def against_snr(rows: Rows, conditions: Sequence[str], label: str) -> Drawing:
    """Each condition's percentage right, pooled over listeners. Many SNRs are pooled in groups."""
    with matplotlib.rc_context(STYLE):
        figure, (axes,) = new_figure()
        look, data = looks(conditions), list[Row]()
        for index, condition in enumerate(conditions):
            own = rows[rows["condition"] == index]
            pct = 100 * (own["n_correct"] / own["n_scored"])
            points = _pooled(own["snr_db"], pct, own["n_scored"], _MOST_SNRS)
            plot(axes, *points, look[condition])
            data += [(condition, *point) for point in points.T.tolist()]
        score_lines(axes, float(np.average(rows["guess_rate"].astype(np.float64), weights=rows["n_scored"])))
        axes.set(xlabel="SNR (dB)", ylabel="Right (%)", ylim=(-3, 103))
        set_title(axes, label)
        legend(figure, look)
    return Drawing(figure, ("condition", "snr_db", "observed_pct"), data, ())


def against_predictions(comparison: Comparison, conditions: Sequence[str]) -> Drawing:
    """A panel for each metric that has a sigmoid."""
    metrics, condition = comparison.predicting, comparison.condition
    with matplotlib.rc_context(STYLE):
        figure, all_axes = new_figure(len(metrics))
        look, data = looks(conditions), list[Row]()
        for (metric, result), axes in zip(metrics.items(), all_axes, strict=True):
            known = np.isfinite(result.held_out_pct)
            for index in np.unique(condition[known]):
                chosen, style = known & (condition == index), look[conditions[index]]
                x, y = result.held_out_pct[chosen], comparison.observed_pct[chosen]
                step = -(-int(known.sum()) // _MOST_CELLS_DRAWN)
                plot(axes, x[::step], y[::step], style, cloud(10 * int(known.sum()) // step))
                points = _pooled(x, y, comparison.n_scored[chosen], _PREDICTION_GROUPS)
                plot(axes, *points, style, linestyle="", markersize=7, mec="white", zorder=3)
                data += [(metric, conditions[index], *point) for point in points.T.tolist()]
            _frame(axes, METRIC_LABELS[metric], result.errors.overall, result.errors.correlation)
        entries = {name: style | {"linestyle": ""} for name, style in look.items()}
        small = {"color": MUTED, "marker": "o", "markersize": 3, "linestyle": ""}
        legend(figure, entries | {"small: one cell; large: cells pooled": small})
    return Drawing(figure, ("metric", "condition", "predicted_pct", "observed_pct"), data, ())


def _frame(axes: Axes, metric: str, error: float | None, correlation: float | None) -> None:
    lowest = min(-3.0, axes.get_ylim()[0])  # a score falls under 0 if it is worse than guessing
    axes.plot([0, 100], [0, 100], color=MUTED, linewidth=0.8)
    axes.set(xlim=(-3, 103), ylim=(lowest, 103), xlabel=f"Predicted by {metric} (%)", ylabel="Observed (%)")
    set_title(axes, f"RMS error {number(error)} points, r = {number(correlation, 2)}")


def _pooled(x: Floats, y: Floats, weights: Numbers, most: int) -> Floats:
    """The means of x and y at each x, or, if x has over `most` values, in that many groups of equal size."""
    edges = np.unique(x)
    if len(edges) > most:
        edges = np.quantile(x, np.arange(most) / most)
    _, group = np.unique(np.searchsorted(edges, x, side="right"), return_inverse=True)
    return np.array([np.bincount(group, each * weights) for each in (x, y)]) / np.bincount(group, weights)
