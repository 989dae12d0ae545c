"""The table of trials, from which every result is computed. It has one row for each item that was heard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gesilab.analysis.dependence import correlation_in, dispersion
from gesilab.analysis.prediction.rho import TERMS, Floats
from gesilab.analysis.prediction.rho_fit import GesiCells

Numbers = NDArray[np.intp]
Rows = NDArray[np.void]  # an array of TRIAL

TRIAL = np.dtype(
    [
        ("item", "<u2"),  # an index into the study's words
        ("condition", "u1"),  # an index into the study's conditions
        ("talker", "<u2"),  # who spoke it: 0 throughout if there is one talker
        ("snr_db", "<f8"),
        ("n_correct", "u1"),
        ("n_scored", "u1"),  # how many answers the trial asks for: 1 for a single word
        ("guess_rate", "<f4"),  # the chance that a guess is right: 0 for a typed word
        ("partial", "<f4"),  # partial credit, from 0 to 1
        ("counted", "?"),  # false for a sound that was played twice, which enters no fit
        ("pip_mean", "<f4"),  # the mean pip count of the sitting in which it was heard
        ("level_db_spl", "u1"),  # the speech level of that sitting
        ("allowance_db", "i1"),  # the part of the SNR that an adaptive track added for the item's difficulty
    ]
)


def count_right(rows: Rows, group: Numbers, n_groups: int) -> tuple[Numbers, Numbers]:
    """The numbers right and scored in each group of counted trials. `group` gives the group of each row."""
    right, scored = (
        np.bincount(group, rows[column] * rows["counted"], n_groups).astype(np.intp)
        for column in ("n_correct", "n_scored")
    )
    return right, scored


def mean_by_answer(rows: Rows, values: Floats, group: Numbers, n_groups: int, default: float) -> Floats:
    """In each group, the mean of the counted trials' values, weighted by the answers that each asks for."""
    weights = rows["n_scored"] * rows["counted"]
    total = np.bincount(group, weights, n_groups)
    return np.where(total, np.bincount(group, weights * values, n_groups) / np.maximum(total, 1), default)


def dispersions(rows: Rows, listener: Numbers) -> Floats:
    """For each row, the dispersion of its count, with a correlation for each condition (see `dependence`)."""
    found = np.ones(len(rows))
    for condition in np.unique(rows["condition"][rows["n_scored"] > 1]):
        chosen = (rows["condition"] == condition) & rows["counted"]
        snr_db, correct, scored = (rows[name][chosen] for name in ("snr_db", "n_correct", "n_scored"))
        found[chosen] = dispersion(scored, correlation_in(snr_db, correct, scored, listener[chosen]))
    return found


