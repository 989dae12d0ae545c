"""Adding, correcting and removing audiograms. Every change goes through `put`."""

import time
from collections.abc import Iterable
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from gesilab.auditory.hearing import Hearing
from gesilab.design.editing.merging import merged
from gesilab.design.recruitment.recruiters import fold_id
from gesilab.design.study import Study
from gesilab.errors import Conflict, Problems
from gesilab.services import scrubbing, studies
from gesilab.services.audiograms import participants
from gesilab.services.jobs import scheduling
from gesilab.services.participation import gates
from gesilab.store.store import Store
from gesilab.store.tables import audiograms, listeners

Change = Literal["added", "corrected", "unchanged", "removed"]


def save(store: Store, study: Study, participant: str, hearing: Hearing | None, seen: str = "") -> Change:
    """Store one participant's audiogram, or with None remove it. `seen` is of the form's `shown`."""
    with store.database.writing() as connection:
        study = lock(connection, study, [participant])
        present = _present(connection, study, "real", participant)
        if hearing and (found := participants.obstacles(connection, study, [participant])):
            raise Problems(list(found.values()))
        if merged(seen, shown(hearing), shown(present)) == shown(present):
            return "unchanged"
        return put(connection, study, "real", participant, hearing)


def remove_unused(store: Store, study: Study) -> int:
    """Remove the audiograms of those who never came, once the study is closed, and count them."""
    with store.database.writing() as connection:
        lock(connection, study, [])
        if studies.state_of(connection, study) != "closed":
            raise Conflict("Nothing was removed. The study is not closed, so they may still come.")
        scrubbing.request(connection)
        unused = delete(audiograms).filter_by(study_id=study.id, listener_id=None)
        return len(connection.execute(unused.returning(audiograms.c.id)).all())


def shown(hearing: Hearing | None) -> dict[str, str]:
    """What a form showed, so that an old page cannot undo a later change."""
    return {"audiogram": str(hearing or "none")}


def put(
    connection: Connection, study: Study, cohort: str, participant: str, hearing: Hearing | None
) -> Change:
    """Replace this ID's audiogram. Whatever was measured with the old one is deleted with it."""
    present = _present(connection, study, cohort, participant)
    if hearing == present:
        return "unchanged"
    whose = {"study_id": study.id, "cohort": cohort, "folded_id": fold_id(participant)}
    listener = connection.execute(select(listeners).filter_by(**whose)).first()
    if present:
        connection.execute(delete(audiograms).filter_by(**whose))
        scrubbing.request(connection)
    if hearing:
        row = {"participant": participant.strip(), "ears": hearing.to_json(), "saved_at": time.time()}
        connection.execute(insert(audiograms), whose | row | {"listener_id": listener and listener.id})
    if listener:
        if hearing:
            gates.readmit(connection, study, listener)
        scheduling.audiogram_changed(connection, study, listener)
    return "removed" if not hearing else "corrected" if present else "added"


def _present(connection: Connection, study: Study, cohort: str, participant: str) -> Hearing | None:
    theirs = select(audiograms.c.ears).filter_by(study_id=study.id, cohort=cohort)
    ears = connection.execute(theirs.filter_by(folded_id=fold_id(participant))).scalar()
    return Hearing.from_json(ears) if ears else None


def lock(connection: Connection, study: Study, given: Iterable[str]) -> Study:
    """Lock the listeners and then the study, as an erasure does. Nobody can then arrive or be erased."""
    theirs = select(listeners.c.id).filter_by(study_id=study.id, cohort="real")
    theirs = theirs.where(listeners.c.folded_id.in_([fold_id(each) for each in given]))
    connection.execute(theirs.order_by(listeners.c.id).with_for_update(key_share=True))
    return studies.for_update(connection, study.id)
