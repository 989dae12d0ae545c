"""GESI's parameter ρ, which says how much a drop in level matters to a listener.

A listener's ρ follows from their pip count by a straight line. GESI's index d depends on ρ, so it is kept as
a short series that can be evaluated at any ρ without analysing the sound again.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike, NDArray

from gesilab.auditory.result import GesiResult
from gesilab.sound.pips import PIP_COUNT

Floats = NDArray[np.float64]

# d is a sum of exponentials in ρ, so a Chebyshev series follows it closely from 0 to 1. Unlike GESI's
# thousand cells for each stimulus, series can be averaged over words before any ρ is chosen.
TERMS = 20
_NODES = chebyshev.chebpts1(TERMS)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, TERMS - 1))

# Below this count the line leaves the range of ρ that GESI's authors used. There d grows so much with ρ that
# a listener who can hardly hear would be predicted to do best.
FEWEST_PIPS = 7


class RhoLine(NamedTuple):
    """ρ = at_15_pips + per_pip × (15 − the mean pip count), kept within 0 to 1."""

    at_15_pips: float
    per_pip: float
    fewest_pips: float = FEWEST_PIPS

    @classmethod
    def stated(cls, rho: float) -> Self:
        """The same ρ at any pip count, however low."""
        return cls(rho, 0, fewest_pips=0)

    def at(self, pip_mean: ArrayLike) -> Floats:
        """NaN under `fewest_pips`. A count of NaN, as in a study without pips, gives `at_15_pips`."""
        pips = np.nan_to_num(np.asarray(pip_mean, np.float64), nan=PIP_COUNT)
        rho = np.clip(self.at_15_pips + self.per_pip * (PIP_COUNT - pips), 0, 1)
        return np.where(pips < self.fewest_pips, np.nan, rho)


def series_of(result: GesiResult) -> Floats:
    """The coefficients of the Chebyshev series that gives this result's d at any ρ from 0 to 1."""
    return np.asarray(_TO_SERIES @ result.curve((_NODES + 1) / 2))


def d_at(series: Floats, rho: ArrayLike) -> Floats:
    """Evaluate series, whose terms lie along the last axis, at one ρ for all or at one ρ for each."""
    return np.asarray(chebyshev.chebval(2 * np.asarray(rho) - 1, np.moveaxis(series, -1, 0), tensor=False))
