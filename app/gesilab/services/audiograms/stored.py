"""Reading the stored audiograms, and tying one to its listener when they arrive."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from gesilab.auditory.hearing import Hearing
from gesilab.design.study import Study
from gesilab.store.store import Store
from gesilab.store.tables import Record, audiograms, listeners


class Stored(NamedTuple):
    id: int  # new at every change, so whatever refers to it is deleted with the audiogram that it was made of
    hearing: Hearing


_OF_LISTENER = select(*audiograms.c["id", "ears"]).filter_by(listener_id=bindparam("listener_id"))


def of_listener(connection: Connection, listener_id: int) -> Stored | None:
    row = connection.execute(_OF_LISTENER, {"listener_id": listener_id}).first()
    return _parsed(row) if row else None


def by_listener(connection: Connection, study: Study, cohort: str) -> dict[int, Stored]:
    """By listener's id. The audiograms of those who have not come yet are left out."""
    query = select(*audiograms.c["id", "ears", "listener_id"]).filter_by(study_id=study.id, cohort=cohort)
    rows = connection.execute(query.where(audiograms.c.listener_id.is_not(None)))
    return {row.listener_id: _parsed(row) for row in rows}


def has_audiograms(store: Store, study: Study, cohort: str) -> bool:
    """Whether any listener of the cohort has an audiogram."""
    query = select(audiograms.c.id).filter_by(study_id=study.id, cohort=cohort).limit(1)
    with store.database.reading() as connection:
        return connection.execute(query.where(audiograms.c.listener_id.is_not(None))).first() is not None


def hand_over(connection: Connection, study: Study, folded_id: str) -> None:
    """Give a new laboratory listener the audiogram that came before them, if any. Lock the study first."""
    whose = {"study_id": study.id, "cohort": "real", "folded_id": folded_id}
    listener_id = select(listeners.c.id).filter_by(**whose).scalar_subquery()
    connection.execute(update(audiograms).filter_by(**whose).values(listener_id=listener_id))


def _parsed(row: Record) -> Stored:
    return Stored(row.id, Hearing.from_json(row.ears))
