"""How precisely the mixed model will measure the conditions' SRTs.

Nothing is answered or fitted. A few crowds are drawn from the population and given the design's trials. The
Fisher information of those trials then gives the covariance that the model would report.
"""

import math
from operator import itemgetter

import numpy as np
from scipy import linalg, sparse

from gesilab.analysis.dependence import correlation_from, dispersion
from gesilab.analysis.mixed.comparisons import POOLED_FREEDOM
from gesilab.analysis.mixed.parameters import LOG_WIDTH_SD
from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.psychometric import Floats
from gesilab.analysis.task import ONE_WORD, Task
from gesilab.analysis.trials import Numbers
from gesilab.design.settings import StudySettings

# A small crowd learns little about the words, and fills only a part of the Latin square. Beyond the last of
# these sizes, the covariance simply falls in proportion to the number of listeners.
_CROWD_SIZES = (5, 7, 10, 14, 20, 40)
_LISTENERS_DRAWN = 120  # for each size
_MOST_WORDS_DRAWN = 400  # in a longer design, each of these stands for several
_LEAST_VARIANCE_DB2 = 1e-4  # an SD of zero has no inverse
_LEAST_INFORMATION = 1e-6  # nor has the information of trials that are all right or all wrong
_TRACK_START_ERROR_DB = 6.0


