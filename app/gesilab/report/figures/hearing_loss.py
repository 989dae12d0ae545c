"""Observed and predicted SRTs against the better ear's average loss, with a panel for each condition."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gesilab.analysis.prediction.hearing_loss import HearingLoss, HeldOutSrt
from gesilab.analysis.prediction.held_out import as_bounds, straight_line
from gesilab.analysis.prediction.snr_range import SnrRange
from gesilab.report.figures.drawing import (
    FAINT,
    INK,
    MUTED,
    Drawing,
    cloud,
    legend,
    new_figure,
    plot,
    set_title,
    widened,
)
from gesilab.report.hearing_loss.tables import SRTS
from gesilab.report.wording import counted

_OBSERVED: dict[str, Any] = {"color": INK, "marker": "o", "linestyle": ""}
_CENSORED = {side: _OBSERVED | {"marker": marker, "mfc": "none"} for side, marker in ((-1, "v"), (1, "^"))}
_GESI: dict[str, Any] = {"color": "#d55e00", "marker": "D", "mfc": "none", "linestyle": ""}
_LINE: dict[str, Any] = {"color": MUTED, "linestyle": "--", "linewidth": 1}
_TESTED: dict[str, Any] = {"color": FAINT, "alpha": 0.3, "linewidth": 8}
_NARROWEST_DB_HL = 20


def against_loss(found: HearingLoss, simulated: bool, source: Mapping[str, str]) -> Drawing:
    """`source` holds the columns that begin each row of the figure's CSV file."""
    conditions = [each.condition for each in found.contests if each.condition]
    figure, all_axes = new_figure(len(conditions))
    entries: dict[str, dict[str, Any]] = {}
    for condition, axes in zip(conditions, all_axes, strict=True):
        srts = [each for each in found.srts if each.condition == condition]
        entries |= _panel(axes, srts)
        axes.set(xlabel="Better ear’s average loss (dB HL)", ylabel="SRT (dB SNR)")
        set_title(axes, f"{condition}: {counted(len(srts), 'SIMULATED ' * simulated + 'listener')}")
    low, high = axes.get_xlim()  # which the panels share
    margin = max(0, _NARROWEST_DB_HL - (high - low)) / 2
    axes.set(xlim=(low - margin, high + margin), ylim=widened(axes.get_ylim()))
    legend(figure, entries or {"observed": _OBSERVED})
    rows = [(*source.values(), *row) for row in SRTS.rows(found)]
    return Drawing(figure, list(SRTS.columns), rows, tuple(source))


def _panel(axes: Axes, srts: Sequence[HeldOutSrt]) -> dict[str, dict[str, Any]]:
    """Draw one condition, and return the legend's entries for what it has."""
    if not srts:
        return {}
    values = [(each.loss_db, each.srt_db, each.predicted_db["gesi"], each.censored) for each in srts]
    loss_db, srt_db, gesi_db, censored = np.array(values, float).T
    size, known = cloud(len(srts)), np.isfinite(srt_db)
    axes.vlines(loss_db, srt_db, gesi_db, FAINT, linewidth=0.8, zorder=0)
    entries = {}
    for label, look, chosen, y_db in (
        ("observed", _OBSERVED, known & (censored == 0), srt_db),
        ("above this bound", _CENSORED[1], censored > 0, srt_db),
        ("below this bound", _CENSORED[-1], censored < 0, srt_db),
        ("GESI, held out", _GESI, np.isfinite(gesi_db), gesi_db),
    ):
        if chosen.any():
            plot(axes, loss_db[chosen], y_db[chosen], look, size)
            entries[label] = look
    axes.axhspan(*srts[0].snrs_db, **_TESTED | {"linewidth": 0}, zorder=-1)
    entries["tested SNRs, within which errors count"] = _TESTED
    snrs = SnrRange(*np.array(srts[0].snrs_db))
    bounds = as_bounds(srt_db[known], censored[known].astype(np.int8), snrs)
    if line := straight_line(loss_db[known], *bounds):
        along_db = np.linspace(loss_db.min(), loss_db.max(), 200)
        plot(axes, along_db, snrs.clip(line[0] * along_db + line[1]), _LINE)
        entries["line through the observed"] = _LINE
    return entries
