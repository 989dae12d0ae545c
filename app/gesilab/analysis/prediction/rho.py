"""GESI's ρ: the line that gives it from the tone pips, and d as a function of it."""

from typing import NamedTuple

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


class RhoLine(NamedTuple):
    at_15_pips: float
    per_pip: float

    def at(self, pip_mean: ArrayLike) -> Floats:
        unheard = PIP_COUNT - np.asarray(pip_mean, np.float64)
        return np.asarray(np.clip(self.at_15_pips + self.per_pip * unheard, 0, 1))


def series_of(result: GesiResult) -> Floats:
    return np.asarray(_TO_SERIES @ result.curve((_NODES + 1) / 2))


def d_at(series: Floats, rho: ArrayLike) -> Floats:
    """d from series along the last axis, at one ρ or at one for each."""
    return np.asarray(chebyshev.chebval(2 * np.asarray(rho) - 1, np.moveaxis(series, -1, 0), tensor=False))
