"""The laboratory's participants and their audiograms, as the experimenter sees them."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from gesilab.auditory.hearing import Hearing
from gesilab.design.recruitment.recruiters import fold_id
from gesilab.design.study import Study
from gesilab.errors import Refusal
from gesilab.services import studies
from gesilab.services.audiograms import participants, stored
from gesilab.services.monitoring import roster
from gesilab.store.store import Store
from gesilab.store.tables import Record, audiograms, listeners


class Participant(NamedTuple):
    id: str
    listener: Record | None  # once they have come
    hearing: Hearing | None


def everyone(store: Store, study: Study) -> list[Participant]:
    """Those who have come to the laboratory, and those whose audiogram has come before them, by ID."""
    with store.database.reading() as connection:
        return _participants(connection, study)


def has_unused(store: Store, study: Study) -> bool:
    """Whether the study is closed, and has the audiogram of someone who never came."""
    unused = select(audiograms.c.id).filter_by(study_id=study.id, listener_id=None).limit(1)
    with store.database.reading() as connection:
        return studies.state_of(connection, study) == "closed" and bool(connection.execute(unused).first())


def one(store: Store, study: Study, participant: str) -> Participant:
    """Refuses an ID that has no audiogram and cannot be given one."""
    with store.database.reading() as connection:
        if found := _participants(connection, study, folded_id=fold_id(participant.replace("\0", "?"))):
            return found[0]
        if obstacles := participants.obstacles(connection, study, [participant]):
            raise Refusal(obstacles[participant], "no_participant")
    return Participant(participant.strip(), None, None)


def of_listener(store: Store, listener: Record) -> Hearing | None:
    with store.database.reading() as connection:
        found = stored.of_listener(connection, listener.id)
    return found.hearing if found else None


def _participants(connection: Connection, study: Study, **which: str) -> list[Participant]:
    whose = {"study_id": study.id, "cohort": "real", **which}
    columns = listeners.c["folded_id", "recruiter_id", "pseudonym", "gate", "questionnaire"]
    arrived = select(*columns, roster.status().label("status")).filter_by(setting="laboratory", **whose)
    found = {row.folded_id: Participant(row.recruiter_id, row, None) for row in connection.execute(arrived)}
    for row in connection.execute(select(audiograms).filter_by(**whose)):
        owner = found.get(row.folded_id, Participant(row.participant, None, None))
        found[row.folded_id] = owner._replace(hearing=Hearing.from_json(row.ears))
    return [found[key] for key in sorted(found)]
