"""The files uploaded with a study's form. They are kept if the form is refused, so none is uploaded twice."""

import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from gesilab.services.authoring.inputs.intake import key_of
from gesilab.store.store import Store

SLOTS = ("recordings", "words", "leading_sentence", "masker", "babble_from")  # settings of [speech]
_MASKERS = "maskers"  # the folder of those that were uploaded for conditions
KEPT_S = 24 * 3600


class Draft:
    def __init__(self, store: Store, token: str = "") -> None:
        """The draft of this token, or a new one. It takes no space until it has a file."""
        self.token = token if re.fullmatch(r"[0-9a-f]{32}", token) else secrets.token_hex(16)
        self._folder = _uploads(store) / self.token

    @property
    def files(self) -> dict[str, Path]:
        """The uploaded files, by the setting that each is for. Each keeps the name that it came with."""
        return {slot: path for slot in SLOTS for path in (self._folder / slot).glob("*")}

    def put(self, slot: str, name: str, content: BinaryIO) -> None:
        self.remove(slot)
        (self._folder / slot).mkdir(parents=True)
        try:
            save(content, self._folder / slot / plain_name(name))
        except OSError:
            self.remove(slot)  # half a file must not pass for the upload
            raise

    @property
    def maskers(self) -> dict[str, Path]:
        """The recordings that were uploaded as conditions' maskers, by name."""
        return {path.name: path for path in sorted((self._folder / _MASKERS).glob("*"))}

    def put_masker(self, name: str, content: BinaryIO, others: Mapping[str, Path]) -> str:
        """Keep a condition's masker, and return the name that it goes by.

        A name stands for a noise. So a recording that is here already, or among the `others`, keeps the name
        that it has, and a new one never takes the name of another.
        """
        self.put("arriving", name, content)
        [arrived], known = (self._folder / "arriving").iterdir(), {**others, **self.maskers}
        key = key_of(arrived)
        if same := [each for each, path in known.items() if key_of(path) == key]:
            return same[0]
        numbered = (f"{arrived.stem}-{number}{arrived.suffix}" for number in count(2))
        free = next(each for each in chain([arrived.name], numbered) if each not in known)
        (self._folder / _MASKERS).mkdir(exist_ok=True)
        arrived.rename(self._folder / _MASKERS / free)
        return free

    def remove(self, slot: str) -> None:
        shutil.rmtree(self._folder / slot, ignore_errors=True)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def plain_name(name: str) -> str:
    """An upload's name, without folders or anything that a file system or a setting would refuse."""
    plain = re.sub(r"[\x00-\x1f]", "", PureWindowsPath(name).name)[-60:].strip().lstrip(".~ ")
    return plain if "." in plain else f"{plain or 'upload'}.file"


def save(content: BinaryIO, path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)


@contextmanager
def scratch(store: Store) -> Iterator[Path]:
    """A temporary folder on the same disk as the data, which is deleted when the block ends."""
    with tempfile.TemporaryDirectory(dir=_uploads(store)) as folder:
        yield Path(folder).absolute()


def delete_abandoned(store: Store) -> None:
    """Delete the drafts and temporary folders that nobody has touched for a day."""
    for each in store.settings.data.glob("uploads/*"):
        with suppress(FileNotFoundError):
            if each.stat().st_mtime < time.time() - KEPT_S:
                shutil.rmtree(each, ignore_errors=True)


def _uploads(store: Store) -> Path:
    """The folder that holds drafts and temporary folders."""
    delete_abandoned(store)
    folder = (store.settings.data / "uploads").absolute()
    folder.mkdir(exist_ok=True)
    return folder
