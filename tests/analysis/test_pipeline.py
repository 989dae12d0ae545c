"""The whole analysis, on a table of trials that no study or database has made."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from gesilab.analysis.pipeline import analyse
from gesilab.analysis.plan import Plan
from gesilab.analysis.prediction.rho import TERMS, RhoLine
from gesilab.analysis.summary import Finisher, fit_listener
from gesilab.analysis.task import Answering, Task
from gesilab.analysis.trials import TRIAL, Trials

CONDITIONS, SNRS_DB, LINE = ["easy", "hard"], [-4.0, 0.0, 4.0, 8.0], RhoLine(0.5, 0.02)
SOUNDS = list(product(range(2), SNRS_DB))
D = np.array([0.3 + 0.025 * (snr_db - 3 * condition) for condition, snr_db in SOUNDS])
PLAN = Plan(LINE, "2023", {"gesi": "gesi", "stoi": "stoi"}, ["easy"])


def table(n_listeners=12, words_per_cell=50):
    """Word correct is 1/(1 + exp(−20·d + 6)), which puts the SRTs at 0 and 3 dB."""
    stimulus = np.tile(np.arange(len(SOUNDS)).repeat(words_per_cell), n_listeners)
    rows = np.zeros(len(stimulus), TRIAL)
    rows["condition"], rows["snr_db"] = np.array(SOUNDS)[stimulus].T
    rows["n_correct"] = np.random.default_rng(0).random(len(rows)) < expit(20 * D - 6)[stimulus]
    rows["n_scored"], rows["counted"], rows["pip_mean"] = 1, True, 11
    listener = np.arange(n_listeners).repeat(len(rows) // n_listeners)
    series = np.pad(D[:, None], ((0, 0), (0, TERMS - 1)))  # d does not depend on ρ
    return Trials(rows, listener, CONDITIONS, stimulus, series, {"stoi": np.column_stack([2 * D, D**0])})


def analysed(trials, excluded=(), plan=PLAN, lender=None):
    finishers = [
        Finisher(
            f"L{n}",
            "remote",
            n not in excluded,
            fit_listener(trials.rows[trials.listener == n], CONDITIONS, LINE),
        )
        for n in np.unique(trials.listener)
    ]
    return analyse(trials, finishers, plan, lender)


def test_it_finds_the_srts_and_the_sigmoid_that_made_the_answers():
    cells, findings = analysed(table(), excluded=[3])
    view = findings.views["all"]
    assert (findings.n_finishers, view.n_listeners, view.n_trials) == (12, 11, 11 * 400)
    assert [each.group.fit.srt_db for each in view.srts] == pytest.approx([0, 3], abs=0.4)
    assert findings.calibrations["gesi"].weights == pytest.approx((-20, 6), rel=0.1)
    assert np.allclose(cells.predicted_pct["stoi"], cells.predicted_pct["gesi"], atol=1e-4)
    assert np.allclose(cells.rho, 0.58)


def test_a_trial_that_does_not_count_enters_no_cell():
    trials = table(n_listeners=1, words_per_cell=2)
    trials.rows["counted"][:3] = False
    _, scored = trials.counts()
    assert scored[0, 0].tolist() == [0, 1, 2, 2]
    assert np.allclose(trials.gesi_cells().d(LINE).ravel(), [np.nan, *D[1:]], equal_nan=True)


def test_each_word_in_a_cell_takes_the_rho_of_its_own_pip_count():
    trials = table(n_listeners=1, words_per_cell=4)
    trials.gesi_series[:, :2] = 0.5  # d = ρ
    trials.rows["pip_mean"][0] = 7
    assert trials.gesi_cells().d(LINE).ravel()[:2] == pytest.approx([(0.66 + 3 * 0.58) / 4, 0.58])


def with_guessing(trials, guess_rate):
    lucky = np.random.default_rng(1).random(len(trials.rows)) < guess_rate
    trials.rows["n_correct"] |= lucky
    trials.rows["guess_rate"] = guess_rate
    return trials


def test_guessing_moves_neither_the_srts_nor_the_sigmoid_and_predictions_rise_from_chance():
    cells, findings = analysed(with_guessing(table(n_listeners=50), 0.5))
    view = findings.views["all"]
    for srts_db in (
        [each.group.fit.srt_db for each in view.srts],
        cells.srt_db.mean(axis=0),
        cells.predicted_srt_db.mean(axis=0),
    ):
        assert srts_db == pytest.approx([0, 3], abs=0.4)
    assert findings.calibrations["gesi"].weights == pytest.approx((-20, 6), rel=0.1)
    assert cells.predicted_pct["gesi"][0].ravel() == pytest.approx(50 + 50 * expit(20 * D - 6), abs=1.5)
    assert view.errors["gesi"].left_out == pytest.approx(view.binomial_errors[-1], rel=0.15)


def test_a_perfect_prediction_of_sentences_has_the_error_that_their_noise_gives():
    trials, random = table(n_listeners=30, words_per_cell=4), np.random.default_rng(0)
    trials.rows["n_correct"] = [sum(Task(5).draw(p, 0.4, random)) for p in expit(20 * D - 6)[trials.stimulus]]
    trials.rows["n_scored"] = 5
    view = analysed(trials).findings.views["all"]
    assert view.errors["gesi"].overall == pytest.approx(view.binomial_errors[-1], rel=0.1)


def test_a_sigmoid_is_lent_only_to_a_study_that_is_answered_in_the_same_way():
    rhymes, digits = Answering("item", "choice", Task(1, 0.5)), Answering("item", "choice", Task(3, 0.1))
    trials = table(n_listeners=5, words_per_cell=10)
    words = analysed(trials).findings.own_sigmoids

    def borrowed(lender):
        plan = replace(PLAN, sigmoid_from="other", answering=rhymes)
        return analysed(trials, plan=plan, lender=lender).findings.calibrations["gesi"]

    assert (
        borrowed(words).reason
        == "the study other scores words, and this one choices with a guess rate of 50%"
    )
    assert borrowed(replace(words, answering=digits)).status == "uncalibrated"
    assert borrowed(replace(words, answering=rhymes)).status == "borrowed"
