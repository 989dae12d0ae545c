"""Telling a storage fault that will pass from one that will not."""

import errno
import sqlite3

from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

_SQLITE = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")
_POSTGRES = ("08", "40", "53", "57P")  # connection, deadlock, resources, shutdown


def is_outage(error: Exception) -> bool:
    """Whether the disk is full, or the database busy or out of reach."""
    if not isinstance(error, OperationalError | sqlite3.OperationalError):
        return isinstance(error, PoolTimeout) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    cause = getattr(error, "orig", error)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return code is None or str(code).startswith(_SQLITE + _POSTGRES)  # a lost connection has no code
