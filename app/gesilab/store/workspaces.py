"""Folders for a backup's or a restore's working copy of the database, which holds personal data."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gesilab.store.locks import LockFile

_PREFIX, _LOCK = "gesilab-unfinished-backup-", "in-use.lock"


@contextmanager
def workspace(parent: Path) -> Iterator[Path]:
    """A private folder for the length of the block."""
    delete_abandoned(parent)
    with tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX) as name:
        folder = Path(name)
        with LockFile(folder / "new.lock").shared():
            (folder / "new.lock").rename(folder / _LOCK)  # so that it is never found before it is locked
            yield folder


def delete_abandoned(parent: Path) -> None:
    """Delete the workspaces that killed processes have left in this folder."""
    for lock in parent.glob(f"{_PREFIX}*/{_LOCK}"):
        with suppress(OSError), LockFile(lock).alone_if_free() as is_abandoned:
            if is_abandoned:
                shutil.rmtree(lock.parent)
