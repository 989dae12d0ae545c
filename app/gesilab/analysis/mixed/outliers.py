"""Listeners who seem to type nonsense, items that nearly nobody gets, and conditions that level off."""

import numpy as np
from scipy.special import betainc, logsumexp, ndtr, ndtri, xlog1py, xlogy

from gesilab.analysis.mixed.answers import Mask
from gesilab.analysis.mixed.likelihood import probability, span_of
from gesilab.analysis.mixed.propagation import Solution
from gesilab.analysis.psychometric import Floats

_SOME_EVIDENCE, _STRONG_EVIDENCE = 3.0, 7.0  # logs of likelihood ratios: 20 and 1,100 to 1
_USUAL_SDS = 3.0
_SCORES = np.linspace(-4, 4, 17)  # of listeners, in SDs from the median
_LEAST_LISTENER_SD = 0.7  # in probit units
_MOST_HEARD_OF_NONSENSE = 0.75
_MOST_HEARD_OF_SUSPECT = 0.1
_SUSPECT_P = 0.005
_LEAST_SHORTFALL, _LEAST_SHORTFALL_SES = 0.1, 3.5


def nonsense_listeners(solution: Solution) -> Mask:
    """Those whose answers follow neither the SNR nor the words' difficulty.

    One constant chance of being right must explain their answers about as well as the model does, and far
    better than it would for any usual listener. So a poor listener who gains from a higher SNR stays.

    Lucky guesses blur that evidence. So where there are any, it is enough that mere guessing explains the
    answers about as well as the model does, and clearly better than being drawn from the others would.
    """
    answers, by = solution.answers, solution.answers.listener

    def log_likelihood(p: Floats) -> Floats:
        by_trial = xlogy(answers.n_correct, p) + xlog1py(answers.n_scored - answers.n_correct, -p)
        return by.sums(by_trial / solution.dispersion)

    def by_model(shift: Floats) -> Floats:
        margin = solution.margin + shift[by.level]
        return log_likelihood(probability(answers, solution.curve, margin, solution.variance))

    heard = answers.share_heard(by)
    constant = log_likelihood(answers.guess_rate + (1 - answers.guess_rate) * heard[by.level])
    as_fitted = by_model(np.zeros(by.size))
    listening = as_fitted > constant + _SOME_EVIDENCE

    advantage = by.means(_effects(solution, "listener"))
    median, better = np.quantile(advantage, [0.5, ndtr(1)])  # nonsense cannot widen the better half
    sd = max(better - median, _LEAST_LISTENER_SD)
    as_usual = by_model(np.maximum(median - _USUAL_SDS * sd - advantage, 0))
    nonsense = ~listening & (constant > as_usual + _STRONG_EVIDENCE) & (heard < _MOST_HEARD_OF_NONSENSE)

    guessing = log_likelihood(answers.guess_rate)
    may_guess = (by.sums(answers.guess_rate) > 0) & (as_fitted < guessing + _SOME_EVIDENCE)
    if may_guess.any():
        log_prior = -(_SCORES**2) / 2 - logsumexp(-(_SCORES**2) / 2)
        by_score = np.column_stack([by_model(median + score * sd - advantage) for score in _SCORES])
        nonsense |= may_guess & (guessing > logsumexp(by_score + log_prior, axis=1) + _SOME_EVIDENCE)
    return nonsense


def suspect_items(solution: Solution) -> Mask:
    """Those that at most a tenth of listeners get, and far fewer than would get an average item."""
    answers, by = solution.answers, solution.answers.item
    margin = solution.margin - _effects(solution, "item")
    average = probability(answers, solution.curve, margin, np.zeros(len(answers)))
    counts = answers.n_correct, answers.n_scored, answers.n_scored * average
    right, scored, expected = (by.sums(each / solution.dispersion) for each in counts)
    chance_of_so_few = betainc(scored - right + 1e-9, right + 1, 1 - expected / scored)
    return np.asarray((answers.share_heard(by) <= _MOST_HEARD_OF_SUSPECT) & (chance_of_so_few < _SUSPECT_P))


def conditions_that_level_off(solution: Solution) -> Mask:
    """Those whose scores stop rising well below the ceiling that their lapse rate gives.

    Each condition's residuals are regressed on what a higher lapse rate would change, apart from what
    its threshold and spread can. The standard error comes from the residuals themselves.
    """
    answers, curve = solution.answers, solution.curve
    p = probability(answers, curve, solution.margin, solution.variance)
    heard = (p - answers.guess_rate) / span_of(answers, curve)
    z, scale = ndtri(heard), np.sqrt(answers.n_scored / (p * (1 - p) * solution.dispersion))
    shortfall = scale * (p - answers.n_correct / answers.n_scored)
    by_curve = (scale * np.exp(-(z**2) / 2))[:, None] * np.vander(z, 2)

    def levels_off(own: Mask) -> bool:
        by_lapse = (scale * heard)[own]
        by_lapse -= by_curve[own] @ np.linalg.lstsq(by_curve[own], by_lapse)[0]
        parts = by_lapse * shortfall[own]
        least = _LEAST_SHORTFALL * by_lapse @ by_lapse, _LEAST_SHORTFALL_SES * np.sqrt(parts @ parts)
        return bool(parts.sum() > max(least))

    return np.array([levels_off(answers.condition.level == each) for each in range(answers.condition.size)])


def _effects(solution: Solution, name: str) -> Floats:
    """Each trial's effect of this kind."""
    term = solution.posterior.design.term(name)
    assert term
    return solution.effects[solution.posterior.design.place[term]][term.index]
