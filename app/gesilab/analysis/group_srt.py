"""Group SRTs from pooled counts, and paired differences between conditions.

Listeners differ by more than binomial noise, so the intervals come from resampling whole listeners.
docs/srt.md gives the method and its measured coverage.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from gesilab.analysis.psychometric import (
    INTERVAL_QUANTILES,
    NOT_RISING,
    Floats,
    Model,
    SrtFit,
    Totals,
    checked_counts,
    checked_guess_rates,
    fit_totals,
    tested_cells,
)

FEWEST_LISTENERS = 5
N_RESAMPLES = 2000

_AXES = ("listeners", "conditions", "SNRs")

Caveat = Literal["too few listeners", "interval extrapolated"]


@dataclass(frozen=True)
class GroupSrt:
    """The SRT of one condition's pooled counts.

    Attributes:
        fit: The pooled fit. Its `ci_db` is over listeners, and None if it is censored or they are too few.
        n_listeners: How many listeners have trials in this condition.
        caveat: "too few listeners" if an SRT has no interval; "interval extrapolated" if the interval passes
            a censoring bound, so that this end rests on the curve's assumed shape.
    """

    fit: SrtFit
    n_listeners: int
    caveat: Caveat | None = None


@dataclass(frozen=True)
class SrtDifference:
    """One condition's group SRT minus another's, among the listeners who have trials in both.

    Attributes:
        n_listeners: How many listeners that is.
        difference_db: The difference. None if there is a `reason`.
        ci_db: Its 95% interval over listeners. None if there is a `reason` or the listeners are too few.
        bound_db: The difference with censored SRTs at their bounds, if `reason` is "at least" or "at most".
        reason: "at least" or "at most" if censoring leaves only a bound; "both censored" if both SRTs lie
            beyond the same end of the range; "too few trials" if either has nothing to fit; "scores do not
            rise" if either's are flat or falling.
        caveat: As for `GroupSrt`, of either condition.
    """

    n_listeners: int
    difference_db: float | None = None
    ci_db: tuple[float, float] | None = None
    bound_db: float | None = None
    reason: Literal["at least", "at most", "both censored", "too few trials", "scores do not rise"] | None = (
        None
    )
    caveat: Caveat | None = None


def group_srts(
    snr_db: ArrayLike,
    n_correct: ArrayLike,
    n_trials: ArrayLike,
    guess_rate: ArrayLike = 0.0,
    *,
    seed: int = 0,
    dispersion: ArrayLike = 1.0,
) -> list[GroupSrt]:
    """Fit each condition's SRT to the pooled counts of a group, with a 95% interval over listeners.

    Args:
        snr_db: The SNRs in dB.
        n_correct: How many words were right, shaped listeners × conditions × SNRs.
        n_trials: How many were presented, in the same shape or as one number for all. 0 marks a missing cell.
        guess_rate: As for `fit_srt`: one number for all conditions, one for each, or one for each count.
        seed: The seed of the bootstrap.
        dispersion: For sentences, how many times more a count varies than a binomial one: one number, or one
            for each count. It sets the narrowest interval, which a group gets if its listeners agree.

    Returns:
        One result for each condition, in order.

    Raises:
        ValueError: If the shapes disagree, a value is not finite, or the counts are not possible counts.

    Example:
        >>> counts = [[[4, 10, 16], [2, 6, 12]]] * 6  # six listeners, two conditions and three SNRs
        >>> [round(each.fit.srt_db, 1) for each in group_srts([0, 3, 6], counts, 20)]
        [3.0, 5.0]
    """
    snr, counts = _checked(snr_db, n_correct, n_trials, guess_rate, dispersion)
    return [
        _pool(snr, counts[:, took_part, condition], seed).summary()
        for condition, took_part in enumerate(counts[1].sum(axis=2).T > 0)
    ]


def srt_difference(
    snr_db: ArrayLike,
    n_correct: ArrayLike,
    n_trials: ArrayLike,
    condition: int,
    reference: int,
    guess_rate: ArrayLike = 0.0,
    *,
    seed: int = 0,
    dispersion: ArrayLike = 1.0,
) -> SrtDifference:
    """Estimate by how many dB one condition's group SRT lies above another's, paired by listener.

    Args:
        snr_db, n_correct, n_trials, guess_rate, seed, dispersion: As for `group_srts`.
        condition: The index of a condition on the second axis of the counts.
        reference: The index of the condition whose SRT is subtracted.

    Returns:
        The difference with its 95% interval. It is positive if `condition` is the harder one.

    Raises:
        ValueError: If the counts are invalid, or the indices are not those of two different conditions.

    Example:
        >>> counts = [[[4, 10, 16], [2, 6, 12]]] * 6
        >>> round(srt_difference([0, 3, 6], counts, 20, condition=1, reference=0).difference_db, 1)
        2.0
    """
    snr, counts = _checked(snr_db, n_correct, n_trials, guess_rate, dispersion)
    pair, trials = [condition, reference], counts[1]
    if condition == reference or not all(index in range(trials.shape[1]) for index in pair):
        raise ValueError(f"condition and reference must be different indices under {trials.shape[1]}: {pair}")
    paired = trials[:, pair].sum(axis=2).min(axis=1) > 0
    # The same seed and the same number of listeners draw the same resamples, which pairs them.
    first, second = (_pool(snr, counts[:, paired, index], seed) for index in pair)
    n_listeners = first.n_listeners

    if NOT_RISING in (first.fit.reason, second.fit.reason):
        return SrtDifference(n_listeners, reason=NOT_RISING)
    if first.fit.value_db is None or second.fit.value_db is None:
        return SrtDifference(n_listeners, reason="too few trials")
    difference_db = first.fit.value_db - second.fit.value_db
    if first.fit.reason or second.fit.reason:
        if first.fit.reason == second.fit.reason:
            return SrtDifference(n_listeners, reason="both censored")
        at_least = first.fit.reason == "above range" or second.fit.reason == "below range"
        return SrtDifference(
            n_listeners, bound_db=difference_db, reason="at least" if at_least else "at most"
        )
    if first.shifts_db is None or second.shifts_db is None:
        return SrtDifference(n_listeners, difference_db, caveat="too few listeners")

    # What lowers the reference raises the difference, so its two reaches change places.
    binomial_reach_db = np.hypot(first.binomial_reach_db(), second.binomial_reach_db()[::-1])
    ci_db = _interval(difference_db, first.shifts_db - second.shifts_db, binomial_reach_db, n_listeners)
    return SrtDifference(
        n_listeners, difference_db, ci_db, caveat=first.summary().caveat or second.summary().caveat
    )


@dataclass(frozen=True)
class _Pool:
    """A pooled fit and, if it has an SRT and enough listeners, how far each resample moves that SRT."""

    fit: SrtFit
    n_listeners: int
    shifts_db: Floats | None = None
    bounds_db: tuple[float, float] = (-np.inf, np.inf)

    def binomial_reach_db(self) -> Floats:
        """How far below and above the SRT the interval would reach if all listeners were alike."""
        assert self.fit.ci_db is not None and self.fit.srt_db is not None
        low_db, high_db = self.fit.ci_db
        return np.array([self.fit.srt_db - low_db, high_db - self.fit.srt_db])

    def summary(self) -> GroupSrt:
        if self.fit.srt_db is None:
            return GroupSrt(self.fit, self.n_listeners)
        if self.shifts_db is None:
            return GroupSrt(replace(self.fit, ci_db=None), self.n_listeners, "too few listeners")
        low, high = _interval(self.fit.srt_db, self.shifts_db, self.binomial_reach_db(), self.n_listeners)
        within = self.bounds_db[0] <= low and high <= self.bounds_db[1]
        return GroupSrt(
            replace(self.fit, ci_db=(low, high)),
            self.n_listeners,
            None if within else "interval extrapolated",
        )


def _checked(
    snr_db: ArrayLike, n_correct: ArrayLike, n_trials: ArrayLike, guess_rate: ArrayLike, dispersion: ArrayLike
) -> tuple[Floats, Floats]:
    """The SNRs, and a stack of three arrays: the independent words right and scored, and the guess rates."""
    snr, correct, trials = checked_counts(snr_db, n_correct, n_trials, axes=_AXES)
    if np.ndim(guess_rate) == len(_AXES):
        rates = checked_guess_rates(guess_rate, trials.shape)
    else:
        rates = checked_guess_rates(guess_rate, trials.shape[1:2])[:, None]
    divisor = np.asarray(dispersion, np.float64)
    if divisor.shape not in ((), trials.shape) or not (np.isfinite(divisor) & (divisor >= 1)).all():
        raise ValueError("dispersion must be 1 or more, as one number or as one for each count")
    return snr, np.stack(np.broadcast_arrays(correct / divisor, trials / divisor, rates))


def _pool(snr_db: Floats, counts: Floats, seed: int) -> _Pool:
    """Fit and resample one condition's part of the stack from `_checked`, shaped 3 × listeners × SNRs."""
    return _pool_once(snr_db.tobytes(), counts.tobytes(), counts.shape[1], seed)


