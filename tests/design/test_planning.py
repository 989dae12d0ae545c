"""The power of a design, and the plan that follows from it. benchmarks/power.py holds the full check."""

import random

import numpy as np
import pytest
from scipy import stats

from gesilab.analysis.mixed.result import ConditionFit, Estimate, ModelFit
from gesilab.analysis.task import Answering, Task
from gesilab.design.conditions import Condition
from gesilab.design.editing.presets import PRESETS
from gesilab.design.planning.cost import Cost, Money, Pace
from gesilab.design.planning.plan import answer, plan
from gesilab.design.planning.power import Power
from gesilab.design.planning.precision import Precision
from gesilab.design.planning.question import Stated, ask
from gesilab.design.settings import Design, StudySettings
from gesilab.errors import Refusal
from gesilab.report import plan as text


def study(conditions="ab", **design):
    named = [Condition(name=each) for each in conditions]
    return StudySettings(name="new", conditions=named, design=Design(**{"words_per_cell": 10} | design))


def power(settings, **stated):
    question = ask(settings, Stated(**stated))
    return Power(settings, question.population, question.condition)


def t_test_power(freedom, noncentrality, level=0.05):
    return stats.nct.sf(stats.t.isf(level / 2, freedom), freedom, noncentrality)


def test_with_many_words_it_is_the_power_of_a_paired_t_test():
    settings = study(words_per_cell=100, procedure="adaptive")
    found = power(settings, effect_db=4, effect_sd_db=4, item_sd_db=0, spread_db=1)
    for n in (6, 10, 15):
        assert found.of(n) == pytest.approx(t_test_power(n - 1, np.sqrt(n)), abs=0.015)


def test_the_variance_of_a_difference_is_that_of_a_probit_at_its_midpoint():
    settings = study(snrs_db=(2.9, 3.1), words_per_cell=50)
    alike = ask(settings, Stated(effect_db=0.01, effect_sd_db=0, between_db=0, item_sd_db=0)).population
    variance = [1, -1, 0] @ Precision(settings, alike, (0, 1)).covariance(50) @ [1, -1, 0]
    assert variance == pytest.approx(2 * np.pi / 2 * 3**2 / 0.98**2 / (50 * 100), rel=0.02)


def test_holms_correction_costs_nothing_when_the_other_differences_are_plain():
    four = study("abcd", procedure="adaptive", words_per_cell=100)
    stated = {"effect_db": 3, "effect_sd_db": 4, "item_sd_db": 0, "spread_db": 1}
    alike = power(four, **stated).of(20)
    apart = power(four, **stated, srts_db={"a": 0, "b": 3, "c": -9, "d": 11}).of(20)
    at_level = {tests: t_test_power(19 + 4, 3 / 4 * np.sqrt(20), 0.05 / tests) for tests in (1, 4, 6)}
    assert apart == pytest.approx(at_level[1], abs=0.015)
    assert at_level[6] < alike < at_level[4]  # b is among the first three of six to be tested


def test_srts_off_the_centre_cost_a_fixed_design_listeners_but_not_an_adaptive_one():
    centre, edge, beyond = (plan(ask(study(), Stated(srts_db={"a": each}))) for each in (3, 11, 16))
    assert edge.own.needed[0.8] > 1.3 * centre.own.needed[0.8]
    assert edge.other.needed[0.8] == pytest.approx(centre.other.needed[0.8], abs=1)
    assert beyond.own.needed == {0.8: None, 0.9: None} and beyond.other.needed[0.8]
    assert "too far outside its SNRs, which are −3 to 9 dB" in text.answer(beyond)


def test_the_fixed_design_beside_an_adaptive_study_has_its_other_steps_and_snrs_around_the_srts():
    settings = study(procedure="adaptive", tone_pips=False, practice_words=0)
    found = plan(ask(settings, Stated(effect_db=2, srts_db={"a": -9})))
    assert found.other.cost.minutes == 23  # 200 words of 6 s, reading and the headphone check
    assert found.other.settings.design.snrs_db == (-14, -11, -8, -5, -2)


def test_there_is_no_power_where_the_model_would_find_no_slope():
    assert power(study(snrs_db=(2.9, 3.1)), effect_db=3).of(20) < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_the_extremes_of_every_input_give_a_plan(seed):
    pick = random.Random(seed).choice
    stated = Stated(
        effect_db=pick([-0.01, 20]),
        effect_sd_db=pick([0, 14]),
        between_db=pick([0, 10]),
        item_sd_db=pick([0, 10]),
        spread_db=pick([0.5, 30]),
        srts_db={"a": pick([-29, 3, 30])},
        budget=pick([0, 1e12]),
    )
    found = plan(ask(study(procedure=pick(["fixed", "adaptive"]), words_per_cell=2), stated))
    assert all(0 <= power <= 1 for option in found.options for power in option.curve.values())
    assert "nan" not in f"{text.answer(found)}{text.table(found)}"


