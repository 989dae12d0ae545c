"""SRTs by condition, and against the tone pips. A censored SRT is an open triangle at its bound."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gesilab.analysis.prediction.rho import Floats
from gesilab.report.figures.drawing import (
    INK,
    MUTED,
    Drawing,
    Panel,
    cloud,
    conditions_of,
    legend,
    looks,
    make_taller,
    new_figure,
    plot,
    set_title,
    widened,
)
from gesilab.report.wording import number, p_stated

_REASONS = {-1: "below range", 0: None, 1: "above range"}
_OPEN = {"markerfacecolor": "none", "linestyle": ""}
_LONGEST_UPRIGHT_LINE = 20  # characters of a condition's name


def by_condition(panels: Sequence[Panel]) -> Drawing:
    """Each listener's SRT, and beside them the group's with its 95% interval."""
    figure, (axes,) = new_figure(wide=len(panels) > 1)
    conditions, look = conditions_of(panels), looks([panel.label for panel in panels])
    width, rows = 0.8 / len(panels), list[tuple[object, ...]]()
    for place, panel in enumerate(panels):
        cells, style = panel.cells, look[panel.label]
        jitter = (np.arange(len(cells)) * 0.618 % 1 - 0.5) * width * 0.4
        for index, each in enumerate(panel.view.srts):
            x, fit = conditions.index(each.condition) - 0.4 + width * (place + 0.5), each.group.fit
            own_db, censored = cells.srt_db[:, index], cells.censored[:, index]
            faint = cloud(10 * len(cells)) | {"color": style["color"], "marker": ".", "markersize": 5}
            _points(axes, x - 0.15 * width + jitter, own_db, censored, faint)
            direction = [key for key, reason in _REASONS.items() if reason == fit.reason] or [0]
            group = style | {"linestyle": "", "markersize": 7}
            _points(
                axes, np.array([x + 0.2 * width]), np.array([fit.value_db], float), np.array(direction), group
            )
            if fit.ci_db:
                axes.plot([x + 0.2 * width] * 2, fit.ci_db, color=style["color"], marker="_", markersize=11)
            head = *panel.source, each.condition
            rows.append((*head, "group", fit.value_db, fit.reason, *(fit.ci_db or (None, None))))
            own = zip(cells.pseudonyms.tolist(), own_db.tolist(), censored.tolist(), strict=True)
            rows += [(*head, who, value, _REASONS[side], None, None) for who, value, side in own]
    axes.set_xticks(range(len(conditions)), conditions)
    if max(map(len, conditions)) * len(conditions) > 11 * figure.get_figwidth():
        labels = [textwrap.fill(name, _LONGEST_UPRIGHT_LINE) for name in conditions]
        axes.set_xticks(range(len(conditions)), labels, rotation=90)
        longest_px = max(label.get_window_extent().height for label in axes.get_xticklabels())
        make_taller(figure, longest_px / figure.dpi)
    axes.set(ylabel="SRT (dB SNR)", xlim=(-0.5, len(conditions) - 0.5))
    axes.set_ylim(widened(axes.get_ylim()))
    entries = {label: style | {"linestyle": ""} for label, style in look.items()}
    if len(panels) == 1:
        set_title(axes, panels[0].label)
        entries = {"group, with 95% interval": entries[panels[0].label]}
    entries["listener"] = {"color": MUTED, "marker": ".", "linestyle": ""}
    if any(panel.cells.censored.any() for panel in panels):
        entries["beyond this bound"] = _OPEN | {"color": MUTED, "marker": "^"}
    legend(figure, entries)
    return Drawing(
        figure, ("condition", "listener", "srt_or_bound_db", "reason", "ci_low_db", "ci_high_db"), rows
    )


def against_pips(panels: Sequence[Panel]) -> Drawing:
    figure, all_axes = new_figure(len(panels))
    rows: list[tuple[object, ...]] = []
    for panel, axes in zip(panels, all_axes, strict=True):
        cells, title = panel.cells, panel.label
        mean_db, n_censored = cells.srt_db.mean(axis=1), np.count_nonzero(cells.censored, axis=1)
        for which, face in ((n_censored == 0, "#0072b2"), (n_censored > 0, "none")):
            axes.plot(
                cells.pip_mean[which], mean_db[which], "o", color="#0072b2", mfc=face, **cloud(len(cells))
            )
        if trend := panel.view.pip_trend:
            ends = np.array([cells.pip_mean.min(), cells.pip_mean.max()])
            axes.plot(ends, trend.intercept_db + trend.slope_db_per_pip * ends, color=INK)
            title += f"\nr = {number(trend.correlation, 2)}, {p_stated(trend.p)}"
        axes.set(xlabel="Mean number of pips heard", ylabel="SRT, mean of conditions (dB SNR)")
        set_title(axes, title)
        columns = cells.pseudonyms, cells.pip_mean, mean_db, n_censored
        rows += [(*panel.source, *row) for row in zip(*(each.tolist() for each in columns), strict=True)]
    axes.set(xlim=widened(axes.get_xlim()), ylim=widened(axes.get_ylim()))  # the panels share both
    dot = {"color": "#0072b2", "marker": "o", "linestyle": ""}
    entries: dict[str, dict[str, Any]] = {"listener": dot}
    if any(panel.cells.censored.any() for panel in panels):
        entries["with a censored SRT"] = dot | _OPEN
    if any(panel.view.pip_trend for panel in panels):
        entries["least squares"] = {"color": INK}
    legend(figure, entries)
    return Drawing(figure, ("listener", "pip_mean", "mean_srt_db", "n_censored"), rows)


def _points(axes: Axes, x: Floats, srt_db: Floats, censored: np.ndarray, style: dict[str, Any]) -> None:
    for side, look in ((0, {}), (-1, _OPEN | {"marker": "v"}), (1, _OPEN | {"marker": "^"})):
        plot(axes, x[censored == side], srt_db[censored == side], style, look)
