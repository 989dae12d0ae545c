"""The figures of the mixed model. Their names and titles are those of `mixed.text.figure_titles`."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gesilab.analysis.mixed.result import Estimate, ModelFit
from gesilab.report.figures.drawing import (
    FAINT,
    INK,
    MUTED,
    STYLE,
    Drawing,
    cloud,
    group_label,
    legend,
    looks,
    new_figure,
    plot,
    set_title,
    widened,
)
from gesilab.report.mixed.benefit_tables import BENEFIT_TABLES
from gesilab.report.mixed.tables import MODEL_TABLES
from gesilab.report.mixed.text import figure_titles
from gesilab.report.table import Row

_ESTIMATE = {"color": INK, "marker": "o", "markersize": 6}
_POINT: dict[str, Any] = {"color": "#0072b2", "marker": "o", "linestyle": ""}
_SUSPECT: dict[str, Any] = {"color": "#d55e00", "marker": "X", "markersize": 7, "linestyle": ""}
_MOST_NAMED_ITEMS = 5
_Drawn = tuple[Figure, Sequence[str], Sequence[Row]]


def draw(
    name: str, fit: ModelFit, label: str, noun: str = "word", source: Mapping[str, str] | None = None
) -> Drawing:
    """Draw a figure by its name. A name that `figure_titles` does not give for this fit raises KeyError.

    Args:
        label: Says whose data these are, above the figure.
        noun: What an item is called.
        source: The columns that begin each row of the figure's CSV file, such as the study and cohort.
    """
    if name not in figure_titles(fit):
        raise KeyError(name)
    with matplotlib.rc_context(STYLE):
        if name == "model_items":
            figure, header, rows = _items(fit, noun)
        else:
            drawn = {"model_srts": _srts, "model_differences": _differences, "model_benefits": _benefits}
            figure, header, rows = drawn[name](fit)
        set_title(figure.axes[0], label)
    source = source or {}
    return Drawing(figure, header, [(*source.values(), *row) for row in rows], tuple(source))


def of_study(name: str, fit: ModelFit, study: str, cohort: str, setting: str, noun: str) -> Drawing:
    """Draw a figure of a study's model, labelled as its other figures are."""
    source = {"study": study, "cohort": cohort, "setting": setting}
    return draw(name, fit, group_label(study, cohort, setting, fit.n_listeners), noun, source)


def _srts(fit: ModelFit) -> _Drawn:
    """Each condition's SRT with its interval, and its listeners' SRTs beneath."""
    figure, axes = _intervals([(each.condition, each.srt) for each in fit.conditions], row_height_in=0.55)
    rows: list[Row] = [(each.condition, "group", *_ends(each.srt)) for each in fit.conditions]
    listeners_db = defaultdict(list)
    for own in fit.listeners:
        if own.srt.value_db is not None:
            listeners_db[own.condition].append(own.srt.value_db)
            rows.append((own.condition, own.listener, *_ends(own.srt)))
    for place, each in enumerate(fit.conditions):
        srts_db = listeners_db[each.condition]
        jitter = np.arange(len(srts_db)) * 0.618 % 1 * 0.25
        plot(axes, srts_db, place + 0.17 + jitter, _POINT, cloud(10 * len(srts_db)))
    axes.set(xlabel="SRT (dB SNR); lower is better", xlim=widened(axes.get_xlim()))
    legend(figure, {"condition, with 95% interval": _ESTIMATE, "listener": _POINT | {"markersize": 4}})
    return figure, ("condition", "listener", "srt_db", "ci_low_db", "ci_high_db"), rows


def _differences(fit: ModelFit) -> _Drawn:
    estimates = [(f"{each.condition} − {each.reference}", each.estimate) for each in fit.differences]
    figure, axes = _intervals(estimates, row_height_in=0.37)
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=0)
    axes.set(xlabel="Difference in SRT (dB); negative is better", xlim=widened(axes.get_xlim()))
    legend(figure, {"difference, with 95% interval": _ESTIMATE})
    return figure, *_table("model_differences", fit)