def test_a_budget_detects_what_its_listeners_were_planned_for():
    pace = Pace("old", 12, median_minutes=15, expected_minutes=10)
    needed = plan(ask(study(), Stated(hourly_pay=10, fee_pct=50), pace=pace)).own
    assert needed.cost.each == needed.cost.minutes / 4
    assert needed.cost.minutes == pytest.approx(1.5 * 18, abs=1)
    budget = needed.needed[0.8] * needed.cost.each
    bought = plan(ask(study(), Stated(effect_db=2, hourly_pay=10, fee_pct=50, budget=budget), pace=pace)).own
    assert bought.affordable.listeners == needed.needed[0.8]
    assert bought.affordable.detectable_db == pytest.approx(1, abs=0.03)


def test_a_study_of_one_condition_has_its_minutes_and_cost():
    found = answer(PRESETS["quick"].settings("quick"), Stated(hourly_pay=12, fee_pct=25, budget=101))
    assert text.answer(found) == (
        "Each listener takes 5 minutes and costs 1.25. A budget of 101 pays for 80 listeners."
    )


def test_a_studys_own_pace_gives_its_real_minutes():
    pace = Pace("quick", 12, median_minutes=20, expected_minutes=329 / 60)
    assert Cost(PRESETS["quick"].settings("quick"), Money(), pace).minutes == 20


def test_what_is_stated_comes_before_what_a_study_found():
    fits = [ConditionFit(name, Estimate(srt), 4, 30) for name, srt in {"a": 1, "b": 6, "c": 0.5}.items()]
    model = ModelFit(n_listeners=30, conditions=fits, sds_db={"listener": 1.5, "listener_by_condition": 2})
    question = ask(study("abc"), Stated(between_db=1), model)
    population = question.population
    assert question.condition == "c" and population.srts_db == {"a": 1, "b": 6, "c": 0}
    assert (population.between_db, population.within_db) == (1, 2)
    assert (population.item_sd_db, population.spread_db) == (3, 4)
    assert question.supplied == {"within_db", "spread_db"}


def test_a_plan_names_a_condition_that_levelled_off_in_the_study_that_it_draws_on():
    fits = [ConditionFit("a", Estimate(1), 3, 30), ConditionFit("b", Estimate(2), 3, 30, own_lapse=0.3)]
    found = answer(study("ab"), Stated(source="earlier"), ModelFit(n_listeners=30, conditions=fits))
    assert "Its scores level off in b," in " ".join(text.assumptions(found))


@pytest.mark.parametrize(
    ("conditions", "stated", "says"),
    [
        ("a", {"fee_pct": -1}, "The fee in percent"),
        ("ab", {"effect_db": 0}, "size of the difference"),
        ("ab", {"effect_sd_db": np.nan}, "SD of the difference"),
        ("ab", {"condition": "a"}, "must be one of: b"),
        ("ab", {"srts_db": {"z": 1}}, "no condition named 'z'"),
        ("ab", {"budget": 100, "hourly_pay": 0}, "hourly pay of at least"),
        ("ab", {"budget": np.inf}, "The budget must be"),
    ],
)
def test_an_impossible_question_is_refused(conditions, stated, says):
    with pytest.raises(Refusal, match=says):
        answer(study(conditions), Stated(**stated))


def test_a_condition_in_another_noise_is_planned_against_its_own_reference():
    steady = [{"name": "ssn", "masker": "speech-shaped", "snrs_db": [-18, -15, -12, -9, -6]}]
    settings = StudySettings(**study().model_dump() | {"extra_noises": steady})
    found, in_babble = plan(ask(settings, Stated(condition="b-ssn"))), power(settings)

    assert found.question.population.srts_db == {"a": 3, "b": 3, "a-ssn": -12, "b-ssn": -11}
    assert found.own.needed[0.8] == pytest.approx(in_babble.listeners_for(0.8), rel=0.1)
    assert text.table(found)["SNRs"][0] == "−18 to −6 dB"
    assert "Holm’s correction for 2 differences" in " ".join(text.assumptions(found))
    with pytest.raises(Refusal, match="with its reference must be one of: b, b-ssn"):
        ask(settings, Stated(condition="a-ssn"))


@pytest.mark.parametrize(
    ("task", "trial_sd_db", "worth"),
    [(Task(5), 0, 5), (Task(5), 3, 5 / (1 + 4 / 3) / 2), (Task(1, 0.5), 0, 1 / 3)],
)
def test_a_trial_at_the_srt_is_worth_so_many_words(task, trial_sd_db, worth):
    """A shared SD equal to the spread doubles the curve's variance, and correlates keywords by a third."""
    population = ask(study(), Stated(trial_sd_db=trial_sd_db)).population
    assert population.information(0, 0, 0, task) / population.information(0, 0, 0) == pytest.approx(
        worth, rel=0.05
    )


def test_a_plan_allows_for_keywords_guessing_and_the_time_that_an_item_takes():
    settings, stated = study(words_per_cell=4), Stated(effect_db=2)
    words = answer(settings, stated)
    sentences = answer(settings, stated, answering=Answering("sentence", "keyword", Task(5)), item_s=15)
    rhymes = answer(settings, stated, answering=Answering("item", "choice", Task(1, 0.5)))
    assert sentences.own.needed[0.8] < words.own.needed[0.8] < rhymes.own.needed[0.8]
    assert sentences.own.cost.minutes - words.own.cost.minutes == pytest.approx(10 * 50 / 60, abs=1)
    assert text.table(sentences)["Sentences for each listener"] == ["40", "40"]
    assert "A guess is right 50% of the time." in " ".join(text.assumptions(rhymes))
