"""Backups, and the schema that they are restored into."""

import zipfile

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from fastapi.testclient import TestClient
from sqlalchemy import text

from gesilab.errors import Refusal
from gesilab.services import backups, studies
from gesilab.services.export.catalogue import tables_of
from gesilab.services.results import stored_results
from gesilab.settings import Settings
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.web.app import create_app
from tests.support.commands import gesilab
from tests.support.crowd import Crowd
from tests.support.databases import new_database_url
from tests.support.releases import exported
from tests.support.server import ForkedServer
from tests.support.staff import Staff
from tests.support.studies import rows, run_jobs
from tests.support.visitor import Visitor


@pytest.fixture(params=["sqlite", "postgresql"])
def elsewhere(request, tmp_path, cluster):
    with new_database_url(cluster.url) as url:
        settings = Settings(
            data=tmp_path / "restored", database_url=url if request.param != "sqlite" else None
        )
        store = Store.open(settings)
        yield store
        store.database.engine.dispose()


def test_a_restored_backup_gives_the_same_exports_and_carries_on(store, study, client, elsewhere, tmp_path):
    Staff(client.app)
    for _ in range(2):
        Visitor(client, store).begin().finish()
    under_way = Visitor(client, store).begin().go_to("word", number=3)
    run_jobs(store)

    assert gesilab(store.settings, "backup", tmp_path / "backup.zip").returncode == 0
    assert b"pilot" in gesilab(elsewhere.settings, "restore", tmp_path / "backup.zip").stdout
    for table in tables_of(study):
        assert exported(elsewhere, "pilot", table) == exported(store, "pilot", table), table
    assert rows(elsewhere, tables.users) == rows(store, tables.users)
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0

    sound = under_way.sound().content
    under_way.store, under_way.client = elsewhere, TestClient(create_app(elsewhere))
    assert under_way.sound().content == sound
    under_way.finish()
    Visitor(under_way.client, elsewhere).begin().finish()
    run_jobs(elsewhere)
    assert len(stored_results.summaries(elsewhere, studies.by_name(elsewhere, "pilot"))) == 4


def test_a_backup_during_answers_holds_one_moment(store, study, tmp_path):
    with ForkedServer(store.settings, "serve", "--workers", "0") as server, Crowd(store, server.url) as crowd:
        crowd.wait_for_answers(80)
        before = set(crowd.acknowledged)
        backups.back_up(store, tmp_path / "backup.zip")
        crowd.finish()
    restored = Store.open(Settings(data=tmp_path / "restored"))
    backups.restore(restored, tmp_path / "backup.zip")
    answers = rows(restored, tables.responses)
    assert before <= {(row.listener_id, row.step, row.value) for row in answers} < set(crowd.acknowledged)
    for listener in rows(restored, tables.listeners):
        assert listener.words_answered == len(
            rows(restored, tables.responses, listener_id=listener.id, kind="word")
        )
    assert not crowd.troubles


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_backing_up_and_restoring_never_overwrite_or_half_succeed(store, study, tmp_path):
    archive, new = tmp_path / "backup.zip", Store.open(Settings(data=tmp_path / "new"))
    backups.back_up(store, archive)
    with pytest.raises(Refusal, match="exists already"):
        backups.back_up(store, archive)
    with pytest.raises(Refusal, match="here already"):
        backups.restore(store, archive)

    whole = archive.read_bytes()
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    middle = len(whole) // 2
    for damaged in (
        whole[:middle],
        whole[:999] + bytes(999) + whole[1998:],  # within the database
        (tmp_path / "other.zip").read_bytes(),
    ):
        archive.write_bytes(damaged)
        with pytest.raises(Refusal, match="is damaged, or is not"):
            backups.restore(new, archive)
        assert studies.names(new) == []
    mistyped = gesilab(Settings(data=tmp_path / "mistyped"), "backup", tmp_path / "empty.zip")
    assert (mistyped.returncode, b"no gesilab data" in mistyped.stderr) == (1, True)


def test_the_migrations_build_exactly_the_tables(empty_store):
    with empty_store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_database_from_a_newer_release_is_left_alone(empty_store):
    with empty_store.database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Refusal, match="newer release"):
        Store.open(empty_store.settings)
