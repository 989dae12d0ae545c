"""Predicting the SRTs of listeners with an audiogram from what the other listeners did.

There are three predictors: GESI with the listener's own ears, a straight line on the better ear's average
loss, and the mean SRT, which ignores the audiogram. None is fitted on the listener whom it predicts.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gesilab.analysis.cells import Mask
from gesilab.analysis.prediction import sigmoid
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.prediction.srt import FARTHEST_EXTRAPOLATION_DB, PredictedSrts, Status, srts_at
from gesilab.analysis.trials import Numbers, Trials

MOST_FOLDS = 50
FEWEST_FOR_A_LINE = 3  # a line through two points takes their chance errors for its slope
_MOST_REFITS = 20


class Folds:
    """The listeners who are held out in turn: one at a time, or several if there are many.

    Attributes:
        loss_db: For each listener, the better ear's average loss. NaN for those who are not held out.
    """

    def __init__(self, loss_db: Floats) -> None:
        self.loss_db, self.listeners = loss_db, np.flatnonzero(np.isfinite(loss_db))

    @cached_property
    def _each(self) -> list[Numbers]:
        return [self.listeners[first::MOST_FOLDS] for first in range(min(len(self.listeners), MOST_FOLDS))]

    def sigmoid_midpoints(self, listener: Numbers, d: Floats, heard_pct: Floats) -> Floats:
        """For each listener, the midpoint of the sigmoid through the other listeners' cells."""

        def midpoint(others: Mask) -> float:
            if not (np.ptp(d[others]) and np.ptp(heard_pct[others])):
                return np.nan
            a, b = sigmoid.fit(d[others, None], heard_pct[others])
            return float(-b / a) if a < 0 else np.nan

        return self._without_each(listener, midpoint)

    def mean_midpoints(self, at_srt: Floats) -> Floats:
        """The same for adaptive tracks, from GESI's index at each listener's SRT in each condition."""
        used = np.isfinite(at_srt)
        return self._without_each(np.nonzero(used)[0], lambda others: float(at_srt[used][others].mean()))

    def lines_and_means(self, observed_db: Floats, censored: NDArray[np.int8]) -> tuple[Floats, Floats]:
        """Both are listeners × conditions, and rest on the other audiograms' SRTs in the same condition."""
        on_line_db, mean_db = np.full((2, *observed_db.shape), np.nan)
        for held_out in self._each:
            others = np.setdiff1d(self.listeners, held_out)
            for condition, srt_db in enumerate(observed_db.T):
                if len(known := others[np.isfinite(srt_db[others])]):
                    mean_db[held_out, condition] = srt_db[known].mean()
                if line := straight_line(self.loss_db[known], srt_db[known], censored[known, condition]):
                    on_line_db[held_out, condition] = np.polyval(line, self.loss_db[held_out])
        return on_line_db, mean_db

    def _without_each(self, listener: Numbers, midpoint: Callable[[Mask], float]) -> Floats:
        """`listener` says whose each point is, and `midpoint` fits the points that it is given."""
        found = np.full(len(self.loss_db), np.nan)
        for held_out in self._each:
            if (others := ~np.isin(listener, held_out)).any():
                found[held_out] = midpoint(others)
        return found


def misses_db(predicted_db: Floats, srt_db: Floats, censored: NDArray[np.int8]) -> Floats:
    """Predicted minus observed. A censored SRT is at its bound, and any prediction beyond that is right.

    Leaving censored SRTs out would keep only those near the middle, which flatters the mean SRT.
    """
    error_db = predicted_db - srt_db
    return np.where(error_db * censored > 0, 0, error_db)


def straight_line(loss_db: Floats, srt_db: Floats, censored: NDArray[np.int8]) -> tuple[float, float] | None:
    """The slope and intercept with the least squared `misses_db`. None if the points are too few."""
    line, pulls = None, np.ones(len(loss_db), bool)
    for _ in range(_MOST_REFITS):
        if pulls.sum() < FEWEST_FOR_A_LINE:
            break
        x, y = loss_db[pulls], srt_db[pulls]
        slope = np.cov(x, y)[0, 1] / x.var(ddof=1) if np.ptp(x) > 1e-6 else 0
        line = float(slope), float(y.mean() - slope * x.mean())
        before, pulls = pulls, (np.polyval(line, loss_db) - srt_db) * censored <= 0
        if np.array_equal(before, pulls):
            break
    return line


def gesi_srts(trials: Trials, rho: Floats, midpoints: Floats) -> PredictedSrts:
    """The SRTs at each listener's own midpoint.

    One that lies too far outside the SNRs to be located is put at that limit. Leaving it out would hide
    GESI's worst misses.
    """
    srt_db, status = srts_at(trials, rho, midpoints)
    for condition in np.unique(trials.rows["condition"]):
        snr_db = trials.rows["snr_db"][trials.rows["condition"] == condition]
        for far, limit_db in (
            (Status.far_below_the_snrs, snr_db.min() - FARTHEST_EXTRAPOLATION_DB),
            (Status.far_above_the_snrs, snr_db.max() + FARTHEST_EXTRAPOLATION_DB),
        ):
            srt_db[status[:, condition] == far, condition] = limit_db
    return PredictedSrts(srt_db, status)
