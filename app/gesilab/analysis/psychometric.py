"""The speech reception threshold (SRT) of one set of word counts.

The psychometric function is a cumulative Gaussian with no guessing and 2% lapses. Its SRT and spread have a
binomial likelihood and weak priors, and their posterior is integrated on a grid that closes in on it.
docs/srt.md gives the method and its measured accuracy.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

Floats = NDArray[np.float64]
Reason = Literal["below range", "above range", "too few trials"]

LAPSE_RATE = 0.02
CENSORING_MARGIN_DB = 3.0
INTERVAL_QUANTILES = (0.025, 0.975)

_CEILING = 1 - LAPSE_RATE
_Z_AT_SRT = float(ndtri(0.5 / _CEILING))  # lapses put 50% correct a little above the Gaussian's mean
_TYPICAL_SPREAD_DB = 4.0  # 10 percentage points per dB at the SRT
_LOG_SPREAD_SD = 0.7
_PRIOR_REACH_SD = 5.5  # how far the first grid extends
_NEGLIGIBLE_NATS = 10.0  # this far under its peak, a log density is left out of the next grid
_SRT_CELLS = 32
_MOST_SCORING_STEPS = 60
_SCORING_TOLERANCE = 1e-4
_TINY = 1e-300  # keeps the logarithm of a proportion finite


@dataclass(frozen=True)
class SrtFit:
    """An SRT with its 95% interval, or the reason why there is none.

    Attributes:
        srt_db: The SNR at which the curve reaches 50% correct. None if there is a `reason`.
        ci_db: The ends of its 95% interval. None if there is a `reason`.
        spread_db: The Gaussian's σ. None if there is a `reason`.
        bound_db: If censored, the SNR beyond which the SRT lies: 3 dB outside the tested range.
        reason: "below range" or "above range" if censored; "too few trials" if there was nothing to fit.
    """

    srt_db: float | None = None
    ci_db: tuple[float, float] | None = None
    spread_db: float | None = None
    bound_db: float | None = None
    reason: Reason | None = None
    _curve_srt_and_spread_db: tuple[float, float] | None = None

    @property
    def value_db(self) -> float | None:
        """The SRT, or its bound if censored. None if there was nothing to fit."""
        return self.bound_db if self.srt_db is None else self.srt_db

    def curve(self, snr_db: ArrayLike) -> Floats:
        """The fitted proportion correct at each SNR, censored or not. NaN if there was nothing to fit."""
        srt_db, spread_db = self._curve_srt_and_spread_db or (np.nan, np.nan)
        return proportion_correct(snr_db, srt_db, spread_db)


def proportion_correct(snr_db: ArrayLike, srt_db: float | Floats, spread_db: float | Floats) -> Floats:
    """The psychometric function, from 0 to 0.98. The arguments broadcast."""
    return _CEILING * ndtr((np.asarray(snr_db, dtype=np.float64) - srt_db) / spread_db + _Z_AT_SRT)


def fit_srt(snr_db: ArrayLike, n_correct: ArrayLike, n_trials: ArrayLike) -> SrtFit:
    """Fit the psychometric function to the words right at each SNR.

    Args:
        snr_db: The SNRs in dB, in any order. Repeated values are pooled.
        n_correct: How many words were right at each.
        n_trials: How many were presented at each, or one number for all. 0 marks a missing cell.

    Returns:
        The SRT and its central 95% interval. It is censored if it more likely than not lies over 3 dB
        outside the SNRs that have trials, or if every word is right or every word wrong. Trials at fewer
        than two SNRs are too few.

    Raises:
        ValueError: If the lengths differ, a value is not finite, or the counts are not possible counts.

    Example:
        >>> fit = fit_srt([-3, 0, 3, 6, 9], n_correct=[2, 6, 11, 16, 19], n_trials=20)
        >>> print(f"{fit.srt_db:.1f} dB, from {fit.ci_db[0]:.1f} to {fit.ci_db[1]:.1f}")
        2.3 dB, from 0.9 to 3.6
    """
    snr, correct, trials = tested_cells(*checked_counts(snr_db, n_correct, n_trials, axes=("SNRs",)))
    if snr.size < 2:
        return SrtFit(reason="too few trials")

    model = Model.for_snrs(snr)
    srt, median, interval, spread = _summarise_posterior(model, correct, trials)
    lowest, highest = model.bounds_db
    all_right, all_wrong = np.array_equal(correct, trials), not correct.any()
    if all_right or min(srt, median) < lowest:
        return SrtFit(bound_db=lowest, reason="below range", _curve_srt_and_spread_db=(median, spread))
    if all_wrong or max(srt, median) > highest:
        return SrtFit(bound_db=highest, reason="above range", _curve_srt_and_spread_db=(median, spread))
    return SrtFit(srt, interval, spread, _curve_srt_and_spread_db=(srt, spread))


def checked_counts(
    snr_db: ArrayLike, n_correct: ArrayLike, n_trials: ArrayLike, *, axes: tuple[str, ...]
) -> tuple[Floats, Floats, Floats]:
    """The arguments as arrays. `axes` names the dimensions of the counts, of which the last is the SNR."""
    snr = _finite("snr_db", snr_db)
    correct, trials = _counts("n_correct", n_correct), _counts("n_trials", n_trials)
    if snr.ndim != 1:
        raise ValueError(f"snr_db must be one-dimensional, not of shape {snr.shape}")
    if correct.ndim != len(axes) or correct.shape[-1] != snr.size:
        raise ValueError(
            f"n_correct must be shaped ({' × '.join(axes)}) with {snr.size} SNRs, not {correct.shape}"
        )
    if trials.ndim == 0:
        trials = np.full_like(correct, trials)
    if trials.shape != correct.shape:
        raise ValueError(f"n_trials must be one number or of shape {correct.shape}, not {trials.shape}")
    if (correct > trials).any():
        raise ValueError("n_correct must not exceed n_trials")
    return snr, correct, trials


def _finite(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers") from error
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


def _counts(name: str, values: ArrayLike) -> Floats:
    array = _finite(name, values)
    if ((array < 0) | (array % 1 != 0)).any():
        raise ValueError(f"{name} must hold whole numbers of words, 0 or more")
    return array


def tested_cells(snr_db: Floats, correct: Floats, trials: Floats) -> tuple[Floats, Floats, Floats]:
    """The distinct SNRs that have trials, ascending, and the counts at each along the last axis."""
    tested = np.unique(snr_db[trials.any(axis=tuple(range(trials.ndim - 1)))])
    belongs = snr_db[:, None] == tested
    return tested, correct @ belongs, trials @ belongs


@dataclass(frozen=True)
class Model:
    """The likelihood at a set of SNRs, with normal priors on the SRT and on the logarithm of the spread."""

    snr_db: Floats
    bounds_db: tuple[float, float]
    srt_mean_db: float
    srt_sd_db: float
    log_spread_mean: float
    log_spread_sd: float

    @classmethod
    def for_snrs(cls, snr_db: Floats) -> Self:
        """The model for two or more distinct, ascending SNRs."""
        first, last = float(snr_db[0]), float(snr_db[-1])
        lowest, highest = first - CENSORING_MARGIN_DB, last + CENSORING_MARGIN_DB
        # Speech suggests one spread, and SNRs chosen to span ±2σ another. The prior takes in both.
        by_speech, by_design = np.log([_TYPICAL_SPREAD_DB, (last - first) / 4])
        return cls(
            snr_db,
            bounds_db=(lowest, highest),
            srt_mean_db=(first + last) / 2,
            srt_sd_db=(highest - lowest) / 3,
            log_spread_mean=(by_speech + by_design) / 2,
            log_spread_sd=np.hypot(_LOG_SPREAD_SD, (by_speech - by_design) / 2),
        )

    def log_posterior(self, srt_db: Floats, log_spread: Floats, correct: Floats, trials: Floats) -> Floats:
        """The log density, up to a constant. Counts have the SNR first, and broadcast after that."""
        snr_db = self.snr_db.reshape(-1, *[1] * srt_db.ndim)
        right = proportion_correct(snr_db, srt_db, np.exp(log_spread)) + _TINY
        log_likelihood: Floats = (correct * np.log(right) + (trials - correct) * np.log(1 - right)).sum(
            axis=0
        )
        srt_score = (srt_db - self.srt_mean_db) / self.srt_sd_db
        spread_score = (log_spread - self.log_spread_mean) / self.log_spread_sd
        return log_likelihood - (srt_score**2 + spread_score**2) / 2

    def peak_srt_db(self, correct: Floats, trials: Floats, start: SrtFit) -> Floats:
        """The SRT at the posterior's peak for each column of counts, by Fisher scoring from a nearby fit.

        A bootstrap needs thousands of refits, and integrating the posterior of each would be too slow.
        """
        assert start._curve_srt_and_spread_db is not None
        srt_db, spread_db = start._curve_srt_and_spread_db
        point = np.tile([[srt_db], [np.log(spread_db)]], correct.shape[1])
        height = self.log_posterior(point[0], point[1], correct, trials)
        stride = np.ones_like(height)
        for _ in range(_MOST_SCORING_STEPS):
            step = stride * self._scoring_step(point, correct, trials)
            if np.abs(step).max() < _SCORING_TOLERANCE:
                break
            tried = point + step
            tried_height = self.log_posterior(tried[0], tried[1], correct, trials)
            higher = tried_height > height
            point, height = np.where(higher, tried, point), np.maximum(tried_height, height)
            stride = np.where(higher, np.minimum(1.5 * stride, 1), stride / 2)
        peak_db: Floats = point[0]
        return peak_db

    def _scoring_step(self, point: Floats, correct: Floats, trials: Floats) -> Floats:
        """Fisher's step in (SRT, log spread) from each column of `point`, at most 1 in log spread."""
        spread_db = np.exp(point[1])
        z = (self.snr_db[:, None] - point[0]) / spread_db
        right = proportion_correct(self.snr_db[:, None], point[0], spread_db) + _TINY
        rise = _CEILING * np.exp(-((z + _Z_AT_SRT) ** 2) / 2) / np.sqrt(2 * np.pi)
        gradient = -rise * np.stack(np.broadcast_arrays(1 / spread_db, z))
        weighted = gradient / (right * (1 - right))
        precision = np.array([[self.srt_sd_db], [self.log_spread_sd]]) ** -2
        offset = point - np.array([[self.srt_mean_db], [self.log_spread_mean]])
        score = (weighted * (correct - trials * right)).sum(axis=1) - precision * offset
        information = np.einsum("isn,jsn->nij", weighted * trials, gradient) + np.diagflat(precision)
        step: Floats = np.linalg.solve(information, score.T[..., None])[..., 0].T
        step /= np.maximum(np.abs(step[1]), 1)
        return step


