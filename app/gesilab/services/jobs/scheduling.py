"""Which jobs each kind of change calls for."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import ColumnElement, Connection, delete, select
from sqlalchemy.exc import IntegrityError

from gesilab.design import recipes
from gesilab.design.measures import metrics_of_hearing
from gesilab.design.study import Study
from gesilab.services.jobs import queue
from gesilab.services.jobs.backlog import jobs_of
from gesilab.services.jobs.queue import Kind
from gesilab.services.results import stored_results
from gesilab.services.results.cohorts import COHORTS, require_no_freezing
from gesilab.sound.levels import SPEECH_DB_SPL
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import Record, listeners

SHARES = 4  # of one listener's words, each of which a worker of its own can measure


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
    if not recipes.awaits_upload(study):
        _request_measures_of_study(connection, study)
    in_laboratory = select(listeners.c.id).filter_by(study_id=study.id, setting="laboratory")
    in_laboratory = in_laboratory.where(listeners.c.cohort.in_(COHORTS), listeners.c.words_answered > 0)
    listener_ids = connection.execute(in_laboratory.order_by(listeners.c.id)).scalars().all()
    _request_measures_of_listeners(connection, study, Kind.listener_gesi, listener_ids)
    request_refit(connection, study)


def block_heard(connection: Connection, study: Study, listener: Record) -> None:
    """After the last word of a block: in the laboratory, measure it while the listener is still busy."""
    if listener.setting == "laboratory" and listener.cohort in COHORTS:
        _request_measures_of_listeners(connection, study, Kind.sitting_gesi, [listener.id])


def audiogram_changed(connection: Connection, study: Study, listener: Record) -> None:
    """After a listener's audiogram is added, corrected or removed: make their results again."""
    if listener.words_answered:
        require_no_freezing(connection, listener)
        _request_measures_of_listeners(connection, study, Kind.listener_gesi, [listener.id])
    if listener.outcome == "completed":
        connection.execute(delete(tables.listener_results).filter_by(listener_id=listener.id))
        stored_results.save_analysis(connection, study, listener.cohort, None, 0)
        queue.request(connection, study.id, Kind.study_results, [listener.cohort])


def share_measured(connection: Connection, study: Study, kind: Kind, subject: str) -> None:
    """Refit after the last share of a finisher's words. A pilot is refitted only after its last listener."""
    listener_id, _ = subject.split("/")
    finisher = select(listeners.c.cohort).filter_by(id=int(listener_id), outcome="completed")
    cohort = connection.execute(finisher).scalar()
    to_come = jobs_of(study, [kind]) & tables.jobs.c.subject.in_(_shares([int(listener_id)]))
    if cohort == "simulated":
        to_come |= jobs_of(study, [Kind.simulated_listener])
    if cohort and not _is_waiting(connection, to_come):
        queue.request(connection, study.id, Kind.study_results, [cohort])


def refit_after_last(store: Store, study: Study, kind: Kind) -> None:
    """After a job that measures a word or simulates: refit once, when no other job of its kind is waiting."""
    if kind not in (*queue.MEASURING_STUDY, Kind.simulated_listener):
        return
    cohorts = COHORTS if kind in queue.MEASURING_STUDY else ["simulated"]
    with store.database.writing() as connection:
        if not _is_waiting(connection, jobs_of(study, [kind])):
            queue.request(connection, study.id, Kind.study_results, cohorts)


def _is_waiting(connection: Connection, which: ColumnElement[bool]) -> bool:
    waiting = select(tables.jobs.c.id).where(which, tables.jobs.c.holder.is_(None))
    return connection.execute(waiting.limit(1)).first() is not None


def _request_measures_of_study(connection: Connection, study: Study) -> None:
    """A word that is still to be rendered gets its GESI then."""
    to_render = select(tables.jobs.c.subject).where(jobs_of(study, [Kind.word])).filter_by(holder=None)
    later = set(map(int, connection.execute(to_render).scalars()))
    subjects = {word: f"{word}@{SPEECH_DB_SPL:g}" for word in study.test_words}
    queue.request(
        connection, study.id, Kind.measure, (subjects[word] for word in subjects if word not in later)
    )
    if study.settings.analysis.metrics:
        queue.request(connection, study.id, Kind.other_metrics, subjects.values())


def _request_measures_of_listeners(
    connection: Connection, study: Study, gesi: Kind, listener_ids: Sequence[int]
) -> None:
    queue.request(connection, study.id, gesi, _shares(listener_ids))
    if metrics_of_hearing(study):
        queue.request(connection, study.id, Kind.listener_metrics, _shares(listener_ids))


def _shares(listener_ids: Sequence[int]) -> list[str]:
    return [f"{listener_id}/{share}" for listener_id in listener_ids for share in range(SHARES)]
