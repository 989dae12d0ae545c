"""Who took part in a study: how many left at each stage, and what the included listeners said they were."""

from collections import Counter
from statistics import fmean, median, stdev
from typing import NamedTuple

from sqlalchemy import func, select

from gesilab.design.steps.path import listener_path
from gesilab.design.steps.stages import stage_names, stages_of
from gesilab.design.study import Study
from gesilab.services.participation import gates
from gesilab.services.participation.places import IDLE_S
from gesilab.services.results import cohorts
from gesilab.services.results.snapshot import Snapshot
from gesilab.store.tables import Record, listeners, responses, studies


class Stage(NamedTuple):
    name: str
    reached: int
    screened_out: int
    dropped_out: int
    under_way: int


class Ages(NamedTuple):
    youngest: int
    oldest: int
    median: float
    mean: float
    sd: float | None


class Participants(NamedTuple):
    """Nothing but a count is kept of those who `declined` or have `withdrawn`, so they are in no stage.

    Attributes:
        gates: How many were screened out, by gate.
        included: The included listeners, counted by their setting and by each answer to the standard
            questions, as in `included["hearing_difficulty", "yes"]`.
    """

    declined: int
    withdrawn: int
    stages: list[Stage]
    gates: Counter[str]
    n_finished: int
    n_included: int
    ages: Ages | None
    included: Counter[tuple[str, str]]


def participants(snapshot: Snapshot) -> Participants:
    counts = select(studies.c.declined, studies.c.withdrawn).filter_by(id=snapshot.study.id)
    with snapshot.store.database.reading() as connection:
        declined, withdrawn = (snapshot.cohort == "real" and connection.execute(counts).first()) or (0, 0)
    included = [each for each in snapshot.listeners if snapshot.is_included(each)]
    answers = [each.questionnaire | {"setting": each.setting} for each in included]
    return Participants(
        declined,
        withdrawn,
        _stages(snapshot),
        Counter(each.gate for each in snapshot.listeners if each.gate),
        sum(each.outcome == "completed" for each in snapshot.listeners),
        len(included),
        _ages([int(each["age"]) for each in answers]),
        Counter(answer for each in answers for answer in each.items()),
    )


def past_headphones(snapshot: Snapshot) -> int:
    """How many included laboratory listeners went on after failing the headphone check, with no audiogram."""
    with snapshot.store.database.reading() as connection:
        return sum(
            gates.has_failed_headphones(connection, each)
            for each in snapshot.listeners
            if each.setting == "laboratory"
            and snapshot.is_included(each)
            and each.id not in snapshot.audiograms
        )


def _ages(years: list[int]) -> Ages | None:
    if not years:
        return None
    return Ages(min(years), max(years), median(years), fmean(years), stdev(years) if years[1:] else None)


def _stages(snapshot: Snapshot) -> list[Stage]:
    progress, ends = _progress(snapshot), Counter[tuple[str, str]]()
    names = stage_names(snapshot.study)
    for listener in snapshot.listeners:
        if listener.gate:
            ends[names["headphones" if listener.gate == "headphones" else "questions"], "screened_out"] += 1
        elif not listener.outcome:
            kind = _furthest_kind(snapshot.study, listener, progress.get(listener.id))
            has_left = listener.active_at < snapshot.taken_at - IDLE_S
            ends[names[kind], "dropped_out" if has_left else "under_way"] += 1
    stages, reached = [], len(snapshot.listeners)
    for name in stages_of(snapshot.study):
        stopped = [ends[name, how] for how in ("screened_out", "dropped_out", "under_way")]
        stages.append(Stage(name, reached, *stopped))
        reached -= sum(stopped)
    return stages


def _progress(snapshot: Snapshot) -> dict[int, int]:
    """By listener's id, the furthest step that they had answered in any sitting. Finishers are left out."""
    unfinished = listeners.c.finished_at.is_(None) | (listeners.c.finished_at > snapshot.taken_at)
    theirs = select(listeners.c.id).where(cohorts.of_cohort(snapshot.study, snapshot.cohort), unfinished)
    query = (
        select(responses.c.listener_id, func.max(responses.c.step))
        .where(responses.c.listener_id.in_(theirs), responses.c.answered_at <= snapshot.taken_at)
        .group_by(responses.c.listener_id)
    )
    with snapshot.store.database.reading() as connection:
        return dict(connection.execute(query).all())


def _furthest_kind(study: Study, listener: Record, last_step: int | None) -> str:
    """The kind of the first step that they had not answered.

    Their present step will not do, as every new sitting starts at the volume again.
    """
    if last_step is None:
        return "questions" if listener.questionnaire is None else "volume"
    path = listener_path(study, listener.seed, listener.slot or 0, listener.setting == "laboratory")
    following = path.steps[min(last_step + 1, len(path.steps) - 1)]
    has_passed = following.kind == "headphones_intro" and following.part > 1 and listener.slot is not None
    return path.steps[path.gate].kind if has_passed else following.kind
