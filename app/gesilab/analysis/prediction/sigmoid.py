"""The sigmoid from an index to intelligibility, I = 100/(1 + exp(a·d + b)), fitted by least squares.

Features lie along the last axis: one for most metrics, two for HASPI v1. Weights are one a for each, then b.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import leastsq
from scipy.special import expit, logit

from gesilab.analysis.prediction.rho import Floats

_MOST_EXACT_REFITS = 30


def percent(weights: ArrayLike, features: Floats) -> Floats:
    """Predicted word correct. Several sets of weights may be given, which broadcast against the features."""
    return np.asarray(100 * expit(-(_with_bias(features) * np.asarray(weights)).sum(axis=-1)))


def fit(features: Floats, observed_pct: Floats, start: Floats | None = None) -> Floats:
    """The least-squares weights for these points. There must be at least as many points as weights."""
    design = _with_bias(features)
    if start is None:
        start = np.asarray(np.linalg.lstsq(design, -logit(np.clip(observed_pct / 100, 0.05, 0.95)))[0])

    def residuals(weights: Floats) -> Floats:
        return np.asarray(expit(-design @ weights) - observed_pct / 100)

    def jacobian(weights: Floats) -> Floats:
        right = expit(-design @ weights)
        return np.asarray(-(right * (1 - right))[:, None] * design)

    # With full_output, data that a step separates perfectly end in a steep curve and not in a warning.
    return np.asarray(leastsq(residuals, start, Dfun=jacobian, full_output=True, ftol=1e-12, xtol=1e-12)[0])


def fits_without_each(
    weights: Floats, features: Floats, observed_pct: Floats, listener: NDArray[np.intp], n_listeners: int
) -> Floats:
    """For each listener, the weights fitted without their points. `weights` is the fit to all points.

    With many listeners, leaving one out moves the fit so little that a single Newton step finds it.
    """
    without = np.tile(weights, (n_listeners, 1))
    present = np.unique(listener)
    if len(present) <= _MOST_EXACT_REFITS:
        for each in present:
            without[each] = fit(features[listener != each], observed_pct[listener != each], weights)
        return without
    design = _with_bias(features)
    right = expit(-design @ weights)
    slope, residual = right * (1 - right), right - observed_pct / 100
    curvature = slope * (slope + residual * (1 - 2 * right))
    gradients, hessians = np.zeros_like(without), np.zeros((*without.shape, len(weights)))
    np.add.at(gradients, listener, -(residual * slope)[:, None] * design)
    np.add.at(hessians, listener, curvature[:, None, None] * design[:, :, None] * design[:, None, :])
    steps = np.linalg.pinv(hessians.sum(axis=0) - hessians, hermitian=True) @ gradients[..., None]
    return np.asarray(without + steps[..., 0])


def _with_bias(features: Floats) -> Floats:
    return np.concatenate([features, np.ones((*features.shape[:-1], 1))], axis=-1)
