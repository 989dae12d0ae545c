"""The jobs that score finished listeners and store each one's own results."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import Connection, bindparam, select, update

from gesilab.analysis.quality.sittings import Response
from gesilab.analysis.summary import Rules, summarise
from gesilab.design.analysis_plan import listener_rules
from gesilab.design.study import Study
from gesilab.services.audiograms import stored
from gesilab.services.jobs import queue
from gesilab.services.jobs.queue import Kind
from gesilab.services.results import cohorts, stored_results
from gesilab.store.store import Store
from gesilab.store.tables import listener_results, listeners, responses

_LISTENERS_PER_JOB = 50  # about a second's work, so that a listener who finishes meanwhile hardly waits

_RESPONSES = (
    select(*(responses.c[name] for name in Response._fields))
    .where(responses.c.listener_id == bindparam("listener_id"))
    .order_by(responses.c.sitting, responses.c.step)
)


def responses_of(connection: Connection, listener_id: int) -> list[Response]:
    """Every answer of one listener, in the order given."""
    return list(map(Response._make, connection.execute(_RESPONSES, {"listener_id": listener_id}).all()))


def score_finisher(store: Store, study: Study, subject: str) -> None:
    """Score the listener whose id is `subject`, and ask for the real listeners to be fitted again.

    Simulated listeners are fitted only once, after the last of their own jobs (see `jobs.runners`).
    """
    _score(store, study, [int(subject)])
    with store.database.writing() as connection:
        cohort = connection.execute(select(listeners.c.cohort).filter_by(id=int(subject))).scalar()
        if cohort == "real":
            queue.request(connection, study.id, Kind.study_results, [cohort])


def score_outdated(store: Store, study: Study, cohort: str) -> bool:
    """Score one batch of the finishers whose results are absent or out of date. True if more may be left."""
    outdated = select(listeners.c.id).outerjoin(listener_results, stored_results.up_to_date(study))
    outdated = outdated.where(
        cohorts.of_cohort(study, cohort),
        listeners.c.outcome == "completed",
        listener_results.c.basis.is_(None),
    )
    with store.database.reading() as connection:
        listener_ids = list(connection.execute(outdated.limit(_LISTENERS_PER_JOB)).scalars())
    _score(store, study, listener_ids)
    return len(listener_ids) == _LISTENERS_PER_JOB


def _score(store: Store, study: Study, listener_ids: Sequence[int]) -> None:
    with store.database.reading() as connection:
        answers = {each: responses_of(connection, each) for each in listener_ids}
        rules = {each: _rules_of(connection, study, each) for each in listener_ids}
        seeds = connection.execute(
            select(*listeners.c["id", "seed"]).where(listeners.c.id.in_(answers))
        ).all()
    scored = {
        each: summarise(answers[each], rules[each], partial(study.mode.picks, seed=seed))
        for each, seed in sorted(seeds)
        if answers[each]
    }
    if not scored:
        return
    with store.database.writing() as connection:
        for listener_id, (summary, rows) in scored.items():
            this, used = listeners.c.id == listener_id, rules[listener_id]
            is_there = connection.execute(select(listeners.c.id).where(this).with_for_update(key_share=True))
            # Meanwhile they may have been erased, or a change of audiogram may have asked for a new score.
            if is_there.first() and _rules_of(connection, study, listener_id) == used:
                connection.execute(
                    update(listeners).where(this).values(excluded_by_rule=used.exclude(summary))
                )
                stored_results.save_listener(connection, study, listener_id, summary, rows)


def _rules_of(connection: Connection, study: Study, listener_id: int) -> Rules:
    return listener_rules(study, stored.of_listener(connection, listener_id) is not None)
