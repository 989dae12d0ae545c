"""Stored results of another version of the analysis count as absent, and are made again at the next start."""

from dataclasses import dataclass

import pytest
from sqlalchemy import update

from gesilab import worker
from gesilab.analysis.version import version_of
from gesilab.services.jobs import backlog
from gesilab.services.results import stored_results
from gesilab.store import tables
from tests.results.support import EVERY_CONDITION, add_people, exported, finisher, table
from tests.support.staff import Staff
from tests.support.studies import add_study, rows, run_jobs


def as_an_older_version_left_them(store, *which):
    """Their contents cannot be parsed, so any reader that ignores the version fails."""
    unreadable = {
        "analyses": {"findings": "{}", "cells": b""},
        "listener_results": {"summary": "{}", "trials": b"x"},
    }
    with store.database.writing() as connection:
        for name in which or unreadable:
            connection.execute(update(getattr(tables, name)).values(version="older", **unreadable[name]))


def start(store):
    with worker.running(store, 0):
        run_jobs(store)


@pytest.mark.parametrize("which", [(), ("analyses",), ("listener_results",)])
def test_older_results_are_never_shown_and_are_rebuilt_at_start(client, store, study, which):
    finisher(client, store, pips=7)
    run_jobs(store)
    before = exported(store, study, "predictions"), stored_results.summaries(store, study)
    findings = stored_results.analysis(store, study, "real").findings
    as_an_older_version_left_them(store, *which)

    staff, [listener] = Staff(client.app), rows(store, tables.listeners)
    for page in ("", "/results", "/listeners", f"/listeners/{listener.pseudonym}"):
        staff.read(f"/studies/pilot{page}")
    staff.read("/compare?panel=pilot")
    assert exported(store, study, "predictions") == before[0]

    start(store)
    assert not backlog.failures(store, study)
    assert stored_results.summaries(store, study) == before[1]
    assert stored_results.analysis(store, study, "real").findings == findings
    with worker.running(store, 0):
        assert backlog.count_pending(store, study) == 0


def test_a_borrowed_sigmoid_is_exported_rightly_before_any_worker_has_run(client, store):
    add_people(store, add_study(store, "lender", analysis={"fit_conditions": EVERY_CONDITION}))
    borrower = add_study(store, analysis={"sigmoid_from": "lender"})
    finisher(client, store)
    run_jobs(store)
    before = table(store, borrower, "predictions")
    as_an_older_version_left_them(store)
    assert set(before.calibration) == {"borrowed"}
    assert table(store, borrower, "predictions").equals(before)


def test_the_version_changes_with_the_method_and_with_a_field_at_any_depth():
    def stored_type(**fields):
        inner = dataclass(type("Inner", (), {"__annotations__": fields}))
        return dataclass(type("Outer", (), {"__annotations__": {"views": dict[str, list[inner | None]]}}))

    version = version_of(1, stored_type(srt_db=float))
    assert version == version_of(1, stored_type(srt_db=float))
    assert version != version_of(2, stored_type(srt_db=float))
    assert version != version_of(1, stored_type(srt_db=float, spread_db=float))
