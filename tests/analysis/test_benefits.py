"""Conditions that cross are compared within their noise, and so are their benefits."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.benefits import ROLES, STANDARD, fitted
from gesilab.analysis.crossing import Role, processing_names
from gesilab.analysis.mixed.estimates import holm
from gesilab.analysis.mixed.fit import fit_model
from gesilab.report.mixed import text

BENEFITS_DB = [0, 2, -2, 4, 2, -2]  # of a, b and c in babble, and then in steady noise
UNEQUAL = replace(STANDARD, srts_db=(5, 5, 3, 7, 3, -1, 1, 5))


@pytest.fixture(scope="module")
def fit():
    return fitted(UNEQUAL, 40, np.random.default_rng(0))


def with_roles(roles, population=UNEQUAL):
    rows, listener, names = population.draw(12, np.random.default_rng(0)).table
    return fit_model(rows, listener, names._replace(conditions=list(roles)), roles=roles)


def test_a_benefit_is_positive_if_the_srt_is_lower_than_the_references_in_the_same_noise(fit):
    assert [(each.condition, each.reference) for each in fit.differences] == [
        (f"{algorithm}-{noise}", f"unprocessed-{noise}")
        for noise in ("babble", "steady")
        for algorithm in "abc"
    ]
    assert [each.estimate.value_db for each in fit.benefits] == pytest.approx(BENEFITS_DB, abs=0.7)
    assert [each.p_holm for each in fit.benefits] == holm([each.p for each in fit.differences])
    for benefit, difference in zip(fit.benefits, fit.differences, strict=True):
        assert benefit.estimate.ci_low_db == -difference.estimate.ci_high_db < benefit.estimate.value_db


def test_only_the_benefit_that_depends_on_the_noise_is_found_to(fit):
    noises, processings = fit.benefit_comparisons

    assert [(each.condition, each.other) for each in noises.differences] == [
        (f"{algorithm}-steady", f"{algorithm}-babble") for algorithm in "abc"
    ]
    assert [each.estimate.value_db for each in noises.differences] == pytest.approx([4, 0, 0], abs=1)
    assert [each.p_holm < 0.05 for each in noises.differences] == [True, False, False]
    found_db = [each.estimate.value_db for each in processings.differences]
    assert found_db == pytest.approx([2, -2, -4, -2, -6, -4], abs=1)
    assert (noises.test.numerator_df, processings.test.numerator_df) == (3, 4)
    assert "that of a-steady, which lowers the SRT by" in text.answer(fit)
    assert "3 are significantly better than the reference in the same noise" in text.answer(fit)
    assert "and 2 are significantly worse." in text.answer(fit)
    assert "differ between noises (p < 0.001) and differ within a noise (p < 0.001)" in text.answer(fit)


def test_the_joint_test_does_not_depend_on_the_order_of_the_conditions():
    rows, listener, names = STANDARD.draw(12, np.random.default_rng(1)).table
    mirrored = rows.copy()
    mirrored["condition"] = len(ROLES) - 1 - rows["condition"]
    one, other = (
        fit_model(each, listener, names._replace(conditions=list(order)), roles=ROLES).benefit_comparisons
        for each, order in ((rows, ROLES), (mirrored, reversed(ROLES)))
    )
    assert [each.test.p for each in one] == pytest.approx([each.test.p for each in other], rel=1e-3)


def test_the_joint_test_of_one_difference_is_its_t_test():
    roles = {name: role for name, role in ROLES.items() if role.processing in ("unprocessed", "a")}
    (noises,) = with_roles(roles, replace(STANDARD, srts_db=(5, 3, 3, 2))).benefit_comparisons

    assert noises.test.p == pytest.approx(noises.differences[0].p)


def test_a_condition_without_an_srt_is_left_out_of_the_joint_tests():
    found = with_roles(ROLES, replace(STANDARD, srts_db=(5, 40, 3, 3, 3, 1, 1, 1)))

    assert [bool(each.estimate.reason) for each in found.benefits] == [True] + [False] * 5
    assert [each.test.numerator_df for each in found.benefit_comparisons] == [2, 3]
    assert text.answer(found).endswith("there is no estimate for a-babble.")


def test_a_hearing_loss_that_is_a_reference_is_not_compared_with_the_algorithms():
    references = {"plain": None, "a": "plain", "loss": "plain", "a-loss": "loss", "b-loss": "loss"}
    roles = {name: Role("babble", name, reference) for name, reference in references.items()}
    (processings,) = with_roles(roles, replace(STANDARD, srts_db=(2, 1, 6, 4, 4))).benefit_comparisons

    assert [(each.condition, each.other) for each in processings.differences] == [("b-loss", "a-loss")]


@pytest.mark.parametrize(
    ("names", "processings"),
    [
        ("unprocessed nr ssn nr-ssn", "unprocessed nr unprocessed nr"),
        ("B_off B_on off_Steady on_Steady", "off on off on"),
        ("babble babble+nr steady steady+dnn", "unprocessed nr unprocessed dnn"),
        ("x-1-2 x-2-1 y-a y-b", "x-1-2 x-2-1 a b"),
    ],
)
def test_counterparts_are_known_by_their_names_without_the_noise(names, processings):
    noises = dict(zip(names.split(), ["babble", "babble", "steady", "steady"], strict=True))

    assert list(processing_names(noises).values()) == processings.split()
