"""The job that brings a cohort's stored analysis up to date. It reads stored indices, and no audio."""

from sqlalchemy import Connection, select

from gesilab.analysis.findings import Findings
from gesilab.design.study import Study
from gesilab.services.jobs import queue
from gesilab.services.jobs.queue import Kind
from gesilab.services.results import cohorts, scoring, stored_results
from gesilab.services.results.snapshot import Snapshot
from gesilab.store.store import Store
from gesilab.store.tables import studies


def update(store: Store, study: Study, cohort: str) -> None:
    """Rescore whoever needs it, then fit the cohort.

    Rescoring thousands of listeners would hold up more urgent jobs, so the job does one batch and asks to
    be run again. The run that scores the last batch goes on to fit.
    """
    if scoring.score_outdated(store, study, cohort):
        with store.database.writing() as connection:
            queue.request(connection, study.id, Kind.study_results, [cohort])
        return
    snapshot = Snapshot(store, study, cohort)
    analysed = snapshot.analysed
    with store.database.writing() as connection:
        if cohorts.any_erased(connection, study, snapshot.finishers):
            return  # the erasure has asked for this job again
        before = stored_results.read_analysis(connection, study, cohort)
        stored_results.save_analysis(connection, study, cohort, analysed, snapshot.taken_at)
        if not before or not analysed or _lent(before.findings) != _lent(analysed.findings):
            _refit_borrowers(connection, study, cohort)


def _lent(findings: Findings) -> object:
    """What another study takes from this one when it names it in `sigmoid_from`."""
    return findings.measures, findings.own_calibrations


def _refit_borrowers(connection: Connection, study: Study, cohort: str) -> None:
    borrows = studies.c.settings[("analysis", "sigmoid_from")].as_string() == study.name
    for borrower in connection.execute(select(studies.c.id).where(borrows)).scalars().all():
        queue.request(connection, borrower, Kind.study_results, [cohort])