def _summarise_posterior(
    model: Model, correct: Floats, trials: Floats
) -> tuple[float, float, tuple[float, float], float]:
    """The SRT's estimate, median and interval, and the spread's median, from a grid with a row per spread.

    Shallow curves fit a wide range of SRTs, and pull the median outwards near the ends of the tested range.
    So the estimate is the median with each row weighted by its prior over σ², kept within the central 60%.
    """
    # More trials can draw the posterior out into a thinner ridge, which takes more rows to follow.
    n_rows = int(np.clip(np.sqrt(trials.sum()), 32, 160))
    reach = _PRIOR_REACH_SD * model.log_spread_sd
    spread_edges = model.log_spread_mean + reach * np.linspace(-1, 1, n_rows + 1)[None]
    while True:
        srt_edges, log_mass = _integrate_rows(model, _centres(spread_edges).T, correct, trials)
        mass = np.exp(log_mass - log_mass.max())
        closer, filled = _close_in(spread_edges, log_mass.max(axis=1)[None])
        if filled[0] > 1 / 3:
            break
        spread_edges = closer
    median, low, high, least, most = _quantiles(srt_edges, mass, (0.5, *INTERVAL_QUANTILES, 0.2, 0.8))
    rows = _centres(spread_edges).T
    weights = np.exp(-(((rows - model.log_spread_mean) / model.log_spread_sd) ** 2) / 2 - 2 * rows)
    (srt,) = _quantiles(srt_edges, mass * weights, (0.5,))
    (log_spread,) = _quantiles(spread_edges, mass.sum(axis=1)[None], (0.5,))
    return min(max(srt, least), most), median, (low, high), float(np.exp(log_spread))


