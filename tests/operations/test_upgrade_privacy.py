"""An upgrade removes what release 0.1.0 should not have kept."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from gesilab.settings import Settings
from gesilab.store import tables
from gesilab.store.store import Store
from tests.support.studies import rows


def test_private_links_leave_the_stored_errors_and_withdrawals_are_finished(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("releases") / "0.1.0/backup.zip") as archive:
        file = archive.extract("gesilab.db", tmp_path)
    with closing(sqlite3.connect(file)) as released, released:
        released.execute("UPDATE studies SET withdrawn = 1")
        released.execute(
            "INSERT INTO events (listener_id, at, kind, detail) "
            "SELECT id, 0, 'playback_error', 'No /r/' || token || '/sounds/1' FROM listeners"
        )
    store = Store.open(Settings(data=tmp_path))
    assert {each.detail for each in rows(store, tables.events)} == {"No /r/…/sounds/1"}
    assert rows(store, tables.unfinished_erasures)
