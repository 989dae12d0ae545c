"""An adaptive study's results: SRTs and GESI's predictions of them, but nothing that its placement biases."""

import numpy as np
import pytest

from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.psychometric import Totals, fit_track
from gesilab.analysis.quality.track_ends import track_ends
from gesilab.analysis.trials import TRIAL
from gesilab.errors import NotFound
from gesilab.report import figures
from gesilab.services.export import report as export_report
from gesilab.services.results.snapshot import Snapshot
from gesilab.services.simulation import pilot
from gesilab.store import tables
from tests.results.support import exported, finisher, table
from tests.support.adaptive import add_adaptive_study
from tests.support.staff import Staff
from tests.support.studies import rows, run_jobs

pytestmark = pytest.mark.postgresql(again=False)


def test_results_come_as_srts_and_what_would_be_biased_is_left_out_with_a_reason(client, store):
    study = add_adaptive_study(store, analysis={"metrics": []})
    *_, deaf = [finisher(client, store, threshold_db=each) for each in (-2, 2, 2, -2, 2, 2, 50)]
    run_jobs(store)

    own = table(store, study, "srt")
    assert own.track_end.fillna("").tolist() == [""] * 12 + ["highest"] * 2
    assert set(table(store, study, "trials").allowance_db) == {0}
    predicted = table(store, study, "predicted_srt").query("condition == 'unprocessed'")
    assert predicted.error_db.count() == 6 and abs(predicted.error_db.mean()) < 0.5
    snapshot = Snapshot(store, study, "real")
    lent = snapshot.analysed.findings.own_sigmoids.calibrations
    mean = snapshot.analysed.findings.views["all"].mean_srts[0]
    alone_db = own.srt_db.fillna(own.bound_db)[own.condition == "unprocessed"]
    assert (mean.mean_db, mean.n_censored) == (pytest.approx(alone_db.mean(), abs=1e-5), 1)
    assert {each.status for each in lent.values()} == {"uncalibrated"}

    with pytest.raises(NotFound, match="biases the scores"):
        exported(store, study, "group_srt")
    with pytest.raises(KeyError):
        figures.draw("curves", [figures.Panel("pilot", "real", "all", *snapshot.analysed)])
    report = export_report.report(snapshot, {}).decode()
    assert "6 in each condition" in report and "adaptive, in 7 steps from −12 dB to 12 dB" in report
    assert "pooled counts" not in report and "exp(a·d" not in report

    staff = Staff(client.app)
    for address in ("/studies/pilot/results", "/studies/pilot/export", "/compare?panel=pilot"):
        assert "biases the scores" in staff.get(address).raise_for_status().text
    results, compared = (staff.get(each).text for each in ("/studies/pilot/results", "/compare?panel=pilot"))
    assert all("2 tracks reached" in each for each in (results, compared, report))
    assert all("Hardest words" in each and ">Right<" not in each for each in (results, report))
    page = staff.get(f"/studies/pilot/listeners/{deaf.run.listener.pseudonym}").text
    assert (page.count('<circle class="wrong"'), page.count("Reached the highest SNR")) == (12, 2)

    pilot.request(
        store, study, 5, StatedPopulation({"unprocessed": 8, "quiet": 8}, between_db=0, spread_db=1)
    )
    run_jobs(store)
    starts_db = [
        rows(store, tables.responses, listener_id=each.id, kind="word")[0]
        for each in rows(store, tables.listeners, cohort="simulated")
    ]
    assert [each.snr_db - each.allowance_db > 2 for each in starts_db] == [False] * 4 + [True]


def test_a_track_that_never_left_one_snr_has_an_srt():
    def track(*columns):
        return fit_track(Totals(*np.array(columns, float), guess_rate=np.zeros(len(columns[0]))))

    assert track([2], [15], [30]).srt_db == pytest.approx(2, abs=0.05)
    harder = track([2], [10], [30])  # a third right lies 0.44 spreads under the SRT
    assert 2.9 < harder.srt_db < 4.2 and harder.ci_db[0] < 2.5 and harder.ci_db[1] > 5
    assert track([18, 20], [0, 1], [2, 28]).bound_db == 23


def test_a_word_that_its_allowance_took_to_the_end_marks_no_track():
    heard = np.zeros(4, TRIAL)
    heard["condition"], heard["snr_db"], heard["allowance_db"] = [0, 1, 2, 3], [9, 9, -9, 0], [3, 0, 1, 0]
    assert track_ends(heard, "abcd", [[-9, 0, 9]] * 4) == {"b": "highest", "c": "lowest"}
