"""Sentences, whose keywords go together, and items that have different guess rates."""

import numpy as np
import pytest

from benchmarks.mixed_population import Population
from benchmarks.srt_sentences import KEYWORDS, listen
from gesilab.analysis.alone import fit_alone
from gesilab.analysis.dependence import correlation_in
from gesilab.analysis.group_srt import group_srts
from gesilab.analysis.mixed.fit import fit_model
from gesilab.analysis.psychometric import fit_srt, proportion_correct
from gesilab.analysis.task import Task
from gesilab.analysis.trials import TRIAL

SNRS_DB = np.array([-6.0, -3, 0, 3, 6])


@pytest.mark.parametrize("correlation", [0, 0.3, 0.7])
def test_the_correlation_that_made_the_answers_is_found(correlation):
    random = np.random.default_rng(0)
    tasks = [Task(count) for count in random.integers(1, 9, 1500)]
    snr_db = random.uniform(-2, 2, len(tasks))  # no two are alike, as in a track with fine steps
    chances = proportion_correct(snr_db, 0, 4)
    correct = [sum(task.draw(p, correlation, random)) for task, p in zip(tasks, chances, strict=True)]
    found = correlation_in(snr_db, np.array(correct), np.array([task.n_scored for task in tasks]))
    assert found == pytest.approx(correlation, abs=0.04)


def test_intervals_from_15_sentences_hold_the_truth_and_would_not_if_keywords_counted_singly():
    random = np.random.default_rng(0)
    listeners = [listen(15, 0.35, random) for _ in range(300)]

    def coverage(**options):
        found = [(true_db, fit_srt(*rows, KEYWORDS, **options).ci_db) for true_db, *rows in listeners]
        return np.mean([bool(ci_db) and ci_db[0] <= true_db <= ci_db[1] for true_db, ci_db in found])

    assert 0.92 < coverage() < 0.98
    assert coverage(sentences=False) < 0.87


def test_sentences_that_are_all_right_or_all_wrong_are_worth_one_word_each():
    snr_db = SNRS_DB.repeat(12)
    right = np.concatenate([np.arange(12) < count for count in (1, 3, 6, 9, 11)])
    as_words = fit_srt(snr_db, right, 1)
    assert as_words == fit_srt(SNRS_DB, [1, 3, 6, 9, 11], 12) and as_words.correlation == 0
    for length in (5, 12):
        assert fit_srt(snr_db, length * right, length).ci_db == pytest.approx(as_words.ci_db, abs=0.03)


def test_the_order_of_sentences_does_not_matter():
    _, snr_db, correct = listen(17, 0.3, np.random.default_rng(1))
    backwards = fit_srt(snr_db[::-1], correct[::-1], KEYWORDS)
    assert fit_srt(snr_db, correct, KEYWORDS).ci_db == pytest.approx(backwards.ci_db)


def test_repeated_blocks_of_separate_words_are_pooled():
    first, second = np.array([2, 6, 11, 16, 19]), np.array([4, 5, 9, 14, 18])
    assert fit_srt([*SNRS_DB] * 2, [*first, *second], 20) == fit_srt(SNRS_DB, first + second, 40)


def test_short_rows_that_may_be_blocks_of_words_keep_the_srt_of_their_pooled_counts():
    first, second = np.array([2, 3, 5, 4, 5]), np.array([4, 2, 4, 5, 5])
    found, pooled = fit_srt([*SNRS_DB] * 2, [*first, *second], 5), fit_srt(SNRS_DB, first + second, 10)
    assert (found.srt_db, found.spread_db) == (pooled.srt_db, pooled.spread_db)
    assert found.ci_db[0] < pooled.ci_db[0] and found.ci_db[1] > pooled.ci_db[1]


def test_a_track_of_sentences_at_snrs_of_their_own_gets_the_interval_of_sentences():
    snr_db, correct = np.linspace(-4, 4, 20), [0, 0, 4, 0, 1, 5, 0, 0, 5, 1, 4, 0, 5, 5, 0, 4, 5, 1, 5, 5]
    assert fit_srt(snr_db, correct, 5).ci_db == fit_srt(snr_db, correct, 5, sentences=True).ci_db


@pytest.mark.parametrize(("true_db", "least", "most"), [(np.inf, 0, 0.05), (0, 0.98, 1)])
def test_60_choices_of_two_give_an_srt_to_a_listener_and_not_to_a_guesser(true_db, least, most):
    counts = np.random.default_rng(0).binomial(12, proportion_correct(SNRS_DB, true_db, 4, 0.5), (200, 5))
    fits = [fit_srt(SNRS_DB, each, 12, 0.5) for each in counts]
    assert least <= np.mean([fit.srt_db is not None for fit in fits]) <= most


def test_a_score_that_guessing_explains_gets_a_cautious_bound_and_keeps_its_weight_in_means():
    fit = fit_srt(SNRS_DB, [2, 3, 2, 3, 4], 5, 0.5)
    assert (fit.srt_db, fit.reason) == (None, "above range")
    assert fit.bound_db < 3 and fit.value_db == pytest.approx(6, abs=1)


