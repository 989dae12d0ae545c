"""Each condition's benefit over the reference in its own noise, and whether the benefits differ."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from gesilab.analysis.crossing import Roles
from gesilab.analysis.mixed.comparisons import pairs_among
from gesilab.analysis.mixed.estimates import Estimates, holm_of_tested
from gesilab.analysis.mixed.result import (
    Benefit,
    BenefitComparison,
    BenefitDifference,
    Between,
    Difference,
    Estimate,
)
from gesilab.analysis.psychometric import Floats

_NO_BENEFIT = "one of the two has no estimate"


def benefits_of(differences: Sequence[Difference], roles: Roles) -> list[Benefit]:
    """The differences from the references, with the sign by which more is better."""
    return [
        Benefit(*roles[each.condition][:2], **vars(replace(each, estimate=each.estimate.negated())))
        for each in differences
    ]


def compare_benefits(
    estimates: Estimates, conditions: list[str], benefits: Sequence[Benefit], roles: Roles
) -> list[BenefitComparison]:
    """The comparison between noises and that between kinds of processing, where there is one to make."""
    unit = dict(zip(conditions, np.eye(len(conditions)), strict=True))
    weights = {each.condition: unit[each.reference] - unit[each.condition] for each in benefits}
    return [
        _compared(between, groups, estimates, weights)
        for between in get_args(Between)
        if (groups := _groups(between, benefits, roles))
    ]


def _groups(between: Between, benefits: Sequence[Benefit], roles: Roles) -> list[list[Benefit]]:
    """The sets of benefits that differ in nothing but their noise, or in nothing but their processing.

    A simulated hearing loss that is itself the reference of an algorithm is in none, since its effect would
    pass for a difference between the algorithms.
    """
    references, groups = {each.reference for each in benefits}, defaultdict(list)
    for each in benefits:
        if each.condition not in references:
            shared = each.processing if between == "noises" else each.noise
            groups[shared, roles[each.reference].processing].append(each)
    return [group for group in groups.values() if len(group) > 1]


def _compared(
    between: Between, groups: list[list[Benefit]], estimates: Estimates, weights: dict[str, Floats]
) -> BenefitComparison:
    def minus(one: Benefit, other: Benefit) -> Floats:
        return weights[one.condition] - weights[other.condition]

    def difference(one: Benefit, other: Benefit) -> BenefitDifference:
        if one.estimate.reason or other.estimate.reason:
            return BenefitDifference(one.condition, other.condition, Estimate(reason=_NO_BENEFIT))
        return BenefitDifference(one.condition, other.condition, *estimates.combined(minus(one, other)))

    found = [difference(group[at], group[first]) for group in groups for first, at in pairs_among(len(group))]
    corrected = holm_of_tested([each.p for each in found])
    estimated = ([each for each in group if not each.estimate.reason] for group in groups)
    independent = [minus(each, group[0]) for group in estimated for each in group[1:]]
    return BenefitComparison(
        between,
        [replace(each, p_holm=p_holm) for each, p_holm in zip(found, corrected, strict=True)],
        estimates.joint_test(np.array(independent)) if independent else None,
    )
