"""Fitting the line from a listener's pip count to their ρ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from gesilab.analysis.cells import Cells, Mask
from gesilab.analysis.prediction import sigmoid
from gesilab.analysis.prediction.calibration import FEWEST_LISTENERS, FEWEST_TRIALS
from gesilab.analysis.prediction.evaluation import rms
from gesilab.analysis.prediction.rho import FEWEST_PIPS, Floats, RhoLine, d_at

FOLDS = 5
# The lower and upper bounds of the line's two settings, and of the sigmoid's a and b.
_BOUNDS = ([0, -0.1, -np.inf, -np.inf], [1, 0.1, np.inf, np.inf])


@dataclass(frozen=True, eq=False)
class GesiCells:
    """GESI in each cell. A cell that was heard at several pip counts has a part for each, with its own ρ.

    Attributes:
        cell: For each part, the flat index of its cell in `shape`.
        series: For each part, the sum of its words' series in ρ, divided by the words in the whole cell.
    """

    shape: tuple[int, ...]
    cell: NDArray[np.intp]
    pip_mean: Floats
    series: Floats

    @property
    def too_few_pips(self) -> Mask:
        """The cells with a word from a sitting in which too few pips were heard to give a ρ."""
        size = int(np.prod(self.shape))
        return np.bincount(self.cell[self.pip_mean < FEWEST_PIPS], minlength=size).reshape(self.shape) > 0

    def d(self, line: RhoLine) -> Floats:
        """GESI's d in each cell under this line, with a last axis of length 1 as the sigmoid expects."""
        size = int(np.prod(self.shape))
        total = np.bincount(self.cell, d_at(self.series, line.at(self.pip_mean)), minlength=size)
        return np.where(np.bincount(self.cell, minlength=size), total, np.nan).reshape(*self.shape, 1)


@dataclass(frozen=True)
class FittedLine:
    """The best line, its error, and the error of the line in the study's settings.

    Both errors are cross-validated over listeners, with the sigmoid fitted on all conditions.
    """

    at_15_pips: float
    per_pip: float
    error: float | None
    error_of_settings: float | None


def fit_line(cells: Cells, gesi: GesiCells, settings_line: RhoLine) -> FittedLine | None:
    """Fit the line and the sigmoid together. None if listeners are too few, or their pip counts all equal.

    Listeners with an audiogram are left out, as their ρ does not follow from their pips.
    """
    observed_pct, heard_pct, settings_d = cells.observed_pct, cells.heard_pct, gesi.d(settings_line)
    by_pips = cells.included & ~cells.has_audiogram
    usable = by_pips[:, None, None] & np.isfinite(settings_d[..., 0] + observed_pct)
    listeners = usable.any(axis=(1, 2))
    too_few = listeners.sum() < FEWEST_LISTENERS or cells.n_trials[usable].sum() < FEWEST_TRIALS
    if too_few or not np.ptp(cells.pip_mean[listeners]):
        return None

    def predict(values: Floats) -> Floats:
        return cells.with_guesses(sigmoid.percent(values[2:], gesi.d(RhoLine(*values[:2]))))

    def fit(on: NDArray[np.bool_], start: Floats) -> Floats:
        def residuals(values: Floats) -> Floats:
            return np.asarray(predict(values) - observed_pct)[on]

        return np.asarray(least_squares(residuals, start, bounds=_BOUNDS, x_scale="jac").x)

    weights = sigmoid.fit(settings_d[usable], heard_pct[usable])
    best = fit(usable, np.array([settings_line.at_15_pips, settings_line.per_pip, *weights]))
    fold_of = (np.cumsum(listeners) % FOLDS)[:, None, None]
    errors = np.full((2, *usable.shape), np.nan)
    for fold in range(FOLDS):
        rest, held_out = usable & (fold_of != fold), usable & (fold_of == fold)
        by_settings = cells.with_guesses(
            sigmoid.percent(sigmoid.fit(settings_d[rest], heard_pct[rest]), settings_d)
        )
        errors[:, held_out] = (np.stack([predict(fit(rest, best)), by_settings]) - observed_pct)[:, held_out]
    return FittedLine(float(best[0]), float(best[1]), rms(errors[0]), rms(errors[1]))
