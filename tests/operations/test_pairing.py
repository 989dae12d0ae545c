"""A data folder opens only with its own database."""

import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import update

from gesilab.errors import Refusal
from gesilab.services import backups, collector, studies
from gesilab.settings import Settings
from gesilab.store import tables
from gesilab.store.files import Files
from gesilab.store.store import Store
from tests.support.databases import new_database_url

RELEASED = Path(__file__).with_name("releases") / "0.1.0/backup.zip"
on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


def opened(data, url=None):
    """The names of the studies, if it opens."""
    store = Store.open(Settings(data=data, database_url=url))
    try:
        return studies.names(store)
    finally:
        store.database.engine.dispose()


def unpair(store):
    """As release 0.1.0's data is once its tables have been migrated."""
    (store.settings.data / "database.txt").unlink()
    with store.database.writing() as connection:
        connection.execute(update(tables.installation).values(is_paired=False))


@pytest.fixture(params=["paired", "not paired yet"])
def data(request, empty_store):
    backups.restore(empty_store, RELEASED)
    if request.param != "paired":
        unpair(empty_store)
    return empty_store.settings.data


@pytest.fixture
def other_url(cluster):
    with new_database_url(cluster.url) as url:
        yield url


@on_postgresql
def test_forgetting_the_url_or_the_folder_is_refused_and_changes_nothing(data, database_url, tmp_path):
    with pytest.raises(Refusal, match="GESILAB_DATABASE_URL"):
        opened(data)
    assert not list(data.glob("gesilab.db*"))
    with pytest.raises(Refusal, match="--data"):
        opened(tmp_path / "wrong", database_url)
    assert opened(data, database_url) == ["kept"]


def test_another_database_is_refused_and_a_moved_folder_is_not(data, database_url, other_url, tmp_path):
    with pytest.raises(Refusal, match=r"another database|no study in this database"):
        opened(data, other_url)
    assert opened(shutil.copytree(data, tmp_path / "moved"), database_url) == ["kept"]


@on_postgresql
def test_the_empty_sqlite_file_that_an_earlier_release_left_is_not_adopted(
    empty_store, database_url, tmp_path
):
    backups.restore(empty_store, RELEASED)
    unpair(empty_store)
    (empty_store.settings.data / "gesilab.db").touch()
    with pytest.raises(Refusal, match="no study in this database"):
        opened(empty_store.settings.data)
    assert opened(empty_store.settings.data, database_url) == ["kept"]


@on_postgresql
def test_another_folder_that_shares_some_recordings_is_refused(data, empty_store, database_url, tmp_path):
    other, shared = Files(tmp_path / "other/recordings", durable=False), next(empty_store.recordings.keys())
    for key in (shared, "0" * 32):
        other.write(key, b"")
    with pytest.raises(Refusal, match="--data"):
        opened(tmp_path / "other", database_url)


def test_a_released_folder_is_adopted_and_a_lost_database_is_noticed(tmp_path):
    with zipfile.ZipFile(RELEASED) as archive:
        archive.extract("gesilab.db", tmp_path)
        for name in (each for each in archive.namelist() if each.startswith("recordings/")):
            (file := tmp_path / "recordings" / Path(name).name[:2] / Path(name).name).parent.mkdir(
                parents=True, exist_ok=True
            )
            file.write_bytes(archive.read(name))
    assert opened(tmp_path) == ["kept"]
    assert (tmp_path / "database.txt").read_text().startswith("sqlite ")
    store = Store.open(Settings(data=tmp_path))
    store.sounds.write("0" * 32, b"of settings that were changed long ago")
    collector.collect(store)
    assert not list(store.sounds.keys())
    assert set(store.recordings.keys()) == studies.by_name(store, "kept").materials.recordings
    (tmp_path / "gesilab.db").unlink()
    with pytest.raises(Refusal, match="restore a backup"):
        opened(tmp_path)


def test_a_folder_that_has_lost_a_recording_still_opens(data, empty_store, database_url):
    empty_store.recordings.delete(studies.by_name(empty_store, "kept").materials.masker)
    assert opened(data, database_url) == ["kept"]


@on_postgresql
def test_the_refusal_says_how_to_replace_a_lost_folder(empty_store, database_url, tmp_path):
    with pytest.raises(Refusal) as refusal:
        opened(tmp_path / "new", database_url)
    (tmp_path / "new/database.txt").write_text(str(refusal.value).split("`")[1] + "\r\n", "utf-8-sig")
    assert opened(tmp_path / "new", database_url) == []


def test_restoring_into_a_new_database_takes_the_folder_along(data, database_url, other_url):
    moved = Store.open(Settings(data=data, database_url=other_url), restoring=True)
    backups.restore(moved, RELEASED)
    assert opened(data, other_url) == ["kept"]
    with pytest.raises(Refusal, match=r"belongs to (another|a PostgreSQL) database"):
        opened(data, database_url)


def test_several_first_starts_at_once(tmp_path, database_url):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(opened, [tmp_path] * 4, [database_url] * 4)) == [[]] * 4
