"""Scoring finished listeners, and storing their own results."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select, update

from gesilab.analysis.quality.sittings import Response
from gesilab.design.results import outcome
from gesilab.design.study import Study
from gesilab.services.jobs import queue, scheduling
from gesilab.services.jobs.queue import Kind
from gesilab.services.results import cohorts
from gesilab.store.database import upsert
from gesilab.store.store import Store
from gesilab.store.tables import listener_results, listeners, responses

_LISTENERS_PER_JOB = 50  # about a second, so that a listener who finishes meanwhile hardly waits

_RESPONSES = (
    select(*(responses.c[name] for name in Response._fields))
    .where(responses.c.listener_id == bindparam("listener_id"))
    .order_by(responses.c.sitting, responses.c.step)
)


def responses_of(connection: Connection, listener_id: int) -> list[Response]:
    return list(map(Response._make, connection.execute(_RESPONSES, {"listener_id": listener_id}).all()))


def score_finisher(store: Store, study: Study, subject: str) -> None:
    _score(store, study, [int(subject)])
    with store.database.writing() as connection:
        cohort = connection.execute(select(listeners.c.cohort).filter_by(id=int(subject))).scalar()
        if cohort == "simulated":
            scheduling.refit_unless_waiting(connection, study, Kind.simulated_listener, [cohort])
        elif cohort:
            queue.request(connection, study.id, Kind.study_results, [cohort])


def score_outdated(store: Store, study: Study, cohort: str) -> bool:
    """Score some of the finishers who have no results on the present basis. True if more may be left."""
    outdated = select(listeners.c.id).outerjoin(listener_results).limit(_LISTENERS_PER_JOB)
    outdated = outdated.where(
        cohorts.of_cohort(study, cohort),
        listeners.c.outcome == "completed",
        listener_results.c.basis.is_distinct_from(outcome.basis(study)),
    )
    with store.database.reading() as connection:
        listener_ids = list(connection.execute(outdated).scalars())
    _score(store, study, listener_ids)
    return len(listener_ids) == _LISTENERS_PER_JOB


def _score(store: Store, study: Study, listener_ids: Sequence[int]) -> None:
    with store.database.reading() as connection:
        answers = {each: responses_of(connection, each) for each in listener_ids}
    scored = {each: outcome.summarise(study, given) for each, given in sorted(answers.items()) if given}
    if not scored:
        return
    with store.database.writing() as connection:
        for listener_id, (summary, trials) in scored.items():
            excluded = {"excluded_by_rule": outcome.is_excluded_by_rule(study, summary)}
            if connection.execute(
                update(listeners).filter_by(id=listener_id), excluded
            ).rowcount:  # not erased
                row = {
                    "basis": outcome.basis(study),
                    "summary": summary.to_json(),
                    "trials": trials.tobytes(),
                }
                insert = upsert(connection, listener_results).values(listener_id=listener_id, **row)
                connection.execute(insert.on_conflict_do_update(index_elements=["listener_id"], set_=row))
