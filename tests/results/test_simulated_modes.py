"""Simulated listeners answer sentences and closed sets, and the analysis gives their SRTs back."""

import numpy as np
import pytest
from sqlalchemy import delete

from gesilab.analysis.population import StatedPopulation
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.design.seeded import digest
from gesilab.services.participation import enrolment
from gesilab.services.results.snapshot import Snapshot
from gesilab.services.simulation import pilot
from gesilab.services.simulation.listener_model import StatedListener
from gesilab.store import tables
from tests.support.staff import Staff
from tests.support.studies import add_study

SRT_DB = 7


@pytest.mark.postgresql(again=False)
@pytest.mark.parametrize(("response", "count"), [("sentence", 10), ("choices", 50)])
def test_tracks_and_fits_find_the_stated_srt(store, response, count):
    design = {"procedure": "adaptive", "words_per_cell": count, "practice_words": 0, "tone_pips": False}
    speech = {"words": "bundled", "response": response}
    study = add_study(store, speech=speech, design=design, conditions=[{"name": "only"}])
    with store.database.writing() as connection:
        connection.execute(delete(tables.jobs))  # no sound is needed
    population = StatedPopulation({"only": SRT_DB}, between_db=0, within_db=0, item_sd_db=0)
    for number in range(12):
        enrolment.enrol(store, study, Arrival(f"L{number}"), digest(0, number), "", cohort="simulated")
        pilot.take_part(store, StatedListener(study, population, number), digest(0, number))

    snapshot = Snapshot(store, study, "simulated")
    alone = [each.summary.srts["only"] for each in snapshot.finishers.values()]
    assert snapshot.models["all"].conditions[0].srt.value_db == pytest.approx(SRT_DB, abs=1)
    assert np.mean([fit.value_db for fit in alone]) == pytest.approx(SRT_DB, abs=1)
    assert np.mean([rows["snr_db"][-1] for rows in snapshot.trials.values()]) == pytest.approx(
        SRT_DB, abs=1.5
    )
    has_keywords = response == "sentence"
    assert {(fit.guess_rate, fit.correlation > 0) for fit in alone} == {
        (0 if has_keywords else 0.5, has_keywords)
    }


@pytest.mark.postgresql(again=False)
def test_the_plan_tab_and_the_pilot_ask_what_the_keywords_of_a_sentence_share(client, store):
    design = {"snrs_db": [-9, -6, -3], "words_per_cell": 1, "block_size": 3, "practice_words": 0}
    conditions = [{"name": "loud"}, {"name": "quiet", "attenuation_db": 10}]
    add_study(
        store, speech={"words": "bundled", "response": "sentence"}, design=design, conditions=conditions
    )
    staff = Staff(client.app)
    assert "5 keywords on average, which share a further SD of 1.5 dB" in staff.read(
        "/studies/pilot/plan?trial_sd_db=1.5"
    )
    results = staff.get("/studies/pilot/results").text
    assert 'name="trial_sd_db"' in results and 'name="srt_db" type="number" value="-6"' in results
