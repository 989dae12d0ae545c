"""The queue that carries jobs to workers, kept by Huey in PostgreSQL or in the file queue.db.

A message is a job's id and its priority. Whichever worker is free receives the most urgent one. The jobs
table records what is to be done, so a message may be lost or sent twice without harm (see `jobs.queue`).
"""

import logging
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from huey.storage import BaseStorage, PostgresStorage, SqliteStorage
from sqlalchemy import Connection, event
from sqlalchemy.pool import ConnectionPoolEntry

from gesilab.store.database import Database
from gesilab.store.outages import is_outage

log = logging.getLogger(__name__)

_QUEUE = "jobs"
_OUTBOX = "unsent messages"  # a key of `Connection.info`
_POLL_S = 0.1


class Message(NamedTuple):
    job_id: int
    priority: float  # the highest goes first


def send_afterwards(connection: Connection, messages: Iterable[Message]) -> None:
    """Send the messages once this transaction has ended, so that a worker finds their jobs' rows."""
    connection.info.setdefault(_OUTBOX, []).extend(messages)


class Broker(ABC):
    def __init__(self, database: Database) -> None:
        self._sender = ThreadPoolExecutor(1)  # a listener's request must not wait for the queue
        for engine in database.engines:
            event.listen(engine, "checkin", self._empty_outbox)

    def send(self, messages: Iterable[Message]) -> None:
        with self._storage() as storage:
            for job_id, priority in messages:
                storage.enqueue(b"%d" % job_id, priority)

    def receive(self) -> int | None:
        """Take the id of the most urgent job off the queue. None if there is none after a short wait."""
        with self._storage() as storage:
            message = storage.dequeue()
        if message is None:
            time.sleep(_POLL_S * (not storage.blocking))  # PostgreSQL has waited for a notification already
        return int(message) if message and message.isdigit() else None

    def waiting(self) -> set[int]:
        """The ids of the jobs that are on the queue."""
        with self._storage() as storage:
            return {int(message) for message in storage.enqueued_items() if message.isdigit()}

    @abstractmethod
    def _storage(self) -> AbstractContextManager[BaseStorage]:
        """Huey's storage, with its tables made if they are missing."""

    def _empty_outbox(self, _: object, connection: ConnectionPoolEntry) -> None:
        if messages := connection.info.pop(_OUTBOX, None):
            self._sender.submit(self._try_to_send, messages)

    def _try_to_send(self, messages: list[Message]) -> None:
        try:
            self.send(messages)
        except Exception as error:
            log.warning("Some jobs could not be queued, so a worker will queue them later: %s", error)


class PostgresBroker(Broker):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._database, engine = database, database.engine
        _, parameters = engine.dialect.create_connect_args(engine.url)  # unlike a URL, they need no quoting
        self._huey = PostgresStorage(_QUEUE, create_tables=False, **parameters)
        self._has_tables = False

    @contextmanager
    def _storage(self) -> Iterator[BaseStorage]:
        try:
            if not self._has_tables:
                with self._database.alone():
                    self._huey.initialize_schema()
                self._has_tables = True
            yield self._huey
        except Exception:
            self._has_tables = False
            raise


class SqliteBroker(Broker):
    """The file is opened afresh for each use, so that any process can replace it at any time."""

    def __init__(self, database: Database, file: Path) -> None:
        super().__init__(database)
        self._file = file.absolute()

    @contextmanager
    def _storage(self) -> Iterator[BaseStorage]:
        try:
            with closing(
                SqliteStorage(_QUEUE, str(self._file), fsync=False, journal_mode="delete")
            ) as storage:
                yield storage
        except sqlite3.DatabaseError as error:
            if not is_outage(error):
                log.warning("%s is damaged, and will be made again. No work is lost.", self._file.name)
                for suffix in ("", "-journal", "-wal", "-shm"):
                    Path(f"{self._file}{suffix}").unlink(missing_ok=True)
            raise
