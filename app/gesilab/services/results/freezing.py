"""Freezing keeps the whole export of one moment under a name, so that published numbers stay at hand.

An analysis is `freezing` until a worker has stored its zip file, and then `frozen`. When one of its
listeners is erased it is `redacting` until a worker has taken their rows out, and then `redacted`. Release
0.1.0 deleted the whole file instead, and such an analysis is `erased`.
"""

import time
from collections.abc import Sequence

from pydantic import BaseModel, TypeAdapter, ValidationError
from sqlalchemy import Connection, delete, insert, select, update

from gesilab.design.section import Name
from gesilab.design.settings import StudySettings
from gesilab.design.study import Materials, Study
from gesilab.errors import Conflict, NotFound, NotYet, Refusal
from gesilab.services import scrubbing, studies
from gesilab.services.export.table import Export
from gesilab.services.jobs import backlog, queue
from gesilab.services.results import cohorts, redaction
from gesilab.services.results.snapshot import Snapshot
from gesilab.store.store import Store
from gesilab.store.tables import Record, frozen_analyses, frozen_listeners, frozen_parts, listeners

ERASED = "An earlier release of gesilab deleted it when one of its listeners was erased."
_PART_BYTES = 1 << 20  # each in a transaction of its own, which listeners' answers hardly wait for


class _Basis(BaseModel):
    """What an experimenter could change between asking for a freeze and a worker's getting to it."""

    settings: StudySettings
    materials: Materials  # which hold the accepted spellings
    choices: dict[int, bool]  # by listener's id, whether the experimenter has excluded them


def request(store: Store, study: Study, name: str, cohort: str) -> None:
    """Have a worker freeze the analysis as it is now."""
    if not _is_name(name):
        raise Refusal("A name is up to 40 small letters, digits, - and _, and starts with a letter or digit.")
    if backlog.count_pending(store, study, queue.MEASURING):
        raise Conflict("Sounds are still being measured. Freeze the analysis when that is done.", "measuring")
    with store.database.writing() as connection:
        study = studies.for_update(connection, study.id)
        finisher = (
            select(listeners.c.id).where(cohorts.of_cohort(study, cohort)).filter_by(outcome="completed")
        )
        if not connection.execute(finisher.limit(1)).first():
            raise Conflict(f"No {cohort} listener has finished, so there is nothing to freeze.", "no_results")
        if connection.execute(select(frozen_analyses.c.id).filter_by(study_id=study.id, name=name)).first():
            raise Conflict(f"An analysis named {name!r} has been frozen already.", "name_taken")
        row = {"study_id": study.id, "name": name, "cohort": cohort, "changed_at": time.time()}
        basis = _basis(connection, study, cohort).model_dump(mode="json")
        connection.execute(insert(frozen_analyses).values(state="freezing", basis=basis, **row))
        queue.request(connection, study.id, queue.Kind.freeze, [name])


def listed(store: Store, study: Study) -> Sequence[Record]:
    """The study's frozen analyses, the newest first."""
    query = select(frozen_analyses).filter_by(study_id=study.id).order_by(frozen_analyses.c.id.desc())
    with store.database.reading() as connection:
        return connection.execute(query).all()


def find(store: Store, study: Study, name: str) -> Record:
    if not (found := [each for each in listed(store, study) if each.name == name]):
        raise NotFound(f"The study has no frozen analysis named {name!r}.", "no_frozen")
    return found[0]


def zip_file(store: Store, study: Study, name: str) -> bytes:
    analysis = find(store, study, name)
    if analysis.state == "freezing":
        raise NotYet(f"The analysis {name!r} is still being frozen.", "freezing")
    if analysis.state == "erased":
        raise NotFound(f"The frozen analysis {name!r} is gone. {ERASED}", "erased")
    return _contents(store, analysis.id)[0]


def _basis(connection: Connection, study: Study, cohort: str) -> _Basis:
    judged = select(listeners.c.id, listeners.c.excluded).where(listeners.c.excluded.is_not(None))
    choices = dict(connection.execute(judged.where(cohorts.of_cohort(study, cohort))).all())
    return _Basis(settings=study.settings, materials=study.materials, choices=choices)


