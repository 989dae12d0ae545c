"""Calls that share a commit still succeed and fail one by one."""

import asyncio
import sqlite3

import pytest
from sqlalchemy import event, insert

from gesilab.store.database import Sqlite
from gesilab.store.tables import workers


@pytest.fixture
def database(tmp_path):
    database = Sqlite(tmp_path / "test.db")
    workers.create(database.engine)
    return database


def committed(database):
    with sqlite3.connect(database.engine.url.database) as outsider:
        return {int(name) for (name,) in outsider.execute("SELECT name FROM workers")}


def write_all(database, body):
    """The numbers whose call ended without an error, each checked to be committed by then."""

    def use_case(number):
        with database.writing() as connection:
            connection.execute(insert(workers), {"name": str(number), "seen_at": 0})
            body(connection, number)

    async def call(number):
        try:
            await database.run_on_event_loop(lambda: use_case(number))
        except RuntimeError:
            return None
        assert number in committed(database)
        return number

    async def crowd():
        return await asyncio.gather(*map(call, range(150)))

    return set(asyncio.run(crowd())) - {None}


def test_a_refusal_undoes_only_its_own_work(database):
    commits = []
    event.listen(database.engine, "commit", commits.append)

    def refuse_odd(_, number):
        if number % 2:
            raise RuntimeError

    assert write_all(database, refuse_odd) == committed(database) == set(range(0, 150, 2))
    assert len(commits) == 3


def test_when_the_whole_transaction_is_lost_none_of_its_calls_succeeds(database):
    def lose_transaction(connection, number):
        if number == 70:
            connection.exec_driver_sql("ROLLBACK")  # as SQLite does by itself when the disk is full
            raise RuntimeError

    assert write_all(database, lose_transaction) == committed(database) == {*range(64), *range(128, 150)}


def test_when_the_commit_fails_none_of_its_calls_succeeds(database):
    failures = [RuntimeError()]

    def fail_once(_):
        if failures:
            raise failures.pop()

    event.listen(database.engine, "commit", fail_once)
    assert write_all(database, lambda *_: None) == committed(database) == set(range(64, 150))
