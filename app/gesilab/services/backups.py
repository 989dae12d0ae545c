"""Backups. One is a zip of a SQLite database, whichever database it came from, and the files it names."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from sqlalchemy import Connection, Table, func, insert, select

from gesilab.errors import Conflict, Refusal
from gesilab.services import collector
from gesilab.store import pairing, tables
from gesilab.store.database import Sqlite
from gesilab.store.files import Files
from gesilab.store.migrations import migrate
from gesilab.store.store import Store

_DATABASE = "gesilab.db"
_FILE = re.compile(r"(recordings|sounds)/([0-9a-f]{32})")
_NOT_SAVED = (tables.installation, tables.workers)
_TABLES = [table for table in tables.metadata.sorted_tables if table not in _NOT_SAVED]


def back_up(store: Store, archive: Path) -> None:
    """Write everything as it is at one moment. Listeners carry on meanwhile."""
    if archive.exists():
        raise Conflict(f"{archive} exists already. Choose a new name for the backup.")
    if not archive.parent.is_dir():
        raise Refusal(f"There is no folder {archive.parent}.")
    with (
        collector.paused(store),
        tempfile.TemporaryDirectory(dir=archive.parent, prefix=".backup-") as folder,
    ):
        copy, draft = Sqlite(Path(folder, _DATABASE)), Path(folder, "backup.zip")
        migrate(copy)
        with store.database.snapshot() as source, copy.writing() as target:
            _copy_rows(source, target)
        copy.engine.dispose()  # which moves the write-ahead log into the file
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", strict_timestamps=False) as contents:
                contents.write(Path(folder, _DATABASE), _DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
                for name, files in _folders(store).items():
                    for key in files.keys():  # noqa: SIM118
                        contents.write(files.path(key), f"{name}/{key}")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(archive)


def restore(store: Store, archive: Path) -> None:
    """Fill an empty installation from a backup of this release or an earlier one."""
    with store.database.reading() as connection:
        _require_empty(connection)
    with tempfile.TemporaryDirectory(dir=store.settings.data) as folder:
        try:
            _unpack(store, archive, Path(folder, _DATABASE))
        except (zipfile.BadZipFile, zlib.error, KeyError) as error:
            raise Refusal(f"{archive} is damaged, or is not a gesilab backup: {error}") from error
        copy = Sqlite(Path(folder, _DATABASE))
        migrate(copy)
        with copy.reading() as source, store.database.alone() as target:
            _require_empty(target)
            _copy_rows(source, target)
            pairing.pair_anew(target, store.settings)
        copy.engine.dispose()


def _unpack(store: Store, archive: Path, database: Path) -> None:
    with zipfile.ZipFile(archive) as contents:
        with contents.open(_DATABASE) as packed, database.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        for found in filter(None, map(_FILE.fullmatch, contents.namelist())):
            _folders(store)[found[1]].write(found[2], contents.read(found[0]))


def _folders(store: Store) -> dict[str, Files]:
    return {"recordings": store.recordings, "sounds": store.sounds}


def _require_empty(connection: Connection) -> None:
    if any(
        connection.execute(select(table.c.id).limit(1)).first() for table in (tables.studies, tables.users)
    ):
        raise Conflict(
            "There are studies or users here already. Restore into a new data folder and database."
        )


def _copy_rows(source: Connection, target: Connection) -> None:
    for table in _TABLES:
        at_once = 10 if table is tables.frozen_parts else 2000  # its rows are large
        rows = source.execute(select(table), execution_options={"yield_per": at_once})
        for some in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in some])
        _continue_numbering(target, table)


def _continue_numbering(connection: Connection, table: Table) -> None:
    """PostgreSQL does not notice ids that were inserted as they are."""
    if connection.dialect.name == "postgresql" and "id" in table.c:
        sequence = func.pg_get_serial_sequence(table.name, "id")
        connection.execute(select(func.setval(sequence, func.max(table.c.id))))
