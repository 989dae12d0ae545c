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
from gesilab.analysis.prediction.as_fitted import fitted_to_predictions
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.prediction.snr_range import SnrRange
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

    def sigmoids(self, listener: Numbers, d: Floats, heard_pct: Floats) -> Floats:
        """For each listener, the midpoint and the slope a of the sigmoid through the others' cells."""

        def fit(others: Mask) -> tuple[float, float]:
            if not (np.ptp(d[others]) and np.ptp(heard_pct[others])):
                return np.nan, np.nan
            a, b = sigmoid.fit(d[others, None], heard_pct[others])
            return (-b / a, a) if a < 0 else (np.nan, np.nan)

        return self._without_each(listener, fit)

    def mean_midpoints(self, at_srt: Floats) -> Floats:
        """The same for adaptive tracks, which give no slope, from GESI's index at each observed SRT."""
        used = np.isfinite(at_srt)
        return self._without_each(np.nonzero(used)[0], lambda others: (at_srt[used][others].mean(), np.nan))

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

    def _without_each(self, listener: Numbers, fit: Callable[[Mask], tuple[float, float]]) -> Floats:
        """`listener` says whose each point is, and `fit` fits the points that it is given."""
        found = np.full((len(self.loss_db), 2), np.nan)
        for held_out in self._each:
            if (others := ~np.isin(listener, held_out)).any():
                found[held_out] = fit(others)
        return found


def as_bounds(srt_db: Floats, censored: NDArray[np.int8], snrs: SnrRange) -> tuple[Floats, NDArray[np.int8]]:
    """What is known of observed SRTs: one beyond the tested SNRs is censored at their edge."""
    within_db = snrs.clip(srt_db)
    beyond = np.sign(np.nan_to_num(srt_db - within_db)).astype(np.int8)
    return within_db, np.where(censored, censored, beyond)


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


def gesi_srts(trials: Trials, rho: Floats, sigmoids: Floats) -> PredictedSrts:
    """The SRTs that GESI expects to be observed, given each listener's row of `Folds.sigmoids`.

    With a slope, they are fitted to its predicted scores. Without one, they are where the index reaches the
    midpoint, and one that is too far out to be located is put at that limit, so that its miss is not lost.
    The status is that of this crossing in either case.
    """
    srt_db, status = srts_at(trials, rho, sigmoids[:, 0])
    lowest_db, highest_db = SnrRange.of(trials.rows, len(trials.conditions))
    srt_db = np.where(status == Status.far_below_the_snrs, lowest_db - FARTHEST_EXTRAPOLATION_DB, srt_db)
    srt_db = np.where(status == Status.far_above_the_snrs, highest_db + FARTHEST_EXTRAPOLATION_DB, srt_db)
    to_fit = np.isfinite(srt_db + sigmoids[:, 1:])
    if to_fit.any():
        fitted_db = fitted_to_predictions(trials, rho, sigmoids, to_fit)
        srt_db = np.where(np.isnan(fitted_db), srt_db, fitted_db)
    return PredictedSrts(srt_db, status)
