"""A listener's own results: scores, ρ, SRTs, and GESI on the very sounds that they heard."""

import numpy as np
import pytest

import gesilab
from gesilab.design import recipes
from gesilab.design.procedures.trials import Trial
from gesilab.services import rendering, studies
from gesilab.services.jobs import backlog
from gesilab.services.monitoring import roster, spellings
from gesilab.services.participation import enrolment
from gesilab.services.results import stored_results
from gesilab.sound import mixing
from gesilab.sound.levels import level_db_spl
from gesilab.store import tables
from tests.results.support import finisher, table, with_analysis
from tests.support.ears import Ears
from tests.support.studies import add_study, pass_minutes, rows, run_jobs
from tests.support.visitor import Visitor

TINY = {"snrs_db": [0, 6], "words_per_cell": 1, "block_size": 2, "practice_words": 0}


def gesi_of(store, study, trial, rho, speech_db_spl=65, condition=None, **options):
    """Straight from the model, for a row of the table trials."""
    word = [each.text for each in study.materials.words].index(trial.word)
    clean = rendering.speech(store, study.materials.words[word].recording)
    stimulus = recipes.stimulus(study, Trial(word, condition or trial.condition, float(trial.snr_db)))
    heard = rendering.samples(store, stimulus)[
        mixing.word_stretch(clean, study.settings.design.noise_before_s)
    ]
    return gesilab.gesi(
        clean, heard, 48000, rho, level_db_spl=level_db_spl(clean, speech_db_spl), **options
    ).d


def with_d(store, study):
    """One word in each cell, so a cell's d is that of a trial."""
    d = table(store, study, "predictions")[["listener", "condition", "snr_db", "gesi_d"]]
    return table(store, study, "trials").merge(d)


def test_one_finisher_gets_srts_and_uncalibrated_predictions(client, store, study):
    finisher(client, store, pips=10, threshold_db=4.5)
    run_jobs(store)
    (summary,) = stored_results.summaries(store, study).values()
    assert (summary.pip_mean, summary.rho, summary.word_correct_pct) == (10, pytest.approx(0.6), 40)
    expected = gesilab.fit_srt([-3, 0, 3, 6, 9], [0, 0, 0, 1, 1], 1)
    assert list(summary.srts.values()) == [expected] * 4
    assert table(store, study, "srt").srt_db.tolist() == pytest.approx([expected.srt_db] * 4)
    predictions = table(store, study, "predictions")
    assert len(predictions) == 20 and set(predictions.calibration) == {"uncalibrated"}
    assert not predictions.fitted.any()
    assert np.allclose(predictions.predicted_pct, 100 / (1 + np.exp(-20 * predictions.gesi_d + 6)), atol=1e-4)


def test_each_word_is_analysed_at_the_rho_of_its_own_sitting(client, store, study):
    visitor = Visitor(client, store, Ears(pips=12)).begin().go_to("block", 3)
    pass_minutes(store, visitor.token, 45)
    visitor.ears.pips = 7
    visitor.open()
    visitor.finish()
    trials = with_d(store, study)
    assert trials.groupby("sitting").rho.unique().explode().to_dict() == {1: 0.56, 2: 0.66}
    for trial in trials.groupby("condition").first().reset_index().itertuples():
        assert trial.gesi_d == pytest.approx(gesi_of(store, study, trial, trial.rho), abs=1e-6)
    listener = table(store, study, "listeners").iloc[0]
    assert (listener.n_sittings, listener.pip_mean, listener.rho) == (2, 9.5, 0.61)


@pytest.mark.postgresql(again=False)
def test_counts_above_15_count_as_15_and_rho_stays_within_its_range(client, store, study):
    finisher(client, store, pips=19)
    finisher(client, store, pips=7)
    study = with_analysis(store, study, rho_per_pip=0.1)
    listeners = table(store, study, "listeners")
    assert listeners[["pip_mean", "rho"]].values.tolist() == [[15, 0.5], [7, 1]]
    assert "over_15_pips" in listeners["flags"][0]
    assert table(store, study, "pips").query("check == 'opening'").pips_reported.max() == 19