def test_guessers_at_the_top_of_their_tracks_do_not_cost_the_others_their_model():
    random = np.random.default_rng(0)
    shape = {"snrs_db": (-3, 0, 3), "words_per_cell": 13, "guess_rate": 0.5, "between_db": 1, "item_sd_db": 0}
    drawn = Population(srts_db=(0,), **shape).draw(16, random)
    guesser = drawn.listener < 4
    drawn.rows["snr_db"][guesser] = 10 + 3 * drawn.rows["snr_db"][guesser]
    drawn.rows["n_correct"][guesser] = drawn.rows["snr_db"][guesser] + 20 * random.normal(size=156) < 10
    fit = fit_model(*drawn.table)
    assert fit.left_out == ["L0", "L1", "L2", "L3"]
    assert fit.conditions[0].srt.value_db == pytest.approx(drawn.srts_db[4:].mean(), abs=1)


def test_a_few_unlucky_sentences_are_not_taken_for_flat_scores():
    snr_db, correct = SNRS_DB.repeat(3), [5, 0, 1] * 5
    assert fit_srt(snr_db, correct, 5, sentences=False).reason == "scores do not rise"
    assert fit_srt(snr_db, correct, 5).reason != "scores do not rise"


def test_a_group_that_agrees_gets_the_interval_of_its_independent_words():
    counts = np.tile([4, 12, 20, 28, 36], (6, 1, 1))
    (group,) = group_srts(SNRS_DB, counts, 40, dispersion=4)
    assert group.fit.ci_db == pytest.approx(fit_srt(SNRS_DB, [6, 18, 30, 42, 54], 60).ci_db)
    with pytest.raises(ValueError, match="dispersion must be"):
        group_srts(SNRS_DB, counts, 40, dispersion=0.5)


@pytest.mark.parametrize("adaptive", [False, True])
def test_items_with_different_guess_rates_give_the_same_srt_however_they_fall(adaptive):
    rows = np.zeros(20_000, TRIAL)
    rows["snr_db"], rows["n_scored"], rows["counted"] = np.resize(SNRS_DB, len(rows)), 1, True
    rows["guess_rate"] = np.where(rows["snr_db"] < 0, 0.5, 0.1)
    chances = proportion_correct(rows["snr_db"], 1, 3, rows["guess_rate"].astype(float))
    rows["n_correct"] = np.random.default_rng(0).random(len(rows)) < chances
    fit = fit_alone(rows, adaptive)
    assert (fit.srt_db, fit.spread_db) == pytest.approx((1, 3), abs=0.2)


@pytest.mark.parametrize(("keywords", "guess_rate"), [(5, 0), (1, 0.5), (3, 0.1)])
def test_the_model_leaves_out_only_the_listener_who_guesses(keywords, guess_rate):
    random = np.random.default_rng(0)
    shape = {"keywords": keywords, "guess_rate": guess_rate, "trial_sd_db": 2 * (keywords > 1)}
    drawn = Population(srts_db=(0, 2), words_per_cell=20 // keywords, **shape).draw(12, random)
    guesser = drawn.listener == 3
    drawn.rows["n_correct"][guesser] = random.binomial(keywords, guess_rate, guesser.sum())
    assert fit_model(*drawn.table).left_out == ["L3"]


def test_a_test_too_short_for_a_model_calls_nobody_a_guesser():
    random = np.random.default_rng(0)
    honest = Population(srts_db=(0, 2), words_per_cell=2, guess_rate=0.5)
    fits = [fit_model(*honest.draw(11, random).table) for _ in range(15)]
    flat = [fit for fit in fits if fit.reason and "rise" in fit.reason]
    assert flat and {(fit.n_listeners, len(fit.left_out)) for fit in flat} == {(11, 0)}


def test_guessers_in_a_short_rhyme_test_do_not_raise_the_models_srt():
    """One in ten is lucky enough to stay. If all stayed, the error would be 2 dB."""
    random, errors_db = np.random.default_rng(0), []
    for _ in range(6):
        drawn = Population(srts_db=(1,), words_per_cell=12, guess_rate=0.5).draw(20, random)
        guesser = drawn.listener < 3
        drawn.rows["n_correct"][guesser] = random.binomial(1, 0.5, guesser.sum())
        fit = fit_model(*drawn.table)
        assert set(fit.left_out) <= {"L0", "L1", "L2"}
        errors_db.append(fit.conditions[0].srt.value_db - drawn.srts_db[3:].mean())
    assert np.mean(errors_db) == pytest.approx(0, abs=0.4)


def test_the_model_gives_no_srt_to_those_who_score_a_little_over_chance():
    shape = {"keywords": 5, "guess_rate": 0.1, "snrs_db": (-4, 0, 4), "words_per_cell": 6, "between_db": 3}
    drawn = Population(srts_db=(0,), **shape).draw(9, np.random.default_rng(0))
    drawn.rows["n_correct"][drawn.listener < 2] = np.resize([0, 1, 1], 2 * 18)  # 13% right
    assert [
        each.srt.value_db is None
        for each in sorted(fit_model(*drawn.table).listeners, key=lambda each: each.listener)
    ] == [True] * 2 + [False] * 7
