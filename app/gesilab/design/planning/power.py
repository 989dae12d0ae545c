"""The power of the test that the results report: the mixed model's t test, with Holm's correction."""

import math
from bisect import bisect_left
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from gesilab.analysis.mixed.comparisons import SIGNIFICANCE_LEVEL, compared_pairs
from gesilab.analysis.mixed.estimates import LEAST_SLOPE_SES
from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.psychometric import Floats
from gesilab.analysis.task import ONE_WORD, Task
from gesilab.design.analysis_plan import condition_roles
from gesilab.design.planning.precision import Precision
from gesilab.design.settings import StudySettings

FEWEST_LISTENERS, MOST_LISTENERS = 5, 2000
_STUDIES = 10_000  # whose estimates are drawn, which gives the power to within half a point
_DIFFERENCES_DB = np.geomspace(0.02, 20, 50)  # those that are tried in the search for the smallest


class Power:
    """The chance that one condition is found to differ from its reference."""

    def __init__(
        self, settings: StudySettings, population: StatedPopulation, condition: str, task: Task = ONE_WORD
    ) -> None:
        self._population = population
        self._srts_db = np.array(list(population.srts_db.values()), float)
        names, count = list(population.srts_db), len(self._srts_db)
        pairs = compared_pairs(names, condition_roles(settings))
        self._pairs, self._tested = np.array(pairs), [names[at] for _, at in pairs].index(condition)
        self._reference, self._condition = pairs[self._tested]
        self._precision = Precision(settings, population, pairs[self._tested], task)
        # The model gives no SRT that lies farther outside the SNRs than the spread of the group's curve.
        spread_db = population.total_spread_db(task)
        sds_db = spread_db, population.between_db, population.within_db, population.item_sd_db
        margin_db, snrs_db = math.hypot(*sds_db), [settings.snrs_db(name) for name in names]
        self._lowest_db = np.array([each[0] - margin_db for each in snrs_db])
        self._highest_db = np.array([each[-1] + margin_db for each in snrs_db])
        # The same draws serve every number of listeners, so that the power rises smoothly with it.
        self._draws = np.random.default_rng(0).standard_normal((_STUDIES, count + 2))

    @property
    def is_in_range(self) -> bool:
        """Whether the two SRTs lie near enough to the design's SNRs for the model to compare them."""
        return bool(self._in_range(self._srts_db)[[self._reference, self._condition]].all())

    def of(self, listeners: int, difference_db: float | None = None) -> float:
        """The share of studies with this many listeners in which the difference is significant.

        `difference_db` replaces the population's. The precision stays as it is, so it should not be far off.
        """
        true_db = self._srts_db.copy()
        if difference_db is not None:
            true_db[self._condition] = true_db[self._reference] + difference_db
        freedom = self._precision.freedom(listeners)
        t = self._t_values(true_db, listeners, freedom)
        # Holm's method tests the largest t first, and stops at the first one that fails.
        critical = -stdtrit(freedom, SIGNIFICANCE_LEVEL / 2 / np.arange(len(self._pairs), 0, -1))
        passed = np.logical_and.accumulate(-np.sort(-t) > critical, axis=1).sum(axis=1)
        rank = (t > t[:, [self._tested]]).sum(axis=1)
        return float(np.mean(rank < passed))

    def listeners_for(self, power: float) -> int | None:
        """The fewest listeners who give this power, or None if the most do not."""
        sizes = range(FEWEST_LISTENERS, MOST_LISTENERS + 1)
        index = bisect_left(sizes, power, key=self.of)
        return sizes[index] if index < len(sizes) else None

    def difference_for(self, power: float, listeners: int, sign: float) -> float | None:
        """The smallest difference of this sign that has this power, or None if none has."""
        for smaller_db, larger_db in pairwise(np.copysign(_DIFFERENCES_DB, sign).tolist()):
            if (reached := self.of(listeners, larger_db)) >= power:
                powers = self.of(listeners, smaller_db), reached
                return float(np.interp(power, powers, (smaller_db, larger_db)))
        return None

    def _t_values(self, true_db: Floats, listeners: int, freedom: float) -> Floats:
        """The size of t for each study and pair. It is 0 where the model would give no difference."""
        covariance, (first, second) = self._precision.covariance(listeners), self._pairs.T
        errors = self._draws[:, 1:] @ np.linalg.cholesky(covariance).T
        srts_db, slope = true_db + errors[:, :-1], 1 + errors[:, -1:]
        variance = covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]
        # Each study estimates that variance, as χ² / df in Wilson and Hilferty's approximation. It never
        # finds less than the part that is due to the trials alone.
        ratio = (1 - 2 / (9 * freedom) + self._draws[:, :1] * np.sqrt(2 / (9 * freedom))) ** 3
        estimated = np.maximum(ratio * variance, variance - 2 * self._population.within_db**2 / listeners)
        in_range = self._in_range(srts_db)
        clearly_rises = slope > LEAST_SLOPE_SES * np.sqrt(covariance[-1, -1])
        t = np.abs(srts_db[:, second] - srts_db[:, first]) / np.sqrt(estimated)
        return np.where(clearly_rises & in_range[:, first] & in_range[:, second], t, 0)

    def _in_range(self, srts_db: Floats) -> NDArray[np.bool_]:
        return np.asarray((self._lowest_db <= srts_db) & (srts_db <= self._highest_db))
