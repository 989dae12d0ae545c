"""Which jobs each kind of change calls for."""

from contextlib import suppress

from sqlalchemy import Connection, delete, select
from sqlalchemy.exc import IntegrityError

from gesilab.analysis.quality.sittings import analysed_level
from gesilab.design import recipes
from gesilab.design.study import Study
from gesilab.services.jobs import queue
from gesilab.services.jobs.backlog import jobs_of
from gesilab.services.jobs.queue import Kind
from gesilab.services.results import stored_results
from gesilab.services.results.cohorts import COHORTS, of_cohort
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import Record, listeners, responses


def rebuild_absent_results(store: Store) -> None:
    """At every start: ask for the results that this version of the analysis has not made yet."""
    with store.database.reading() as connection:
        incomplete = stored_results.incomplete_cohorts(connection)
    for study_id, cohort in incomplete:
        with suppress(IntegrityError), store.database.writing() as connection:  # it may just have been erased
            queue.request(connection, study_id, Kind.study_results, [cohort])


def request_refit(connection: Connection, study: Study) -> None:
    """After a change of exclusions, spellings or analysis settings. The job also rescores where needed."""
    queue.request(connection, study.id, Kind.study_results, COHORTS)


def settings_changed(connection: Connection, study: Study) -> None:
    """After a study is created or changed: measure the sounds that lack an index, and analyse it again."""
    calibrated = select(responses.c.value).join(listeners).distinct()
    calibrated = calibrated.where(
        of_cohort(study, "real"), listeners.c.setting == "laboratory", responses.c.kind == "calibration"
    )
    levels = [None, *map(float, connection.execute(calibrated).scalars())]
    for level in sorted(set(map(analysed_level, levels))):
        _request_measures(connection, study, level)
    request_refit(connection, study)


def level_given(connection: Connection, study: Study, calibrated_db_spl: float) -> None:
    """After a laboratory calibration: measure the stimuli at that level while the listener is still busy."""
    level, table = analysed_level(calibrated_db_spl), tables.jobs
    asked = select(table.c.id).filter_by(study_id=study.id, kind=Kind.measure.name, subject=f"0@{level}")
    if level != analysed_level(None) and not connection.execute(asked).first():
        _request_measures(connection, study, level)


def audiogram_changed(connection: Connection, study: Study, listener: Record) -> None:
    """After a listener's audiogram is added, corrected or removed: make their results again."""
    if listener.outcome == "completed":
        connection.execute(delete(tables.listener_results).filter_by(listener_id=listener.id))
        queue.request(connection, study.id, Kind.study_results, [listener.cohort])


def refit_after_last(store: Store, study: Study, kind: Kind) -> None:
    """After a job that measures or simulates: refit once, when no other job of its kind is waiting."""
    if kind not in (*queue.MEASURING, Kind.simulated_listener):
        return
    cohorts = COHORTS if kind in queue.MEASURING else ["simulated"]
    waiting = select(tables.jobs.c.id).where(jobs_of(study, [kind]), tables.jobs.c.holder.is_(None))
    with store.database.writing() as connection:
        if not connection.execute(waiting.limit(1)).first():
            queue.request(connection, study.id, Kind.study_results, cohorts)


def _request_measures(connection: Connection, study: Study, level_db_spl: int) -> None:
    if recipes.awaits_upload(study):
        return
    words = set(study.test_words)
    if level_db_spl == analysed_level(None):  # a word that is still to be rendered is measured then
        to_render = select(tables.jobs.c.subject).where(jobs_of(study, [Kind.word])).filter_by(holder=None)
        words -= set(map(int, connection.execute(to_render).scalars()))
    queue.request(connection, study.id, Kind.measure, (f"{word}@{level_db_spl}" for word in sorted(words)))
    if study.settings.analysis.metrics:
        subjects = (f"{word}@{level_db_spl}" for word in study.test_words)
        queue.request(connection, study.id, Kind.other_metrics, subjects)
