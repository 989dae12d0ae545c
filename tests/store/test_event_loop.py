"""Brief use cases, on either database."""

import asyncio

import pytest
from sqlalchemy import insert

from gesilab.store.tables import workers
from tests.support.studies import rows


def test_a_block_that_raises_is_undone_and_the_others_are_committed(empty_store):
    database = empty_store.database

    def write(name):
        with database.writing() as connection:
            connection.execute(insert(workers), {"name": name, "seen_at": 0})
            if name == "undone":
                raise RuntimeError

    def use_case():
        write("first")
        with pytest.raises(RuntimeError):
            write("undone")
        write("last")

    asyncio.run(database.run_on_event_loop(use_case))
    assert [row.name for row in rows(empty_store, workers)] == ["first", "last"]
