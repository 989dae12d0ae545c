"""The life of a job, from being asked for to being done.

A job is a row in the jobs table, written in the same transaction as the change that calls for it. Once that
transaction has ended, the job's id travels through Huey (`store.broker`) to whichever worker is free. The
worker claims the row, which gives it a lease, and keeps renewing the lease until it finishes or fails.

Messages get lost when a process is killed, so `sweep` sends again every job that is due and not on the queue.
A job can therefore arrive twice, and even run twice. Every job must be safe to repeat.
"""

import time
from collections.abc import Iterable
from enum import IntEnum

from sqlalchemy import (
    ColumnElement,
    Connection,
    Insert,
    Update,
    bindparam,
    case,
    delete,
    func,
    select,
    update,
)

from gesilab.store.broker import Message, send_afterwards
from gesilab.store.database import upsert
from gesilab.store.outages import is_outage
from gesilab.store.store import Store
from gesilab.store.tables import Record, jobs, workers

MOST_ATTEMPTS = 3
LEASE_S = 12.0
_PAUSE_S = 2.0


class Kind(IntEnum):
    """The kinds of job, from the most urgent to the least. `runners` says what each one does."""

    common_sounds = 0
    practice_word = 1
    listener_results = 2
    study_results = 3
    mixed_model = 4
    sitting_gesi = 5  # of the words that someone in the laboratory has just heard
    listener_gesi = 6  # the same after a change of audiograms or settings, which can ask for many at once
    word = 7
    measure = 8
    freeze = 9
    simulated_listener = 10
    other_metrics = 11
    listener_metrics = 12
    pitch = 13  # of a study from release 0.1.0, which kept none. A migration asks for it


RENDERING = (Kind.common_sounds, Kind.practice_word, Kind.word)
SCORING = (Kind.listener_results, Kind.study_results)
ANALYSING = (*SCORING, Kind.mixed_model)
MEASURING_STUDY = (Kind.word, Kind.measure, Kind.other_metrics)
MEASURING_LISTENER = (Kind.sitting_gesi, Kind.listener_gesi, Kind.listener_metrics)
MEASURING = (*MEASURING_STUDY, *MEASURING_LISTENER)

_FAILED_KINDS = select(jobs.c.kind).distinct().filter_by(state="failed", study_id=bindparam("study_id"))


def request(connection: Connection, study_id: int, kind: Kind, subjects: Iterable[object] = ("",)) -> None:
    """Ask for a job for each subject, such as a word's index. One that is running now will run once more."""
    new = {"study_id": study_id, "kind": kind.name, "priority": kind.value, "requests": 1, "not_before": 0}
    fresh = {"state": "pending", "attempts": 0}
    insert = upsert(connection, jobs).on_conflict_do_update(
        index_elements=["study_id", "kind", "subject"], set_=fresh | {"requests": jobs.c.requests + 1}
    )
    if rows := [new | fresh | {"subject": str(subject)} for subject in subjects]:
        _change(connection, insert, rows)


def hurry(connection: Connection, study_id: int, kind: Kind, subject: object) -> bool:
    """Run a job soon, even a finished one, as a listener lacks its file. False if it has failed for good."""
    this = (jobs.c.study_id == study_id) & (jobs.c.kind == kind.name) & (jobs.c.subject == str(subject))
    urgent = min(kind, Kind.practice_word).value
    finished = update(jobs).where(this, jobs.c.state == "done")
    _change(connection, finished.values(state="pending", attempts=0, priority=urgent))
    _change(connection, update(jobs).where(this, jobs.c.priority > urgent).values(priority=urgent))
    return connection.execute(select(jobs.c.state).where(this)).scalar() != "failed"


def rendering_has_failed(connection: Connection, study_id: int) -> bool:
    failed = connection.execute(_FAILED_KINDS, {"study_id": study_id}).scalars()
    return any(Kind[name] in RENDERING for name in failed.all())


def retry_failed(store: Store, study_id: int) -> None:
    with store.database.writing() as connection:
        failed = update(jobs).where(jobs.c.study_id == study_id, jobs.c.state == "failed")
        _change(connection, failed.values(state="pending", attempts=0, not_before=0))


