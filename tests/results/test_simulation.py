"""Simulated listeners."""

import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import gesilab
from gesilab.cli import app
from gesilab.design import procedures
from gesilab.design.steps.path import Step
from gesilab.errors import Conflict, Refusal
from gesilab.report.methods import methods
from gesilab.services.export import report
from gesilab.services.jobs import backlog
from gesilab.services.participation import listening, places
from gesilab.services.results import cohorts, freezing, indices, stored_models, stored_results
from gesilab.services.results.snapshot import Snapshot
from gesilab.services.simulation import pilot
from gesilab.services.simulation.listener_model import GesiListener, Population
from gesilab.store import tables
from tests.results.support import finisher, table, with_analysis
from tests.support import commands
from tests.support.server import environment
from tests.support.staff import Staff
from tests.support.studies import add_study, rows, run_jobs


@pytest.mark.postgresql(again=False)
def test_they_have_the_stated_srt_and_spread(store, study):
    series, snrs_db = indices.gesi_series(store, study, 65), study.settings.design.snrs_db
    right = {name: np.zeros(5) for name in ("unprocessed", "80yr")}
    for number in range(200):
        listener = GesiListener(study, series, Population(4, 5, 0), number)
        for word in study.test_words:
            for trial in procedures.trials_of_word(study, word):
                if trial.condition in right:
                    typed, _ = listener.answer(Step("word", trial=trial))
                    right[trial.condition][snrs_db.index(trial.snr_db)] += (
                        typed == study.materials.words[word].text
                    )
    fit = gesilab.fit_srt(snrs_db, right["unprocessed"], 4000)
    assert fit.srt_db == pytest.approx(4, abs=0.3) and fit.spread_db == pytest.approx(5, abs=0.5)
    assert right["80yr"].sum() < right["unprocessed"].sum()


def test_they_take_no_place_and_never_mix_with_people(client, store):
    questions = [
        {"name": "hand", "text": "Hand?", "choices": ["left", "right"]},
        {"name": "why", "text": "Why?"},
    ]
    study = add_study(store, recruiter={"quota": 1}, questions=questions, screening={"minimum_age": 65})
    pilot.request(store, study, 3, Population())
    run_jobs(store)
    with store.database.reading() as connection:
        assert places.taken(connection, study) == 0 and not any(places.slot_use(connection, study))
    assert table(store, study, "trials").empty and stored_results.analysis(store, study, "real") is None
    simulated = table(store, study, "listeners", cohort="simulated")
    assert simulated[["cohort", "outcome", "slot"]].values.tolist() == [
        ["simulated", "completed", n] for n in range(3)
    ]
    assert stored_results.analysis(store, study, "simulated").findings.n_finishers == 3
    assert table(store, study, "prediction_errors", cohort="simulated").empty


@pytest.mark.postgresql(again=False)
def test_a_seed_gives_the_same_answers_in_whatever_order_the_listeners_are_taken(store, study):
    def answers(numbers):
        pilot.remove(store, study)
        for number in numbers:
            pilot.run_listener(store, study, json.dumps(["batch", number, *Population()]))
        return {
            each.recruiter_id: [
                (row.word, row.value)
                for row in rows(store, tables.responses, listener_id=each.id, kind="word")
            ]
            for each in rows(store, tables.listeners)
        }

    assert answers([1, 2]) == answers([2, 1])


def test_a_simulation_replaces_the_last_and_leaves_people_alone(client, store, study):
    finisher(client, store)
    pilot.request(store, study, 3, Population())
    with pytest.raises(Conflict, match="under way"):
        pilot.request(store, study, 2, Population())
    run_jobs(store)
    for count, population in [(0, Population()), (2, Population(np.nan)), (2, Population(spread_db=0))]:
        with pytest.raises(Refusal, match="must be from"):
            pilot.request(store, study, count, population)
    assert stored_models.models(store, study, "simulated").n_finishers == 3
    pilot.request(store, study, 2, Population(srt_db=5))
    assert stored_models.models(store, study, "simulated") is None
    run_jobs(store)
    assert [len(names) for names in cohorts.finishers(store, study).values()] == [1, 2]
    assert pilot.population(store, study).srt_db == 5
    assert [
        stored_results.analysis(store, study, cohort).findings.n_finishers for cohort in cohorts.COHORTS
    ] == [1, 2]
    assert stored_models.models(store, study, "real").n_finishers == 1
    model = stored_models.models(store, study, "simulated").fits["all"]
    assert (model.n_listeners, model.n_trials) == (2, 40)


