"""Adding, finding and changing studies."""

import secrets
import time
from typing import Literal, NamedTuple

from sqlalchemy import Connection, Executable, bindparam, select, update

from gesilab.design import recipes
from gesilab.design.settings import StudySettings
from gesilab.design.study import Materials, Study
from gesilab.errors import Conflict, NotFound
from gesilab.services import settings_history
from gesilab.services.jobs import queue, scheduling
from gesilab.store import tables
from gesilab.store.database import upsert
from gesilab.store.store import Store
from gesilab.store.tables import studies

State = Literal["open", "paused", "closed"]

# Every arriving listener runs these, and building a query takes longer than running it.
_REVISIONS = select(studies.c.id, studies.c.revision)
_BY_ID = _REVISIONS.filter_by(id=bindparam("key"))
_BY_NAME = _REVISIONS.filter_by(name=bindparam("key"))
_LOCK = select(studies.c.revision).filter_by(id=bindparam("id")).with_for_update(key_share=True)

_loaded: dict[int, tuple[str, Study]] = {}  # by id, with its revision


class Progress(NamedTuple):
    """How far rendering has come, in jobs."""

    done: int
    total: int
    errors: list[str]  # of the jobs that have stopped


def add(store: Store, settings: StudySettings, materials: Materials, state: State = "open") -> Study:
    with store.database.writing() as connection:
        row = {
            "name": settings.name,
            "state": state,
            "secret": secrets.token_hex(),
            "created_at": time.time(),
        }
        added = upsert(connection, studies).values(row | _revision(settings, materials))
        study_id = connection.execute(added.on_conflict_do_nothing().returning(studies.c.id)).scalar()
        if study_id is None:
            raise _name_taken(settings.name)
        study = Study(study_id, settings, materials)
        request_rendering(connection, study)
        scheduling.settings_changed(connection, study)
    return study


def require_free_name(store: Store, name: str) -> None:
    """To refuse before slow work what `add` would refuse after it."""
    if name in names(store):
        raise _name_taken(name)


def for_update(connection: Connection, study_id: int) -> Study:
    """The study as it is now, which no other transaction can revise or hand out places in."""
    if (found := connection.execute(_LOCK, {"id": study_id}).scalar()) is None:
        raise NotFound("The study has been erased.", "no_study")
    return at_revision(connection, study_id, found)


def revise(connection: Connection, study: Study) -> None:
    """Store a changed copy of a study from `for_update`. What listeners have begun to hear must stay."""
    settings_history.record(connection, for_update(connection, study.id), study)
    values = _revision(study.settings, study.materials)
    connection.execute(update(studies).where(studies.c.id == study.id).values(values))


def state_of(connection: Connection, study: Study) -> State:
    state: State = connection.execute(select(studies.c.state).filter_by(id=study.id)).scalar_one()
    return state


def set_state(store: Store, study: Study, state: State) -> None:
    """A paused study takes no new listeners; a closed one starts no new sittings either."""
    with store.database.writing() as connection:
        connection.execute(update(studies).where(studies.c.id == study.id).values(state=state))


def request_rendering(connection: Connection, study: Study) -> None:
    if not recipes.awaits_upload(study):
        queue.request(connection, study.id, queue.Kind.common_sounds)
        queue.request(connection, study.id, queue.Kind.practice_word, study.practice_words)
        queue.request(connection, study.id, queue.Kind.word, study.test_words)


def rendering_progress(store: Store, study: Study) -> Progress:
    table = tables.jobs
    rendering = table.c.kind.in_([kind.name for kind in queue.RENDERING])
    with store.database.reading() as connection:
        query = select(table.c.state, table.c.error).where(table.c.study_id == study.id, rendering)
        rows = connection.execute(query).all()
    errors = [row.error for row in rows if row.state == "failed"]
    return Progress(sum(row.state == "done" for row in rows), 1 + len(study.materials.words), errors)


def names(store: Store) -> list[str]:
    with store.database.reading() as connection:
        return list(connection.execute(select(studies.c.name).order_by(studies.c.name)).scalars())


def by_name(store: Store, name: str) -> Study:
    return _find(store, _BY_NAME, name.replace("\0", "?"), f"There is no study named {name!r}.")


def by_id(store: Store, study_id: int) -> Study:
    return _find(store, _BY_ID, study_id, "The study has been erased.")


def every(connection: Connection) -> list[Study]:
    rows = connection.execute(_REVISIONS.order_by(studies.c.name)).all()
    return [at_revision(connection, *row) for row in rows]


def is_current(connection: Connection, study: Study) -> bool:
    """Whether the study has been neither changed nor erased since it was loaded."""
    revision = connection.execute(select(studies.c.revision).filter_by(id=study.id)).scalar()
    return _loaded.get(study.id) == (revision, study)


def at_revision(connection: Connection, study_id: int, revision: str) -> Study:
    """The study, parsed only when it has changed."""
    loaded = _loaded.get(study_id)
    if loaded is None or loaded[0] != revision:
        row = connection.execute(select(studies).where(studies.c.id == study_id)).one()
        study = Study(
            row.id, StudySettings.model_validate(row.settings), Materials.model_validate(row.materials)
        )
        loaded = _loaded[study_id] = (row.revision, study)
    return loaded[1]


def _find(store: Store, query: Executable, key: object, missing: str) -> Study:
    with store.database.reading() as connection:
        if row := connection.execute(query, {"key": key}).first():
            return at_revision(connection, row.id, row.revision)
    raise NotFound(missing, "no_study")


def _name_taken(name: str) -> Conflict:
    return Conflict(f"A study named {name!r} exists already.", "name_taken")


def _revision(settings: StudySettings, materials: Materials) -> dict[str, object]:
    return {
        "settings": settings.model_dump(mode="json"),
        "materials": materials.model_dump(mode="json"),
        "revision": secrets.token_hex(8),
    }
