"""The one place that deletes recordings and sounds.

Studies share files, so nobody else can know that a file is unused. Whoever stops using recordings calls
`release`, and `collect` later deletes those of them that no study needs, with every sound that no study
needs. A recording that was never released stays: it may belong to a study that this database does not know.

Whatever changes which files a study needs, or reads files that it may stop needing, does so within `paused`
or `keeping`. Nothing is collected meanwhile, on any machine. Jobs need no pause, as they make only what a
stored study needs.
"""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, bindparam, delete, select

from gesilab.design import procedures, recipes
from gesilab.design.study import Materials, Study
from gesilab.errors import Conflict, Problems
from gesilab.services import studies
from gesilab.store import pairing
from gesilab.store.database import upsert
from gesilab.store.store import Store, recording_key
from gesilab.store.tables import pitch_tracks, released_recordings, sounds

_SOUNDS_PER_TRANSACTION = 100  # few enough that listeners hardly wait
_DELETE_SOUND = delete(sounds).where(sounds.c.key == bindparam("sound"))
_DELETE_PITCH = delete(pitch_tracks).where(pitch_tracks.c.recording == bindparam("key"))
_LONGEST_WRITE_S = 600


def paused(store: Store) -> AbstractContextManager[None]:
    """No file is deleted during the block. Enter it before any transaction, as it may have to wait."""
    return store.files_lock.shared()


@contextmanager
def keeping(store: Store, materials: Materials, files: Mapping[str, Path]) -> Iterator[None]:
    """Put a study's recordings in the store, for a block that stores the study.

    `files` are by key. Any other recording of the `materials` must be in the store already.
    """
    try:
        with paused(store):
            new = [key for key in files if not store.has_recording(key)]
            with store.database.writing() as connection:
                release(connection, new)  # in case the block fails, or the process is killed
            for key in new:
                _add(store, key, files[key])
            if not all(store.recordings.path(key).exists() for key in materials.recordings):
                raise Conflict(
                    "Some of the study's recordings are gone, perhaps because someone has changed or erased "
                    "it meanwhile. Open its page again, or upload the recordings again.",
                    "changed",
                )
            yield
    except Exception:
        with suppress(Exception):  # the first error is the one to report, and a worker collects later
            collect(store)
        raise


def release(connection: Connection, recordings: Iterable[str]) -> None:
    """Note that these recordings, and sounds made from them, may have become unused."""
    if rows := [{"key": key} for key in sorted(recordings)]:
        connection.execute(upsert(connection, released_recordings).on_conflict_do_nothing(), rows)


def release_if_outdated(store: Store, study: Study) -> None:
    """After a job has made sounds: the study may have been changed or erased, and collected, meanwhile."""
    with store.database.reading() as connection:
        if studies.is_current(connection, study):
            return
    with paused(store), store.database.writing() as connection:
        release(connection, study.materials.recordings)


def collect(store: Store) -> None:
    """Delete unused files, if any may be. While other work is in flight this does nothing; workers retry."""
    with store.database.reading() as connection:
        if not connection.execute(select(released_recordings).limit(1)).first():
            return
    with store.files_lock.alone_if_free() as is_free:
        if not is_free:
            return
        with store.database.snapshot() as connection:
            if pairing.belongs_elsewhere(connection, store.settings):
                return
            unused_recordings = set(connection.execute(select(released_recordings.c.key)).scalars())
            unused_sounds = {*connection.execute(select(sounds.c.key)).scalars(), *store.sounds.keys()}
            stored = studies.every(connection)
        for study in stored:
            unused_recordings -= study.materials.recordings
            unused_sounds.difference_update(_sounds(study))
        for key in unused_recordings:
            store.recordings.delete(key)
        _delete_sounds(store, sorted(unused_sounds))
        store.recordings.delete_unfinished(older_than_s=0)
        store.sounds.delete_unfinished(older_than_s=_LONGEST_WRITE_S)  # a job may be writing one
        with store.database.writing() as connection:
            if unused_recordings:
                connection.execute(_DELETE_PITCH, [{"key": key} for key in unused_recordings])
            connection.execute(delete(released_recordings))


def _add(store: Store, key: str, file: Path) -> None:
    data = file.read_bytes()
    if recording_key(io.BytesIO(data)) != key:
        raise Problems([f"{file.name} changed while it was being read."])
    store.recordings.write(key, data)


def _delete_sounds(store: Store, keys: list[str]) -> None:
    """Their measures go with their rows."""
    for first in range(0, len(keys), _SOUNDS_PER_TRANSACTION):
        some = keys[first : first + _SOUNDS_PER_TRANSACTION]
        for key in some:
            store.sounds.delete(key)
        with store.database.writing() as connection:
            connection.execute(_DELETE_SOUND, [{"sound": key} for key in some])


def _sounds(study: Study) -> Iterator[str]:
    """The keys of all that a study plays. A condition that awaits its upload has no sounds yet."""
    ready = recipes.ready_conditions(study)
    yield from map(recipes.key, recipes.common(study))
    for word in range(len(study.materials.words)):
        for trial in procedures.trials_of_word(study, word):
            if trial.condition in ready:
                yield recipes.key(recipes.stimulus(study, trial))