def test_a_job_that_is_cut_short_carries_on_with_the_same_listener(store, study, monkeypatch):
    pilot.request(store, study, 1, Population())
    (job,) = rows(store, tables.jobs, kind="simulated_listener")
    answer = listening.answer
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(listening, "answer", lambda *given: answer(*given) if given[2].step < 30 else 1 / 0)
        pilot.run_listener(store, study, job.subject)
    run_jobs(store)
    (listener,) = rows(store, tables.listeners)
    assert (listener.outcome, listener.words_answered) == ("completed", 20)


def test_the_command_needs_no_server_and_leaves_nothing_waiting(store):
    study = add_study(store, analysis={"metrics": []})
    done = commands.gesilab(store.settings, "simulate", "pilot", "--listeners", "2")
    assert "of 2 included simulated listeners" in done.stdout.decode(), done.stderr
    assert "by construction" in done.stdout.decode()
    assert backlog.count_pending(store, study) == 0


def test_what_is_said_of_a_study_with_only_simulated_listeners(client, store, study):
    pilot.request(store, study, 1, Population())
    run_jobs(store)
    run, staff = CliRunner(env=environment(store.settings)).invoke, Staff(client.app)
    assert "add --simulated" in run(app, "export pilot trials").stderr
    assert run(app, "export pilot trials --simulated").stderr == ""
    with pytest.raises(Conflict, match="No real listener has finished"):
        freezing.request(store, study, "first", "real")
    assert staff.read("/studies/pilot/export", cohort="simulated").count('srt.csv?cohort=simulated"') == 2
    assert "srt.csv?" not in staff.read("/studies/pilot/export")
    (listener,) = rows(store, tables.listeners)
    assert "population" not in staff.read(f"/studies/pilot/listeners/{listener.pseudonym}")
    assert "when ρ is below about 0.58" in staff.read("/studies/pilot/stimuli/rendering")

    findings = stored_results.analysis(store, study, "simulated").findings

    def paragraph(cohort, *tested):
        view = replace(findings.views["all"], t_tests=dict.fromkeys(tested))
        return methods(study, replace(findings, views={"all": view}), cohort, laboratory=False)

    assert "t-test" not in paragraph("simulated", "stoi") + paragraph("real")
    assert "listeners were simulated" in paragraph("simulated") and "bootstrap" not in paragraph("real")
    assert paragraph("real", "stoi").endswith("of STOI were compared with GESI’s by a paired t-test.")
    assert paragraph("real", "stoi", "estoi").endswith("by paired t-tests, with Holm’s correction.")


def test_the_pages_and_the_report_say_what_was_simulated_whatever_is_fitted_since(client, store):
    study = add_study(store, analysis={"metrics": [], "fit_conditions": ["70yr"]})
    pilot.request(store, study, 1, Population(-2.25, 5, 1.5, seed=3))
    study = with_analysis(store, study, fit_conditions=["80yr"])
    run_jobs(store)
    staff = Staff(client.app)
    for text in (
        staff.read("/studies/pilot/results"),
        staff.read("/compare", cohort="simulated", panel="pilot"),
        report.report(Snapshot(store, study, "simulated"), {}).decode(),
    ):
        assert "SRT is −2.25 dB in 70yr, at 11 pips, with a spread of 5 dB and an SD of 1.5 dB" in text


def test_a_frozen_analysis_is_listed_with_its_own_cohort(client, store):
    study = add_study(store, analysis={"metrics": []})
    finisher(client, store)
    pilot.request(store, study, 1, Population())
    run_jobs(store)
    staff = Staff(client.app)
    for cohort in cohorts.COHORTS:
        freezing.request(store, study, f"of-{cohort}", cohort)
    for cohort in cohorts.COHORTS:
        text = staff.read("/studies/pilot/export", cohort=cohort)
        assert [each for each in cohorts.COHORTS if f"of-{each}" in text] == [cohort]


def test_the_others_are_analysed_when_the_last_one_fails(store, study, monkeypatch):
    def all_but_the_second(study, series, population, number, factors):
        if number == 2:
            raise ValueError("A fault in the model")
        return GesiListener(study, series, population, number)

    run_jobs(store)
    monkeypatch.setattr(pilot, "GesiListener", all_but_the_second)
    pilot.request(store, study, 2, Population())
    run_jobs(store)
    assert stored_results.analysis(store, study, "simulated").findings.n_finishers == 1
