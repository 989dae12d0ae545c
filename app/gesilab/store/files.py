"""Folders of files that are named by a hash and never change."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_HEX = "[0-9a-f]"
_KEY = _HEX * 32  # as a pattern of file names


class Files:
    def __init__(self, folder: Path, durable: bool) -> None:
        """`durable` waits for the disk. Files that are checked when read, and can be made again, need not."""
        self.folder = folder
        self._durable = durable

    def path(self, key: str) -> Path:
        return self.folder / key[:2] / key

    def keys(self) -> Iterator[str]:
        return (path.name for path in self.folder.glob(f"*/{_KEY}"))

    def write(self, key: str, data: bytes) -> None:
        self.path(key).parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path(key), data, self._durable)

    def delete(self, key: str) -> None:
        self.path(key).unlink(missing_ok=True)

    def delete_unfinished(self, older_than_s: float) -> None:
        """Delete the halves of files that killed processes have left."""
        for draft in self.folder.glob(f"*/{_KEY}.{_HEX * 8}"):
            with suppress(FileNotFoundError):
                if draft.stat().st_mtime <= time.time() - older_than_s:
                    draft.unlink()


def write_whole(path: Path, data: bytes, durable: bool) -> None:
    """Readers see the whole file or none of it."""
    draft = path.with_suffix(f".{secrets.token_hex(4)}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
