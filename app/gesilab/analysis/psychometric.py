"""The speech reception threshold (SRT) of one set of word counts.

The psychometric function is a cumulative Gaussian that rises from the guess rate, with 2% lapses. Its SRT and
spread have a binomial likelihood and weak priors, and their posterior is integrated on a grid that closes in
on it (`posterior_grid`). The words of a sentence count for less than separate ones (`dependence`).
docs/srt.md gives the method and its measured accuracy.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Final, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri, xlog1py, xlogy

from gesilab.analysis.dependence import correlation_in, dispersion, look_like_sentences
from gesilab.analysis.posterior_grid import Normal, Posterior, Surface, integrate
from gesilab.analysis.trend import fails_to_rise

Floats = NDArray[np.float64]
Reason = Literal["below range", "above range", "too few trials", "scores do not rise"]

NOT_RISING: Final = "scores do not rise"
HIGHEST_GUESS_RATE = 0.9
LAPSE_RATE = 0.02
CENSORING_MARGIN_DB = 3.0
INTERVAL_QUANTILES = (0.025, 0.975)

_CEILING = 1 - LAPSE_RATE
_TYPICAL_SPREAD_DB = 4.0  # 10 percentage points per dB at the SRT
_LOG_SPREAD_SD = 0.7
_TRACK_LOG_SPREAD_SD = 0.5
_TRACK_REACH_DB = 15.0  # how far beyond a track's SNRs the prior on its SRT is spread
_MOST_SCORING_STEPS = 60
_SCORING_TOLERANCE = 1e-4
_ROUNDING = 1e-12
_TINY = 1e-300  # keeps the logarithm of a proportion finite


@dataclass(frozen=True)
class SrtFit:
    """An SRT with its 95% interval, or the reason why there is none.

    Attributes:
        srt_db: The SNR at which the curve is midway between the guess rate and 1, which is 50% correct if
            nothing can be guessed. None if there is a `reason`.
        ci_db: The ends of its 95% interval. None if there is a `reason`.
        spread_db: The Gaussian's σ. None if there is a `reason`.
        bound_db: If censored, the SNR beyond which the SRT lies: 3 dB outside the tested range, or the
            interval's lower end if mere guessing explains the answers better than the curve does.
        reason: "below range" or "above range" if censored; "too few trials" if there was nothing to fit;
            "scores do not rise" if they are flat or fall as the SNR rises.
        guess_rate: The proportion correct that the curve rises from.
        correlation: That of the words within a sentence, which the interval allows for. 0 for separate words.
    """

    srt_db: float | None = None
    ci_db: tuple[float, float] | None = None
    spread_db: float | None = None
    bound_db: float | None = None
    reason: Reason | None = None
    _curve_srt_and_spread_db: tuple[float, float] | None = None
    guess_rate: float = 0.0
    correlation: float = 0.0
    _doubtful_srt_db: float | None = None

    @property
    def curve_parameters(self) -> tuple[float, float, float]:
        """The SRT, spread and guess rate of `curve`, as `proportion_correct` takes them."""
        return *(self._curve_srt_and_spread_db or (np.nan, np.nan)), self.guess_rate

    @property
    def value_db(self) -> float | None:
        """The SRT, or its bound if censored. None if there is neither.

        If guessing explains the answers, the bound is far too low for a mean, so this is the estimate.
        """
        return next((x for x in (self.srt_db, self._doubtful_srt_db, self.bound_db) if x is not None), None)

    def curve(self, snr_db: ArrayLike) -> Floats:
        """The fitted proportion correct at each SNR, censored or not. NaN if there is no `value_db`."""
        return proportion_correct(snr_db, *self.curve_parameters)


def proportion_correct(
    snr_db: ArrayLike, srt_db: float | Floats, spread_db: float | Floats, guess_rate: float | Floats = 0.0
) -> Floats:
    """The psychometric function, from the guess rate to 0.98. The arguments broadcast."""
    z = (np.asarray(snr_db, dtype=np.float64) - srt_db) / spread_db
    return guess_rate + (_CEILING - guess_rate) * ndtr(z + _z_at_srt(guess_rate))


def _z_at_srt(guess_rate: float | Floats) -> Floats:
    """Lapses put the SRT this many σ above the Gaussian's mean."""
    return np.asarray(ndtri((1 - guess_rate) / 2 / (_CEILING - guess_rate)))


