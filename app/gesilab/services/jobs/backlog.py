"""What is left of a study's jobs, and which of them have failed."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import ColumnElement, func, select
from typing_extensions import TypedDict

from gesilab.design.study import Study
from gesilab.services.jobs.queue import ANALYSING, MEASURING, Kind
from gesilab.services.results import stored_results
from gesilab.store import tables
from gesilab.store.store import Store


class Progress(TypedDict):
    """The jobs still to be done, and when the results last changed."""

    measuring: int
    analysing: int
    simulating: int
    freezing: int
    changed_at: float


def count_pending(store: Store, study: Study, kinds: Iterable[Kind] = Kind) -> int:
    """How many of the study's jobs of these kinds are waiting or running."""
    with store.database.reading() as connection:
        return connection.execute(select(func.count()).where(jobs_of(study, kinds))).scalar_one()


def progress(store: Store, study: Study) -> Progress:
    by_kind = (
        select(tables.jobs.c.kind, func.count()).where(jobs_of(study, Kind)).group_by(tables.jobs.c.kind)
    )
    with store.database.reading() as connection:
        pending = Counter(dict(connection.execute(by_kind).all()))
        changed_at = stored_results.changed_at(connection, study)
    return Progress(
        measuring=sum(pending[kind.name] for kind in MEASURING),
        analysing=sum(pending[kind.name] for kind in ANALYSING),
        simulating=pending[Kind.simulated_listener.name],
        freezing=pending[Kind.freeze.name],
        changed_at=changed_at,
    )


def failures(store: Store, study: Study, kinds: Iterable[Kind] = Kind) -> list[str]:
    """A few distinct errors of the study's jobs that have failed for good."""
    stopped = select(tables.jobs.c.error).where(jobs_of(study, kinds, "failed")).distinct().limit(5)
    with store.database.reading() as connection:
        return list(connection.execute(stopped).scalars())


def jobs_of(study: Study, kinds: Iterable[Kind], state: str = "pending") -> ColumnElement[bool]:
    table = tables.jobs
    ours = (table.c.study_id == study.id) & table.c.kind.in_([kind.name for kind in kinds])
    return ours & (table.c.state == state)