@lru_cache(maxsize=16)
def _pool_once(snr_bytes: bytes, count_bytes: bytes, n_listeners: int, seed: int) -> _Pool:
    """A condition is needed for its own SRT, and again for each difference. Bytes can key a cache."""
    snr_db: Floats = np.frombuffer(snr_bytes)
    correct, trials, rates = np.frombuffer(count_bytes).reshape(3, n_listeners, len(snr_db))
    totals = Totals.of(np.tile(snr_db, n_listeners), correct.ravel(), trials.ravel(), rates.ravel(), False)
    fit = fit_totals(totals)
    if fit.srt_db is None or n_listeners < FEWEST_LISTENERS:
        return _Pool(fit, n_listeners)

    snr_db, correct, trials = tested_cells(snr_db, correct, trials)
    counts = np.hstack([correct, trials])
    generator = np.random.default_rng(seed)
    resampled = [
        np.bincount(generator.integers(n_listeners, size=n_listeners), minlength=n_listeners) @ counts
        for _ in range(N_RESAMPLES)
    ]
    all_correct, all_trials = np.split(np.column_stack([counts.sum(axis=0), *resampled]), 2)
    model = Model.for_snrs(snr_db, totals.guess_rate)
    peaks_db = model.peak_srt_db(all_correct, all_trials, start=fit)
    return _Pool(fit, n_listeners, peaks_db[1:] - peaks_db[0], model.bounds_db)


def _interval(
    estimate_db: float, shifts_db: Floats, binomial_reach_db: Floats, n_listeners: int
) -> tuple[float, float]:
    """The percentile interval, widened to Student's t, and on neither side shorter than the binomial one.

    Plain percentiles are too narrow for a small group, and have no width if its listeners happen to agree.
    """
    upper = INTERVAL_QUANTILES[1]
    widening = np.sqrt(n_listeners / (n_listeners - 1)) * stdtrit(n_listeners - 1, upper) / ndtri(upper)
    low_db, high_db = widening * np.quantile(shifts_db, INTERVAL_QUANTILES)
    below_db, above_db = np.maximum([-low_db, high_db], binomial_reach_db)
    return estimate_db - float(below_db), estimate_db + float(above_db)
