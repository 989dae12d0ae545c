"""Backups. One is a zip of a SQLite database, whichever database it came from, and the files it names.

Answers cannot be collected again, so a lost recording never stops them from being saved or restored. The
work is finished first, and `RecordingsLost` is raised afterwards.
"""

import io
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from sqlalchemy import Connection, Table, delete, func, insert, select

from gesilab.design.study import Materials
from gesilab.errors import Conflict, Refusal
from gesilab.services import collector
from gesilab.store import pairing, tables
from gesilab.store.database import Sqlite
from gesilab.store.migrations import migrate
from gesilab.store.store import Store, recording_key
from gesilab.store.workspaces import workspace

_DATABASE = "gesilab.db"
_SOUND = re.compile(r"sounds/([0-9a-f]{32})")
_DAMAGED = (zipfile.BadZipFile, zlib.error, KeyError, EOFError)
_NOT_SAVED = (tables.installation, tables.released_recordings, tables.unfinished_erasures, tables.workers)
_TABLES = [table for table in tables.metadata.sorted_tables if table not in _NOT_SAVED]

Needs = dict[str, Materials]  # by the study's name


class RecordingsLost(ValueError):
    """Everything else has been saved or restored."""


def back_up(store: Store, archive: Path) -> None:
    """Write everything as it is at one moment. Listeners carry on meanwhile."""
    if archive.exists():
        raise Conflict(f"{archive} exists already. Choose a new name for the backup.")
    if not archive.parent.is_dir():
        raise Refusal(f"There is no folder {archive.parent}.")
    with workspace(archive.parent) as folder:
        (draft := folder / "backup.zip").touch(mode=0o600)
        with draft.open("wb") as file:
            lost = _write(store, folder, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(archive)
    _require_none(lost, f"The backup is incomplete. {archive} holds all the answers")


def back_up_to_stream(store: Store, stream: IO[bytes]) -> None:
    with workspace(store.settings.data) as folder:
        lost = _write(store, folder, stream)
    stream.flush()
    _require_none(lost, "The backup is incomplete. It holds all the answers")


def restore(store: Store, archive: Path | IO[bytes]) -> None:
    """Fill an empty installation from a backup of this release or an earlier one."""
    with store.database.reading() as connection:
        _require_empty(connection)
    with collector.paused(store), _opened(store, archive) as (contents, folder):
        with contents.open(_DATABASE) as packed, (folder / _DATABASE).open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        with _working_copy(folder) as copy, copy.reading() as source:
            lost = _unpack_recordings(store, contents, _needs(source))
            for sound in filter(None, map(_SOUND.fullmatch, contents.namelist())):
                with suppress(*_DAMAGED):  # it is rendered again when a listener needs it
                    store.sounds.write(sound[1], contents.read(sound[0]))
            with store.database.alone() as target:
                _require_empty(target)
                target.execute(delete(tables.sounds))  # erased studies may have left some
                _copy_rows(source, target)
                pairing.pair_anew(target, store.settings)
    _require_none(lost, "The backup was incomplete. All the answers are restored")


def restore_recordings(store: Store, archive: Path | IO[bytes]) -> None:
    """Put back the recordings that this installation's studies have lost, and change nothing else."""
    with collector.paused(store), _opened(store, archive) as (contents, _):
        with store.database.reading() as connection:
            needs = _needs(connection)
        lost = _unpack_recordings(store, contents, needs)
    _require_none(lost, "The lost recordings that the backup holds are back")


def _write(store: Store, folder: Path, file: IO[bytes]) -> list[str]:
    """Returns a line on each recording that is lost."""
    with collector.paused(store), zipfile.ZipFile(file, "w", strict_timestamps=False) as contents:
        with _working_copy(folder) as copy, store.database.snapshot() as source, copy.writing() as target:
            _copy_rows(source, target)
            needs = _needs(target)
        contents.write(folder / _DATABASE, _DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
        intact = set(filter(store.has_recording, _keys(needs)))
        for key in sorted(intact):
            contents.write(store.recordings.path(key), f"recordings/{key}")
        for key in store.sounds.keys():  # noqa: SIM118
            contents.write(store.sounds.path(key), f"sounds/{key}")
    return _lost(needs, intact)


def _unpack_recordings(store: Store, contents: zipfile.ZipFile, needs: Needs) -> list[str]:
    """Returns a line on each recording that is neither in the store nor in the backup."""
    intact = set(filter(store.has_recording, _keys(needs)))
    for key in _keys(needs) - intact:
        with suppress(*_DAMAGED):
            if recording_key(io.BytesIO(data := contents.read(f"recordings/{key}"))) == key:
                store.recordings.write(key, data)
                intact.add(key)
    return _lost(needs, intact)


@contextmanager
def _opened(store: Store, archive: Path | IO[bytes]) -> Iterator[tuple[zipfile.ZipFile, Path]]:
    """The backup's contents, and a folder to work in."""
    name = archive if isinstance(archive, Path) else "The input"
    with workspace(store.settings.data) as folder:
        if not isinstance(archive, Path):  # a zip is read from its end, which a stream cannot do
            with (folder / "backup.zip").open("wb") as file:
                shutil.copyfileobj(archive, file)
            archive = folder / "backup.zip"
        try:
            with zipfile.ZipFile(archive) as contents:
                contents.getinfo(_DATABASE)
                yield contents, folder
        except _DAMAGED as error:
            raise Refusal(f"{name} is damaged, or is not a gesilab backup: {error}") from error


@contextmanager
def _working_copy(folder: Path) -> Iterator[Sqlite]:
    copy = Sqlite(folder / _DATABASE)
    try:
        migrate(copy)
        yield copy
    finally:
        copy.engine.dispose()  # which moves the write-ahead log into the file


def _needs(connection: Connection) -> Needs:
    rows = connection.execute(select(*tables.studies.c["name", "materials"]).order_by(tables.studies.c.name))
    return {name: Materials.model_validate(materials) for name, materials in rows}


def _keys(needs: Needs) -> set[str]:
    return {key for materials in needs.values() for key in materials.recordings}


def _lost(needs: Needs, intact: Collection[str]) -> list[str]:
    return [
        f"  {study}: {_describe(materials, key)} (recordings/{key[:2]}/{key})"
        for study, materials in needs.items()
        for key in sorted(materials.recordings)
        if key not in intact
    ]


def _describe(materials: Materials, key: str) -> str:
    names = {
        each: f"a result of {name}" for name, keys in materials.external.items() for each in keys.values()
    }
    names |= {key: f"the masker of {name}" for name, key in materials.maskers.items()}
    names |= {materials.masker: "the masker", materials.leading_sentence: "the leading sentence"}
    names |= {take.recording: take.file for word in materials.words for take in word.takes}
    return names.get(key, "an uploaded file")


def _require_none(lost: list[str], what_was_done: str) -> None:
    if lost:
        advice = "`gesilab restore BACKUP.zip --recordings-only` puts them back from a backup that has them."
        raise RecordingsLost(
            "\n".join([f"{what_was_done}, but these recordings are missing or damaged:", *lost, advice])
        )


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
