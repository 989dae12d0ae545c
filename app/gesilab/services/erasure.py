"""Erasing data for good."""

import time
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection, bindparam, delete, select, update

from gesilab.design import recipes
from gesilab.design.procedures import latin_square
from gesilab.design.study import Study
from gesilab.errors import NotYet
from gesilab.services import studies
from gesilab.services.monitoring import roster
from gesilab.services.participation import runs
from gesilab.services.results import cohorts
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import Record, jobs, listeners, sounds

_PATIENCE_S = 30
_SOUNDS_PER_TRANSACTION = 100  # few enough that listeners of other studies hardly wait
_DELETE_SOUND = delete(sounds).where(sounds.c.key == bindparam("sound"))


def withdraw(store: Store, token: str) -> None:
    """Erase a listener at their own wish. Only the number of withdrawals is kept.

    Anyone can enter and withdraw, so this must not hold up other listeners: see `finish_withdrawals`.
    """
    with store.database.writing() as connection:
        listener = runs.for_update(connection, token).listener
        _erase_listener(connection, listener)
        if listener.cohort == "real":
            study = update(tables.studies).filter_by(id=listener.study_id)
            connection.execute(study.values(withdrawn=tables.studies.c.withdrawn + 1))
    store.database.forget_deleted()


def finish_withdrawals(store: Store, study: Study) -> None:
    """Remove the stray bytes that withdrawals may have left in the database's file."""
    with store.database.reading() as connection:
        withdrawn = connection.execute(select(tables.studies.c.withdrawn).filter_by(id=study.id)).scalar()
    if withdrawn:
        store.database.forget_deleted(rewrite=True)


def erase_listener(store: Store, study: Study, pseudonym: str) -> None:
    with store.database.writing() as connection:
        token = roster.find(connection, study, pseudonym).token
        _erase_listener(connection, runs.for_update(connection, token).listener)
    store.database.forget_deleted(rewrite=True)


def erase_study(store: Store, study: Study, patience_s: float = _PATIENCE_S) -> None:
    """Erase a study with its listeners, and the recordings, sounds and measures that no other study uses.

    The study's own row goes after the slow parts, so an erasure that is cut short can be repeated.
    """
    studies.set_state(store, study, "closed")
    _stop_jobs(store, study, patience_s)
    _erase_listeners(store, study)
    _stop_jobs(store, study, patience_s)  # those that the last listeners asked for meanwhile
    _erase_sounds(store, study)
    with store.database.writing() as connection:
        study = studies.for_update(connection, study.id)
        connection.execute(delete(tables.studies).filter_by(id=study.id))
    release_recordings(store, study)
    store.database.forget_deleted(rewrite=True)


def release_recordings(store: Store, former: Study) -> None:
    """Delete those recordings of an erased or since revised study that no study uses now."""
    for key in _recordings(former).difference(*map(_recordings, _all_studies(store))):
        store.recordings.delete(key)


def _erase_listener(connection: Connection, listener: Record) -> None:
    cohorts.forget_listener(connection, listener)
    connection.execute(delete(listeners).where(listeners.c.id == listener.id))


def _stop_jobs(store: Store, study: Study, patience_s: float) -> None:
    """Let no job start, and wait for those that run: they would write files after these were deleted."""
    deadline = time.monotonic() + patience_s
    while True:
        running = jobs.c.holder.is_not(None) & (jobs.c.not_before > time.time())
        idle = update(jobs).where(jobs.c.study_id == study.id, ~running)
        with store.database.writing() as connection:
            connection.execute(idle.values(state="failed", error="Stopped in order to erase the study."))
            if not connection.execute(select(jobs.c.id).where(jobs.c.study_id == study.id, running)).first():
                return
        if time.monotonic() > deadline:
            raise NotYet(
                "The study is closed, but a worker is still busy with it. Erase it again in a minute.", "busy"
            )
        time.sleep(0.2)


def _erase_listeners(store: Store, study: Study) -> None:
    """One at a time: a single transaction would hold up every other study's listeners for seconds."""
    with store.database.reading() as connection:
        listener_ids = connection.execute(select(listeners.c.id).filter_by(study_id=study.id)).scalars().all()
    for listener_id in listener_ids:
        with store.database.writing() as connection:
            connection.execute(delete(listeners).filter_by(id=listener_id))


def _erase_sounds(store: Store, study: Study) -> None:
    """Every sound that no other study uses, which takes in those made for this one's earlier settings."""
    with store.database.reading() as connection:
        unused = {*connection.execute(select(sounds.c.key)).scalars(), *_sounds(study)}
    for other in _all_studies(store):
        if other.id != study.id:
            unused.difference_update(_sounds(other))
    keys = sorted(unused)
    for first in range(0, len(keys), _SOUNDS_PER_TRANSACTION):
        some = keys[first : first + _SOUNDS_PER_TRANSACTION]
        for key in some:
            store.sounds.delete(key)
        with store.database.writing() as connection:
            connection.execute(_DELETE_SOUND, [{"sound": key} for key in some])


def _all_studies(store: Store) -> list[Study]:
    with store.database.reading() as connection:
        rows = connection.execute(select(*tables.studies.c["id", "revision"])).all()
        return [studies.at_revision(connection, *row) for row in rows]


def _recordings(study: Study) -> set[str]:
    materials = study.materials
    uploads = (key for condition in materials.external.values() for key in condition.values())
    return {materials.leading_sentence, materials.masker, *(w.recording for w in materials.words), *uploads}


def _sounds(study: Study) -> Iterator[str]:
    """A condition that awaits its upload has none yet."""
    awaited = recipes.awaits_upload(study)
    ready = tuple(each for each in study.settings.conditions if each.name not in awaited)
    settings = study.settings.model_copy(update={"conditions": ready})
    yield from map(recipes.key, recipes.common(replace(study, settings=settings)))
    for word in range(len(study.materials.words)):
        for trial in latin_square.trials_of_word(study, word):
            if trial.condition not in awaited:
                yield recipes.key(recipes.stimulus(study, trial))
