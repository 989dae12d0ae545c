"""Removing the bytes that erased rows leave behind in SQLite's files.

That takes a rewrite of the database, during which listeners' answers wait. Anyone can enter a study and
withdraw, so a withdrawal only asks for one. A worker does it `WAIT_S` later, for all who have withdrawn by
then. However often a stranger withdraws, that is the most that they can bring about.
"""

import time

from sqlalchemy import Connection, delete, func, insert, select

from gesilab.store.store import Store
from gesilab.store.tables import unfinished_erasures

WAIT_S = 5 * 60


def request(connection: Connection) -> None:
    """Call this in the transaction that erases, so that the request outlasts a crash."""
    connection.execute(insert(unfinished_erasures).values(erased_at=time.time()))


def scrub(store: Store, at_once: bool = False) -> None:
    """Do what has been requested, if it is time. Whatever cannot be done now stays requested."""
    requests = select(func.max(unfinished_erasures.c.id), func.min(unfinished_erasures.c.erased_at))
    with store.database.reading() as connection:
        last, oldest_at = connection.execute(requests).one()
    if last is None:
        return
    is_time = at_once or oldest_at < time.time() - WAIT_S
    with store.files_lock.alone_if_free() as is_free:  # not during a backup, and one process at a time
        if is_free and store.database.empty_log() and is_time and store.database.rewrite():
            with store.database.writing() as connection:
                connection.execute(delete(unfinished_erasures).where(unfinished_erasures.c.id <= last))
