"""What all figures share. Series differ in marker and dash as well as colour, so they read in grey too."""

import io
import textwrap
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from gesilab.analysis.cells import Cells, Setting
from gesilab.analysis.findings import Findings, View
from gesilab.report.csv_text import csv_file
from gesilab.report.fonts import font_families
from gesilab.report.wording import counted, score_name

Format = Literal["svg", "pdf", "csv"]

INK, MUTED, FAINT = "#1b2a30", "#52636a", "#d5dee0"
STYLE: Any = {
    "font.family": font_families(),
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "text.color": INK,
    "text.parse_math": False,  # a name with dollar signs is not a formula
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handlelength": 2.8,
    "legend.columnspacing": 1.2,
    "lines.linewidth": 1.5,
    "lines.markersize": 5.5,
    "pdf.fonttype": 42,  # TrueType, as journals refuse the default Type 3 fonts
    "svg.hashsalt": "gesilab",
}

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#1b2a30", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "os^Dv<>pPX*h"
_DASHES = ("-", "--", "-.", ":")
_BESIDE_PANEL_IN = 0.65  # the inches that a panel's y axis takes
_MOST_VECTOR_POINTS = 5000  # more points than this are drawn as a bitmap, to keep the file small


@dataclass(frozen=True)
class Panel:
    """One study's analysis, among the listeners of one setting or of all."""

    study: str
    cohort: str
    setting: Setting
    everyone: Cells
    findings: Findings

    @cached_property
    def cells(self) -> Cells:
        return self.everyone.of(self.everyone.counted(self.setting))

    @property
    def view(self) -> View:
        return self.findings.views[self.setting]

    @property
    def simulated(self) -> bool:
        return self.cohort == "simulated"

    @property
    def label(self) -> str:
        return group_label(*self.source, len(self.cells))

    @property
    def source(self) -> tuple[str, str, str]:
        """The study, cohort and setting, which begin each row of the figure's CSV file."""
        return self.study, self.cohort, self.setting


def group_label(study: str, cohort: str, setting: str, n_listeners: int) -> str:
    """Says whose data a figure shows."""
    name = study if setting == "all" else f"{study}, {setting}"
    return f"{name}: {counted(n_listeners, 'SIMULATED listener' if cohort == 'simulated' else 'listener')}"


class Drawing(NamedTuple):
    figure: Figure
    header: Sequence[str]  # after the columns of `source_header`
    rows: Sequence[Sequence[object]]
    source_header: Sequence[str] = ("study", "cohort", "setting")  # see `Panel.source`

    def file(self, kind: Format) -> bytes:
        if kind == "csv":
            rows = ([_shortened(x) if isinstance(x, float) else x for x in row] for row in self.rows)
            return b"".join(csv_file([*self.source_header, *self.header], rows))
        file = io.BytesIO()
        with matplotlib.rc_context(STYLE):
            undated = {"Date" if kind == "svg" else "CreationDate": None}
            self.figure.savefig(file, format=kind, dpi=220, metadata=undated)
        return file.getvalue()


def _shortened(value: float) -> float:
    """Round to six decimals. A p value that is smaller than that keeps six digits."""
    return round(value, 6) or float(f"{value:.6g}")


