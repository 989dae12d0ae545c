"""The jobs that bring a cohort's stored analysis and mixed models up to date. They read no audio."""

from gesilab.design.study import Study
from gesilab.services.audiograms import stored
from gesilab.services.jobs import queue
from gesilab.services.jobs.queue import Kind
from gesilab.services.results import borrowing, cohorts, scoring, stored_models, stored_results
from gesilab.services.results.snapshot import Snapshot
from gesilab.services.results.stored_models import StoredModels
from gesilab.store.store import Store


def update(store: Store, study: Study, cohort: str) -> None:
    """Rescore whoever needs it, then fit the cohort by the paper's method.

    Rescoring thousands of listeners would hold up more urgent jobs, so the job does one batch and asks to
    be run again. The run that scores the last batch goes on to fit. It then asks for the mixed models,
    so whatever asks for this job brings those up to date as well.

    If this worker stalls for longer than its lease, another takes the job over, and may store an analysis of
    newer data first. This run then stores nothing, and asks to be run again.
    """
    at_start = stored_results.analysis(store, study, cohort)
    if scoring.score_outdated(store, study, cohort):
        with store.database.writing() as connection:
            queue.request(connection, study.id, Kind.study_results, [cohort])
        return
    snapshot = Snapshot(store, study, cohort)
    analysed = snapshot.analysed
    with store.database.writing() as connection:
        if cohorts.any_erased(connection, study, snapshot.finishers):
            return  # the erasure has asked for this job again
        present = stored.by_listener(connection, study, cohort)
        if any(present.get(each) != snapshot.audiograms.get(each) for each in snapshot.finishers):
            return  # and so has a change of audiogram
        before = stored_results.read_analysis(connection, study, cohort)
        if before and (not at_start or before.computed_at != at_start.computed_at):
            queue.request(connection, study.id, Kind.study_results, [cohort])
            return
        stored_results.save_analysis(connection, study, cohort, analysed, snapshot.taken_at)
        if analysed:
            queue.request(connection, study.id, Kind.mixed_model, [cohort])
        if not before or not analysed or before.findings.own_sigmoids != analysed.findings.own_sigmoids:
            borrowing.refit_borrowers(connection, study, cohort)


def update_models(store: Store, study: Study, cohort: str) -> None:
    """Fit the cohort's mixed models. Erasures and stalled workers are dealt with as in `update`."""
    at_start = stored_models.models(store, study, cohort)
    snapshot = Snapshot(store, study, cohort)
    if not snapshot.finishers:
        return
    found = StoredModels(snapshot.taken_at, snapshot.group.basis, len(snapshot.finishers), snapshot.models)
    with store.database.writing() as connection:
        if cohorts.any_erased(connection, study, snapshot.finishers):
            return
        if stored_models.read(connection, study, cohort) == at_start:
            stored_models.save(connection, study, cohort, found)
        else:
            queue.request(connection, study.id, Kind.mixed_model, [cohort])
