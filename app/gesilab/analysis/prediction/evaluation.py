"""How far predictions lie from what listeners did. Errors are RMS over cells, in percentage points."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from gesilab.analysis.cells import CellCounts, Mask
from gesilab.analysis.prediction.rho import Floats

_FEWEST_POINTS = 3


@dataclass(frozen=True)
class Errors:
    """The errors of one prediction. An error is None if there are no cells of its kind."""

    by_condition: list[float | None]
    overall: float | None
    unfitted: float | None  # on the cells that the sigmoid was not fitted on
    left_out: float | None  # with each listener predicted by the sigmoid that the others give
    group: float | None  # of the group's prediction, against pooled word correct
    correlation: float | None
    n_cells: int


@dataclass(frozen=True)
class TTest:
    """A paired t-test of two metrics' per-listener RMS errors. A negative difference favours GESI."""

    difference: float
    t: float
    degrees_of_freedom: int
    p: float
    p_holm: float


def errors(cells: CellCounts, predicted_pct: Floats, fitted: Mask, left_out_pct: Floats) -> Errors:
    """The errors of a prediction. `fitted` marks the cells that its sigmoid was fitted on."""
    observed_pct = cells.observed_pct
    error = predicted_pct - observed_pct
    return Errors(
        by_condition=[rms(each) for each in error.swapaxes(0, 1)],
        overall=rms(error),
        unfitted=rms(error[~fitted]),
        left_out=rms(left_out_pct - observed_pct),
        group=rms(cells.pooled_prediction_pct(predicted_pct) - cells.pooled_pct),
        correlation=correlation(predicted_pct, observed_pct),
        n_cells=int(np.isfinite(error).sum()),
    )


def binomial_errors(cells: CellCounts) -> list[float | None]:
    """The error that even a perfect prediction would have, because a cell holds only a few words.

    The list has one value for each condition, and then one for all. Cells of one word are left out.
    The words of a sentence count for less than separate ones.
    """
    observed_pct, n_independent = cells.observed_pct, cells.n_trials / cells.dispersion
    noise = np.sqrt(
        observed_pct * (100 - observed_pct) / np.where(n_independent > 1, n_independent - 1, np.nan)
    )
    return [*(rms(each) for each in noise.swapaxes(0, 1)), rms(noise)]


def t_tests(observed_pct: Floats, gesi_pct: Floats, others_pct: Mapping[str, Floats]) -> dict[str, TTest]:
    """Test GESI against each other metric, on the cells that both predict.

    The tests are two-sided and paired by listener, with Holm's correction for the number of metrics.
    """
    tests = {}
    for metric, other_pct in others_pct.items():
        squares = np.square(np.stack([gesi_pct, other_pct]) - observed_pct)
        both = np.isfinite(squares).all(axis=0)
        count = both.sum(axis=(1, 2))
        gesi, other = np.sqrt(np.where(both, squares, 0).sum(axis=(2, 3))[:, count > 0] / count[count > 0])
        if len(differences := gesi - other) >= _FEWEST_POINTS and np.ptp(differences):
            t = float(differences.mean() / differences.std(ddof=1) * np.sqrt(len(differences)))
            tests[metric] = (
                float(differences.mean()),
                t,
                len(differences) - 1,
                p_value(t, len(differences) - 1),
            )
    p_holm, corrected = 0.0, {}
    for rank, metric in enumerate(sorted(tests, key=lambda metric: tests[metric][-1])):
        p_holm = max(p_holm, min(1.0, (len(tests) - rank) * tests[metric][-1]))
        corrected[metric] = TTest(*tests[metric], p_holm)
    return corrected


def p_value(t: float, degrees_of_freedom: int) -> float:
    """The two-sided p-value of Student's t."""
    return float(2 * stdtr(degrees_of_freedom, -abs(t)))


def rms(values: Floats) -> float | None:
    """The root mean square of the finite values, or None if there are none."""
    known = values[np.isfinite(values)]
    return float(np.sqrt(np.mean(np.square(known)))) if known.size else None


def correlation(x: Floats, y: Floats) -> float | None:
    """Pearson's correlation over the points where both are finite. None for too few, or for a constant."""
    both = np.isfinite(x) & np.isfinite(y)
    if both.sum() < _FEWEST_POINTS or min(np.ptp(x[both]), np.ptp(y[both])) < 1e-9:
        return None
    return float(np.corrcoef(x[both], y[both])[0, 1])