def _benefits(fit: ModelFit) -> _Drawn:
    """A row for each processing, in which its benefits in the noises lie one above another."""
    processings = list(dict.fromkeys(each.processing for each in fit.benefits))
    look = looks([each.noise for each in fit.benefits])
    figure, axes = _rows(processings, row_height_in=0.25 + 0.17 * len(look))
    for each in fit.benefits:
        aside = (list(look).index(each.noise) + 1) / (len(look) + 1) - 0.5
        _interval(axes, each.estimate, processings.index(each.processing) + 0.8 * aside, look[each.noise])
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=0)
    axes.set(xlabel="Benefit (dB), with 95% interval; positive is better", xlim=widened(axes.get_xlim()))
    legend(figure, {f"noise: {noise}": style | {"linestyle": "-"} for noise, style in look.items()})
    return figure, *_table("model_benefits", fit)


def _items(fit: ModelFit, noun: str) -> _Drawn:
    figure, (axes,) = new_figure()
    rank = np.arange(1, len(fit.items) + 1)
    offset_db, se_db = np.array([(each.offset_db, each.se_db) for each in fit.items]).T
    suspect = np.array([each.suspect for each in fit.items])
    points = cloud(len(rank))
    axes.vlines(rank, offset_db - se_db, offset_db + se_db, FAINT, rasterized=points["rasterized"])
    axes.axhline(0, color=MUTED, linewidth=0.8)
    plot(axes, rank[~suspect], offset_db[~suspect], _POINT, points)
    plot(axes, rank[suspect], offset_db[suspect], _SUSPECT)
    for line, index in enumerate(np.flatnonzero(suspect)[:_MOST_NAMED_ITEMS]):
        axes.annotate(
            _shortened(fit.items[index].item, 30),
            (rank[index], offset_db[index]),
            (0.25, 0.95 - 0.07 * line),
            textcoords="axes fraction",
            verticalalignment="center",
            arrowprops={"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "relpos": (0, 0.5)},
        )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=f"{noun.capitalize()}s, from the hardest to the easiest", ylim=widened(axes.get_ylim()))
    axes.set(ylabel=f"SNR needed beyond the average {noun} (dB)")
    entries: dict[str, Any] = {
        noun: _POINT | {"markersize": 4},
        "± standard error": {"color": FAINT, "linewidth": 4},
    }
    legend(figure, entries | ({"nearly nobody gets it": _SUSPECT} if suspect.any() else {}))
    return figure, *_table("model_items", fit)


def _intervals(estimates: Sequence[tuple[str, Estimate]], row_height_in: float) -> tuple[Figure, Axes]:
    """A figure with one labelled row for each estimate."""
    figure, axes = _rows([label for label, _ in estimates], row_height_in)
    for place, (_, estimate) in enumerate(estimates):
        _interval(axes, estimate, place, _ESTIMATE)
    return figure, axes


def _rows(names: Sequence[str], row_height_in: float) -> tuple[Figure, Axes]:
    """An empty figure with a labelled row for each name, from the top down."""
    figure, (axes,) = new_figure()
    labels = [textwrap.fill(_shortened(name, 80), 28) for name in names]
    most_lines = max(label.count("\n") + 1 for label in labels)
    figure.set_figheight(1.4 + len(labels) * max(row_height_in, 0.17 * most_lines))
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.5)
    return figure, axes


def _interval(axes: Axes, estimate: Estimate, place: float, look: Mapping[str, Any]) -> None:
    if estimate.value_db is None:
        colour = MUTED if look is _ESTIMATE else look["color"]
        axes.text(0.02, place, "no estimate", color=colour, va="center", transform=axes.get_yaxis_transform())
    else:
        ends_db = np.array([estimate.ci_low_db, estimate.ci_high_db], float)
        plot(axes, ends_db, [place] * 2, color=look["color"])
        plot(axes, estimate.value_db, place, look)


def _ends(estimate: Estimate) -> Row:
    return estimate.value_db, estimate.ci_low_db, estimate.ci_high_db


def _table(name: str, fit: ModelFit) -> tuple[Sequence[str], Sequence[Row]]:
    table = (MODEL_TABLES | BENEFIT_TABLES)[name]
    return list(table.columns), list(table.rows(fit))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