class Totals(NamedTuple):
    """At each distinct SNR that has trials: what the answers are worth in independent words."""

    snr_db: Floats
    correct: Floats
    trials: Floats
    guess_rate: Floats
    correlation: float = 0.0

    @classmethod
    def of(cls, snr_db: Floats, correct: Floats, trials: Floats, guess_rate: Floats, sentences: bool) -> Self:
        """From rows in any order, each with its own guess rate. They are sentences, or separate words."""
        correlation = correlation_in(snr_db, correct, trials) if sentences else 0.0
        correct, trials = (each / dispersion(trials, correlation) for each in (correct, trials))
        tested_db, (right, lucky), (scored, _) = tested_cells(
            snr_db, np.stack([correct, guess_rate * trials]), np.stack([trials, trials])
        )
        return cls(tested_db, right, scored, lucky / scored, correlation)

    def without_srt(self, reason: Reason | None) -> SrtFit:
        """What every fit of these totals has in common."""
        mean_rate = np.average(self.guess_rate, weights=self.trials) if self.trials.size else 0
        return SrtFit(reason=reason, guess_rate=round(float(mean_rate), 12), correlation=self.correlation)


def fit_srt(
    snr_db: ArrayLike,
    n_correct: ArrayLike,
    n_trials: ArrayLike,
    guess_rate: float = 0.0,
    *,
    sentences: bool | None = None,
) -> SrtFit:
    """Fit the psychometric function to the words right at each SNR, or in each sentence.

    Args:
        snr_db: The SNRs in dB, in any order. They may be repeated.
        n_correct: How many words were right at each.
        n_trials: How many were presented at each, or one number for all. 0 marks a missing cell.
        guess_rate: The chance that a guess is right: 0 for typed words, and 1/n for a choice among n. The
            SRT is where the curve is midway between this and 1.
        sentences: Whether each row is one sentence, whose words tend to be right or wrong together. That
            widens the interval. By default the SRT is that of the pooled counts, and the interval is widened
            if the rows look like sentences, by the rule in docs/srt.md.

    Returns:
        The SRT and its central 95% interval. It is censored if it more likely than not lies over 3 dB
        outside the SNRs that have trials, if every word is right, or if guessing explains the answers.
        Trials at fewer than two SNRs are too few. Scores that are clearly flat or falling have no SRT.

    Raises:
        ValueError: If the lengths differ, a value is not finite, the counts are not possible counts, or
            the guess rate is not from 0 to 0.9.

    Example:
        >>> fit = fit_srt([-3, 0, 3, 6, 9], n_correct=[2, 6, 11, 16, 19], n_trials=20)
        >>> print(f"{fit.srt_db:.1f} dB, from {fit.ci_db[0]:.1f} to {fit.ci_db[1]:.1f}")
        2.3 dB, from 0.9 to 3.6
    """
    snr, correct, trials = checked_counts(snr_db, n_correct, n_trials, axes=("SNRs",))
    rate = checked_guess_rates(guess_rate, ())
    return replace(fit_rows(fit_totals, snr, correct, trials, rate, sentences), guess_rate=float(rate))


def fit_rows(
    fit: Callable[[Totals], SrtFit],
    snr_db: Floats,
    correct: Floats,
    trials: Floats,
    guess_rate: Floats,
    sentences: bool | None,
) -> SrtFit:
    """Apply `fit_totals` or `fit_track` to rows. `sentences` is as for `fit_srt`.

    Rows that only look like sentences may be blocks of separate words, so they keep the pooled counts' SRT.
    """
    rows = snr_db, correct, trials, guess_rate
    found = fit(Totals.of(*rows, sentences=bool(sentences)))
    if sentences is not None or not look_like_sentences(snr_db, correct, trials):
        return found
    cautious = fit(Totals.of(*rows, sentences=True))
    if found.ci_db and cautious.ci_db:
        ends_db = *found.ci_db, *cautious.ci_db
        return replace(found, ci_db=(min(ends_db), max(ends_db)), correlation=cautious.correlation)
    return cautious if found.bound_db is None else replace(found, correlation=cautious.correlation)


def fit_totals(totals: Totals) -> SrtFit:
    """The fit of `fit_srt`, for SNRs that did not depend on the answers."""
    snr_db, correct, trials, guess_rates, _ = totals
    if snr_db.size < 2:
        return totals.without_srt("too few trials")
    model = Model.for_snrs(snr_db, guess_rates)
    fit, log_evidence = _estimate(model, correct, trials, totals.without_srt(None))
    if fails_to_rise(snr_db, correct, trials, guess_rates, log_evidence):
        return totals.without_srt(NOT_RISING)
    return fit


def fit_track(totals: Totals) -> SrtFit:
    """As `fit_totals`, for an adaptive track.

    A track may hardly leave one SNR, which says nothing of the spread. So the priors do not follow the range
    of its SNRs, one SNR is enough, and its scores need not rise.
    """
    snr, correct, trials, guess_rates, _ = totals
    if not snr.size:
        return totals.without_srt("too few trials")
    widened_db = np.array([snr[0] - _TRACK_REACH_DB, *snr, snr[-1] + _TRACK_REACH_DB])
    model = replace(
        Model.for_snrs(widened_db, np.pad(guess_rates, 1)),
        bounds_db=(float(snr[0]) - CENSORING_MARGIN_DB, float(snr[-1]) + CENSORING_MARGIN_DB),
        log_spread_mean=np.log(_TYPICAL_SPREAD_DB),
        log_spread_sd=_TRACK_LOG_SPREAD_SD,
    )
    return _estimate(model, np.pad(correct, 1), np.pad(trials, 1), totals.without_srt(None))[0]


