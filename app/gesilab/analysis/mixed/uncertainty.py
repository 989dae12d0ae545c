"""What the doubt about the variances adds to standard errors, and their degrees of freedom."""

import numpy as np
from scipy import linalg

from gesilab.analysis.mixed.comparisons import POOLED_FREEDOM
from gesilab.analysis.mixed.effects import Posterior
from gesilab.analysis.mixed.propagation import Solution
from gesilab.analysis.psychometric import Floats


class Uncertainty:
    """The covariance of the conditions' SRTs, as it bears on any weighted sum of them.

    Listeners often differ more in one condition than in another, as when it depends on how loudly they
    listen. The model has one variance for all. So the listeners' share of an estimate's variance is moved
    towards how much they are seen to scatter: the further, the more listeners there are.
    """

    def __init__(self, solution: Solution, solved: Floats, covariance: Floats) -> None:
        """`covariance` is the model's own. `solved` is H⁻¹A, where the SRTs are Aᵀ times the effects."""
        self._posterior, self._solved, self._covariance = solution.posterior, solved, covariance
        listeners = solution.posterior.design.term("listener")
        assert listeners
        self._seen, self._expected = solution.posterior.scatter(listeners, solution.effects, solved)
        self._own_freedom = listeners.n_blocks - 1

    def standard_error(self, weights: Floats) -> tuple[float, float]:
        """That of one weighted sum, and its degrees of freedom."""
        variance, seen, expected = (
            float(weights @ each @ weights) for each in (self._covariance, self._seen, self._expected)
        )
        own, most = self._own_freedom, self._own_freedom + POOLED_FREEDOM
        share = min(expected * (own + 1) / own / variance, 1)
        excess = share * (seen / expected - 1) * own / most
        freedom = min(_satterthwaite(self._posterior, self._solved @ weights, variance), most)
        return float(np.sqrt(variance * (1 + excess))), freedom

    def independent(self, weights: Floats) -> Floats:
        """As many sums as `weights` has rows, which say the same together, and whose errors are unrelated."""
        moved = (self._seen - self._expected) * (self._own_freedom + 1) / (self._own_freedom + POOLED_FREEDOM)
        _, mixtures = linalg.eigh(weights @ moved @ weights.T, weights @ self._covariance @ weights.T)
        return np.asarray(mixtures.T @ weights)

    def overstatement(self, count: int) -> float:
        """By what factor an F of so many sums is too large, because their covariance is partly estimated.

        This is Hotelling's factor to first order, for the weight that the listeners' own scatter has.
        """
        return 1 + (count - 1) * self._own_freedom / (self._own_freedom + POOLED_FREEDOM) ** 2


def unseen_listener_variance(solution: Solution, freedom: int) -> float:
    """What to add to the variance of each listener's effect, if listeners seem hardly to differ.

    Their SRTs are then all drawn to the group's, but the data cannot rule out a variance as large as its own
    standard error. With a larger variance than that, nothing is added.
    """
    posterior = solution.posterior
    noise = 1 / float(np.median(solution.answers.cell.sums(posterior.weights)))
    found = posterior.variances["listener"] + posterior.variances.get("listener_by_condition", 0)
    possible = max(found, noise * (2 / freedom) ** 0.5)
    return float(noise * (possible / (possible + noise) - found / (found + noise)))


def _satterthwaite(posterior: Posterior, solved: Floats, variance: float) -> float:
    doubt = 1e-6 * variance**2  # the variance of that variance
    for term in posterior.design.random_terms:
        gradient = posterior.squares(term, solved)
        doubt += float(gradient @ np.linalg.pinv(posterior.variance_information(term)) @ gradient)
    return max(float(2 * variance**2 / doubt), 1)