def test_a_word_played_twice_is_exported_but_in_no_fit(client, store, study):
    visitor = Visitor(client, store).begin().go_to("word")
    visitor.answer(plays=2)
    visitor.finish()
    trials = table(store, study, "trials")
    assert len(trials) == 20 and trials.counted.tolist() == [0] + [1] * 19
    assert sorted(table(store, study, "srt").n_trials) == [4, 5, 5, 5]
    (empty,) = table(store, study, "predictions").query("n_trials == 0").itertuples()
    assert (empty.condition, empty.snr_db) == (trials.condition[0], trials.snr_db[0])
    assert np.isnan([empty.observed_pct, empty.gesi_d, empty.predicted_pct]).all()


def test_reanalysis_rescores_and_applies_rules_without_audio(client, store, study, monkeypatch):
    finisher(client, store, pips=7)
    finisher(client, store)
    run_jobs(store)
    monkeypatch.setattr(rendering, "render", None)
    wrong = table(store, study, "trials").query("correct == 0").word.iloc[0]
    spellings.accept(store, study, [word.text for word in study.materials.words].index(wrong), "zzz")
    study = with_analysis(store, studies.by_id(store, study.id), exclude_flagged=["few_pips"])
    run_jobs(store)
    assert not backlog.failures(store, study)
    assert stored_results.summaries(store, study)[1].word_correct_pct == 65
    assert [each.excluded_by_rule for each in rows(store, tables.listeners)] == [True, False]
    assert stored_results.analysis(store, study, "real").findings.views["all"].n_listeners == 1

    roster.judge(store, study, rows(store, tables.listeners)[0].pseudonym, excluded=False, note="")
    run_jobs(store)
    assert stored_results.analysis(store, study, "real").findings.views["all"].n_listeners == 2


def test_a_laboratory_listener_is_analysed_at_their_calibrated_level(client, store):
    study = add_study(store, design=TINY, conditions=[{"name": "low", "attenuation_db": 20}])
    run_jobs(store)
    visitor = Visitor(client, store, Ears(level_db_spl="52.3"))
    visitor.begin(**enrolment.laboratory_query(store, study, "P1")).go_to("closing_intro")
    run_jobs(store)
    assert len(rows(store, tables.measures, name="gesi-2023@52")) == 2  # those heard, of the study's four
    visitor.finish()
    finisher(client, store)
    run_jobs(store)
    sittings = table(store, study, "sittings")
    assert sittings.calibrated_db_spl[0] == 52.3 and sittings.analysed_db_spl.tolist() == [52, 65]
    for trial in with_d(store, study).merge(sittings[["listener", "analysed_db_spl"]]).itertuples():
        assert trial.gesi_d == pytest.approx(
            gesi_of(store, study, trial, 0.58, trial.analysed_db_spl), abs=1e-6
        )
    assert table(store, study, "stimuli").groupby("analysed_db_spl").gesi_d_rho_055.count().to_dict() == {
        52: 2,
        65: 4,
    }
    views = stored_results.analysis(store, study, "real").findings.views
    assert {name: view.n_listeners for name, view in views.items()} == {
        "all": 2,
        "laboratory": 1,
        "remote": 1,
    }


@pytest.mark.postgresql(again=False)
def test_another_version_and_route_are_measured_when_the_settings_change(client, store):
    conditions = [{"name": "plain"}, {"name": "old", "preset": "80yr"}]
    study = add_study(store, design=TINY, conditions=conditions, analysis={"metrics": []})
    finisher(client, store)
    run_jobs(store)
    study = with_analysis(store, study, gesi_version="2025", gesi_route="impaired_ear")
    assert table(store, study, "predictions").gesi_d.isna().all()
    run_jobs(store)
    for trial in with_d(store, study).itertuples():
        ear = gesilab.Listener.preset("80yr") if trial.condition == "old" else None
        expected = gesi_of(store, study, trial, 0.58, condition="plain", listener=ear, version="2025")
        assert trial.gesi_d == pytest.approx(expected, abs=1e-6)
    stored = stored_results.analysis(store, study, "real").findings
    assert stored.calibrations["gesi"].weights == (-14, 6)
    assert table(store, study, "predictions").predicted_pct.count() == 4
