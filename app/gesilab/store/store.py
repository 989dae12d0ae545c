"""All the state of one installation: a database, the experimenters' recordings and the rendered sounds."""

import hashlib
import io
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gesilab.errors import Refusal
from gesilab.settings import Settings
from gesilab.store.broker import Broker, PostgresBroker, SqliteBroker
from gesilab.store.database import Database, Postgres, Sqlite
from gesilab.store.files import Files
from gesilab.store.migrations import migrate


@dataclass(frozen=True, eq=False)
class Store:
    settings: Settings
    database: Database
    broker: Broker
    recordings: Files
    sounds: Files

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Create what is missing, and bring the database up to this release."""
        data = settings.data
        _require_writable(data)
        database = Postgres(settings.database_url) if settings.database_url else Sqlite(settings.sqlite_file)
        migrate(database)
        broker = (
            PostgresBroker(database) if settings.database_url else SqliteBroker(database, data / "queue.db")
        )
        return cls(
            settings, database, broker, Files(data / "recordings", True), Files(data / "sounds", False)
        )

    def add_recording(self, data: bytes) -> str:
        """Keep an audio file as it is, and return its key."""
        key = recording_key(io.BytesIO(data))
        self.recordings.write(key, data)
        return key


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
