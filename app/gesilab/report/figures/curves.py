"""Word correct against SNR, with the fitted psychometric functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gesilab.analysis.cells import Cells
from gesilab.analysis.psychometric import proportion_correct
from gesilab.report.figures.drawing import (
    Drawing,
    Panel,
    conditions_of,
    legend,
    looks,
    new_figure,
    plot,
    same_x_range,
    word_correct_axes,
)

_HEADER = ("condition", "snr_db", "n_trials", "n_correct", "observed_pct", "curve_pct")


def of_groups(panels: Sequence[Panel]) -> Drawing:
    figure, all_axes = new_figure(len(panels), share_x=False)
    look, rows = looks(conditions_of(panels)), []
    for panel, axes in zip(panels, all_axes, strict=True):
        curves = [each.group.fit.curve_parameters for each in panel.view.srts]
        rows += [(*panel.source, *row) for row in _plot(axes, panel, panel.cells, curves, look, panel.label)]
    same_x_range(all_axes)
    legend(figure, look)
    return Drawing(figure, _HEADER, rows)


def of_listener(panel: Panel, pseudonym: str) -> Drawing:
    cells = panel.everyone.of(panel.everyone.pseudonyms == pseudonym)
    if not len(cells):
        raise KeyError(pseudonym)
    figure, (axes,) = new_figure()
    look = looks(cells.conditions.tolist())
    who = f"{'SIMULATED ' * panel.simulated}listener {pseudonym}{'' if cells.included[0] else ' (excluded)'}"
    rows = _plot(axes, panel, cells, cells.curves[0].tolist(), look, f"{panel.study}: {who}")
    legend(figure, look)
    return Drawing(figure, ("listener", *_HEADER), [(*panel.source, pseudonym, *row) for row in rows])


def _plot(
    axes: Axes,
    panel: Panel,
    cells: Cells,
    curves: Sequence[tuple[float, float, float]],
    look: dict[str, dict[str, Any]],
    title: str,
) -> list[tuple[object, ...]]:
    word_correct_axes(axes, panel, title)
    step_db = (np.ptp(cells.snrs_db) + 2) / 25 / max(len(curves), 4)
    rows: list[tuple[object, ...]] = []
    for index, (condition, curve) in enumerate(zip(cells.conditions.tolist(), curves, strict=True)):
        own = cells.presented[index]
        snrs_db, observed_pct = cells.snrs_db[own], cells.pooled_pct[index, own]
        fine_db = np.linspace(snrs_db.min() - 1, snrs_db.max() + 1, 120)
        # A single listener's points often coincide, so each condition's are shifted sideways.
        aside_db = (index - (len(curves) - 1) / 2) * step_db * (len(cells) == 1)
        plot(axes, fine_db, 100 * proportion_correct(fine_db, *curve), look[condition], marker="")
        plot(axes, snrs_db + aside_db, observed_pct, look[condition], linestyle="", mec="white", mew=0.5)
        counts = cells.n_trials[:, index, own].sum(axis=0), cells.n_correct[:, index, own].sum(axis=0)
        columns = snrs_db, *counts, observed_pct, 100 * proportion_correct(snrs_db, *curve)
        rows += [(condition, *row) for row in zip(*(each.tolist() for each in columns), strict=True)]
    return rows
