"""Erasing asks first, leaves nothing behind, and takes nothing from anyone else."""

import random
import threading

import pytest
from sqlalchemy import insert

from gesilab import worker
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.errors import NotYet
from gesilab.services import backups, erasure, rendering, scrubbing, studies
from gesilab.services.jobs import runners
from gesilab.services.monitoring import admission
from gesilab.services.participation import enrolment
from gesilab.store import tables
from tests.support.ears import Ears
from tests.support.erasure import found
from tests.support.studies import SMALL, add_study, next_job, pass_minutes, rows, run_jobs


class Marked(Ears):
    def __init__(self, mark):
        super().__init__()
        self.mark = mark

    def answer(self, study, step):
        return f"{self.mark}answer" if step.trial else super().answer(study, step)


@pytest.fixture
def leave_traces(client, staff, arrive):
    """A finisher whose mark is in everything that can be typed. With them, all that identifies them."""

    def leave_traces(study, mark):
        visitor = arrive(study, f"{mark}id", ears=Marked(mark)).finish()
        client.post(f"{visitor.home}/errors", json={"detail": f"{mark}error"}).raise_for_status()
        staff.post(f"{visitor.page}/judgement", note=f"{mark}note").raise_for_status()
        return visitor, {mark, visitor.token, visitor.pseudonym, visitor.run.listener.completion_code}

    return leave_traces


def files(store):
    return set(store.recordings.keys()), set(store.sounds.keys())


def test_an_erased_listener_leaves_no_byte_behind(store, study, staff, leave_traces):
    (_, kept), (visitor, traces) = leave_traces(study, "qkeptq"), leave_traces(study, "qerasedq")
    run_jobs(store)
    assert "cannot be undone" in staff.read(f"{visitor.page}/erase")
    assert staff.post(f"{visitor.page}/erase").status_code == 422
    assert found(store, traces) == traces

    staff.post(f"{visitor.page}/erase", confirm=visitor.pseudonym).raise_for_status()
    assert found(store, traces | kept) == kept
    run_jobs(store)
    assert not rows(store, tables.jobs, state="failed")


@pytest.mark.parametrize("last", ["close", "erase", "wait"])
def test_no_stray_copy_is_left_where_the_database_moved_rows(empty_store, last, monkeypatch):
    """SQLite's secure_delete alone leaves some of these answers in the unused parts of its pages."""
    store, study, choose = empty_store, add_study(empty_store), random.Random(0).choice
    for number in range(40):
        enrolment.enrol(store, study, Arrival(f"id{number}"), enrolment.new_token(), "I agree.")
    everyone = rows(store, tables.listeners)
    same = dict.fromkeys(["sitting", "part", "number", "answered_at", "response_ms", "plays", "hidden"], 0)
    answers = [
        same
        | {"listener_id": each.id, "step": step, "kind": "word", "word": choose(range(20))}
        | {"value": f"{choose('abcdef')}qq{each.id}qq"}
        for step in range(300)
        for each in everyone
    ]
    with store.database.writing() as connection:
        connection.execute(insert(tables.responses), answers)

    for each in everyone[:30]:
        erasure.withdraw(store, each.token)
    if last == "close":
        admission.change_state(store, study, "closed")
    elif last == "erase":
        erasure.erase_listener(store, study, everyone[30].pseudonym)
    else:
        for each in everyone[30:]:
            pass_minutes(store, each.token, 60)
        scrubbing.scrub(store)
        assert rows(store, tables.unfinished_erasures), "a stranger must not cause a rewrite at will"
        monkeypatch.setattr(scrubbing, "WAIT_S", 0)
        scrubbing.scrub(store)
    assert not found(store, {f"qq{each.id}qq" for each in everyone[:30]})


def test_a_worker_finishes_the_erasures_that_a_backup_held_up(store, study, arrive, tmp_path, monkeypatch):
    visitor, copy_rows = arrive(study, "qerasedq"), backups._copy_rows

    def copy_then_erase(*connections):
        copy_rows(*connections)
        erasure.erase_listener(store, study, visitor.pseudonym)
        erasure.erase_study(store, study)

    monkeypatch.setattr(backups, "_copy_rows", copy_then_erase)
    backups.back_up(store, tmp_path / "backup.zip")
    assert rows(store, tables.unfinished_erasures) and files(store) != (set(), set())
    monkeypatch.setattr(scrubbing, "WAIT_S", 0)
    worker._Worker(store).tidy_if_due()
    assert not found(store, {"qerasedq"}) and not rows(store, tables.unfinished_erasures)
    assert files(store) == (set(), set())


def test_a_private_link_in_a_playback_error_is_not_stored(store, study, client, arrive):
    visitor = arrive(study, "someone")
    detail = (
        f"No https://example.org/r/{visitor.token}/sounds/1, nor {visitor.token} or /r/{visitor.token[:20]}"
    )
    client.post(f"{visitor.home}/errors", json={"detail": detail}).raise_for_status()
    assert rows(store, tables.events)[0].detail == "No https://example.org/r/…/sounds/1, nor … or /r/…"


def test_an_erased_study_leaves_nothing_behind(store, study, client, staff, leave_traces):
    _, traces = leave_traces(study, "qerasedq")
    run_jobs(store)
    assert "1 real listener" in staff.read("/studies/pilot/erase")
    assert staff.post("/studies/pilot/erase", confirm="pilo").status_code == 422
    assert found(store, traces) == traces

    staff.post("/studies/pilot/erase", confirm="pilot").raise_for_status()
    assert not found(store, traces | {study.materials.words[0].recording})
    assert files(store) == (set(), set())
    assert {table.name for table in tables.metadata.sorted_tables if rows(store, table)} == {
        "installation",
        "receipts",
        "users",
        "credentials",
    }
    assert client.get("/s/pilot").status_code == 404


def test_what_another_study_shares_is_kept(store, study):
    before = files(store), rows(store, tables.sounds), rows(store, tables.measures)
    conditions = [{"name": "unprocessed"}, {"name": "quiet", "attenuation_db": 7}]
    other = add_study(store, "other", conditions=conditions, design=SMALL | {"practice_words": 15})
    rendering.render_word(store, other, "0")
    awaiting = add_study(store, "awaiting", conditions=[*conditions, {"name": "mine", "external": True}])
    assert files(store)[0] > before[0][0] and files(store)[1] > before[0][1]

    erasure.erase_study(store, other)
    erasure.erase_study(store, awaiting)
    assert (files(store), rows(store, tables.sounds), rows(store, tables.measures)) == before


def test_erasing_waits_for_a_job_that_is_rendering(empty_store):
    store, study = empty_store, add_study(empty_store)
    job = next_job(store, "worker")
    with pytest.raises(NotYet, match="still busy"):
        erasure.erase_study(store, study, patience_s=0)
    assert next_job(store, "another") is None

    erasing = threading.Thread(target=erasure.erase_study, args=(store, study))
    erasing.start()
    runners.run(store, job)
    erasing.join()
    assert (studies.names(store), files(store), rows(store, tables.sounds)) == ([], (set(), set()), [])
