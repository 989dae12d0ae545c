"""The sigmoid's subset, a sigmoid from another study, and the other metrics."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from gesilab.auditory.metrics import METRICS
from gesilab.services import erasure
from gesilab.services.authoring import creation
from gesilab.services.jobs import backlog, runners
from gesilab.services.monitoring import roster
from gesilab.services.results import stored_results
from gesilab.services.results.snapshot import Snapshot
from gesilab.services.simulation import pilot
from gesilab.services.simulation.listener_model import Population
from gesilab.store import tables
from tests.results.support import EVERY_CONDITION, add_people, exported, finisher, table, with_analysis
from tests.support.needs import missing
from tests.support.staff import Staff
from tests.support.studies import add_study, rows, run_jobs


def calibration(store, study):
    return stored_results.analysis(store, study, "real").findings.calibrations["gesi"]


@pytest.mark.postgresql(again=False)
def test_stoi_cannot_tell_low_level_from_unprocessed_but_gesi_puts_it_lower(store, study):
    stimuli = table(store, study, "stimuli").set_index(["condition", "word", "snr_db"])
    quiet, loud = stimuli.loc["low-level"], stimuli.loc["unprocessed"]
    assert loud.stoi.notna().sum() >= 50
    assert (quiet.stoi - loud.stoi).abs().max() < 1e-3
    assert (quiet.gesi_d_rho_070 < loud.gesi_d_rho_070).all()


def test_the_fit_follows_its_subset_and_can_be_taken_by_another_study(client, store, study):
    add_people(store, study, 12)
    assert "its subset has 12 and 60" in calibration(store, study).reason
    study = with_analysis(store, study, fit_conditions=EVERY_CONDITION, fit_listeners=10)
    remote = add_study(store, "remote", analysis={"sigmoid_from": "pilot"})
    finisher(client, store, "remote")
    run_jobs(store)

    predictions = table(store, study, "predictions")
    fitted = predictions.query("fitted == 1")
    assert fitted.listener.unique().tolist() == predictions.listener.unique().tolist()[:10]
    expected, _ = curve_fit(
        lambda d, a, b: 100 / (1 + np.exp(a * d + b)), fitted.gesi_d, fitted.observed_pct, (-20, 6)
    )
    assert calibration(store, study).weights == pytest.approx(expected, rel=1e-3)
    inside = predictions.gesi_d.between(fitted.gesi_d.min(), fitted.gesi_d.max())
    assert (predictions.extrapolated == ~inside).all()
    errors = (
        table(store, study, "prediction_errors").query("prediction == 'gesi' and condition.isna()").iloc[0]
    )
    rest = predictions.query("fitted == 0")
    assert errors.unfitted_error_pct == pytest.approx(
        np.sqrt(((rest.predicted_pct - rest.observed_pct) ** 2).mean())
    )
    assert errors.left_out_error_pct > errors.rms_error_pct
    assert table(store, study, "t_tests").metric.sort_values().tolist() == ["estoi", "stoi"]

    taken = calibration(store, remote)
    assert (taken.status, taken.weights) == ("borrowed", calibration(store, study).weights)
    assert not table(store, remote, "predictions").fitted.any()

    roster.judge(store, study, fitted.listener.iloc[0], excluded=True, note="")
    run_jobs(store)
    assert taken.weights != calibration(store, remote).weights == calibration(store, study).weights


def test_a_borrowed_sigmoid_is_kept_when_its_study_is_erased(client, store):
    lender = add_study(store, "lender", analysis={"fit_conditions": EVERY_CONDITION})
    add_people(store, lender)
    study = add_study(store, analysis={"sigmoid_from": "lender"}, recruiter={"not_from_studies": ["lender"]})
    finisher(client, store)
    run_jobs(store)
    staff, before = Staff(client.app), (calibration(store, study), exported(store, study, "predictions"))
    asked = staff.read("/studies/lender/erase")
    assert "pilot borrows this one's sigmoid" in asked and "pilot refuses this one's listeners" in asked

    erasure.erase_study(store, lender)
    assert "lender has been erased, so its listeners are no longer refused" in staff.read("/studies/pilot")
    erasure.erase_study(store, add_study(store, "lender"))
    add_study(store, "lender")
    run_jobs(store)
    assert before[0].status == "borrowed"
    assert (calibration(store, study), exported(store, study, "predictions")) == before

    own = study.settings.analysis.model_copy(update={"sigmoid_from": None})
    creation.revise(store, study, study.settings.model_copy(update={"analysis": own}), {})
    assert not rows(store, tables.kept_sigmoids)


def test_keeping_an_erased_pilot_s_sigmoid_does_not_cut_a_study_off_from_the_real_one(client, store):
    small = {"design": {"snrs_db": [-3, 9], "words_per_cell": 1, "block_size": 2, "practice_words": 0}}
    small["conditions"] = [{"name": "unprocessed"}]
    trial = add_study(store, "lender", analysis={"metrics": []}, **small)
    study = add_study(store, analysis={"sigmoid_from": "lender", "metrics": []}, **small)
    pilot.request(store, trial, 1, Population())
    finisher(client, store)
    run_jobs(store)
    erasure.erase_study(store, trial)
    lender = add_study(store, "lender", analysis={"metrics": []}, **small)
    run_jobs(store)
    alone = calibration(store, study)
    finisher(client, store, "lender")
    run_jobs(store)
    as_exported = Snapshot(store, study, "real").analysed.findings.calibrations["gesi"]
    assert alone != calibration(store, study) == as_exported
    assert erasure.dependents(store, lender).borrowing_its_sigmoid == ["pilot"]


def test_a_sigmoid_from_a_study_without_one_is_uncalibrated(client, store):
    study = add_study(store, analysis={"sigmoid_from": "nowhere"})
    finisher(client, store)
    run_jobs(store)
    assert (
        calibration(store, study).status == "uncalibrated" and "nowhere" in calibration(store, study).reason
    )


@pytest.mark.postgresql(again=False)
def test_every_metric_is_measured_in_short_turns_that_gesi_does_not_wait_for(client, store, monkeypatch):
    monkeypatch.setattr(runners, "_TURN_S", 0)
    if not METRICS["haspi_v2"].available():
        missing("pyclarity")
    design = {"snrs_db": [-3, 9], "words_per_cell": 1, "block_size": 2, "practice_words": 0}
    study = add_study(store, design=design, conditions=[{"name": "plain"}], analysis={"metrics": []})
    finisher(client, store)
    run_jobs(store)
    study = with_analysis(store, study, metrics=list(METRICS))
    assert table(store, study, "predictions").predicted_pct.notna().all()
    assert table(store, study, "metric_predictions").query("metric == 'haspi_v2'").value.isna().all()
    run_jobs(store)
    assert not backlog.failures(store, study)
    others = table(store, study, "metric_predictions")
    assert others.dropna(subset="value").metric.unique().tolist() == list(METRICS)
    assert others.dropna(subset="second_value").metric.unique().tolist() == ["haspi_v1"]
    assert others.query("metric == 'haspi_v2'").value.notna().all()
    assert others.predicted_pct.isna().all()  # only GESI has placeholders
    assert set(stored_results.analysis(store, study, "real").findings.measures) == {"gesi", *METRICS}
