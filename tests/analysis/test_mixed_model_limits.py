"""Thin or extreme data give a sound answer or a reason."""

import numpy as np
import pytest

from benchmarks.mixed_population import Population
from gesilab.analysis.mixed.estimates import ABOVE_RANGE, BELOW_RANGE, LEVELS_OFF, NO_RISE
from gesilab.analysis.mixed.fit import TOO_FEW_TRIALS, fit_model
from gesilab.analysis.mixed.result import GUESSES
from gesilab.report.mixed.text import methods, warnings


def draw(n_listeners, **population):
    return Population(**{"srts_db": (2, 4), **population}).draw(n_listeners, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("column", "change", "reason"),
    [
        ("counted", lambda rows: False, "at least two listeners"),
        ("n_correct", lambda rows: 1, "every answer is right"),
        ("n_correct", lambda rows: 0, "no better than guesses"),
        ("snr_db", lambda rows: rows["condition"], "only one SNR"),
        ("snr_db", lambda rows: -rows["snr_db"], "do not clearly rise"),
        (
            "n_correct",
            lambda rows: np.random.default_rng(0).integers(2, size=len(rows)),
            "do not clearly rise",
        ),
    ],
)
def test_data_that_hold_no_srt_give_a_reason(column, change, reason):
    rows, listener, names = draw(6).table
    rows[column] = change(rows)

    fit = fit_model(rows, listener, names)

    assert reason in fit.reason
    assert fit.conditions == fit.differences == fit.listeners == fit.items == []


