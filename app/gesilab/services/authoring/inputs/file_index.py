"""The files in a folder or a zip, found by the names that people give them.

A name is only ever looked up among the files that are there, and a zip's members are unpacked under numbers.
So neither a word list nor an archive can reach outside its folder.
"""

import os
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Self

from gesilab.design.words import sheets
from gesilab.errors import Refusal
from gesilab.sound.files import AUDIO_SUFFIXES

MOST_FILES = 20_000
MOST_UNPACKED_BYTES = 4 * 10**9
_MOST_ZEROS = 9
# The last few cannot be read, but deserve a better message than "missing".
_SOUND_SUFFIXES = AUDIO_SUFFIXES | {".aifc", ".au", ".caf", ".sph", ".w64", ".m4a", ".aac", ".wma", ".webm"}


class FileIndex:
    def __init__(self, name: str, files: dict[str, Path], is_folder: bool = False) -> None:
        """`files` is by relative path, and has only recordings and tables."""
        self.name, self.files, self.is_folder = name, dict(sorted(files.items())), is_folder
        self.recordings = [file for file in self.files if _suffix(file) in _SOUND_SUFFIXES]
        self.tables = [file for file in self.files if sheets.is_table(file)]
        self._by_last_part = defaultdict(list)
        for file in self.recordings:
            for parts in (_parts(file), _parts(file[: -len(_suffix(file))])):
                self._by_last_part[parts[-1]].append((parts, file))

    @classmethod
    def open(cls, path: Path, name: str, scratch: Path, encoding: str | None = "cp932") -> Self:
        """`encoding` is that of a zip's names where they are not UTF-8, as in those that Windows makes."""
        if path.is_dir():
            return cls(name, _listed(path, name), is_folder=True)
        if not path.exists():
            raise Refusal(f"{name} is missing.")
        try:
            with _archive(path, name, encoding) as archive:
                return cls(name, _unpacked(archive, name, Path(tempfile.mkdtemp(dir=scratch))))
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise Refusal(f"{name} is damaged, or is not a zip file.") from error
        except RuntimeError as error:
            raise Refusal(f"{name} has a password or a rare kind of compression. Zip it again.") from error

    def find(self, wanted: str) -> str:
        """Find a recording by its name, in any case. The suffix and the folders above it may be left out."""
        found = self._matches(wanted) or self._with_leading_zeros(wanted)
        if not found:
            raise Refusal(f"{wanted} is missing from {self.name}")
        if len(found) > 1:
            raise Refusal(f"{wanted} could be {' or '.join(found[:3])}")
        return found[0]

    def has(self, wanted: str) -> bool:
        return bool(self._matches(wanted))

    def is_ambiguous(self, wanted: str) -> bool:
        return len(self._matches(wanted)) > 1

    def _matches(self, wanted: str) -> list[str]:
        if wanted in self.files:
            return [wanted]
        asked = _parts(wanted)
        matches = [
            (parts, file)
            for parts, file in self._by_last_part.get(asked[-1], [])
            if parts[-len(asked) :] == asked[-len(parts) :]
        ]
        return [file for parts, file in matches if parts == asked] or [file for _, file in matches]

    def _with_leading_zeros(self, wanted: str) -> list[str]:
        """A spreadsheet turns the name 058 into 58."""
        names = ("0" * count + wanted for count in range(1, _MOST_ZEROS + 1) if wanted.isdecimal())
        return [file for name in names for file in self._matches(name)]


def _parts(name: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")
    return tuple(part.strip() for part in folded.split("/") if part not in ("", ".", "..")) or ("",)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_wanted(name: str) -> bool:
    """Whether this is a recording or a table, and not a hidden file that macOS or Excel has left."""
    is_litter = any(part.startswith((".", "~$", "__macosx")) for part in _parts(name))
    return not is_litter and _suffix(name) in _SOUND_SUFFIXES | sheets.SUFFIXES


def _listed(folder: Path, name: str) -> dict[str, Path]:
    files, seen = {}, 0
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [each for each in folders if not each.startswith(".")]
        seen += len(names)
        for path in (Path(parent, each) for each in names if _is_wanted(each)):
            files[sheets.tidy(os.fsencode(path.relative_to(folder)).decode(errors="replace"))] = path
        if len(files) > MOST_FILES or seen > 20 * MOST_FILES:
            raise Refusal(
                f"{name} holds more than {MOST_FILES:,} files. Give the recordings their own folder."
            )
    return files


def _archive(path: Path, name: str, encoding: str | None) -> zipfile.ZipFile:
    for candidate in filter(None, ("utf-8", encoding)):  # macOS writes UTF-8 without saying so
        try:
            return zipfile.ZipFile(path, metadata_encoding=candidate)
        except UnicodeError:
            continue
    raise Refusal(
        f"The file names in {name} are not UTF-8. Set `zip_encoding` to theirs, such as cp850 or cp932."
    )


def _unpacked(archive: zipfile.ZipFile, name: str, folder: Path) -> dict[str, Path]:
    members = [each for each in archive.infolist() if not each.is_dir() and _is_wanted(each.filename)]
    if len(members) > MOST_FILES:
        raise Refusal(f"{name} holds {len(members):,} files, and the limit is {MOST_FILES:,}.")
    size = sum(member.file_size for member in members)  # zipfile reads no more than a member declares
    if size > MOST_UNPACKED_BYTES:
        raise Refusal(f"{name} unpacks to more than {MOST_UNPACKED_BYTES // 10**9} GB, which is the limit.")
    if 2 * size > shutil.disk_usage(folder).free:
        raise Refusal(f"There is too little disk space to unpack {name}.")
    files: dict[str, Path] = {}
    for number, member in enumerate(members):
        file = sheets.tidy(member.filename).replace("\\", "/")
        if file in files:
            raise Refusal(f"{name} holds two files named {file}.")
        files[file] = folder / f"{number}{_suffix(file)}"
        with archive.open(member) as packed, files[file].open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    return files
