"""Cohorts, which keep real and simulated listeners apart, and what an erasure does to their results."""

from collections.abc import Iterable
from typing import Literal, get_args

from sqlalchemy import ColumnElement, Connection, delete, select, update

from gesilab.design.study import Study
from gesilab.errors import Conflict
from gesilab.services.jobs import queue
from gesilab.services.jobs.queue import Kind
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import (
    Record,
    analyses,
    frozen_analyses,
    frozen_listeners,
    frozen_parts,
    jobs,
    listeners,
    mixed_models,
)

Cohort = Literal["real", "simulated"]  # preview listeners have no results
COHORTS: tuple[Cohort, ...] = get_args(Cohort)


def forget_listener(connection: Connection, listener: Record) -> None:
    """Have a listener's data taken out of all results. Call this before their row is deleted."""
    _hold_erasures(connection, listener.study_id)
    if listener.cohort == "real":
        _take_out_of_frozen(connection, listener)
    elif listener.cohort == "simulated":  # this is no person's data, so a frozen pilot keeps their rows
        require_no_freezing(connection, listener)
    if listener.outcome == "completed" and listener.cohort in COHORTS:
        for table in (analyses, mixed_models):
            connection.execute(delete(table).filter_by(study_id=listener.study_id, cohort=listener.cohort))
        queue.request(connection, listener.study_id, Kind.study_results, [listener.cohort])


def any_erased(connection: Connection, study: Study, listener_ids: Iterable[int]) -> bool:
    """Whether any of these listeners has been erased. Ask before storing anything computed from them.

    No listener of the study can be erased between this call and the end of the transaction.
    """
    _hold_erasures(connection, study.id)
    present = connection.execute(select(listeners.c.id).filter_by(study_id=study.id)).scalars()
    return not set(present).issuperset(listener_ids)


def finishers(store: Store, study: Study) -> dict[Cohort, list[str]]:
    """By cohort, the pseudonyms of those who have finished, in the order that they did."""
    query = select(listeners.c.cohort, listeners.c.pseudonym).filter_by(
        study_id=study.id, outcome="completed"
    )
    with store.database.reading() as connection:
        rows = connection.execute(query.order_by(listeners.c.finished_at)).all()
    return {cohort: [row.pseudonym for row in rows if row.cohort == cohort] for cohort in COHORTS}


def of_cohort(study: Study, cohort: str) -> ColumnElement[bool]:
    """The condition that selects one cohort from the table of listeners."""
    return (listeners.c.study_id == study.id) & (listeners.c.cohort == cohort)


def _take_out_of_frozen(connection: Connection, listener: Record) -> None:
    """A worker rewrites the finished analyses (see `freezing`). An unfinished one starts again."""
    theirs = select(frozen_listeners.c.frozen_id).where(frozen_listeners.c.listener_id == listener.id)
    for analysis in connection.execute(select(frozen_analyses).where(frozen_analyses.c.id.in_(theirs))).all():
        if analysis.state == "freezing":
            connection.execute(delete(frozen_parts).filter_by(frozen_id=analysis.id))
        else:
            connection.execute(update(frozen_analyses).filter_by(id=analysis.id).values(state="redacting"))
            queue.request(connection, listener.study_id, Kind.freeze, [analysis.name])


def require_no_freezing(connection: Connection, listener: Record) -> None:
    """Refuse a change to this listener that would get into an analysis that was asked for before it."""
    pending = select(jobs.c.subject).filter_by(
        study_id=listener.study_id, kind=Kind.freeze.name, state="pending"
    )
    theirs = select(frozen_analyses.c.id).filter_by(study_id=listener.study_id, cohort=listener.cohort)
    if connection.execute(theirs.where(frozen_analyses.c.name.in_(pending))).first():
        raise Conflict(
            f"The {listener.cohort} listeners' analysis is being frozen. Wait until that is done.", "freezing"
        )


def _hold_erasures(connection: Connection, study_id: int) -> None:
    connection.execute(select(tables.studies.c.id).filter_by(id=study_id).with_for_update(key_share=True))
