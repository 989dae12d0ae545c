"""How much the words of one sentence go together.

A listener tends to get a sentence as a whole or to miss it as a whole, so its five keywords tell less than
five separate words would. Their *correlation* r is 0 if they are independent and 1 if they are all right or
all wrong. A count of n such words has the *dispersion* 1 + (n − 1)·r: it varies that many times as much as a
binomial count. Fits divide the counts by it. docs/srt.md gives the accuracy of their intervals.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc, ndtr, ndtri

Floats = NDArray[np.float64]
Counts = NDArray[Any]

TYPICAL_CORRELATION = 1 / 3

_CORRELATIONS = (np.arange(100) + 0.5) / 100
_LOG_PRIOR = np.log1p(-_CORRELATIONS)  # Beta(1, 2), whose mean is the typical correlation
_FEWEST_REPEATS = 3
_FEWEST_SENTENCES_IN_A_TRACK = 15
_FEWEST_WORDS_IN_A_BLOCK = 10
_CLEAR_SCATTER_P = 0.001


def dispersion(n_scored: Counts | float, correlation: Floats | float) -> Floats:
    """How many times more a count of this many words varies than if they were independent."""
    return 1 + np.maximum(np.asarray(n_scored, np.float64) - 1, 0) * correlation


def correlation_from(shared_variance: float, own_variance: float) -> float:
    """The correlation near the SRT, if the words' thresholds vary together and singly by these variances."""
    return float(2 / np.pi * np.arcsin(shared_variance / (shared_variance + own_variance)))


def chance_in_one_trial(
    chance: Floats | float, guess_rate: float, correlation: float, luck: Floats | float
) -> Floats:
    """The chance of each word in a trial whose words share this luck, which is a standard normal deviate.

    Averaged over the luck, it is `chance`. Guesses stay independent.
    """
    shared = np.sin(correlation * np.pi / 2)
    z = ndtri(np.clip((chance - guess_rate) / (1 - guess_rate), 0, 1))
    return np.asarray(
        guess_rate + (1 - guess_rate) * ndtr((z + np.sqrt(shared) * luck) / np.sqrt(1 - shared))
    )


def correlation_in(snr_db: Floats, correct: Counts, scored: Counts, curve: Counts | int = 0) -> float:
    """The correlation's posterior mean, given a row for each sentence. It is 0 if all are single words.

    `curve` numbers the psychometric function that each row follows, if there are several.
    """
    if not (scored > 1).any():
        return 0.0
    scatter = _Scatter.of(snr_db, correct, scored, curve)
    if scatter is None:
        return TYPICAL_CORRELATION
    log_density = _LOG_PRIOR + scatter.log_likelihood(_CORRELATIONS)
    return float(np.average(_CORRELATIONS, weights=np.exp(log_density - log_density.max())))


def look_like_sentences(snr_db: Floats, correct: Counts, scored: Counts) -> bool:
    """Whether these rows are sentences, rather than totals of separate words.

    Totals have about one row for each of a few SNRs. If they have more, each is a block of many words, and
    the blocks at one SNR differ no more than by chance. In a track, each sentence may have its own SNR.
    """
    snr_db, correct, scored = (each[scored > 0] for each in (snr_db, correct, scored))
    repeats = len(snr_db) - len(np.unique(snr_db)) >= _FEWEST_REPEATS
    is_track = len(snr_db) >= _FEWEST_SENTENCES_IN_A_TRACK and scored.min() > 1
    if not (repeats or is_track) or scored.max() == 1:
        return False
    if scored.mean() < _FEWEST_WORDS_IN_A_BLOCK:
        return True
    scatter = _Scatter.of(snr_db, correct, scored, 0)
    return scatter is not None and scatter.p_if_independent() < _CLEAR_SCATTER_P


class _Scatter(NamedTuple):
    """An analysis of variance of the words, between and within the sentences that share an SNR.

    It needs no fitted curve. `between` and `within` have the same expectation if the words are independent.
    """

    between: float
    within: float
    freedom: float  # of `between`
    n_words: float  # in a typical sentence

    @classmethod
    def of(cls, snr_db: Floats, correct: Counts, scored: Counts, curve: Counts | int) -> Self | None:
        """None if no sentences can be compared, or if those that can are all right or all wrong."""
        used = scored > 0
        group = _groups(snr_db[used], np.broadcast_to(curve, used.shape)[used])
        k, n = correct[used].astype(np.float64), scored[used].astype(np.float64)
        sums = np.array([np.bincount(group, each) for each in (np.ones_like(n), k, n, k**2 / n, n**2)])
        count, right, total = sums[:3]
        telling = (count > 1) & (total > count) & (right > 0) & (right < total)
        if not telling.any():
            return None
        count, right, total, squares, squared_lengths = sums[:, telling]
        freedom, variance = count - 1, right * (total - right) / total**2
        return cls(
            between=(squares - right**2 / total).sum(),
            within=freedom @ ((right - squares) / (total - count)),
            freedom=(freedom @ variance) ** 2 / (freedom @ variance**2),  # less near floor and ceiling
            n_words=variance @ (total - squared_lengths / total) / (variance @ freedom),
        )

    def log_likelihood(self, correlation: Floats) -> Floats:
        """By the F distribution of the two mean squares' ratio, up to a constant."""
        expected_ratio = 1 + self.n_words * correlation / (1 - correlation)
        pooled = (self.n_words - 1) * self.within + self.between / expected_ratio
        return np.asarray(-self.freedom / 2 * (np.log(expected_ratio) + self.n_words * np.log(pooled)))

    def p_if_independent(self) -> float:
        ratio = self.between / max(self.within, 1e-9)
        return float(fdtrc(self.freedom, self.freedom * (self.n_words - 1), ratio))


def _groups(snr_db: Floats, curve: Counts) -> NDArray[np.intp]:
    """Numbers the rows that share a curve and an SNR. A row that is alone may join those at the next SNR."""
    snrs_db, snr = np.unique(snr_db, return_inverse=True)
    cells, cell, count = np.unique(curve * len(snrs_db) + snr, return_inverse=True, return_counts=True)
    before, of_curve = np.cumsum(count) - count, cells // len(snrs_db)
    start = before[np.searchsorted(of_curve, of_curve)]
    return np.asarray((start + (before - start) // 2)[cell])
