"""A data folder and a database belong together, and neither opens with a stranger.

The database has a random key, and the folder's file `database.txt` repeats it after the kind of database.
A folder and a database that are not paired yet, such as those of release 0.1.0, are judged by whether the
folder holds the recordings that the database's studies need.
"""

import logging
import secrets
from pathlib import Path

from sqlalchemy import Connection, select, update

from gesilab.design.study import Materials
from gesilab.errors import Refusal
from gesilab.settings import Settings
from gesilab.store.database import upsert
from gesilab.store.files import Files, write_whole
from gesilab.store.tables import installation, released_recordings, studies

log = logging.getLogger(__name__)

_ADVICE = "Check --data (or GESILAB_DATA) and GESILAB_DATABASE_URL."


def require_sqlite_folder(settings: Settings, recordings: Files, restoring: bool) -> None:
    """Refuse before SQLite would make an empty database in a folder whose studies are somewhere else."""
    label = _folder_label(settings)
    if label.startswith("postgresql"):
        raise Refusal(
            f"The data folder {settings.data} belongs to a PostgreSQL database. "
            "Set GESILAB_DATABASE_URL to that database, or name another folder with --data."
        )
    was_used = label or any(recordings.keys())
    if was_used and not settings.sqlite_file.exists() and not restoring:
        raise Refusal(
            f"The data folder {settings.data} has been in use, but {settings.sqlite_file.name} is not in it. "
            "If its database is in PostgreSQL, set GESILAB_DATABASE_URL. If it is lost, restore a backup."
        )


def require_pair(connection: Connection, settings: Settings, recordings: Files) -> None:
    """Refuse a mismatch, and pair those that clearly belong together. Call this within `Database.alone`."""
    ours, label = _database_label(connection), _folder_label(settings)
    was_paired = connection.execute(select(installation.c.is_paired)).scalar_one()
    if label == ours:
        if not was_paired:
            connection.execute(update(installation).values(is_paired=True))
    elif label:
        raise _mismatch(settings, ours, f"The data folder {settings.data} belongs to another database.")
    elif was_paired and settings.database_url:
        raise _mismatch(settings, ours, f"The database belongs to another data folder than {settings.data}.")
    elif was_paired:  # SQLite's file lies in the folder, so only database.txt has gone
        _pair(connection, settings)
    else:
        _adopt(connection, settings, recordings)


def belongs_elsewhere(connection: Connection, settings: Settings) -> bool:
    """Whether the folder is paired with another database."""
    return _folder_label(settings) not in ("", _database_label(connection))


def pair_anew(connection: Connection, settings: Settings) -> None:
    """Make a pair of these two, after a restore. Their former partners no longer open with them."""
    if _folder_label(settings) != _database_label(connection):
        connection.execute(update(installation).values(key=secrets.token_hex(16)))
    _pair(connection, settings)


def _adopt(connection: Connection, settings: Settings, recordings: Files) -> None:
    """If the recordings agree only in part, the two open, but stay free to be paired with others."""
    stored = connection.execute(select(studies.c.materials)).scalars()
    needed = {key for materials in stored for key in Materials.model_validate(materials).recordings}
    held, label = set(recordings.keys()), _database_label(connection)
    if held == needed:
        _pair(connection, settings)
        if needed:  # have the collector look for the unused sounds that release 0.1.0 left
            release = upsert(connection, released_recordings).values(key=min(needed))
            connection.execute(release.on_conflict_do_nothing())
        return
    lacking, unknown = needed - held, held - needed
    if unknown and unknown == held:
        reason = f"The recordings in {settings.data} belong to no study in this database."
        raise _mismatch(settings, label, reason)
    difference = (
        f"The data folder {settings.data} lacks {len(lacking)} of the {len(needed)} recordings that this "
        f"database's studies need, and holds {len(unknown)} others."
    )
    # Studies of the bundled words share recordings, so a wrong folder may well hold some of them.
    if settings.database_url and lacking and (not held or unknown or settings.sqlite_file.exists()):
        raise _mismatch(settings, label, difference)
    log.warning("%s", _mismatch(settings, label, difference))


def _pair(connection: Connection, settings: Settings) -> None:
    write_whole(_label_file(settings), f"{_database_label(connection)}\n".encode(), durable=True)
    connection.execute(update(installation).values(is_paired=True))


def _mismatch(settings: Settings, label: str, reason: str) -> Refusal:
    return Refusal(
        f"{reason} {_ADVICE} If you are sure that the two belong together, "
        f"put the line `{label}` in the file {_label_file(settings)}."
    )


def _database_label(connection: Connection) -> str:
    return f"{connection.dialect.name} {connection.execute(select(installation.c.key)).scalar_one()}"


def _folder_label(settings: Settings) -> str:
    try:
        return _label_file(settings).read_text("utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return ""


def _label_file(settings: Settings) -> Path:
    return settings.data / "database.txt"
