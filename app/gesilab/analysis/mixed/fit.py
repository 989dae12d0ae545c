"""Fitting the mixed model to a table of trials."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np

from gesilab.analysis.crossing import Roles
from gesilab.analysis.mixed import outliers, propagation
from gesilab.analysis.mixed.answers import Answers, Mask
from gesilab.analysis.mixed.benefits import benefits_of, compare_benefits
from gesilab.analysis.mixed.comparisons import compared_pairs
from gesilab.analysis.mixed.effects import Design
from gesilab.analysis.mixed.estimates import LEAST_SLOPE_SES, NO_RISE, Estimates, holm_of_tested
from gesilab.analysis.mixed.parameters import SLOPE, TRIAL_VARIANCE, Parameters, most_lapses
from gesilab.analysis.mixed.propagation import LEAST_VARIANCE, Solution
from gesilab.analysis.mixed.result import (
    GUESSES,
    ConditionFit,
    Difference,
    Effect,
    Estimate,
    ItemFit,
    ListenerFit,
    ModelFit,
)
from gesilab.analysis.mixed.terms import design_for
from gesilab.analysis.trials import Numbers, Rows

NONSENSE = "left out: their answers are no better at higher SNRs or for easier words"
TOO_FEW_TRIALS = "there are too few trials to tell how the scores rise with the SNR"

_SHALLOW_SLOPE = 0.125  # per dB: a σ of 8 dB
_TAKEN_UP_DB = 1.0  # how far above the others' a listener's SNRs are, if a track took them up
_MOST_MATRIX_ENTRIES = 30_000_000  # all effects × those outside the largest term: about 1 GB in all


class Names(NamedTuple):
    """What the numbers in a table of trials stand for."""

    listeners: Sequence[str]
    conditions: Sequence[str]
    items: Sequence[str]


class _NoModel(Exception):
    """The data cannot be fitted, for the reason given."""


def fit_model(
    rows: Rows,
    listener: Numbers,
    names: Names,
    *,
    roles: Roles | None = None,
    lapse: float | None = None,
    one_spread: bool = False,
) -> ModelFit:
    """Fit all listeners and items together. Data that cannot be fitted give a reason, not an error.

    Args:
        rows: The trials, as an array of `TRIAL`. Those that are not `counted` are ignored.
        listener: For each row, the number of its listener.
        roles: If the conditions cross, each is compared with its own reference, and so are the benefits.
        lapse: The lapse rate. By default it is estimated.
        one_spread: Whether all conditions have the same σ.
    """
    used = rows["counted"] & (rows["n_scored"] > 0)
    left_out = np.zeros_like(used)
    try:
        solution = _solve(Answers.of(rows[used], listener[used]), lapse, one_spread)
        nonsense = solution.answers.listener.levels[_nonsense(solution)]
        if len(nonsense):
            left_out = used & np.isin(listener, nonsense)
            used &= ~left_out
            del solution
            solution = _solve(Answers.of(rows[used], listener[used]), lapse, one_spread)
        if lapse is None and (low := outliers.conditions_that_level_off(solution)).any():
            answers = solution.answers
            del solution
            solution = _solve(answers, lapse, one_spread, own_lapse=low)
        if not _rises(solution):  # even without them, so there is no curve to judge anyone by
            used, left_out = used | left_out, np.zeros_like(used)
        _check(solution)
    except _NoModel as error:
        found = ModelFit(reason=str(error))
    else:
        found = _described(solution, names, roles or {})
        cells = np.unique(np.column_stack([listener, rows["condition"]])[left_out], axis=0)
        why = GUESSES if rows["guess_rate"][left_out].any() else NONSENSE
        found.listeners.extend(
            ListenerFit(names.listeners[who], names.conditions[where], Estimate(reason=why))
            for who, where in cells
        )
    return replace(
        found,
        n_listeners=len(np.unique(listener[used])),
        n_trials=int(used.sum()),
        left_out=[names.listeners[number] for number in np.unique(listener[left_out])],
    )


def _solve(
    answers: Answers, lapse: float | None, one_spread: bool, own_lapse: Mask | bool = False
) -> Solution:
    if not answers.varies_within_a_condition(answers.listener):
        raise _NoModel("it takes at least two listeners in the same condition")
    if np.abs(answers.centred_snr_db).max() < 1e-6:
        raise _NoModel("each condition was heard at only one SNR")
    if (answers.share_heard(answers.condition) == 1).all():
        raise _NoModel("every answer is right")
    if answers.at_chance(answers.condition).all():
        raise _NoModel("the answers are no better than guesses")
    if lapse is not None and not 0 <= lapse <= most_lapses(answers):
        raise _NoModel(f"the lapse rate must be between 0 and {most_lapses(answers):.3g}")
    design = design_for(answers)
    if design.size * (design.size - design.terms[0].size) > _MOST_MATRIX_ENTRIES:
        raise _NoModel("there are too many items together with so many listeners and conditions")
    parameters = Parameters(answers, lapse, one_spread, np.broadcast_to(own_lapse, answers.condition.size))
    solution = propagation.solve(answers, design, parameters)
    if not solution.settled and (items := design.term("item")):
        # A few trials of each item can fit ever larger offsets and a steeper curve equally well.
        solution = propagation.solve(answers, Design(t for t in design.terms if t is not items), parameters)
    return solution


def _nonsense(solution: Solution) -> Mask:
    """Tracks take guessers to the highest SNRs, where a few can flatten the curve that judges them."""
    found, answers = outliers.nonsense_listeners(solution), solution.answers
    if _rises(solution) or not answers.guess_rate.any():
        return found
    at_chance = answers.at_chance(answers.listener)
    taken_up = answers.listener.means(answers.centred_snr_db) > _TAKEN_UP_DB
    return found | (at_chance & taken_up) if at_chance.mean() < 0.5 else found


def _rises(solution: Solution) -> bool:
    """Guesses can hide how steep a steep curve is. The scores themselves then show that it rises."""
    slope, answers = solution.curve.slope, solution.answers
    if not slope < LEAST_SLOPE_SES * _slope_se(solution):
        return True
    return bool(answers.guess_rate.any() and slope > 0 and answers.rises_by(LEAST_SLOPE_SES, together=True))


def _slope_se(solution: Solution) -> float:
    return float(np.sqrt(solution.covariance[SLOPE, SLOPE]))


def _check(solution: Solution) -> None:
    if not _rises(solution):
        may_rise = solution.curve.slope + 2 * _slope_se(solution) > _SHALLOW_SLOPE
        raise _NoModel(TOO_FEW_TRIALS if may_rise and solution.answers.guess_rate.any() else NO_RISE)
    if not solution.settled:
        raise _NoModel("the data are too few or too irregular for the fit to settle")


def _described(solution: Solution, names: Names, roles: Roles) -> ModelFit:
    answers, curve, estimates = solution.answers, solution.curve, Estimates(solution)
    conditions = [names.conditions[number] for number in answers.condition.levels]
    listener, condition = np.divmod(answers.cell.levels, answers.condition.size)
    variances, own_lapse = dict(solution.posterior.variances), solution.parameters.own_lapse
    if solution.parameters.estimated[TRIAL_VARIANCE]:
        variances["trial"] = curve.trial_variance
    differences = _differences(estimates, conditions, roles)
    benefits = benefits_of(differences, roles) if roles else []
    return ModelFit(
        conditions=[
            ConditionFit(name, srt, None if srt.reason else spread_db, count, lapse if own else None)
            for name, srt, spread_db, count, lapse, own in zip(
                conditions,
                estimates.conditions(),
                (curve.widths / curve.slope).tolist(),
                np.bincount(condition).tolist(),
                curve.lapses.tolist(),
                own_lapse,
                strict=True,
            )
        ],
        differences=differences,
        benefits=benefits,
        benefit_comparisons=compare_benefits(estimates, conditions, benefits, roles),
        listeners=[
            ListenerFit(names.listeners[who], conditions[where], srt)
            for who, where, srt in zip(
                answers.listener.levels[listener], condition, estimates.cells(), strict=True
            )
        ],
        items=_items(solution, names),
        sds_db={
            name: float(np.sqrt(variances[name]) / curve.slope) if variances[name] > LEAST_VARIANCE else 0.0
            for name in get_args(Effect)
            if name in variances
        },
        lapse=next(iter(curve.lapses[~own_lapse].tolist()), None),
    )


def _differences(estimates: Estimates, conditions: list[str], roles: Roles) -> list[Difference]:
    found = [
        Difference(conditions[at], conditions[reference], *estimates.difference(at, reference))
        for reference, at in compared_pairs(conditions, roles)
    ]
    corrected = holm_of_tested([each.p for each in found])
    return [replace(each, p_holm=p_holm) for each, p_holm in zip(found, corrected, strict=True)]


def _items(solution: Solution, names: Names) -> list[ItemFit]:
    answers, design = solution.answers, solution.posterior.design
    if (term := design.term("item")) is None:
        return []
    effects, variances = (
        x[design.place[term]] for x in (solution.effects, solution.posterior.effect_variances())
    )
    columns = (
        [names.items[number] for number in answers.item.levels],
        ((effects.mean() - effects) / solution.curve.slope).tolist(),
        (np.sqrt(variances) / solution.curve.slope).tolist(),
        answers.item.sums(answers.n_correct).astype(int).tolist(),
        answers.item.sums(answers.n_scored).astype(int).tolist(),
        outliers.suspect_items(solution).tolist(),
    )
    return sorted(map(ItemFit, *columns), key=lambda item: -item.offset_db)
