"""All the state of one installation: a database, the experimenters' recordings and the rendered sounds."""

import hashlib
import io
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gesilab.errors import Refusal
from gesilab.settings import Settings
from gesilab.store import pairing
from gesilab.store.broker import Broker, PostgresBroker, SqliteBroker
from gesilab.store.database import Database, Postgres, Sqlite
from gesilab.store.files import Files
from gesilab.store.locks import AdvisoryLock, LockFile, SharedLock
from gesilab.store.migrations import migrate


@dataclass(frozen=True, eq=False)
class Store:
    settings: Settings
    database: Database
    broker: Broker
    recordings: Files
    sounds: Files
    files_lock: SharedLock  # see `services.collector`

    @classmethod
    def open(cls, settings: Settings, restoring: bool = False) -> Self:
        """Create what is missing, and bring the database up to this release.

        A folder and a database that do not belong together are refused, unless a backup is about to be
        restored into them.
        """
        data = settings.data
        _require_writable(data)
        recordings, sounds = Files(data / "recordings", durable=True), Files(data / "sounds", durable=False)
        if not settings.database_url:
            pairing.require_sqlite_folder(settings, recordings, restoring)
        database = Postgres(settings.database_url) if settings.database_url else Sqlite(settings.sqlite_file)
        migrate(database)
        if not restoring:
            with database.alone() as connection:
                pairing.require_pair(connection, settings, recordings)
        if settings.database_url:
            broker, lock = PostgresBroker(database), AdvisoryLock(database.engine.url)
            return cls(settings, database, broker, recordings, sounds, lock)
        queue = SqliteBroker(database, data / "queue.db")
        return cls(settings, database, queue, recordings, sounds, LockFile(data / "files.lock"))

    def has_recording(self, key: str) -> bool:
        """Whether the recording is there and undamaged."""
        try:
            with self.recordings.path(key).open("rb") as file:
                return recording_key(file) == key
        except FileNotFoundError:
            return False


def recording_key(file: io.BytesIO | io.BufferedReader) -> str:
    return hashlib.file_digest(file, lambda: hashlib.blake2b(digest_size=16)).hexdigest()


def _require_writable(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise Refusal(
            f"Cannot write to the data folder {folder}: {error.strerror}. Choose another with --data."
        ) from error
