"""What is at hand while a study's files are read: where they are, those to keep, and what is wrong."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gesilab.errors import Problems
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.store.store import Store, recording_key


@dataclass
class Intake:
    folder: Path  # what the settings' paths are relative to
    scratch: Path  # for unpacked and new files; the caller removes it
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)  # by the key that the store will give them

    def path(self, name: str) -> Path:
        """A path that was typed on Windows works elsewhere too."""
        return self.folder / Path(name.replace("\\", "/")).expanduser()

    def file_index(self, name: str, encoding: str | None) -> FileIndex:
        return FileIndex.open(self.path(name), name, self.scratch, encoding)

    def take(self, path: Path) -> str:
        """Mark a recording to be kept, and return its key."""
        self.files[key := key_of(path)] = path
        return key

    def take_new(self, data: bytes) -> str:
        path = self.scratch / hashlib.sha256(data).hexdigest()
        path.write_bytes(data)
        return self.take(path)

    @contextmanager
    def noting(self, place: str = "") -> Iterator[None]:
        """Note what the block finds wrong, and go on after it."""
        try:
            yield
        except ValueError as error:
            self.problems.append(f"{place}{': ' if place else ''}{str(error).rstrip('.')}.")

    def require_no_problems(self) -> None:
        if self.problems:
            raise Problems(self.problems)


def key_of(path: Path) -> str:
    """The key that `Store.add_recording` gives this file."""
    with path.open("rb") as file:
        return recording_key(file)


@contextmanager
def keeping(store: Store, files: dict[str, Path]) -> Iterator[None]:
    """Put recordings in the store, and take the new ones out again if the block fails."""
    new = [key for key in files if not store.recordings.path(key).exists()]
    try:
        for key in new:
            if (stored := store.add_recording(files[key].read_bytes())) != key:
                new.append(stored)
                raise Problems([f"{files[key].name} changed while it was being read."])
        yield
    except BaseException:
        for key in new:
            store.recordings.delete(key)
        raise
