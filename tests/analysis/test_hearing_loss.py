"""SRTs against hearing loss: each listener is predicted from the others alone."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from benchmarks import beyond_the_snrs
from gesilab.analysis.findings import Findings
from gesilab.analysis.pipeline import analyse
from gesilab.analysis.prediction import held_out
from gesilab.analysis.prediction.hearing_loss import Observed, against_hearing_loss
from gesilab.analysis.prediction.snr_range import SnrRange
from gesilab.analysis.prediction.srt import PredictedSrts, Status
from gesilab.analysis.summary import Finisher, fit_listener
from gesilab.analysis.trials import OwnEars
from gesilab.report.figures.hearing_loss import against_loss
from gesilab.report.hearing_loss import text
from tests.analysis.test_pipeline import CONDITIONS, LINE, PLAN, D, table

LOSSES_DB = [10, 20, 25, 30, 40, 45, 50, 60]
SHIFTS_DB = [0, 2, -1, 3, 0, 4, 1, 3]  # of their SRTs, which the average loss explains only in part


def listeners(shifts_db=SHIFTS_DB, n_listeners=10):
    """The first listeners have audiograms, whose effect GESI knows exactly."""
    trials = table(n_listeners)
    shift_db = np.pad(shifts_db, (0, n_listeners - len(shifts_db)))[trials.listener]
    d, own = D[trials.stimulus] - 0.025 * shift_db, np.flatnonzero(trials.listener < len(shifts_db))
    trials.rows["n_correct"] = np.random.default_rng(0).random(len(d)) < expit(20 * d - 6)
    return replace(trials, own=OwnEars(own, d[own]))


def analysed(trials, plan=PLAN, excluded=(), lender=None, with_difficulty=()):
    with_audiogram = set(trials.listener[trials.own.rows])
    finishers = [
        Finisher(
            f"L{n}",
            "laboratory",
            n not in excluded,
            fit_listener(trials.rows[trials.listener == n], CONDITIONS, LINE),
            LOSSES_DB[n % 8] if n in with_audiogram else None,
            n in with_difficulty,
        )
        for n in np.unique(trials.listener)
    ]
    return analyse(trials, finishers, plan, lender).findings


@pytest.fixture(scope="module")
def findings():
    return analysed(listeners())


def test_the_three_predictions_and_their_errors(findings):
    found = findings.hearing_loss
    easy = [each for each in found.srts if each.condition == "easy"]
    observed_db = np.array([each.srt_db for each in easy])
    for at, each in enumerate(easy):
        others = np.delete(LOSSES_DB, at), np.delete(observed_db, at)
        assert each.predicted_db["gesi"] == pytest.approx(SHIFTS_DB[at], abs=0.3)
        assert each.predicted_db["line"] == pytest.approx(np.polyval(np.polyfit(*others, 1), LOSSES_DB[at]))
        assert each.predicted_db["mean"] == pytest.approx(others[1].mean())
    for name, error in found.overall.errors.items():
        squares = [(each.predicted_db[name] - each.srt_db) ** 2 for each in found.srts]
        assert error.ci_db[0] < error.rms_db == pytest.approx(np.sqrt(np.mean(squares)))
    assert "16 SRTs of 8 listeners. GESI is better than a straight line and better than" in text.answer(found)
    assert not text.notes(found)
    assert Findings.from_json(findings.to_json()) == findings


@pytest.mark.parametrize(("adaptive", "most_folds"), [(False, 50), (True, 50), (False, 3)])
def test_a_listeners_answers_change_everyones_predictions_but_their_own(adaptive, most_folds, monkeypatch):
    monkeypatch.setattr(held_out, "MOST_FOLDS", most_folds)
    trials, plan = listeners(), replace(PLAN, adaptive=adaptive)
    before = analysed(trials, plan).hearing_loss.srts
    trials.rows["n_correct"][(trials.listener == 0) & (trials.rows["snr_db"] <= 0)] = 0
    after = analysed(trials, plan).hearing_loss.srts

    assert after[0].srt_db > before[0].srt_db + 1
    assert [each.predicted_db for each in after[:2]] == [each.predicted_db for each in before[:2]]
    assert all(abs(after[2].predicted_db[name] - old) > 0.01 for name, old in before[2].predicted_db.items())


@pytest.mark.parametrize(
    ("count", "n_listeners", "predictors"),
    [(1, 1, ""), (2, 2, "mean"), (1, 6, "gesi"), (3, 6, "gesi mean"), (4, 4, "line mean")],
)
def test_few_listeners_give_what_can_be_predicted_and_no_interval(count, n_listeners, predictors):
    found = analysed(listeners(SHIFTS_DB[:count], n_listeners)).hearing_loss

    assert list(found.overall.errors) == predictors.split() and len(found.srts) == 2 * count
    assert not any(each.ci_db or each.gain_ci_db for each in found.overall.errors.values())
    assert ("too few to say how uncertain" if predictors else "can be compared yet") in text.answer(found)
    assert ("GESI does not predict" in " ".join(text.notes(found))) == ("gesi" not in predictors)


def test_a_borrowed_sigmoid_predicts_a_single_listener(findings):
    found = analysed(listeners([2], 1), replace(PLAN, sigmoid_from="other"), lender=findings.own_sigmoids)

    assert [each.predicted_db["gesi"] for each in found.hearing_loss.srts] == pytest.approx([2, 5], abs=0.3)


def test_censored_srts_and_far_misses_count_at_the_edge_of_the_snrs():
    trials = listeners([*SHIFTS_DB[:7], 25])
    trials.own.gesi_d[trials.listener[trials.own.rows] == 6] -= 1
    found = analysed(trials, replace(PLAN, fit_listeners=6), excluded=[0]).hearing_loss
    *_, missed, _, censored = found.srts

    assert (found.n_listeners, found.overall.n_listeners, found.overall.n_srts) == (7, 7, 14)
    assert (censored.censored, missed.gesi_status) == (1, Status.far_above_the_snrs)
    assert missed.predicted_db["gesi"] == 11 and missed.snrs_db == (-4, 8)
    misses_db = np.diff(np.clip([(each.srt_db, each.predicted_db["gesi"]) for each in found.srts], -4, 8))
    assert found.overall.errors["gesi"].rms_db == pytest.approx(np.sqrt(np.mean(np.square(misses_db))))
    assert "Only a bound is known for 2 of the 14 SRTs" in text.notes(found)[0]
    drawing = against_loss(found, False, {})
    assert b"L7,hard,60.0,11.0,above range" in drawing.file("csv")
    assert any("tested SNRs" in each.get_text() for each in drawing.figure.legends[0].get_texts())


def contested(observed_db, gesi_db, edges_db=(-3.0, 9.0)):
    """One condition, in which no SRT is censored."""
    none, snrs = np.zeros((len(gesi_db), 1), np.int8), SnrRange(*np.c_[list(edges_db)])
    observed = Observed([*"ABCDEFG"], ["a"], np.c_[observed_db], none, none == 0, snrs)
    folds = held_out.Folds(np.linspace(0, 60, len(none)))
    return against_hearing_loss(observed, folds, PredictedSrts(np.c_[gesi_db], none))


def test_srts_that_are_drawn_towards_the_snrs_count_against_no_predictor():
    found = contested([-4, 0, 4, 8, 10, 10.5, 11], [-6.0, 0, 4, 8, 12, 16, 19])
    errors = found.overall.errors

    assert errors["gesi"].rms_db == 0
    assert found.srts[0].predicted_db["mean"] == (0 + 4 + 8 + 3 * 9) / 6
    assert "Only a bound is known for 4 of the 7 SRTs" in text.notes(found)[0]


def test_gesi_is_drawn_towards_the_snrs_as_much_as_listeners_with_shallow_curves_are():
    """The listeners obey GESI, which puts some of their SRTs far above the SNRs. Each hears 20 words."""
    trials, shift_db = table(40, words_per_cell=5), np.resize(LOSSES_DB, 40) / 3
    d = 0.3 + 0.2 * (D[trials.stimulus] - 0.3 - 0.025 * shift_db[trials.listener])
    trials.rows["n_correct"] = np.random.default_rng(0).random(len(d)) < expit(20 * d - 6)
    found = analysed(replace(trials, own=OwnEars(np.arange(len(d)), d))).hearing_loss

    assert abs(found.overall.errors["gesi"].mean_db) < 0.7 and "worse than" not in text.answer(found)


def test_nothing_wins_if_every_srt_is_beyond_the_snrs():
    found = contested(np.linspace(1, 3, 7), np.full(7, 9.0), edges_db=(-9, 0.7))

    assert text.answer(found).count("not clearly different") == 2


@pytest.mark.parametrize("db_per_db_hl", beyond_the_snrs.DB_PER_DB_HL.values())
def test_the_verdict_follows_the_truth_however_many_srts_are_beyond_the_snrs(db_per_db_hl):
    rng = np.random.default_rng(0)
    obeyed, ignored = (beyond_the_snrs.study(50, db_per_db_hl, 6, each, rng) for each in (True, False))

    assert "worse than" not in text.answer(obeyed)
    assert "GESI is worse than a straight line" in text.answer(ignored)


def test_a_prediction_beyond_a_bound_is_right_and_such_a_bound_does_not_bend_the_line():
    loss_db, srt_db, censored = np.array([[0, 10, 20, 60, 5], [0, 2, 4, 7, 3], [0, 0, 0, 1, -1]])

    assert held_out.straight_line(loss_db, srt_db, censored) == pytest.approx((0.2, 0))
    assert held_out.misses_db(np.array([1, 1, 4, 5, 4]), srt_db, censored).tolist() == [1, -1, 0, -2, 1]
    assert not held_out.misses_db(0.2 * loss_db, srt_db, censored).any()


def test_without_an_included_audiogram_there_is_nothing():
    assert analysed(listeners([2], 2), excluded=[0]).hearing_loss is None


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_reported_loss_without_an_audiogram_shifts_nobody_who_has_one(adaptive):
    trials, plan = listeners(), replace(PLAN, adaptive=adaptive)
    without = analysed(trials, plan, excluded=[9])
    trials.rows["n_correct"][(trials.listener == 9) & (trials.rows["snr_db"] <= 0)] = 0
    found = analysed(trials, plan, with_difficulty=[0, 9])
    assert found.views["all"].n_unmeasured_losses == 1 and found.views["all"].n_listeners == 10
    assert found.calibrations["gesi"] == without.calibrations["gesi"]
    assert found.hearing_loss == without.hearing_loss != analysed(trials, plan).hearing_loss
    with_no_audiogram = analysed(replace(trials, own=OwnEars()), plan, with_difficulty=range(10))
    assert with_no_audiogram.calibrations["gesi"].n_listeners == 10
