"""The sounds and measures of the small study, which are made once and then kept between test runs.

They are kept in ~/.cache/gesilab-tests under a hash of everything that they depend on, so a change to the
models or the recipes has them made again.
"""

import hashlib
import os
import pickle
import shutil
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from sqlalchemy import insert

import gesilab
from gesilab.design import measures, recipes
from gesilab.services import rendering
from gesilab.settings import Settings
from gesilab.store import tables
from gesilab.store.store import Store
from tests.support.studies import add_study, rows, run_jobs

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gesilab-tests"
_KEEP_UNUSED_S = 3600
_TABLES = (tables.sounds, tables.measures, tables.pitch_tracks)
# What turns a recipe into a stored sound and its measures. Each is a folder or a file in app/gesilab.
_CODE = ("auditory", "sound", "services/rendering.py", "services/measuring.py", "store/sounds.py")
_LIBRARIES = ("numba", "numpy", "pystoi", "pyworld", "scipy", "soundfile")


class Rendered:
    """One test process's copy of the cache, in the empty folder `scratch`."""

    def __init__(self, scratch):
        kept = _cached()
        self._rows = pickle.loads((kept / "rows.pickle").read_bytes())
        self._kept, self._copies = kept / "sounds", scratch
        self._names = [str(file.relative_to(self._kept)) for file in self._kept.glob("*/*")]
        self._folders = {str(Path(name).parent) for name in self._names}
        self._stamps = {}

    def add_rows(self, database):
        with database.writing() as connection:
            for table in _TABLES:
                connection.execute(insert(table), self._rows[table.name])

    def add_files(self, store):
        """They are hard links to this process's copies, as copying takes longer than most tests."""
        target = store.sounds.folder
        target.mkdir(exist_ok=True)
        for folder in self._folders:
            (target / folder).mkdir(exist_ok=True)
        for name in self._names:
            os.link(self._intact_copy(name), f"{target}/{name}")

    def _intact_copy(self, name):
        """An earlier test may have damaged the copy through its link."""
        copy = f"{self._copies}/{name.replace('/', '-')}"  # Path would double the time
        if name not in self._stamps or _stamp(copy) != self._stamps[name]:
            Path(copy).unlink(missing_ok=True)
            shutil.copy2(self._kept / name, copy)
            self._stamps[name] = _stamp(copy)
        return copy


def _stamp(file):
    status = os.lstat(file)
    return status.st_size, status.st_mtime_ns


def _cached():
    """The folder with the sounds and their rows. If it is missing, one process makes it and the rest wait."""
    _CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
        store = Store.open(Settings(data=Path(scratch, "data")))
        folder = _CACHE / _fingerprint(add_study(store))
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _render(store, Path(scratch, "made")).rename(folder)
            os.utime(folder)
        store.database.engine.dispose()
    _delete_unused()
    return folder


def _render(store, folder):
    run_jobs(store)
    assert [job.error for job in rows(store, tables.jobs) if job.state != "done"] == []
    folder.mkdir()
    store.sounds.folder.rename(folder / "sounds")
    found = {table.name: [row._asdict() for row in rows(store, table)] for table in _TABLES}
    (folder / "rows.pickle").write_bytes(pickle.dumps(found))
    return folder


def _fingerprint(study):
    """A recipe's key covers its recordings and every setting that shapes its sound."""
    wanted = [*recipes.common(study)]
    for word in range(len(study.materials.words)):
        wanted += rendering.word_recipes(study, word)
    facts = [*map(recipes.key, wanted), *measures.names(study).values(), *map(version, _LIBRARIES)]
    digest = hashlib.sha256(repr(facts).encode())
    for name in _CODE:
        path = Path(gesilab.__file__).parent / name
        for file in sorted([*path.rglob("*.py"), *path.rglob("*.csv")]) if path.is_dir() else [path]:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:20]


def _delete_unused():
    with FileLock(_CACHE / "deleting.lock"):
        for rows_file in _CACHE.glob("*/rows.pickle"):
            if rows_file.parent.stat().st_mtime < time.time() - _KEEP_UNUSED_S:
                shutil.rmtree(rows_file.parent)
