"""An audiogram is exported under the pseudonym alone, and goes with its owner by every route."""

import io
import logging
import zipfile

import pytest

from gesilab.auditory.hearing import NO_RESPONSE, Hearing, Threshold
from gesilab.design.audiogram_files import reader
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.errors import Refusal
from gesilab.services import erasure, scrubbing
from gesilab.services.audiograms import changes
from gesilab.services.monitoring import roster
from gesilab.services.participation import enrolment
from gesilab.services.results import freezing
from gesilab.store import tables
from tests.results.support import exported
from tests.support.erasure import found
from tests.support.studies import add_study, rows, run_jobs

MARK = "41.31597"  # a level that is in no other byte
HEARING = Hearing.of({500: float(MARK), 4000: Threshold(100, True), 8000: NO_RESPONSE}, {500: -5, 4000: 30})
KEPT = Hearing.of({500: 27.18281, 4000: 40})


@pytest.mark.parametrize("route", ["erase", "withdraw", "decline", "remove", "study"])
def test_no_byte_of_it_is_left(empty_store, route):
    store, study, token = empty_store, add_study(empty_store), enrolment.new_token()
    arrival = Arrival("qownerq", "laboratory")
    roster.laboratory_paths(store, study, ["qownerq", "P02"])
    assert not found(store, {"qownerq"})
    changes.save(store, study, "qownerq", HEARING)
    changes.save(store, study, "P02", KEPT)
    if route in ("erase", "withdraw"):
        enrolment.enrol(store, study, arrival, token, "I agree.")
    assert found(store, {MARK})

    {
        "erase": lambda: erasure.erase_listener(store, study, rows(store, tables.listeners)[0].pseudonym),
        "withdraw": lambda: erasure.withdraw(store, token),
        "decline": lambda: enrolment.decline(store, study, arrival, token),
        "remove": lambda: changes.save(store, study, "qownerq", None),
        "study": lambda: erasure.erase_study(store, study),
    }[route]()
    scrubbing.scrub(store, at_once=True)
    assert found(store, {MARK, "qownerq", "27.18281"}) == (set() if route == "study" else {"27.18281"})
    if route in ("erase", "withdraw"):
        with pytest.raises(Refusal, match="not a participant"):
            changes.save(store, study, "qownerq", HEARING)


def test_it_is_exported_and_frozen_under_the_pseudonym_until_its_owner_is_erased(
    store, arrive, tmp_path, caplog
):
    def frozen():
        archive = zipfile.ZipFile(io.BytesIO(exported(store, study, "zip", frozen="first")))
        return {name: archive.read(name).decode(errors="ignore") for name in archive.namelist()}

    caplog.set_level(logging.DEBUG, "gesilab")
    study = add_study(store, analysis={"metrics": []})
    assert b"\naudiograms," not in exported(store, study, "codebook")
    visitor = arrive(study, "qownerq", setting="laboratory").finish()
    roster.laboratory_paths(store, study, ["P02"])
    changes.save(store, study, "P02", KEPT)
    changes.save(store, study, "qownerq", HEARING)
    run_jobs(store)
    freezing.request(store, study, "first", "real")
    run_jobs(store)

    before = frozen()
    assert "Those with an audiogram were exempt from the screening" in before["report.html"]
    assert "audiograms,threshold_db_hl" in before["codebook.csv"]
    assert [name for name, text in before.items() if "qownerq" in text or "27.18281" in text] == []
    (file := tmp_path / "audiograms.csv").write_text(before["audiograms.csv"], "utf-8")
    assert [each[:2] for each in reader.read(file)] == [(visitor.pseudonym, HEARING)]

    assert rows(store, tables.own_measures)
    erasure.erase_listener(store, study, visitor.pseudonym)
    run_jobs(store)
    assert [name for name, text in frozen().items() if MARK in text or visitor.pseudonym in text] == []
    assert not found(store, {MARK}) and MARK not in caplog.text
    assert not rows(store, tables.own_measures)