def _integrate_rows(
    model: Model, log_spread: Floats, correct: Floats, trials: Floats
) -> tuple[Floats, Floats]:
    """For a column of spreads: each row's own SRT cell edges, and the log of the mass in each cell.

    Cells are even in asinh(SRT), so that they stay narrow among the tested SNRs while a tail runs far out.
    """
    scale_db = (model.snr_db[-1] - model.snr_db[0]) / 2
    reach = np.arcsinh(_PRIOR_REACH_SD * model.srt_sd_db / scale_db)
    edges = np.tile(np.linspace(-reach, reach, _SRT_CELLS + 1), (log_spread.size, 1))
    while True:
        edges_db = model.srt_mean_db + scale_db * np.sinh(edges)
        log_density = model.log_posterior(
            _centres(edges_db), log_spread, correct[:, None, None], trials[:, None, None]
        )
        edges, filled = _close_in(edges, log_density)
        if filled.min() > 3 / 4:
            return edges_db, log_density + np.log(edges_db[:, 1:] - edges_db[:, :-1])


def _centres(edges: Floats) -> Floats:
    return (edges[:, 1:] + edges[:, :-1]) / 2


def _close_in(edges: Floats, log_density: Floats) -> tuple[Floats, Floats]:
    """Each row's even cells redrawn around the part that matters, and that part's share of the row."""
    n_cells = log_density.shape[1]
    matters = log_density >= log_density.max(axis=1, keepdims=True) - _NEGLIGIBLE_NATS
    start = np.maximum(matters.argmax(axis=1) - 1, 0)
    stop = n_cells - np.maximum(matters[:, ::-1].argmax(axis=1) - 1, 0)
    filled = (stop - start) / n_cells
    cell_width = edges[:, 1:2] - edges[:, :1]
    return edges[:, :1] + cell_width * (start[:, None] + filled[:, None] * np.arange(n_cells + 1)), filled


def _quantiles(edges: Floats, mass: Floats, levels: tuple[float, ...]) -> list[float]:
    """Quantiles of the sum of histograms, one in each row, whose cells need not line up."""
    density = mass / (edges[:, 1:] - edges[:, :-1])
    jumps = np.zeros_like(edges)
    jumps[:, :-1] += density
    jumps[:, 1:] -= density
    order = edges.argsort(axis=None)
    position = edges.ravel()[order]
    cumulative = np.zeros_like(position)
    cumulative[1:] = np.cumsum(jumps.ravel()[order].cumsum()[:-1] * (position[1:] - position[:-1]))
    return [float(value) for value in np.interp(levels, cumulative / cumulative[-1], position)]
