"""Laboratory participants with audiograms are predicted with their own ears, and with nobody else's."""

from pathlib import Path

import numpy as np
import pytest

import gesilab
from gesilab.auditory import gesi as gesi_module
from gesilab.auditory.hearing import Hearing
from gesilab.auditory.metrics import METRICS
from gesilab.design.measures import Gesi
from gesilab.services import backups, measuring, measuring_listeners, rendering, studies
from gesilab.services.audiograms import changes
from gesilab.services.jobs import backlog
from gesilab.services.jobs.queue import Kind
from gesilab.services.participation import enrolment
from gesilab.services.results import stored_results
from gesilab.sound.levels import level_db_spl
from gesilab.store import tables
from tests.results.own_ears import FALLING, MILD, RISING, SEVERE, arrive, library_d, listen, predicted_d
from tests.results.support import table, with_analysis
from tests.support.needs import missing
from tests.support.staff import Staff
from tests.support.studies import add_study, pass_minutes, rows, run_jobs
from tests.support.visitor import Visitor

RELEASED = Path(__file__).parents[1] / "operations/releases/0.1.0/backup.zip"


@pytest.fixture
def study(store):
    return add_study(store, analysis={"metrics": []})


@pytest.mark.postgresql(again=False)
def test_of_two_with_the_same_answers_each_is_predicted_what_the_library_gives_for_their_ears(
    client, store, study, monkeypatch
):
    """One audiogram comes before the sitting and one after. Two of the conditions are through WHIS."""
    run_jobs(store)
    first = arrive(client, store, study, "P1", level_db_spl="70.2", pips=3)
    changes.save(store, study, "P1", Hearing.of(right=RISING, left=FALLING))
    second = arrive(client, store, study, "P2", level_db_spl="70.2", pips=3)
    heard = listen(first), listen(second)
    changes.save(store, study, "P2", Hearing.of(right=SEVERE, left=MILD))
    with monkeypatch.context() as patch:
        patch.setattr(gesi_module, "fundamental_hz", None)  # each word's pitch was found when it was rendered
        run_jobs(store)
    assert not backlog.failures(store, study) and len(rows(store, tables.own_measures)) == 2 * 20

    expected = library_d(heard[0], 70, RISING, FALLING), library_d(heard[1], 70, SEVERE, MILD)
    assert set(expected[0].argmax(axis=1)) == {0, 1}
    own = table(store, study, "own_indices")
    assert np.allclose(own[["gesi_d_right", "gesi_d_left"]], np.concatenate(expected), rtol=0, atol=1e-6)
    assert own.word.tolist() == table(store, study, "trials").word.tolist()
    for visitor, by_ear in zip((first, second), expected, strict=True):
        assert predicted_d(store, study, visitor) == pytest.approx(by_ear.max(axis=1), abs=1e-6)
    predictions = table(store, study, "predictions")
    assert np.allclose(predictions.predicted_pct, 100 / (1 + np.exp(-20 * predictions.gesi_d + 6)), atol=1e-4)
    one, other = (each.observed_pct.tolist() for _, each in predictions.groupby("listener"))
    assert one == other

    study = with_analysis(store, study, gesi_route="impaired_ear")
    assert table(store, study, "predictions").gesi_d.tolist() == predictions.gesi_d.tolist()


@pytest.mark.postgresql(again=False)
def test_an_adaptive_run_is_measured_at_the_level_of_each_sitting_and_the_stated_rho(client, store):
    design = {
        "procedure": "adaptive",
        "snrs_db": [-2, 0, 2],
        "words_per_cell": 4,
        "block_size": 2,
        "practice_words": 0,
    }
    study = add_study(store, design=design, conditions=[{"name": "plain"}], analysis={"metrics": []})
    visitor = arrive(client, store, study, "P1", level_db_spl="75")
    changes.save(store, study, "P1", Hearing.of(left=MILD))
    run_jobs(store)
    before = listen(visitor, 2)
    run_jobs(store)
    assert len(rows(store, tables.own_measures)) == 2  # while they are still listening
    pass_minutes(store, visitor.token, 45)
    visitor.ears.level_db_spl = "60"
    visitor.open()
    after = listen(visitor)
    run_jobs(store)
    own = table(store, with_analysis(store, study, rho_without_pips=0.6), "own_indices")
    expected = np.concatenate([library_d(before, 75, MILD, rho=0.6), library_d(after, 60, MILD, rho=0.6)])
    assert own.gesi_d.tolist() == pytest.approx(expected.ravel(), abs=1e-6)
    assert own.gesi_d_right.isna().all() and own.analysed_db_spl.tolist() == [75, 75, 60, 60]


