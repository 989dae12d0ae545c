"""The Gaussian posterior of crossed random effects, given a weight for each trial.

Its precision matrix is H = ZᵀWZ + P. Z picks each trial's effects, W holds the weights, and P is the prior's
precision. The largest term's part of H is block-diagonal, so it is eliminated first. That leaves a dense
matrix only as large as the other terms: with 2,000 listeners and 400 words, about 400 × 400.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy import linalg, sparse

from gesilab.analysis.psychometric import Floats
from gesilab.analysis.trials import Numbers

Variances = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Term:
    """A set of effects, of which each trial has one. They come in blocks that are independent of each other.

    An item is a block of one effect. A listener is a block with an effect for each condition.

    Attributes:
        index: For each trial, the number of its effect.
        patterns: By name, a matrix that is multiplied by that variance. Their sum is a block's covariance.
    """

    index: Numbers
    n_blocks: int
    patterns: Mapping[str, Floats]

    @property
    def width(self) -> int:
        return len(next(iter(self.patterns.values())))

    @property
    def size(self) -> int:
        return self.n_blocks * self.width

    def precision(self, variances: Variances) -> Floats:
        """The prior precision of one block."""
        return np.linalg.inv(np.sum([variances[name] * each for name, each in self.patterns.items()], axis=0))


class Design:
    """The terms, and where each one's effects lie in the vector of all effects. The largest comes first."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = sorted(terms, key=lambda term: -term.size)
        ends = list(accumulate(term.size for term in self.terms))
        self.size = ends[-1]
        self.random_terms = [term for term in self.terms if "condition" not in term.patterns]
        self.place = {term: slice(end - term.size, end) for term, end in zip(self.terms, ends, strict=True)}
        self.columns = np.column_stack([term.index + self.place[term].start for term in self.terms])
        starts = np.arange(0, self.columns.size + 1, len(self.terms))
        self.picks = sparse.csr_array(  # Z
            (np.ones(self.columns.size), self.columns.ravel(), starts), (len(self.columns), self.size)
        )

    def term(self, name: str) -> Term | None:
        """The term that has a variance of this name."""
        return next((term for term in self.terms if name in term.patterns), None)


class Posterior:
    """H⁻¹, in the pieces that the fit needs."""

    def __init__(self, design: Design, weights: Floats, variances: Variances) -> None:
        self.design, self.weights, self.variances = design, weights, variances
        first, *others = design.terms
        n_rest = design.size - first.size
        self._first_index, self._rest_index = first.index, design.columns[:, 1:].T - first.size

        def crossed(left: Iterable[Numbers], n_left: int) -> Floats:
            pairs = (one * n_rest + other for one in left for other in self._rest_index)
            return np.reshape(
                sum(np.bincount(pair, weights, n_left * n_rest) for pair in pairs), (-1, n_rest)
            )

        diagonal = np.bincount(first.index, weights, first.size).reshape(-1, first.width, 1)
        self._blocks = np.linalg.inv(diagonal * np.eye(first.width) + first.precision(variances))
        across = crossed([first.index], first.size)
        self._gain = self._times_blocks(across)
        prior = linalg.block_diag(*(np.kron(np.eye(t.n_blocks), t.precision(variances)) for t in others))
        schur = crossed(self._rest_index, n_rest) + prior - across.T @ self._gain
        self._rest_covariance = linalg.cho_solve(linalg.cho_factor(schur), np.eye(n_rest))
        self._cross_covariance = -self._gain @ self._rest_covariance
        cross, gain = (each.reshape(-1, first.width, n_rest) for each in (self._cross_covariance, self._gain))
        self._first_covariance = self._blocks - cross @ gain.transpose(0, 2, 1)

    def solve(self, right: Floats) -> Floats:
        """H⁻¹ times a matrix with a row for each effect."""
        first, rest = np.split(right, [len(self._gain)])
        rest = self._rest_covariance @ (rest - self._gain.T @ first)
        return np.vstack([self._times_blocks(first) - self._gain @ rest, rest])

    def effect_variances(self) -> Floats:
        """The diagonal of H⁻¹."""
        first = np.einsum("bii->bi", self._first_covariance).ravel()
        return np.concatenate([first, np.diag(self._rest_covariance)])

    def trial_variances(self) -> Floats:
        """For each trial, the variance of the sum of its effects."""
        total = self.effect_variances()[self._first_index]
        for one in self._rest_index:
            total += 2 * self._cross_covariance[self._first_index, one]
            for other in self._rest_index:
                total += self._rest_covariance[one, other]
        return total

    def squares(self, term: Term, effects: Floats) -> Floats:
        """For each of the term's variances, the sum of squares of these effects that it has to explain.

        If the effects are H⁻¹a, it is also the derivative of aᵀH⁻¹a with respect to that variance.
        """
        scaled = self._scaled(term, effects)
        return np.array([np.sum(scaled @ pattern * scaled) for pattern in term.patterns.values()])

    def expected_squares(self, term: Term) -> Floats:
        """The expected `squares` of the posterior means, if the variances are right."""
        return np.asarray(np.maximum(np.einsum("kii->k", self._learnt_by_variance(term)), 1e-9))

    def variance_information(self, term: Term) -> Floats:
        """The Fisher information of the term's variances, if its blocks have about equally many trials."""
        learnt = self._learnt_by_variance(term)
        return np.asarray(np.einsum("kij,lji->kl", learnt, learnt) / (2 * (term.n_blocks - 1)))

    def scatter(self, term: Term, means: Floats, solved: Floats) -> tuple[Floats, Floats]:
        """How much the term's blocks pull some estimates to and fro, and how much the variances would.

        Both are matrices of sums of squares and products. The estimates are Aᵀ `means`, and `solved` is H⁻¹A.
        """
        reach = np.stack([self._scaled(term, column) for column in solved.T], axis=-1)
        weights = np.linalg.pinv(self._learnt(term), 1e-6, hermitian=True) @ reach
        pulls = np.einsum("bik,bi->bk", weights, self._scaled(term, means))
        return pulls.T @ pulls, np.tensordot(weights, reach, ((0, 1), (0, 1)))

    def _scaled(self, term: Term, effects: Floats) -> Floats:
        """The term's effects, with a row for each block, times the prior precision."""
        blocks = effects[self.design.place[term]].reshape(term.n_blocks, term.width)
        return blocks @ term.precision(self.variances)

    def _learnt(self, term: Term) -> Floats:
        """For each block, the covariance that its `_scaled` means would have over many studies."""
        if term is self.design.terms[0]:
            covariances = self._first_covariance
        else:
            own = np.arange(self.design.size)[self.design.place[term]] - len(self._gain)
            own = own.reshape(term.n_blocks, term.width)
            covariances = self._rest_covariance[own[:, :, None], own[:, None, :]]
        precision = term.precision(self.variances)
        return np.asarray(precision - precision @ covariances @ precision)

    def _learnt_by_variance(self, term: Term) -> Floats:
        return np.asarray(self._learnt(term).sum(axis=0) @ np.array(list(term.patterns.values())))

    def _times_blocks(self, matrix: Floats) -> Floats:
        return (self._blocks @ matrix.reshape(*self._blocks.shape[:2], -1)).reshape(matrix.shape)
