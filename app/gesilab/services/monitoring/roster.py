"""A study's listeners as the experimenter sees them: in lists, and one by one."""

import re
import time
from collections.abc import Iterable
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from sqlalchemy import ColumnElement, Connection, case, func, select, update

from gesilab.analysis.quality.sittings import Response, Sitting, read_sittings
from gesilab.analysis.summary import Summary
from gesilab.design.editing.merging import merged
from gesilab.design.recruitment.recruiters import fold_id
from gesilab.design.study import Study
from gesilab.errors import NotFound, Refusal
from gesilab.scoring.answer_key import Mark
from gesilab.services import studies
from gesilab.services.audiograms.participants import expect
from gesilab.services.jobs import scheduling
from gesilab.services.participation import enrolment, places
from gesilab.services.results import cohorts, scoring, stored_results
from gesilab.services.results.cohorts import Cohort
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import Record, events, is_excluded, listeners

Group = Literal[
    "all", "under_way", "completed", "dropped_out", "screened_out", "flagged", "excluded", "errors"
]

PAGE = 100
LONGEST_NOTE = 2000
_PSEUDONYM = re.compile(r"\w+", re.ASCII)


class Entry(NamedTuple):
    listener: Record  # see `listed`
    summary: Summary | None  # once they have finished and a worker has scored them


class Listing(NamedTuple):
    entries: list[Entry]
    page: int
    pages: int
    sizes: dict[Group, int]


class Dossier(NamedTuple):
    listener: Record  # with all columns, `status` and `is_excluded`
    summary: Summary | None
    sittings: list[tuple[Record, Sitting]]
    answers: list[tuple[Response, Mark]]  # practice and test words
    errors: list[Record]


def status() -> ColumnElement[str]:
    """Whoever has been idle for long enough to lose their place has dropped out, until they come back."""
    idle = listeners.c.active_at <= time.time() - places.IDLE_S
    return func.coalesce(listeners.c.outcome, case((idle, "dropped_out"), else_="under_way"))


def cohort_sizes(store: Store, study: Study) -> dict[str, int]:
    query = select(listeners.c.cohort, func.count()).filter_by(study_id=study.id).group_by(listeners.c.cohort)
    with store.database.reading() as connection:
        sizes = dict(connection.execute(query).all())
    return {cohort: sizes.get(cohort, 0) for cohort in cohorts.COHORTS}


def listed(store: Store, study: Study, cohort: Cohort) -> list[Entry]:
    """Everyone in the cohort, the newest first."""
    names = "id pseudonym cohort setting recruiter_id folded_id gate slot stage words_answered active_at"
    errors = select(func.count()).where(events.c.listener_id == listeners.c.id).scalar_subquery()
    query = select(*listeners.c[tuple(names.split())], *_standing(), errors.label("errors"))
    with store.database.reading() as connection:
        rows = connection.execute(
            query.where(cohorts.of_cohort(study, cohort)).order_by(listeners.c.id.desc())
        ).all()
    summaries = stored_results.summaries(store, study, cohort)
    return [Entry(row, summaries.get(row.id)) for row in rows]


def groups(entries: Iterable[Entry]) -> dict[Group, list[Entry]]:
    everyone = list(entries)
    statuses: tuple[Group, ...] = ("under_way", "completed", "dropped_out", "screened_out")
    return {
        "all": everyone,
        **{name: [each for each in everyone if each.listener.status == name] for name in statuses},
        "flagged": [each for each in everyone if each.summary and each.summary.flags],
        "excluded": [each for each in everyone if each.listener.is_excluded],
        "errors": [each for each in everyone if each.listener.errors],
    }


def listing(
    store: Store, study: Study, cohort: Cohort, group: Group, search: str, page: int, by_id: bool
) -> Listing:
    """One page of those whose pseudonym holds the search text, or with `by_id` their recruiter ID."""
    text = fold_id(search)
    found = groups(
        each
        for each in listed(store, study, cohort)
        if text in each.listener.pseudonym.casefold() or (by_id and text in each.listener.folded_id)
    )
    pages = max(1, -(-len(found[group]) // PAGE))
    page = min(max(page, 1), pages)
    sizes = {name: len(members) for name, members in found.items()}
    return Listing(found[group][(page - 1) * PAGE : page * PAGE], page, pages, sizes)


def find(connection: Connection, study: Study, pseudonym: str) -> Record:
    query = select(listeners, *_standing()).filter_by(study_id=study.id, pseudonym=pseudonym)
    query = query.where(listeners.c.cohort.in_(cohorts.COHORTS))
    if _PSEUDONYM.fullmatch(pseudonym) and (listener := connection.execute(query).first()):
        return listener
    raise NotFound("This study has no such listener. They may have withdrawn, or been erased.")


def dossier(store: Store, study: Study, pseudonym: str) -> Dossier:
    with store.database.reading() as connection:
        listener = find(connection, study, pseudonym)
        given = scoring.responses_of(connection, listener.id)
        summaries = stored_results.read_summaries(connection, listeners.c.id == listener.id)
        sittings, errors = (
            connection.execute(
                select(table).filter_by(listener_id=listener.id).order_by(*table.primary_key)
            ).all()
            for table in (tables.sittings, events)
        )
    checks = read_sittings(given)
    return Dossier(
        listener,
        summaries.get(listener.id),
        [(each, checks.get(each.sitting, Sitting())) for each in sittings],
        [
            (each, study.answer_key.score(each.word, each.value))
            for each in given
            if each.kind in ("practice", "word")
        ],
        list(errors),
    )


def judge(
    store: Store, study: Study, pseudonym: str, excluded: bool | None, note: str, seen: str = ""
) -> None:
    """Exclude a listener from the analysis, include them, or with None leave it to the study's rules."""
    note = note.replace("\r\n", "\n").strip()
    if len(note) > LONGEST_NOTE or "\0" in note:
        raise Refusal(f"A note is plain text of at most {LONGEST_NOTE:,} characters.")
    with store.database.writing() as connection:
        listener = find(connection, study, pseudonym)
        judgement = select(listeners.c.excluded, listeners.c.note).filter_by(id=listener.id)
        present = connection.execute(judgement.with_for_update()).first() or listener
        typed = {"excluded": excluded, "note": note}
        values = merged(seen, typed, {"excluded": present.excluded, "note": present.note})
        connection.execute(update(listeners).filter_by(id=listener.id).values(values))
        if values["excluded"] != present.excluded:
            scheduling.request_refit(connection, study)


def reissue_link(store: Store, study: Study, pseudonym: str) -> str:
    """The path of the listener's new private link. The old one stops working."""
    token = enrolment.new_token()
    with store.database.writing() as connection:
        listener = find(connection, study, pseudonym)
        connection.execute(update(listeners).filter_by(id=listener.id).values(token=token))
    return f"/r/{token}"


def laboratory_paths(store: Store, study: Study, participants: Iterable[str]) -> dict[str, str]:
    """The path of each participant's link. It is the same every time. They can then be given an audiogram."""
    queries = [enrolment.laboratory_query(store, study, each) for each in participants if each.strip()]
    with store.database.writing() as connection:
        expect(connection, studies.for_update(connection, study.id), (query["id"] for query in queries))
    return {query["id"]: f"/s/{study.name}?{urlencode(query)}" for query in queries}


def _standing() -> tuple[ColumnElement[str], ColumnElement[bool]]:
    return status().label("status"), is_excluded().label("is_excluded")