@pytest.mark.postgresql(again=False)
def test_their_pips_give_no_rho_no_flag_and_no_exclusion_while_they_have_an_audiogram(client, store, study):
    study = with_analysis(store, study, exclude_flagged=["few_pips"])
    arrive(client, store, study, "P1", pips=0).finish()
    run_jobs(store)
    changes.save(store, study, "P1", Hearing.of(MILD))
    assert stored_results.analysis(store, study, "real") is None
    awaited = table(store, study, "predictions")
    assert awaited[["gesi_d", "predicted_pct", "reason"]].isna().all(axis=None) and awaited.included.all()
    run_jobs(store)
    for name in ("trials", "listeners", "sittings", "predictions", "own_indices"):
        assert set(table(store, study, name).rho) == {0.55}
    view = stored_results.analysis(store, study, "real").findings.views["all"]
    assert (view.n_listeners, view.n_audiograms, view.n_too_few_pips) == (1, 1, 0)
    assert table(store, study, "flags").flag.tolist() == ["repeated_answers"]
    assert not rows(store, tables.listeners)[0].excluded_by_rule

    changes.save(store, study, "P1", None)
    run_jobs(store)
    assert set(table(store, study, "predictions").reason) == {"too few pips"}
    assert rows(store, tables.listeners)[0].excluded_by_rule and not rows(store, tables.own_measures)


@pytest.mark.postgresql(again=False)
def test_the_results_say_who_reported_difficulty_and_still_lacks_an_audiogram(client, store):
    study = add_study(store, screening={"normal_hearing": False}, analysis={"metrics": []})
    for participant in ("P1", "P2"):
        visitor = Visitor(client, store)
        visitor.consent(**enrolment.laboratory_query(store, study, participant))
        visitor.answer_questions(hearing_difficulty="yes")
        visitor.open()
        visitor.finish()
    staff = Staff(client.app)
    run_jobs(store)
    assert "2 included listeners reported hearing difficulty" in staff.read("/studies/pilot/results")
    changes.save(store, study, "P1", Hearing.of(MILD))
    run_jobs(store)
    page = staff.read("/studies/pilot/results")
    assert "1 included listener reported hearing difficulty" in page and "left out of the sigmoid" in page


def test_the_pitch_of_a_study_from_the_first_release_is_found_after_the_upgrade(empty_store):
    backups.restore(empty_store, RELEASED)
    study = studies.by_name(empty_store, "kept")
    assert backlog.count_pending(empty_store, study, [Kind.pitch]) == 1
    assert not measuring.find_pitches(empty_store, study, "", until=0)  # a turn of one word
    run_jobs(empty_store)
    found = {each.recording for each in rows(empty_store, tables.pitch_tracks)}
    assert found == {study.materials.words[each].recording for each in study.test_words}
    assert not backlog.count_pending(empty_store, study) and not backlog.failures(empty_store, study)


@pytest.mark.postgresql(again=False)
def test_a_long_pause_does_not_lower_the_level_that_is_analysed(store, study):
    word, d = rendering.speech(store, study.materials.words[0].recording), []
    for pause_s in (1, 3):
        clean = np.concatenate([word, np.zeros(48000 * pause_s), word])
        reference = measuring._reference(store, f"{pause_s} s", clean, Gesi.of(study))
        d.append(reference.compare(clean, listener=gesilab.Listener(RISING), align=False).d)
    assert d[1] == pytest.approx(d[0], abs=1e-4)


@pytest.mark.postgresql(again=False)
def test_haspi_gets_the_same_audiogram_and_takes_the_better_ear(client, store, study):
    if not METRICS["haspi_v2"].available():
        missing("pyclarity")
    visitor = arrive(client, store, study, "P1", level_db_spl="70")
    changes.save(store, study, "P1", Hearing.of(right=SEVERE, left=MILD))
    heard = listen(visitor)
    study = with_analysis(store, study, metrics=["stoi", "haspi_v2"])
    subject = f"{visitor.run.listener.id}/0"
    assert not measuring_listeners.measure_other_metrics(store, study, subject, until=0)  # a turn of one word
    (word,) = table(store, study, "own_indices").dropna(subset="haspi_v2").itertuples()
    clean, sent = heard[word.trial - 1]
    expected = max(
        METRICS["haspi_v2"].measure(clean, sent, 48000, level_db_spl(clean, 70), gesilab.Listener(ear))
        for ear in (SEVERE, MILD)
    )
    by_metric = table(store, study, "metric_predictions").dropna(subset="value").groupby("metric").value
    assert (word.haspi_v2, *by_metric.get_group("haspi_v2")) == pytest.approx(expected * 2, abs=1e-6)
    assert by_metric.count()["stoi"] == 20
