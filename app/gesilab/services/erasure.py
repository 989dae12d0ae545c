"""Erasing data for good."""

import time
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from gesilab.analysis.findings import Sigmoids
from gesilab.design.editing import merging
from gesilab.design.study import Study
from gesilab.errors import Conflict, NotYet
from gesilab.services import collector, scrubbing, studies
from gesilab.services.audiograms import participants
from gesilab.services.monitoring import roster
from gesilab.services.participation import gates, runs
from gesilab.services.results import borrowing, cohorts, snapshot
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import Record, jobs, listeners

_PATIENCE_S = 30


class Dependents(NamedTuple):
    """The names of the studies whose settings name another."""

    borrowing_its_sigmoid: list[str]
    refusing_its_listeners: list[str]


def withdraw(store: Store, token: str) -> None:
    """Erase a listener at their own wish. The withdrawal is counted, and `gates` may bar their ID.

    Anyone can enter and withdraw, so this must not hold up other listeners: see `scrubbing`.
    """
    with store.database.writing() as connection:
        run = runs.for_update(connection, token)
        listener, must_not_return = run.listener, gates.has_had_their_try(connection, run)
        _erase_listener(connection, listener)
        if listener.cohort == "real":
            study = update(tables.studies).filter_by(id=listener.study_id)
            connection.execute(study.values(withdrawn=tables.studies.c.withdrawn + 1))
            if must_not_return:
                gates.bar(connection, run.study, listener.recruiter_id)
    store.database.empty_log()


def erase_listener(store: Store, study: Study, pseudonym: str) -> None:
    with store.database.writing() as connection:
        token = roster.find(connection, study, pseudonym).token
        _erase_listener(connection, runs.for_update(connection, token).listener)
    scrubbing.scrub(store, at_once=True)


def dependents(store: Store, study: Study) -> Dependents:
    with store.database.reading() as connection:
        everyone = studies.every(connection)
        borrowers = {
            each for cohort in cohorts.COHORTS for each in borrowing.borrowers(connection, study, cohort)
        }
    return Dependents(
        [each.name for each in everyone if each.id in borrowers],
        [each.name for each in everyone if study.name in each.settings.recruiter.not_from_studies],
    )


def at_stake(store: Store, study: Study) -> dict[str, int]:
    """What someone agrees to erase: this very study, not a later one of its name, and this many listeners."""
    return {"study_id": study.id, "real_listeners": roster.cohort_sizes(store, study)["real"]}


def require_as_seen(store: Store, study: Study, seen: str) -> None:
    """Keep an old page from erasing more than it showed."""
    if seen and merging.edited(seen, at_stake(store, study)):
        raise Conflict(
            "Nothing was erased. Since you opened the page, listeners have come or gone, or a new study has "
            "taken this name. Go back to see what would be erased now.",
            "changed",
        )


def erase_study(store: Store, study: Study, patience_s: float = _PATIENCE_S) -> None:
    """Erase a study with its listeners, and the recordings, sounds and measures that no other study uses.

    The study's own row goes after the slow parts, so an erasure that is cut short can be repeated.
    """
    studies.set_state(store, study, "closed")
    _stop_jobs(store, study, patience_s)
    lent = _lent(store, study)
    _erase_listeners(store, study)
    _stop_jobs(store, study, patience_s)  # those that the last listeners asked for meanwhile
    with collector.paused(store), store.database.writing() as connection:
        study = studies.for_update(connection, study.id)
        borrowing.hand_over(connection, study, lent)
        collector.release(connection, study.materials.recordings)
        connection.execute(delete(tables.studies).filter_by(id=study.id))
        scrubbing.request(connection)
    collector.collect(store)
    scrubbing.scrub(store, at_once=True)


def _lent(store: Store, study: Study) -> dict[str, Sigmoids]:
    """By cohort, the sigmoids that other studies borrow."""
    if not dependents(store, study).borrowing_its_sigmoid:
        return {}
    return {each: found for each in cohorts.COHORTS if (found := snapshot.own_sigmoids(store, study, each))}


def _erase_listener(connection: Connection, listener: Record) -> None:
    cohorts.forget_listener(connection, listener)
    if listener.cohort == "real":
        participants.forget(connection, listener.study_id, listener.recruiter_id)
    connection.execute(delete(listeners).where(listeners.c.id == listener.id))
    scrubbing.request(connection)


def _stop_jobs(store: Store, study: Study, patience_s: float) -> None:
    """Let no job start, and wait for those that run, so that none is writing when the study goes."""
    deadline = time.monotonic() + patience_s
    while True:
        running = jobs.c.holder.is_not(None) & (jobs.c.not_before > time.time())
        idle = update(jobs).where(jobs.c.study_id == study.id, ~running)
        with store.database.writing() as connection:
            connection.execute(idle.values(state="failed", error="Stopped in order to erase the study."))
            if not connection.execute(select(jobs.c.id).where(jobs.c.study_id == study.id, running)).first():
                return
        if time.monotonic() > deadline:
            raise NotYet(
                "The study is closed, but a worker is still busy with it. Erase it again in a minute.", "busy"
            )
        time.sleep(0.2)


def _erase_listeners(store: Store, study: Study) -> None:
    """One at a time: a single transaction would hold up every other study's listeners for seconds."""
    with store.database.reading() as connection:
        listener_ids = connection.execute(select(listeners.c.id).filter_by(study_id=study.id)).scalars().all()
    for listener_id in listener_ids:
        with store.database.writing() as connection:
            connection.execute(delete(listeners).filter_by(id=listener_id))
            scrubbing.request(connection)