def rhyme_test(n_listeners, n_items, seed):
    population = Population((-10, -6), (-16, -12, -8, -4, 0), n_items // 10, guess_rate=0.5)
    return population.draw(n_listeners, np.random.default_rng(seed)).table


def test_a_short_rhyme_test_has_a_model_unless_its_trials_are_too_few():
    fits = [fit_model(*rhyme_test(5, 20, seed)) for seed in range(20)]

    assert {fit.reason for fit in fits} == {None, TOO_FEW_TRIALS}
    assert sum(fit.reason is None for fit in fits) >= 12


def test_a_rhyme_test_whose_scores_fall_is_not_said_to_be_too_short():
    rows, listener, names = rhyme_test(10, 60, 0)
    rows["snr_db"] *= -1

    assert fit_model(rows, listener, names).reason == NO_RISE


def test_a_guesser_is_left_out_with_a_reason_that_allows_for_poor_hearing():
    rows, listener, names = rhyme_test(10, 120, 0)
    rows["n_correct"][listener == 0] = np.arange(120) % 2

    fit = fit_model(rows, listener, names)

    assert {each.listener for each in fit.listeners if each.srt.reason == GUESSES} == {"L0"}
    assert "guesses or nonsense: L0. Someone who tried" in warnings(fit)[0]
    assert "1 listener whose answers looked like guesses" in methods(fit)


def test_one_listener_is_too_few():
    assert "at least two listeners" in fit_model(*draw(1).table).reason


def test_conditions_at_floor_and_ceiling_get_reasons_and_spare_the_others():
    drawn = draw(12, srts_db=(2, 4, 35, -30))

    fit = fit_model(*drawn.table)

    assert [each.srt.reason for each in fit.conditions] == [None, None, ABOVE_RANGE, BELOW_RANGE]
    assert [each.p_holm is not None for each in fit.differences] == [True] + [False] * 5
    true_db = np.diff(drawn.srts_db.mean(axis=0))[0]
    assert fit.differences[0].estimate.value_db == pytest.approx(true_db, abs=0.6)
    assert all(each.srt.value_db is None for each in fit.listeners if each.condition in ("C2", "C3"))


@pytest.mark.parametrize("change", [np.negative, np.random.default_rng(0).permutation])
def test_a_condition_whose_scores_fall_or_stay_flat_gets_a_reason_but_a_shallow_one_does_not(change):
    rows, listener, names = draw(8, srts_db=(2, 3, 3)).table
    rows["snr_db"][rows["condition"] == 1] *= 5
    rows["snr_db"][rows["condition"] == 2] = change(rows["snr_db"][rows["condition"] == 2])

    fit = fit_model(rows, listener, names)

    assert [each.srt.reason for each in fit.conditions] == [None, None, NO_RISE]
    assert [each.p is not None for each in fit.differences] == [True, False, False]
    assert {each.srt.reason for each in fit.listeners if each.condition == "C2"} == {NO_RISE}


def test_a_condition_that_levels_off_gets_a_lapse_rate_of_its_own():
    drawn = draw(10, snrs_db=(-6, 0, 6, 12, 18), lapse=(0.02, 0.3))

    fit = fit_model(*drawn.table)

    assert [each.own_lapse for each in fit.conditions] == [None, pytest.approx(0.3, abs=0.04)]
    assert [each.srt.value_db for each in fit.conditions] == pytest.approx(
        drawn.srts_db.mean(axis=0), abs=0.6
    )
    assert "The scores in C1 level off" in warnings(fit)[-1]
    assert f"in C1 and {fit.lapse:.1%} elsewhere" in methods(fit)
    assert [each.srt.reason for each in fit_model(*drawn.table, lapse=0.02).conditions] == [None, LEVELS_OFF]


def test_a_condition_that_levels_off_at_half_has_no_srt():
    rows, listener, names = draw(10, snrs_db=(-6, 0, 6, 12, 18)).table
    rows["n_correct"][(rows["condition"] == 1) & (np.random.default_rng(0).random(len(rows)) < 0.5)] = 0

    first, second = fit_model(rows, listener, names).conditions

    assert first.srt.reason is None and second.srt.value_db is None


def test_listeners_who_seem_alike_by_chance_have_intervals_that_cover_their_srts():
    covered = []
    for seed in range(12):
        population = Population(srts_db=(2,), between_db=0.8, within_db=0, words_per_cell=4)
        drawn = population.draw(8, np.random.default_rng(seed))
        fit = fit_model(*drawn.table)
        if fit.sds_db["listener"] < 0.3:
            pairs = zip(fit.listeners, drawn.srts_db[:, 0], strict=True)
            covered += [each.srt.ci_low_db < true_db < each.srt.ci_high_db for each, true_db in pairs]

    assert len(covered) >= 24 and np.mean(covered) > 0.92


def test_variances_of_zero_are_found_to_be_small():
    fit = fit_model(*draw(20, between_db=0, within_db=0, item_sd_db=0).table)

    assert min(fit.sds_db.values()) == 0 and max(fit.sds_db.values()) < 0.6
    for each, true_db in zip(fit.conditions, (2, 4), strict=True):
        assert each.srt.ci_low_db < true_db < each.srt.ci_high_db


def test_items_whose_offsets_do_not_settle_are_left_out_of_the_model():
    drawn = Population(srts_db=(3, 3, 3, 3), words_per_cell=4).draw(3, np.random.default_rng(8))

    fit = fit_model(*drawn.table)

    assert (fit.reason, fit.items) == (None, [])
    for each, true_db in zip(fit.conditions, drawn.srts_db.mean(axis=0), strict=True):
        assert each.srt.ci_low_db < true_db < each.srt.ci_high_db


def test_groups_of_listeners_who_each_heard_one_condition_are_compared():
    rows, listener, names = draw(16).table
    heard = rows["condition"] == listener % 2

    fit = fit_model(rows[heard], listener[heard], names)

    assert "listener_by_condition" not in fit.sds_db
    assert len(fit.listeners) == 16
    assert fit.differences[0].estimate.se_db == pytest.approx(np.sqrt(2 * 5 / 8), rel=0.4)


@pytest.mark.parametrize("seed", range(25))
def test_any_small_table_gives_finite_numbers_or_reasons(seed):
    rng = np.random.default_rng(seed)
    rows, listener, names = (
        Population(
            srts_db=tuple(rng.uniform(-12, 18, rng.integers(1, 6))),
            words_per_cell=rng.integers(1, 4),
            spread_db=rng.choice([0.3, 3, 12]),
            between_db=rng.choice([0, 2, 8]),
            guess_rate=rng.choice([0, 0.5]),
            keywords=rng.choice([1, 4]),
            heavy_tails=True,
        )
        .draw(rng.integers(2, 8), rng)
        .table
    )
    rows["counted"] = rng.random(len(rows)) < rng.uniform(0.5, 1)

    fit = fit_model(rows, listener, names)

    assert bool(fit.reason) != bool(fit.conditions)
    srts = [each.srt for each in (*fit.conditions, *fit.listeners)]
    for each in (*srts, *(difference.estimate for difference in fit.differences)):
        assert each.reason or -np.inf < each.ci_low_db < each.value_db < each.ci_high_db < np.inf
