"""The lock on an installation's files. Any number of processes can share it, or one can have it alone.

It belongs to no transaction, so it holds up no listener, and it ends with the process that has it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, func, select
from sqlalchemy.exc import DBAPIError

_ADVISORY_KEY = 0x6E52  # any number that all processes agree on


class SharedLock(ABC):
    @abstractmethod
    def shared(self) -> AbstractContextManager[None]:
        """Wait until nobody has the lock alone. Such blocks can be nested."""

    @abstractmethod
    def alone_if_free(self) -> AbstractContextManager[bool]:
        """Whether the block has the lock to itself. This never waits."""


class LockFile(SharedLock):
    """For SQLite, whose processes are all on one machine."""

    def __init__(self, file: Path) -> None:
        self._file = file.absolute()

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._locked(alone=False):
            yield

    def alone_if_free(self) -> AbstractContextManager[bool]:
        return self._locked(alone=True)

    @contextmanager
    def _locked(self, alone: bool) -> Iterator[bool]:
        import fcntl  # here, as Windows has none, and commands that need no data do run there

        with self._file.open("a+b") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
                is_ours = True
            except BlockingIOError:
                is_ours = False
            yield is_ours


class AdvisoryLock(SharedLock):
    """For PostgreSQL, as a shared file system may not pass locks between machines.

    Each block has a connection of its own, outside the pool, so that transactions can run inside it.
    """

    def __init__(self, address: URL) -> None:
        self._engine = create_engine(address, poolclass=NullPool, isolation_level="AUTOCOMMIT")

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._session() as connection:
            connection.execute(select(func.pg_advisory_lock_shared(_ADVISORY_KEY)))
            yield

    @contextmanager
    def alone_if_free(self) -> Iterator[bool]:
        with self._session() as connection:
            yield connection.execute(select(func.pg_try_advisory_lock(_ADVISORY_KEY))).scalar_one()

    @contextmanager
    def _session(self) -> Iterator[Connection]:
        with self._engine.connect() as connection:
            try:
                yield connection
            finally:  # closing would free the lock too, but only a moment later
                with suppress(DBAPIError):
                    connection.execute(select(func.pg_advisory_unlock_all()))
