"""Comparing systems, such as speech enhancers, by their scores on the same items."""

from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from scipy.special import stdtrit


class Estimate(NamedTuple):
    """A mean of `n` values, with Student's 95% confidence interval. None where there are too few values."""

    n: int
    value: float | None = None
    low: float | None = None
    high: float | None = None


class SystemMean(NamedTuple):
    system: str
    mean: Estimate
    difference: Estimate | None  # this system minus the first; None for the first itself


def system_means(scores: Mapping[str, Mapping[Hashable, Sequence[float]]]) -> list[SystemMean]:
    """Each system's mean over its items, and its paired difference from the first system.

    Args:
        scores: By system and then by item, the scores. Several scores of one item, such as one sentence at
            several SNRs, are not independent, so they are averaged first. An item counts towards a difference
            only if both systems have equally many scores for it.
    """
    first_system, first = next(iter(scores.items()))
    means = []
    for system, items in scores.items():
        paired = [item for item in items if len(items[item]) == len(first.get(item, ()))]
        difference = _estimate([fmean(items[item]) - fmean(first[item]) for item in paired])
        mean = _estimate([fmean(values) for values in items.values()])
        means.append(SystemMean(system, mean, None if system == first_system else difference))
    return means


def _estimate(values: Sequence[float]) -> Estimate:
    n = len(values)
    if n < 2:
        return Estimate(n, *values)
    mean, margin = fmean(values), float(stdtrit(n - 1, 0.975)) * stdev(values) / n**0.5
    return Estimate(n, mean, mean - margin, mean + margin)
