"""How a study is going: its listeners, its slots and its jobs."""

from collections import Counter, defaultdict
from typing import NamedTuple

from sqlalchemy import func, select

from gesilab.design.steps.stages import stage_names, stages_of
from gesilab.design.study import Study
from gesilab.services.jobs import backlog, queue
from gesilab.services.monitoring import roster
from gesilab.services.monitoring.roster import Entry, Group
from gesilab.services.participation import places
from gesilab.services.results import cohorts
from gesilab.services.results.cohorts import Cohort
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import Record, events, listeners, studies

_WORD_STRETCHES = 4
_ERRORS_SHOWN = 10


class StudyLine(NamedTuple):
    study: Record  # name, title, state and created_at
    real: Counter[str]  # by status
    simulated: int
    failed_jobs: int


class Stage(NamedTuple):
    name: str
    under_way: int
    dropped_out: int


class Flagged(NamedTuple):
    name: str
    listeners: int
    latest: str  # the pseudonym of the newest of them
    reason: str  # theirs


class Crowd(NamedTuple):
    """One cohort's listeners."""

    sizes: dict[Group, int]
    stages: list[Stage]
    slots: list[int]
    gates: list[tuple[str, int]]
    flags: list[Flagged]
    errors: list[Record]  # the latest distinct ones: detail, times, listeners, at


class Health(NamedTuple):
    state: str
    declined: int
    withdrawn: int
    places_taken: int
    workers: int
    jobs_waiting: int
    troubles: list[Record]  # jobs by kind and error: state, kind, error, jobs


def all_studies(store: Store) -> list[StudyLine]:
    """The newest first."""
    title = studies.c.settings["title"].as_string().label("title")
    lines = select(*studies.c["id", "name", "state", "created_at"], title).order_by(studies.c.id.desc())
    keys = (listeners.c.study_id, listeners.c.cohort, roster.status().label("status"))
    failed = select(tables.jobs.c.study_id, func.count()).filter_by(state="failed").group_by("study_id")
    statuses: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    with store.database.reading() as connection:
        for study_id, cohort, status, count in connection.execute(
            select(*keys, func.count()).group_by(*keys)
        ):
            statuses[study_id, cohort][status] = count
        failures = dict(connection.execute(failed).all())
        rows = connection.execute(lines).all()
    return [
        StudyLine(
            row, statuses[row.id, "real"], statuses[row.id, "simulated"].total(), failures.get(row.id, 0)
        )
        for row in rows
    ]


def health(store: Store, study: Study) -> Health:
    table = tables.jobs
    trouble = table.c["state", "kind", "error"]
    troubles = (
        select(*trouble, func.count().label("jobs"))
        .where(table.c.study_id == study.id, table.c.state != "done", table.c.error.is_not(None))
        .group_by(*trouble)
        .order_by(*trouble)
    )
    waiting = backlog.count_pending(store, study)
    with store.database.reading() as connection:
        row = connection.execute(
            select(*studies.c["state", "declined", "withdrawn"]).filter_by(id=study.id)
        ).one()
        return Health(
            row.state,
            row.declined,
            row.withdrawn,
            places.taken(connection, study),
            queue.live_workers(connection),
            waiting,
            list(connection.execute(troubles)),
        )


def crowd(store: Store, study: Study, cohort: Cohort) -> Crowd:
    groups = roster.groups(roster.listed(store, study, cohort))
    errors = (
        select(
            events.c.detail,
            func.count().label("times"),
            func.count(events.c.listener_id.distinct()).label("listeners"),
            func.max(events.c.at).label("at"),
        )
        .join(listeners)
        .where(cohorts.of_cohort(study, cohort))
        .group_by(events.c.detail)
        .order_by(func.max(events.c.at).desc())
        .limit(_ERRORS_SHOWN)
    )
    with store.database.reading() as connection:
        return Crowd(
            {name: len(members) for name, members in groups.items()},
            _stages(study, groups["under_way"] + groups["dropped_out"]),
            places.slot_use(connection, study, cohort),
            Counter(each.listener.gate for each in groups["screened_out"]).most_common(),
            _flags(groups["flagged"]),
            list(connection.execute(errors)),
        )


def _stages(study: Study, unfinished: list[Entry]) -> list[Stage]:
    """The path in order, with the words in a few stretches."""
    total, by_kind = study.settings.word_count, stage_names(study)
    size = -(-total // _WORD_STRETCHES)

    def place(stage: str, words_answered: int) -> str:
        first = min(words_answered, total - 1) // size * size
        return f"{stage} {first + 1}–{min(first + size, total)}" if stage == by_kind["word"] else stage

    counts = Counter((place(by_kind[each.stage], each.words_answered), each.status) for each, _ in unfinished)
    stages = stages_of(study)
    names = dict.fromkeys(place(stage, answered) for stage in stages for answered in range(0, total, size))
    return [Stage(name, counts[name, "under_way"], counts[name, "dropped_out"]) for name in names]


def _flags(flagged: list[Entry]) -> list[Flagged]:
    """The commonest first. A flag that several sittings raise counts its listener once."""
    reasons: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for listener, summary in flagged:
        for flag in summary.flags if summary else ():
            reasons[flag.name].setdefault(listener.pseudonym, flag.reason)
    found = (Flagged(name, len(theirs), *next(iter(theirs.items()))) for name, theirs in reasons.items())
    return sorted(found, key=lambda flag: (-flag.listeners, flag.name))