def _as_requested(store: Store, study: Study, analysis: Record) -> Snapshot:
    if analysis.basis is None:  # release 0.1.0 asked for it
        return Snapshot(store, study, analysis.cohort, analysis.changed_at)
    basis = _Basis.model_validate(analysis.basis)
    study = Study(study.id, basis.settings, basis.materials)
    return Snapshot(store, study, analysis.cohort, analysis.changed_at, basis.choices)


def _contents(store: Store, frozen_id: int) -> tuple[bytes, list[int]]:
    """The zip file and its listeners' ids. Whoever is erased is left out, even if no worker has run since."""
    parts = select(frozen_parts.c.data).filter_by(frozen_id=frozen_id).order_by(frozen_parts.c.part)
    members = (
        select(listeners.c.id, listeners.c.pseudonym).join(frozen_listeners).filter_by(frozen_id=frozen_id)
    )
    with store.database.snapshot() as connection:
        state = connection.execute(select(frozen_analyses.c.state).filter_by(id=frozen_id)).scalar()
        data = b"".join(connection.execute(parts).scalars())
        pseudonyms = dict(connection.execute(members).all())
    if state is None:
        raise NotFound("The study has been erased.", "no_study")
    if state == "redacting":
        data = redaction.keeping_only(data, pseudonyms.values())
    return data, list(pseudonyms)


def _is_name(name: str) -> bool:
    try:
        return bool(TypeAdapter(Name).validate_python(name))
    except ValidationError:
        return False


def freeze(store: Store, study: Study, name: str) -> None:
    """The job that stores an analysis, and later takes erased listeners out of it."""
    analysis = find(store, study, name)
    if analysis.state == "freezing":
        _store(store, study, analysis)
    elif analysis.state == "redacting":
        _redact(store, study, analysis)


def _redact(store: Store, study: Study, analysis: Record) -> None:
    """Replace the stored zip file. One transaction does it all, as a half-written file would be lost."""
    data, listener_ids = _contents(store, analysis.id)
    with store.database.writing() as connection:
        if cohorts.any_erased(connection, study, listener_ids):
            return  # that erasure has asked for this job again
        connection.execute(delete(frozen_parts).filter_by(frozen_id=analysis.id))
        for start in range(0, len(data), _PART_BYTES):
            part = {"frozen_id": analysis.id, "part": start, "data": data[start : start + _PART_BYTES]}
            connection.execute(insert(frozen_parts).values(part))
        connection.execute(update(frozen_analyses).filter_by(id=analysis.id).values(state="redacted"))
        scrubbing.request(connection)


def _store(store: Store, study: Study, analysis: Record) -> None:
    from gesilab.services.export import bundle  # here, so that a worker starts without Matplotlib

    name, this = analysis.name, {"frozen_id": analysis.id}
    snapshot = _as_requested(store, study, analysis)
    data = b"".join(bundle.zip_file(Export(snapshot), frozen_as=name))
    listener_ids = [listener.id for listener in snapshot.listeners]
    n_included = sum(finisher.included for finisher in snapshot.finishers.values())
    starts = range(0, len(data), _PART_BYTES)
    for start in starts:
        with store.database.writing() as connection:
            if cohorts.any_erased(connection, study, listener_ids):  # which has removed the earlier parts
                queue.request(connection, study.id, queue.Kind.freeze, [name])
                return
            if start == starts[0]:
                for table in (frozen_parts, frozen_listeners):
                    connection.execute(delete(table).filter_by(**this))
                if listener_ids:
                    connection.execute(
                        insert(frozen_listeners), [this | {"listener_id": n} for n in listener_ids]
                    )
            connection.execute(
                insert(frozen_parts).values(**this, part=start, data=data[start : start + _PART_BYTES])
            )
            if start == starts[-1]:
                done = {"state": "frozen", "n_listeners": n_included, "basis": None}
                connection.execute(update(frozen_analyses).filter_by(id=analysis.id).values(done))
