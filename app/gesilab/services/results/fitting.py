"""Keeping a cohort's stored analysis up to date, from stored scores and measures. No audio is touched."""

from sqlalchemy import Connection, delete, insert, select

from gesilab.analysis.findings import Findings
from gesilab.design.study import Study
from gesilab.services.jobs import queue
from gesilab.services.jobs.queue import Kind
from gesilab.services.results import cohorts, scoring, stored_results
from gesilab.services.results.snapshot import Snapshot
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import studies


def update(store: Store, study: Study, cohort: str) -> None:
    """A long rescoring goes in short jobs, each of which asks for the next. The last one fits."""
    if scoring.score_outdated(store, study, cohort):
        with store.database.writing() as connection:
            queue.request(connection, study.id, Kind.study_results, [cohort])
        return
    snapshot, this = Snapshot(store, study, cohort), {"study_id": study.id, "cohort": cohort}
    cells, findings = snapshot.analysed or (None, None)
    row = cells and findings and {"findings": findings.to_json(), "cells": cells.to_bytes()}
    with store.database.writing() as connection:
        if cohorts.any_erased(connection, study, snapshot.finishers):
            return  # the erasure has asked for this job again
        before = stored_results.read(connection, study.id, cohort)
        connection.execute(delete(tables.analyses).filter_by(**this))
        if row:
            connection.execute(insert(tables.analyses).values(computed_at=snapshot.taken_at, **this, **row))
        if not before or not findings or _offered(before.findings) != _offered(findings):
            _refit_borrowers(connection, study, cohort)


def _offered(findings: Findings) -> object:
    return findings.measures, findings.own_calibrations


def _refit_borrowers(connection: Connection, study: Study, cohort: str) -> None:
    borrows = studies.c.settings[("analysis", "sigmoid_from")].as_string() == study.name
    for borrower in connection.execute(select(studies.c.id).where(borrows)).scalars().all():
        queue.request(connection, borrower, Kind.study_results, [cohort])
