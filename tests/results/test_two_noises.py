"""A study in two noises with different SNRs, some of whose listeners have audiograms, up to an erasure."""

import io
import re
from base64 import b64encode

import pandas as pd
import pytest
from sqlalchemy import update

import gesilab
from gesilab.auditory.hearing import Hearing
from gesilab.design.analysis_plan import condition_roles
from gesilab.design.settings import StudySettings
from gesilab.report.figures.drawing import Drawing
from gesilab.report.mixed.benefit_tables import BENEFIT_TABLES
from gesilab.services import erasure
from gesilab.services.audiograms import changes
from gesilab.services.results import freezing, stored_results
from gesilab.store.tables import listeners
from tests.results.support import add_people, exported
from tests.support.corpus import unzipped
from tests.support.staff import Staff
from tests.support.studies import add_study, rows, run_jobs
from tests.table_analysis.support import frame
from tests.table_analysis.test_table_of_a_study import assert_same

SECTIONS = {
    "design": {"snrs_db": [-3, 9], "words_per_cell": 2, "block_size": 2, "practice_words": 0},
    "conditions": [{"name": "soft", "attenuation_db": 10}, {"name": "plain"}],
    "extra_noises": [{"name": "ssn", "masker": "speech-shaped", "snrs_db": [-4, 8]}],
    "analysis": {"metrics": []},
}
CELLS = {(name, snr_db) for name in ("soft", "plain") for snr_db in (-3, 9)}
CELLS |= {(f"{name}-ssn", snr_db - 1) for name, snr_db in CELLS}


def frozen_files(store, study):
    return unzipped(exported(store, study, "zip", frozen="first"))


@pytest.mark.postgresql(again=False)
def test_every_result_is_within_a_noise_and_an_erasure_leaves_no_audiogram(client, store, monkeypatch):
    drawn = Drawing.file  # saving the pictures would take most of the time
    monkeypatch.setattr(
        Drawing, "file", lambda self, kind: drawn(self, kind) if kind == "csv" else drawn(self, "csv")[:300]
    )
    study = add_study(store, **SECTIONS)
    losses_db = [5.25, 10.25, 15.25, 20.25, 23.375]
    add_people(store, study, 26)
    chosen = rows(store, listeners)[:5]
    with store.database.writing() as connection:
        for each, loss_db in zip(chosen, losses_db, strict=True):
            connection.execute(update(listeners).filter_by(id=each.id).values(setting="laboratory"))
            changes.put(
                connection, study, "real", each.folded_id, Hearing.of(right={500: loss_db, 4000: loss_db})
            )
    run_jobs(store)
    freezing.request(store, study, "first", "real")
    run_jobs(store)
    files = frozen_files(store, study)
    tables = {name[:-4]: pd.read_csv(io.BytesIO(data)) for name, data in files.items() if name[-4:] == ".csv"}

    for name in ("model_differences", "model_benefits", "srt_differences"):
        pairs = tables[name].query("setting == 'all'")[["condition", "reference"]]
        assert pairs.values.tolist() == [["soft", "plain"], ["soft-ssn", "plain-ssn"]]
    for name, each in tables.items():
        if {"condition", "snr_db"} <= set(each) and len(each):
            assert set(zip(each.condition, each.snr_db, strict=True)) == CELLS, name
    assert tables["predictions"].predicted_pct.notna().all()
    assert set(tables["predictions"].query("fitted == 1").condition) == {"plain", "plain-ssn"}
    alone = gesilab.analyse(tables["trials"])
    for name in ("model_differences", *BENEFIT_TABLES):
        assert_same(frame(alone, name), tables[name].query("setting == 'all'"))
    for page in (Staff(client.app).read("/studies/pilot/results"), files["report.html"].decode()):
        assert "Positive is better" in page and "Does a benefit depend on the noise?" in page
        assert "One calibration serves every noise" in page and "On held-out listeners" in page

    srts = tables["hearing_loss_srts"]
    assert srts.average_loss_db.unique().tolist() == losses_db
    erasure.erase_listener(store, study, srts.listener.iloc[-1])
    run_jobs(store)
    left = frozen_files(store, study)
    assert not [name for name, data in left.items() if re.search(rb"\b23\.375\b", data)]
    assert not [name for name in left if re.search(r"figures/(hearing_loss|predicted.*svg)", name)]
    assert left["hearing_loss_errors.csv"].count(b"\n") == left["hearing_loss_srts.csv"].count(b"\n") == 1
    assert b"On held-out listeners" not in left["report.html"] and b"an audiogram" in left["ERASED.txt"]
    for name, is_kept in (("model_benefits", True), ("predicted_srts", False), ("hearing_loss", False)):
        assert (b64encode(files[f"figures/{name}.svg"]) in left["report.html"]) == is_kept
    assert stored_results.analysis(store, study, "real").findings.hearing_loss.n_listeners == 4


def test_the_roles_of_conditions():
    def references(*conditions, **more):
        roles = condition_roles(StudySettings(name="new", conditions=conditions, **more))
        return {name: role.reference for name, role in roles.items()}

    plain, nr, old = {"name": "plain"}, {"name": "nr", "external": True}, {"name": "old", "preset": "70yr"}
    aided, steady = old | {"name": "aided", "algorithm": "nr"}, SECTIONS["extra_noises"]

    assert references(plain, nr, old) == references(plain, extra_noises=steady) == {}
    assert references(plain, nr, old, aided) == {"plain": None, "nr": "plain", "old": "plain", "aided": "old"}
    assert references(nr, old, extra_noises=steady) == {
        "nr": None,
        "old": "nr",
        "nr-ssn": None,
        "old-ssn": "nr-ssn",
    }
