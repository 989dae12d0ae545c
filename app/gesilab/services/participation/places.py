"""Who holds a place in a study's quota, and a slot in its Latin square."""

import time

from sqlalchemy import ColumnElement, Connection, func, select

from gesilab.design.study import Study
from gesilab.errors import Conflict
from gesilab.services import studies
from gesilab.store.tables import is_excluded, listeners

IDLE_S = 60 * 60


def require_room(connection: Connection, study: Study) -> None:
    """To take a place, lock the study first."""
    if (quota := study.settings.recruiter.enforced_quota) is not None and taken(connection, study) >= quota:
        raise Conflict("The study is full.", "full")


def taken(connection: Connection, study: Study) -> int:
    return connection.execute(select(func.count()).where(_holders(study, "real"))).scalar_one()


def slot_use(connection: Connection, study: Study, cohort: str = "real") -> list[int]:
    """How many listeners hold each slot."""
    query = select(listeners.c.slot, func.count()).where(_holders(study, cohort)).group_by(listeners.c.slot)
    counts = dict(connection.execute(query).all())
    return [counts.get(slot, 0) for slot in range(study.settings.cell_count)]


def least_used_slot(connection: Connection, study: Study, cohort: str) -> int:
    studies.for_update(connection, study.id)
    use = slot_use(connection, study, cohort)
    return use.index(min(use))


def _holders(study: Study, cohort: str) -> ColumnElement[bool]:
    """Whoever has given every word keeps their place however long they idle: they finish on their return."""
    all_words = listeners.c.words_answered == study.settings.word_count
    under_way = listeners.c.outcome.is_(None) & (listeners.c.active_at > time.time() - IDLE_S)
    ours = (listeners.c.study_id == study.id) & (listeners.c.cohort == cohort)
    return ours & ~is_excluded() & (under_way | all_words)
