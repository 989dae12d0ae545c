"""Who can have an audiogram: a laboratory listener, or someone for whom a laboratory link was made.

An audiogram may come before its owner, so a mistyped ID can be caught only by knowing who is expected.
Making a link therefore notes its ID, as a keyed hash.
"""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, select

from gesilab.design.recruitment.recruiters import fold_id, keyed_hash
from gesilab.design.study import Study
from gesilab.services import scrubbing
from gesilab.store.database import upsert
from gesilab.store.tables import audiograms, expected_ids, listeners, studies


def expect(connection: Connection, study: Study, participants: Iterable[str]) -> None:
    secret = _secret(connection, study.id)
    if rows := [{"study_id": study.id, "id_hash": _hash(secret, each)} for each in participants]:
        connection.execute(upsert(connection, expected_ids).on_conflict_do_nothing(), rows)


def obstacles(connection: Connection, study: Study, participants: Iterable[str]) -> dict[str, str]:
    """For each of these IDs that cannot have an audiogram, a sentence that says why."""
    secret = _secret(connection, study.id)
    expected = set(connection.execute(select(expected_ids.c.id_hash).filter_by(study_id=study.id)).scalars())
    arrived = select(*listeners.c["folded_id", "setting"]).filter_by(study_id=study.id, cohort="real")
    settings: dict[str, str] = dict(connection.execute(arrived).all())
    found = {}
    for participant in participants:
        setting = settings.get(fold_id(participant))
        if setting == "remote":
            found[participant] = (
                f"{participant!r} listened remotely, at an unknown level. "
                "Audiograms are for the laboratory only."
            )
        elif setting is None and _hash(secret, participant) not in expected:
            found[participant] = (
                f"{participant!r:.80} is not a participant of {study.name}. "
                "Check the ID, or make their laboratory link first."
            )
    return found


def forget(connection: Connection, study_id: int, participant: str) -> None:
    """Erase an ID's audiogram and hash, so that uploading an old file cannot bring the audiogram back."""
    id_hash = _hash(_secret(connection, study_id), participant)
    connection.execute(delete(expected_ids).filter_by(study_id=study_id, id_hash=id_hash))
    erase_audiogram(connection, study_id, participant)


def erase_audiogram(connection: Connection, study_id: int, participant: str) -> None:
    theirs = delete(audiograms).filter_by(study_id=study_id, cohort="real", folded_id=fold_id(participant))
    if connection.execute(theirs.returning(audiograms.c.id)).first():
        scrubbing.request(connection)


def _secret(connection: Connection, study_id: int) -> str:
    return str(connection.execute(select(studies.c.secret).filter_by(id=study_id)).scalar_one())


def _hash(secret: str, participant: str) -> str:
    return keyed_hash(secret, "expected", participant)