def new_figure(n_panels: int = 1, wide: bool = False, share_x: bool = True) -> tuple[Figure, list[Axes]]:
    """Up to three panels in a row, on the same scales. Panels that share an axis share its ticks too."""
    n_columns = 2 if n_panels == 4 else min(n_panels, 3)
    n_rows = -(-n_panels // n_columns)
    size = (9.6 if wide or n_panels > 1 else 5.4, 0.7 + 3.4 * n_rows)
    figure = Figure(figsize=size, layout="constrained")
    first = figure.add_subplot(n_rows, n_columns, 1)
    shared = {"sharex": first if share_x else None, "sharey": first}
    rest = [figure.add_subplot(n_rows, n_columns, n + 1, **shared) for n in range(1, n_panels)]
    return figure, [first, *rest]


def same_x_range(all_axes: Sequence[Axes]) -> None:
    """Give panels the same range of x, while each keeps its own ticks, such as its study's SNRs."""
    ends = [end for axes in all_axes for end in axes.get_xlim()]
    for axes in all_axes:
        axes.set_xlim(min(ends), max(ends))


def widened(limits: tuple[float, float]) -> tuple[float, float]:
    """Widen an axis to at least 4 dB or 4 pips, so that small differences do not look large."""
    low, high = limits
    return min(low, (low + high) / 2 - 2), max(high, (low + high) / 2 + 2)


def set_title(axes: Axes, title: str) -> None:
    """Set the title, wrapped into lines that fit the panel's width."""
    grid, figure = axes.get_gridspec(), axes.get_figure(root=True)
    assert grid and figure
    room_px = (figure.get_figwidth() / grid.ncols - _BESIDE_PANEL_IN) * figure.dpi
    for letters in range(max(map(len, title.splitlines())), 0, -2):
        text = axes.set_title("\n".join(textwrap.fill(line, letters) for line in title.splitlines()))
        if text.get_window_extent().width <= room_px:
            break


def make_taller(figure: Figure, inches: float) -> None:
    figure.set_figheight(figure.get_figheight() + inches)


def looks(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A colour, marker and dash for each distinct name, as keyword arguments of `plot`."""
    return {
        name: {
            "color": _COLOURS[index % len(_COLOURS)],
            "marker": _MARKERS[index % len(_MARKERS)],
            "linestyle": _DASHES[index % len(_DASHES)],
        }
        for index, name in enumerate(dict.fromkeys(names))
    }


def conditions_of(panels: Sequence[Panel]) -> list[str]:
    return list(dict.fromkeys(name for panel in panels for name in panel.cells.conditions.tolist()))


def plot(axes: Axes, x: ArrayLike, y: ArrayLike, *styles: Mapping[str, Any], **last: Any) -> None:
    """Plot y against x in several styles combined. Later styles override earlier ones."""
    axes.plot(x, y, **ChainMap(last, *map(dict, reversed(styles))))


def cloud(count: int) -> dict[str, Any]:
    """Keywords of `plot` for this many points: the more there are, the smaller and fainter."""
    crowding = max(1.0, count / 100)
    size = {"markersize": 4.5 / crowding**0.15, "markeredgewidth": 0.8 / crowding**0.15}
    return size | {"linestyle": "", "alpha": 0.8 / crowding**0.3, "rasterized": count > _MOST_VECTOR_POINTS}


def legend(figure: Figure, entries: dict[str, dict[str, Any]]) -> None:
    """Add a legend under the figure, where it covers no data. The figure grows if the legend is long."""
    handles = [Line2D([], [], label=label, **look) for label, look in entries.items()]
    longest_in = 0.55 + 0.065 * max(map(len, entries))
    n_columns = max(1, int(figure.get_figwidth() / longest_in))
    figure.legend(handles=handles, loc="outside lower center", ncols=n_columns)
    make_taller(figure, 0.17 * max(0, -(-len(entries) // n_columns) - 2))


def score_lines(axes: Axes, guess_rate: float) -> None:
    """Mark the score that defines the SRT, and the one that guessing gives."""
    axes.axhline(50 * (1 + guess_rate), color=FAINT, linewidth=0.8, zorder=0)
    if guess_rate:
        axes.axhline(100 * guess_rate, color=MUTED, linewidth=0.8, linestyle=":", zorder=0)
        at_right = axes.get_yaxis_transform()
        axes.text(
            0.995, 100 * guess_rate - 1, "chance", transform=at_right, ha="right", va="top", color=MUTED
        )


def word_correct_axes(axes: Axes, panel: Panel, title: str) -> None:
    cells, answering = panel.everyone, panel.findings.answering
    score_lines(axes, answering.guess_rate)
    axes.set(xlabel="SNR (dB)", ylabel=f"{score_name(answering)} (%)", ylim=(-3, 103))
    set_title(axes, title)
    if cells.presented.all():  # the SNRs of several conditions may lie too close for a tick at each
        axes.set_xticks(sorted(cells.snrs_db))