def _estimate(model: "Model", correct: Floats, trials: Floats, blank: SrtFit) -> tuple[SrtFit, float]:
    """`blank` with the SRT or its bound filled in, and the log of the marginal likelihood."""
    srt, median, interval, spread, log_evidence = model.posterior(correct, trials)
    lowest, highest = model.bounds_db
    all_right = (correct >= (1 - _ROUNDING) * trials).all()
    all_at_chance = (correct <= (1 + _ROUNDING) * model.guess_rate * trials).all()
    if_guessed = xlogy(correct, model.guess_rate) + xlog1py(trials - correct, -model.guess_rate)
    censored = replace(blank, _curve_srt_and_spread_db=(median, spread))
    if all_right or min(srt, median) < lowest:
        return replace(censored, bound_db=lowest, reason="below range"), log_evidence
    if all_at_chance or max(srt, median) > highest:
        return replace(censored, bound_db=highest, reason="above range"), log_evidence
    if if_guessed.sum() > log_evidence:
        return replace(
            censored, bound_db=interval[0], reason="above range", _doubtful_srt_db=srt
        ), log_evidence
    fit = replace(blank, srt_db=srt, ci_db=interval, spread_db=spread, _curve_srt_and_spread_db=(srt, spread))
    return fit, log_evidence


def checked_guess_rates(guess_rate: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """The guess rates as an array of this shape. One number stands for all."""
    rates = _finite("guess_rate", guess_rate)
    if rates.shape not in ((), shape):
        raise ValueError(f"guess_rate must be one number{', or one for each condition' * bool(shape)}")
    if ((rates < 0) | (rates > HIGHEST_GUESS_RATE)).any():
        raise ValueError(f"guess_rate must be from 0 to {HIGHEST_GUESS_RATE}, such as 0.25 for four choices")
    return np.broadcast_to(rates, shape)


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
    guess_rate: Floats  # at each SNR

    @classmethod
    def for_snrs(cls, snr_db: Floats, guess_rate: float | Floats = 0.0) -> Self:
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
            guess_rate=np.broadcast_to(guess_rate, snr_db.shape),
        )

    def log_posterior(self, srt_db: Floats, log_spread: Floats, correct: Floats, trials: Floats) -> Floats:
        """The log density, up to a constant. Counts have the SNR first, and broadcast after that."""
        snr_db, guess_rate = (each.reshape(-1, *[1] * srt_db.ndim) for each in (self.snr_db, self.guess_rate))
        right = proportion_correct(snr_db, srt_db, np.exp(log_spread), guess_rate) + _TINY
        log_likelihood: Floats = (correct * np.log(right) + (trials - correct) * np.log(1 - right)).sum(
            axis=0
        )
        srt_score = (srt_db - self.srt_mean_db) / self.srt_sd_db
        spread_score = (log_spread - self.log_spread_mean) / self.log_spread_sd
        return log_likelihood - (srt_score**2 + spread_score**2) / 2

    def posterior(self, correct: Floats, trials: Floats) -> Posterior:
        counts = correct[:, None, None], trials[:, None, None]
        surface = Surface(
            lambda srt_db, log_spread: self.log_posterior(srt_db, log_spread, *counts),
            srt_prior_db=Normal(self.srt_mean_db, self.srt_sd_db),
            log_spread_prior=Normal(self.log_spread_mean, self.log_spread_sd),
            half_range_db=(self.snr_db[-1] - self.snr_db[0]) / 2,
        )
        return integrate(surface, trials.sum(), INTERVAL_QUANTILES)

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
        spread_db, guess_rate = np.exp(point[1]), self.guess_rate[:, None]
        z = (self.snr_db[:, None] - point[0]) / spread_db
        right = proportion_correct(self.snr_db[:, None], point[0], spread_db, guess_rate) + _TINY
        height, z_at_srt = _CEILING - guess_rate, _z_at_srt(guess_rate)
        rise = height * np.exp(-((z + z_at_srt) ** 2) / 2) / np.sqrt(2 * np.pi)
        gradient = -rise * np.stack(np.broadcast_arrays(1 / spread_db, z))
        weighted = gradient / (right * (1 - right))
        precision = np.array([[self.srt_sd_db], [self.log_spread_sd]]) ** -2
        offset = point - np.array([[self.srt_mean_db], [self.log_spread_mean]])
        score = (weighted * (correct - trials * right)).sum(axis=1) - precision * offset
        information = np.einsum("isn,jsn->nij", weighted * trials, gradient) + np.diagflat(precision)
        step: Floats = np.linalg.solve(information, score.T[..., None])[..., 0].T
        step /= np.maximum(np.abs(step[1]), 1)
        return step
