"""Rendered sounds and what was measured on them. A sound counts only while its file matches its row."""

import zlib
from collections.abc import Collection, Mapping
from itertools import islice

from sqlalchemy import Connection, Table, bindparam, select

from gesilab.store.database import upsert
from gesilab.store.files import Files
from gesilab.store.tables import audiograms, measures, own_measures, pitch_tracks, sounds

_CHECKSUM = select(sounds.c.size, sounds.c.crc32).where(sounds.c.key == bindparam("key"))
_PITCH = select(pitch_tracks.c.f0_hz).filter_by(recording=bindparam("recording"))
_KEYS_PER_QUERY = 500

_verified: dict[str, tuple[int, int]] = {}  # by key, the size and checksum of a file that matched its row


def read(connection: Connection, files: Files, key: str) -> bytes | None:
    """The sound's file, or None if it is not rendered, missing or damaged."""
    return _read_if(files, key, connection.execute(_CHECKSUM, {"key": key}).first())


def read_for_playing(connection: Connection, files: Files, key: str) -> bytes | None:
    """The same, but with no query for a file that is as it was when this process last checked it."""
    if key in _verified and (data := _read_if(files, key, _verified[key])):
        return data
    if data := read(connection, files, key):
        _verified[key] = len(data), zlib.crc32(data)
    return data


def _read_if(files: Files, key: str, checksum: object) -> bytes | None:
    try:
        data = files.path(key).read_bytes()
    except FileNotFoundError:
        return None
    return data if checksum == (len(data), zlib.crc32(data)) else None


def record(connection: Connection, written: Mapping[str, bytes]) -> None:
    """Note the checksums of files that have been written."""
    insert = upsert(connection, sounds)
    replace = {"size": insert.excluded.size, "crc32": insert.excluded.crc32}
    rows = [
        {"key": key, "size": len(data), "crc32": zlib.crc32(data)} for key, data in sorted(written.items())
    ]
    if rows:
        connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=replace), rows)


def read_measures(
    connection: Connection, name: str, keys: Collection[str], audiogram_id: int | None = None
) -> dict[str, bytes]:
    """One measure, for those of the sounds that have it: everyone's, or as made with this audiogram."""
    table, whose = _measures_of(audiogram_id)
    query = select(table.c.sound, table.c.value).filter_by(name=name, **whose)
    found: dict[str, bytes] = {}
    remaining = iter(keys)
    while some := list(islice(remaining, _KEYS_PER_QUERY)):
        found.update(connection.execute(query.where(table.c.sound.in_(some))).all())
    return found


def record_measures(
    connection: Connection, name: str, values: Mapping[str, bytes], audiogram_id: int | None = None
) -> None:
    """Nothing is stored for an audiogram that has been corrected, removed or erased meanwhile."""
    table, whose = _measures_of(audiogram_id)
    held = select(audiograms.c.id).filter_by(id=audiogram_id).with_for_update(read=True, key_share=True)
    rows = [{"sound": key, "name": name, "value": value, **whose} for key, value in sorted(values.items())]
    if rows and (not audiogram_id or connection.execute(held).first()):
        connection.execute(upsert(connection, table).on_conflict_do_nothing(), rows)


def read_pitch(connection: Connection, recording: str) -> bytes | None:
    return connection.execute(_PITCH, {"recording": recording}).scalar()


def record_pitch(connection: Connection, recording: str, f0_hz: bytes) -> None:
    row = {"recording": recording, "f0_hz": f0_hz}
    connection.execute(upsert(connection, pitch_tracks).on_conflict_do_nothing(), row)


def _measures_of(audiogram_id: int | None) -> tuple[Table, dict[str, int]]:
    """The table that holds them, and the values that mark them in it."""
    return (own_measures, {"audiogram_id": audiogram_id}) if audiogram_id else (measures, {})