def claim(store: Store, job_id: int, worker: str) -> Record | None:
    """Lease a job that has come off the queue. None if it is not due, as when another worker has it."""
    this = update(jobs).where(jobs.c.id == job_id, _due(), jobs.c.attempts < MOST_ATTEMPTS)
    leased = this.values(holder=worker, not_before=time.time() + LEASE_S, attempts=jobs.c.attempts + 1)
    with store.database.writing() as connection:
        return connection.execute(leased.returning(jobs)).first()


def sweep(store: Store) -> int:
    """Queue again every job that is due and is not on the queue, and return how many jobs are due.

    Such a job has lost its message, or its worker has died, or its pause after a failure is over. A job
    whose last attempt ended with its worker's death is marked as failed instead.
    """
    with store.database.reading() as connection:
        found = connection.execute(select(*jobs.c["id", "priority", "attempts"]).where(_due())).all()
    due = [job for job in found if job.attempts < MOST_ATTEMPTS]
    if len(due) < len(found):
        with store.database.writing() as connection:
            abandoned = update(jobs).where(_due(), jobs.c.attempts >= MOST_ATTEMPTS)
            connection.execute(
                abandoned.values(state="failed", holder=None, error="The worker died on this job.")
            )
    waiting = store.broker.waiting() if due else set()
    if lost := [_message(job) for job in due if job.id not in waiting]:
        store.broker.send(lost)
    return len(due)


def finish(store: Store, job: Record) -> None:
    """Mark a claimed job as done, or queue it again if it was asked for while it ran."""
    state = case((jobs.c.requests == job.requests, "done"), else_="pending")
    _settle(store, job, state=state, attempts=0, not_before=0, error=None)


def fail(store: Store, job: Record, error: Exception) -> None:
    """Record a claimed job's error. It is tried again after a pause, until it has used up its attempts.

    A full disk or an unreachable database is not the job's fault, so it uses up no attempt.
    """
    attempts = job.attempts - is_outage(error)
    _settle(
        store,
        job,
        state="failed" if attempts >= MOST_ATTEMPTS else "pending",
        attempts=attempts,
        not_before=time.time() + _PAUSE_S,
        error=str(getattr(error, "orig", error))[:500] or type(error).__name__,
    )


def keep_alive(store: Store, worker: str, running: Iterable[int]) -> None:
    """Record that the worker is alive, and renew the leases of the jobs that it is running."""
    now = time.time()
    with store.database.writing() as connection:
        insert = upsert(connection, workers).values(name=worker, seen_at=now)
        connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"seen_at": now}))
        held = update(jobs).where(jobs.c.id.in_(running), jobs.c.holder == worker)
        connection.execute(held.values(not_before=now + LEASE_S))


def leave(store: Store, worker: str) -> None:
    """Queue again the job of a worker that is stopping, and delete the rows of workers that are long gone."""
    with store.database.writing() as connection:
        held = update(jobs).where(jobs.c.holder == worker)
        _change(connection, held.values(holder=None, not_before=0, attempts=0))
        gone = (workers.c.name == worker) | (workers.c.seen_at < time.time() - 3600)
        connection.execute(delete(workers).where(gone))


def live_workers(connection: Connection) -> int:
    alive = select(func.count()).where(workers.c.seen_at > time.time() - LEASE_S)
    return connection.execute(alive).scalar_one()


def _due() -> ColumnElement[bool]:
    return (jobs.c.state == "pending") & (jobs.c.not_before <= time.time())


def _settle(store: Store, job: Record, **values: object) -> None:
    with store.database.writing() as connection:
        held = update(jobs).where(jobs.c.id == job.id, jobs.c.holder == job.holder)
        _change(connection, held.values(holder=None, **values))


def _change(
    connection: Connection, change: Insert | Update, rows: list[dict[str, object]] | None = None
) -> None:
    """Change some jobs' rows, and queue those of the jobs that are due as a result."""
    changed = connection.execute(change.returning(*jobs.c["id", "priority", "state", "not_before"]), rows)
    due = (job for job in changed if job.state == "pending" and job.not_before <= time.time())
    send_afterwards(connection, sorted(map(_message, due), key=lambda message: -message.priority))


def _message(job: Record) -> Message:
    """Jobs of one kind go in the order in which they were first asked for, even if they are sent again."""
    return Message(job.id, priority=-(job.priority * 2.0**32 + job.id))
