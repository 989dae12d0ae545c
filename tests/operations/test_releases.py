"""The data that each release kept. Its folder holds a backup, and a folder of exports for each study."""

import pytest
from fastapi.testclient import TestClient

from gesilab.design.editing import study_file
from gesilab.services import backups, studies
from gesilab.services.export import report
from gesilab.services.results import stored_results
from gesilab.services.results.snapshot import Snapshot
from gesilab.store import tables
from gesilab.web.app import create_app
from tests.support.commands import csv_rows
from tests.support.releases import RELEASES, AnyModeEars, as_kept, exported
from tests.support.staff import Staff
from tests.support.studies import rows, run_jobs
from tests.support.visitor import Visitor


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*/")), ids=lambda folder: folder.name)
def test_the_data_of_every_release_opens_whole(release, empty_store):
    """Later releases may add columns. What a release exported, and its runs under way, must stay."""
    backups.restore(empty_store, release / "backup.zip")
    client = TestClient(create_app(empty_store))
    staff = Staff(client.app, name="newcomer")
    folders = [each for each in sorted(release.iterdir()) if each.is_dir()]
    assert folders
    for folder in folders:
        study = studies.by_name(empty_store, folder.name)
        assert study_file.read(folder / "study.toml") == as_kept(study)
        exports_are_the_same(empty_store, study, folder)
        for tab in ("", "/listeners", "/results", "/export", "/stimuli", "/settings"):
            staff.read(f"/studies/{study.name}{tab}")
        the_listener_in_mid_block_finishes(client, empty_store, study)


def exports_are_the_same(store, study, folder):
    for expected_file in sorted(folder.glob("*.csv")):
        expected = csv_rows(expected_file.read_bytes())
        found = csv_rows(exported(store, study.name, expected_file.stem))
        assert expected
        assert [{name: row[name] for name in expected[0]} for row in found] == expected


def the_listener_in_mid_block_finishes(client, store, study):
    visitor = Visitor(client, store, AnyModeEars())
    [under_way] = rows(store, tables.listeners, study_id=study.id, outcome=None)
    visitor.token = under_way.token
    visitor.open()
    assert visitor.go_to("word").step.number == 2 and visitor.sound().is_success
    visitor.finish()
    run_jobs(store)
    assert len(stored_results.summaries(store, study)) == 3
    heard = rows(store, tables.responses, listener_id=under_way.id, kind="word")
    assert sorted(row.word for row in heard) == list(study.test_words)


def test_a_report_says_that_the_first_release_recorded_no_changes(empty_store):
    backups.restore(empty_store, RELEASES / "0.1.0/backup.zip")
    page = report.report(Snapshot(empty_store, studies.by_name(empty_store, "kept"), "real"), {}).decode()
    assert "UTC is unknown" in page and "since the first listener began" not in page