class Precision:
    """The precision of one design in one population, for the difference between a `pair` of SRTs."""

    def __init__(
        self,
        settings: StudySettings,
        population: StatedPopulation,
        pair: tuple[int, int],
        task: Task = ONE_WORD,
    ) -> None:
        self._settings, self._population, self._task = settings, population, task
        self._srts_db = np.array(list(population.srts_db.values()), float)
        per_cell = math.ceil(_MOST_WORDS_DRAWN / settings.cell_count)
        self._words_per_cell = min(per_cell, settings.design.words_per_cell)
        unit = np.eye(len(self._srts_db))
        self._contrast = unit[pair[1]] - unit[pair[0]]
        self._patterns = np.array([np.ones_like(unit), unit])  # of the variances between and within listeners
        variances = population.between_db**2, population.within_db**2 + _LEAST_VARIANCE_DB2
        self._prior = np.linalg.inv(np.tensordot(variances, self._patterns, 1))
        self._covariances, self._freedoms = zip(*map(self._per_listener, _CROWD_SIZES), strict=True)

    def covariance(self, listeners: int) -> Floats:
        """With this many listeners: of the conditions' SRTs in dB, and last of the logarithm of the slope."""
        shares = [np.interp(listeners, _CROWD_SIZES, each) for each in np.eye(len(_CROWD_SIZES))]
        return np.asarray(np.tensordot(shares, self._covariances, 1) / listeners)

    def freedom(self, listeners: int) -> float:
        """The degrees of freedom of the difference: Satterthwaite's, within the model's limits."""
        freedom = np.interp(listeners, _CROWD_SIZES, self._freedoms) * (listeners - 1)
        return float(np.clip(freedom, 1, listeners - 1 + POOLED_FREEDOM))

    def _per_listener(self, size: int) -> tuple[Floats, float]:
        """The mean covariance and degrees of freedom of crowds of this size, as one listener's share."""
        random, count = np.random.default_rng(0), len(self._srts_db)
        everyone = self._population.draw_srts_db(random, _LISTENERS_DRAWN)
        # The conditions' SRTs enter only through the listeners, who lie around them.
        deviations = np.kron(np.column_stack([-np.ones(size), np.eye(size)]), np.eye(count)).astype(float)
        assumed = linalg.block_diag(
            deviations.T @ np.kron(np.eye(size), self._prior) @ deviations,
            np.diag([0, *[LOG_WIDTH_SD**-2] * (count - 1)]),
        )
        # The unknowns are the conditions' SRTs, the listeners' SRTs, the slope, and how the spreads differ.
        slope, covariances, freedoms = count + size * count, [], []
        for first in range(0, len(everyone) - size + 1, size):
            information = assumed + _LEAST_INFORMATION * np.eye(len(assumed))
            information[count:, count:] += self._information(everyone[first : first + size], random)
            covariance, wanted = np.linalg.inv(information), [*range(count), slope]
            covariances.append(covariance[np.ix_(wanted, wanted)])
            variance = self._contrast @ covariance[:count, :count] @ self._contrast
            doubt = self._doubt(np.linalg.inv(information[:slope, :slope]), deviations)
            freedoms.append(2 / (doubt / variance**2 + 1e-6))  # Satterthwaite's formula
        return size * np.mean(covariances, axis=0), float(np.median(freedoms)) / (size - 1)

    def _doubt(self, covariance: Floats, deviations: Floats) -> float:
        """The variance of the difference's variance, which comes from estimating the listeners' two SDs.

        `covariance` is that of all the SRTs if the curve were known.
        """
        count = len(self._srts_db)
        size = len(deviations) // count
        scaled = (np.kron(np.eye(size), self._prior) @ deviations).reshape(size, count, -1)
        with_srts = scaled @ covariance
        pulls = with_srts[..., :count] @ self._contrast
        gradient = np.einsum("ni,kij,nj->k", pulls, self._patterns, pulls)
        learnt = (size * self._prior - np.einsum("nia,nja->ij", with_srts, scaled)) @ self._patterns
        information = np.einsum("kij,lji->kl", learnt, learnt) / (2 * (size - 1))
        return float(gradient @ np.linalg.pinv(information) @ gradient)

    def _information(self, crowd_db: Floats, random: np.random.Generator) -> Floats:
        """What the trials tell of each listener's SRTs, of the slope, and of how the spreads differ.

        The words' offsets are unknown too, and what it takes to estimate them is subtracted.
        """
        design, (size, count) = self._settings.design, crowd_db.shape
        words = self._settings.cell_count * self._words_per_cell
        listener, word = np.divmod(np.arange(size * words), words)
        cell = (word // self._words_per_cell + listener) % self._settings.cell_count  # the Latin square
        names = [each.name for each in self._settings.conditions]
        condition = np.take([names.index(name) for name, _ in self._settings.cells], cell)
        srt_db = crowd_db[listener, condition]
        offset_db = self._population.draw_offsets_db(random, words)[word]
        if design.is_adaptive:
            ends_db = np.array([itemgetter(0, -1)(self._settings.snrs_db(name)) for name in names])
            snr_db = np.clip(self._tracked_db(srt_db, word, random), *ends_db[condition].T)
        else:
            snr_db = np.array([snr_db for _, snr_db in self._settings.cells], float)[cell]
        weights = self._population.information(snr_db, srt_db, offset_db, self._task)
        item_precision = 1 / (self._population.item_sd_db**2 + _LEAST_VARIANCE_DB2)
        if self._task != ONE_WORD:
            # What stays unknown of an item's offset flattens its curve. That matters most where guesses hide
            # the offset. Plans for single words hold without it.
            unknown_db2 = 1 / (np.bincount(word, weights) + item_precision)[word]
            weights = weights / np.sqrt(1 + unknown_db2 / self._population.total_spread_db(self._task) ** 2)

        n_srts = size * count
        columns = listener * count + condition, np.full_like(word, n_srts), n_srts + 1 + condition
        values = np.ones(len(word)), snr_db - self._srts_db[condition], snr_db - srt_db - offset_db
        trials = np.arange(len(word))
        unknowns = sparse.csr_array((np.concatenate(values), (np.tile(trials, 3), np.concatenate(columns))))
        weighted = sparse.diags_array(weights) @ unknowns
        by_word = (sparse.csr_array((np.ones(len(word)), (word, trials))) @ weighted).toarray()
        of_words = np.bincount(word, weights) + item_precision
        information = (unknowns.T @ weighted).toarray() - by_word.T @ (by_word / of_words[:, None])
        # The conditions' own spreads are contrasts, which leave the common slope as it is.
        basis = linalg.block_diag(np.eye(n_srts + 1), linalg.null_space(np.ones((1, count))))
        return np.asarray(basis.T @ information @ basis * design.words_per_cell / self._words_per_cell)

    def _tracked_db(self, srt_db: Floats, word: Numbers, random: np.random.Generator) -> Floats:
        """The SNRs of adaptive tracks, which miss the listener's SRT by less with every answer.

        The tracks are taken to know nothing from earlier listeners, as when everybody starts at once.
        """
        design, population = self._settings.design, self._population
        answered = word % self._words_per_cell * design.words_per_cell / self._words_per_cell
        # To a track, an item's offset widens the curve, and is one more thing that its keywords share.
        (n_scored, guess_rate), own = self._task, population.spread_db**2
        variance = population.total_spread_db(self._task) ** 2 + population.item_sd_db**2
        unguessed = (1 - guess_rate) / (1 + guess_rate)
        n_independent = n_scored / dispersion(n_scored, unguessed * correlation_from(variance - own, own))
        per_answer = 2 / np.pi / variance * unguessed * n_independent
        error_db = random.normal(0, (_TRACK_START_ERROR_DB**-2 + answered * per_answer) ** -0.5)
        return np.asarray(srt_db + error_db)
