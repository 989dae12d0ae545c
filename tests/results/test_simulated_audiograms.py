"""Simulated listeners who are given audiograms."""

import numpy as np
import pytest

from gesilab.analysis.prediction.rho import d_at
from gesilab.analysis.psychometric import proportion_correct
from gesilab.auditory.hearing import Hearing
from gesilab.design.procedures import stimuli
from gesilab.services.results import indices
from gesilab.services.simulation import own_ears, pilot
from gesilab.services.simulation.listener_model import GesiListener, Population
from gesilab.store import tables
from tests.results.support import exported, table
from tests.support.staff import Staff
from tests.support.studies import add_study, rows, run_jobs

DESIGN = {"snrs_db": [0, 6], "words_per_cell": 1, "block_size": 2, "practice_words": 0}
CONDITIONS = [{"name": "plain"}, {"name": "old", "preset": "70yr", "snrs_db": [3, 9]}]
FILE = "ID,R500,R4000,L500,L4000\nA,10,20,50,70\nB,55,75,,\n"


@pytest.mark.postgresql(again=False)
def test_they_take_the_audiograms_in_turn_and_answer_as_their_own_ears_predict(client, store):
    study = add_study(store, design=DESIGN, conditions=CONDITIONS, analysis={"metrics": []})
    staff, here = Staff(client.app), "/studies/pilot/results"
    form = {"csrf": staff.csrf, "listeners": 3, "srt_db": 1, "spread_db": 4, "between_db": 0}
    staff.client.post(f"{here}/simulate", data=form, files={"audiograms": ("a.csv", FILE)}).raise_for_status()
    run_jobs(store)
    own = table(store, study, "own_indices", cohort="simulated")
    assert own.groupby("listener", sort=False).gesi_d_left.count().tolist() == [4, 0, 4]
    assert own.gesi_d.notna().all() and table(store, study, "own_indices").empty

    # Between them, four listeners with one audiogram hear every stimulus.
    severe = Hearing.of(right={500: 55, 4000: 75})
    pilot.request(store, study, 4, Population(between_db=0), [severe])
    run_jobs(store)
    own = (
        table(store, study, "own_indices", cohort="simulated").groupby(["condition", "snr_db"]).gesi_d.mean()
    )
    series = indices.gesi_series(store, study, 65)
    factors = own_ears.factors(store, study, severe, series)
    modelled_d = np.concatenate(list(factors.values())) * d_at(series, 0.55).reshape(4, 4).mean(axis=0)
    assert modelled_d == pytest.approx(
        own[[("plain", 0), ("plain", 6), ("old", 3), ("old", 9)]].tolist(), abs=1e-6
    )
    normal, impaired = (GesiListener(study, series, Population(), 1, each) for each in (None, factors))
    assert all(
        impaired.chance_right(each) < normal.chance_right(each) for each in stimuli.every(study.settings)
    )

    no_loss = dict.fromkeys(factors, np.ones(2))
    stated = GesiListener(study, series, Population(srt_db=2, between_db=0), 1, no_loss)
    chances = np.reshape([stated.chance_right(each) for each in stimuli.every(study.settings)], (4, 4))
    assert chances.mean(axis=0)[:2] == pytest.approx(proportion_correct([0, 6], 2, 4), abs=1e-5)

    page, report = staff.read(here), exported(store, study, "report", cohort="simulated").decode()
    for text in (page, report):
        assert (
            "4 included listeners have an audiogram" in text and "In old they hear a simulated loss" in text
        )
        assert "the effect of each one’s audiogram" in text and "checked against people" in text
    assert "For the 4 listeners with an audiogram" in report
    pilot.remove(store, study)
    assert not rows(store, tables.audiograms) and not rows(store, tables.jobs, kind="simulated_listener")
