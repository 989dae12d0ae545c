"""Calibration chooses the sigmoid that turns a metric's index into predicted word correct.

The sigmoid is fitted on this study, or borrowed from another, or a placeholder if neither is possible. It
gives the share of answers that are heard. The rest are guessed, so a prediction rises from the guess rate.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gesilab.analysis.cells import CellCounts, Mask
from gesilab.analysis.prediction import sigmoid
from gesilab.analysis.prediction.rho import Floats

FEWEST_LISTENERS = 5
FEWEST_TRIALS = 200
PLACEHOLDERS = {"2023": (-20.0, 6.0), "2025": (-14.0, 6.0)}  # a and b in the GESI authors' demos


@dataclass(frozen=True)
class Calibration:
    """A sigmoid and where it came from.

    Attributes:
        weights: One slope a for each feature, and then the offset b. An uncalibrated sigmoid has placeholders
            here if the metric is GESI, and otherwise None.
        reason: Why it is uncalibrated.
        lowest, highest: The range of each feature that it was fitted on.
        lender: The study that it is borrowed from.
    """

    status: Literal["fitted", "borrowed", "uncalibrated"]
    weights: tuple[float, ...] | None
    reason: str = ""
    n_listeners: int = 0
    n_trials: int = 0
    lowest: tuple[float, ...] = ()
    highest: tuple[float, ...] = ()
    lender: str = ""

    @property
    def midpoint(self) -> float | None:
        """The index at which a sigmoid of one feature is midway between guessing and all correct."""
        return -self.weights[1] / self.weights[0] if self.weights else None

    def predict(self, features: Floats) -> Floats:
        """The percentage heard for each set of features, or NaN if there is no sigmoid."""
        if self.weights is None:
            return np.full(features.shape[:-1], np.nan)
        return sigmoid.percent(self.weights, features)

    def extrapolates(self, features: Floats) -> Mask:
        """Which sets of features lie outside the range that the sigmoid was fitted on."""
        if not self.lowest:
            return np.zeros(features.shape[:-1], bool)
        return np.asarray(((features < self.lowest) | (features > self.highest)).any(axis=-1))


@dataclass(frozen=True, eq=False)
class Prediction:
    calibration: Calibration
    predicted_pct: Floats
    fitted: Mask
    left_out_pct: Floats  # by the sigmoid that the other listeners give; NaN if none was fitted here


def fit_and_predict(
    cells: CellCounts, features: Floats, subset: Mask, placeholders: tuple[float, ...] | None = None
) -> Prediction:
    """Fit on those cells of `subset` that have both answers and features, and predict every cell."""
    fitted = subset & (cells.n_trials > 0) & np.isfinite(features).all(axis=-1)
    n_listeners, n_trials = int(fitted.any(axis=(1, 2)).sum()), int(cells.n_trials[fitted].sum())
    points, heard_pct = features[fitted], cells.heard_pct[fitted]

    def uncalibrated(reason: str) -> Prediction:
        return predict(
            Calibration("uncalibrated", placeholders, reason, n_listeners, n_trials), cells, features
        )

    if n_listeners < FEWEST_LISTENERS or n_trials < FEWEST_TRIALS:
        return uncalibrated(
            f"fitting the sigmoid takes {FEWEST_LISTENERS} listeners and {FEWEST_TRIALS} scored answers, "
            f"and its subset has {n_listeners} and {n_trials}"
        )
    weights = sigmoid.fit(points, heard_pct)
    if not (np.ptp(heard_pct) and np.ptp(points, axis=0).all() and (weights[:-1] < 0).any()):
        return uncalibrated("the score does not rise with the index in the subset")
    lowest, highest = (tuple(end.tolist()) for end in (points.min(axis=0), points.max(axis=0)))
    calibration = Calibration("fitted", tuple(weights.tolist()), "", n_listeners, n_trials, lowest, highest)
    without = sigmoid.fits_without_each(weights, points, heard_pct, np.nonzero(fitted)[0], len(cells))
    left_out_pct = cells.with_guesses(sigmoid.percent(without[:, None, None], features))
    return Prediction(calibration, cells.with_guesses(calibration.predict(features)), fitted, left_out_pct)


def predict(calibration: Calibration, cells: CellCounts, features: Floats) -> Prediction:
    """Predict every cell with a sigmoid that was not fitted on these cells."""
    shape = features.shape[:-1]
    return Prediction(
        calibration,
        cells.with_guesses(calibration.predict(features)),
        np.zeros(shape, bool),
        np.full(shape, np.nan),
    )
