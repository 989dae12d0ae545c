"""What is gathered while a study's files are read: the recordings to keep, and the problems found."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gesilab.errors import Problems
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.store.store import recording_key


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
        """If the block raises ValueError, record it as a problem at this place, and carry on."""
        try:
            yield
        except ValueError as error:
            self.problems.append(f"{place}{': ' if place else ''}{str(error).rstrip('.')}.")

    def require_no_problems(self) -> None:
        if self.problems:
            raise Problems(self.problems)


def key_of(path: Path) -> str:
    """The key that this file has in the store."""
    with path.open("rb") as file:
        return recording_key(file)
