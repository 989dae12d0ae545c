"""Work to be done, as rows, so that it outlives any worker. Every job is safe to run twice."""

import time
from collections.abc import Iterable
from enum import IntEnum

from sqlalchemy import ColumnElement, Connection, case, delete, func, select, update

from gesilab.store.database import upsert
from gesilab.store.outages import is_outage
from gesilab.store.store import Store
from gesilab.store.tables import Record, jobs, workers

MOST_ATTEMPTS = 3
LEASE_S = 12.0
_PAUSE_S = 2.0


class Kind(IntEnum):
    """In order of urgency."""

    common_sounds = 0
    practice_word = 1
    listener_results = 2
    study_results = 3
    word = 4
    measure = 5
    freeze = 6
    simulated_listener = 7
    other_metrics = 8


RENDERING = (Kind.common_sounds, Kind.practice_word, Kind.word)
ANALYSING = (Kind.listener_results, Kind.study_results)
MEASURING = (Kind.word, Kind.measure, Kind.other_metrics)


def request(connection: Connection, study_id: int, kind: Kind, subjects: Iterable[object] = ("",)) -> None:
    """Ask for jobs. One that is running now will run once more."""
    new = {"study_id": study_id, "kind": kind.name, "priority": kind.value, "requests": 1, "not_before": 0}
    fresh = {"state": "pending", "attempts": 0}
    insert = upsert(connection, jobs).on_conflict_do_update(
        index_elements=["study_id", "kind", "subject"], set_=fresh | {"requests": jobs.c.requests + 1}
    )
    if rows := [new | fresh | {"subject": str(subject)} for subject in subjects]:
        connection.execute(insert, rows)


def reopen(connection: Connection, study_id: int, kind: Kind, subject: object) -> bool:
    """Run a finished job again, because what it made is gone. False if it has failed, and stays stopped."""
    this = (jobs.c.study_id == study_id) & (jobs.c.kind == kind.name) & (jobs.c.subject == str(subject))
    connection.execute(update(jobs).where(this, jobs.c.state == "done").values(state="pending", attempts=0))
    return connection.execute(select(jobs.c.state).where(this)).scalar() != "failed"


def rendering_has_failed(connection: Connection, study_id: int) -> bool:
    failed = select(jobs.c.id).filter_by(study_id=study_id, state="failed")
    return bool(connection.execute(failed.where(jobs.c.kind.in_([kind.name for kind in RENDERING]))).first())


def retry_failed(store: Store, study_id: int) -> None:
    with store.database.writing() as connection:
        failed = update(jobs).where(jobs.c.study_id == study_id, jobs.c.state == "failed")
        connection.execute(failed.values(state="pending", attempts=0, not_before=0))


def count_due(store: Store) -> int:
    with store.database.reading() as connection:
        return connection.execute(select(func.count()).where(_due())).scalar_one()


def claim(store: Store, worker: str) -> Record | None:
    """Lease the most urgent job that is due."""
    now = time.time()
    with store.database.writing() as connection:
        abandoned = update(jobs).where(_due(), jobs.c.attempts >= MOST_ATTEMPTS)
        connection.execute(
            abandoned.values(state="failed", holder=None, error="The worker died on this job.")
        )
        first = select(jobs.c.id).where(_due()).order_by(jobs.c.priority, jobs.c.id).limit(1)
        leased = update(jobs).where(jobs.c.id == first.with_for_update(skip_locked=True).scalar_subquery())
        return connection.execute(
            leased.values(holder=worker, not_before=now + LEASE_S, attempts=jobs.c.attempts + 1).returning(
                jobs
            )
        ).first()


def finish(store: Store, job: Record) -> None:
    state = case((jobs.c.requests == job.requests, "done"), else_="pending")
    _settle(store, job, state=state, attempts=0, not_before=0, error=None)


def fail(store: Store, job: Record, error: Exception) -> None:
    """Try again after a pause, a few times. A full disk or an absent database uses up no attempt."""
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
    """Show that the worker lives, and extend the leases of the jobs that it is running."""
    now = time.time()
    with store.database.writing() as connection:
        insert = upsert(connection, workers).values(name=worker, seen_at=now)
        connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"seen_at": now}))
        held = update(jobs).where(jobs.c.id.in_(running), jobs.c.holder == worker)
        connection.execute(held.values(not_before=now + LEASE_S))


def leave(store: Store, worker: str) -> None:
    """Hand back what a stopping worker holds, and forget workers that are long gone."""
    with store.database.writing() as connection:
        held = update(jobs).where(jobs.c.holder == worker)
        connection.execute(held.values(holder=None, not_before=0, attempts=0))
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
        connection.execute(held.values(holder=None, **values))