@dataclass(frozen=True, eq=False)
class OwnEars:
    """The indices of the trials whose listener has an audiogram. One that is not measured yet is NaN.

    Attributes:
        rows: Which rows of the table these trials are, in rising order.
        gesi_d: For each of them, GESI's d in the better ear. It is at the stated ρ, whatever the pip count.
        other_metrics: The metrics that take an audiogram, as in `Trials` but with a row for each of them.
    """

    rows: Numbers = field(default_factory=lambda: np.zeros(0, np.intp))
    gesi_d: Floats = field(default_factory=lambda: np.zeros(0))
    other_metrics: Mapping[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Trials:
    """The trials of several listeners, with the intelligibility indices of the sounds that they heard.

    Many listeners hear the same sound, so its indices are held once and each row refers to them by number.
    An index that has not been measured yet is NaN, and makes every mean that it enters NaN.

    Attributes:
        rows: The trials, as an array of `TRIAL`.
        listener: For each row, the number of its listener, from 0.
        conditions: The names that the column `condition` refers to.
        stimulus: For each row, the number of its sound in `gesi_series` and `other_metrics`.
        gesi_series: For each sound, GESI's d as a series in ρ (see `prediction.rho`).
        other_metrics: By metric, each sound's features followed by a 1. Where the metric has no value for
            a sound, the whole row is 0, which leaves that sound out of means.
        own: For listeners with an audiogram, the indices that are used in place of their sounds' ones.
    """

    rows: Rows
    listener: Numbers
    conditions: Sequence[str]
    stimulus: Numbers
    gesi_series: Floats
    other_metrics: Mapping[str, Floats]
    own: OwnEars = field(default_factory=OwnEars)

    @cached_property
    def with_own_ears(self) -> NDArray[np.bool_]:
        """Which rows are those of a listener with an audiogram."""
        found = np.zeros(len(self.rows), bool)
        found[self.own.rows] = True
        return found

    @cached_property
    def snrs_db(self) -> Floats:
        """The distinct SNRs, in ascending order."""
        return np.unique(self.rows["snr_db"])

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        """The shape of the arrays of cells: listeners × conditions × SNRs."""
        return int(self.listener.max()) + 1, len(self.conditions), len(self.snrs_db)

    def counts(self) -> tuple[Numbers, Numbers]:
        """The numbers right and scored in each cell."""
        right, scored = count_right(self.rows, self._cell, self._n_cells)
        return right.reshape(self.shape), scored.reshape(self.shape)

    def guess_rates(self) -> Floats:
        """The share of each cell's answers that guessing alone would get right."""
        rates = self.rows["guess_rate"].astype(np.float64)
        return mean_by_answer(self.rows, rates, self._cell, self._n_cells, 0).reshape(self.shape)

    def dispersions(self) -> Floats:
        """How many times more each cell's count varies than a binomial one."""
        by_trial = dispersions(self.rows, self.listener)
        return mean_by_answer(self.rows, by_trial, self._cell, self._n_cells, 1).reshape(self.shape)

    def metric_means(self, metric: str) -> Floats:
        """The mean of another metric than GESI in each cell, with one more axis for its features."""
        sums = self._sums(
            self.other_metrics[metric], self.own.other_metrics.get(metric), self._cell, self._n_cells
        )
        means = sums[:, :-1] / np.where(sums[:, -1:] == 0, np.nan, sums[:, -1:])
        return np.asarray(means.reshape(*self.shape, -1))

    def gesi_cells(self) -> GesiCells:
        """GESI in each cell, for any line from pip count to ρ."""
        # With an audiogram, the pips count for nothing, and the series is a constant: d at the stated ρ.
        counted_pips = np.where(self.with_own_ears, np.nan, self.rows["pip_mean"])
        own_series = np.pad(self.own.gesi_d[:, None], ((0, 0), (0, TERMS - 1)))
        pip_means, pips = np.unique(counted_pips, return_inverse=True)
        parts, part = np.unique(self._cell * len(pip_means) + pips, return_inverse=True)
        cell, pips = np.divmod(parts, len(pip_means))
        n_counted = np.bincount(self._cell, self.rows["n_scored"] * self.rows["counted"])[cell, None]
        sums = self._sums(self.gesi_series, own_series, part, len(parts))
        series = sums / np.where(n_counted, n_counted, np.nan)
        return GesiCells(self.shape, cell, pip_means[pips].astype(np.float64), series)

    @property
    def _n_cells(self) -> int:
        return int(np.prod(self.shape))

    @cached_property
    def _cell(self) -> Numbers:
        """For each row, the flat index of its cell."""
        snr = np.searchsorted(self.snrs_db, self.rows["snr_db"])
        return np.ravel_multi_index((self.listener, self.rows["condition"], snr), self.shape)

    def _sums(self, by_stimulus: Floats, own: Floats | None, group: Numbers, n_groups: int) -> Floats:
        """For each group of rows, the sum over its counted answers of their sounds' values, or of `own`."""
        counted, stimulus = self.rows["counted"], self.stimulus
        if own is not None and len(own):
            stimulus = stimulus.copy()
            stimulus[self.own.rows] = len(by_stimulus) + np.arange(len(own))
            by_stimulus = np.concatenate([by_stimulus, own])
        where = group[counted], stimulus[counted]
        weights = self.rows["n_scored"][counted].astype(np.float64)
        return np.asarray(csr_array((weights, where), (n_groups, len(by_stimulus))) @ by_stimulus)
