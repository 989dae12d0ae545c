"""A folder of a researcher's files, and ways to make a study of it."""

import tempfile
from pathlib import Path

import pytest

from gesilab.design.study import Study
from gesilab.errors import Problems
from gesilab.services import offload
from gesilab.services.authoring.inputs import materials
from gesilab.web.app import create_app
from tests.support.corpus import audio, corpus, noise, table, tiny_settings, write
from tests.support.staff import Staff


@pytest.fixture
def folder(tmp_path):
    """words.csv with twelve words, their recordings, and masker.wav."""
    rows, files = corpus(12)
    return write(tmp_path / "own", files | {"words.csv": table(rows), "masker.wav": audio(noise(), 48_000)})


@pytest.fixture
def prepare(folder, tmp_path):
    def prepare(speech=None, **sections):
        settings, scratch = tiny_settings(speech, **sections), Path(tempfile.mkdtemp(dir=tmp_path))
        return Study(0, settings, materials.prepare(settings, folder, scratch).materials)

    return prepare


@pytest.fixture
def problems(prepare):
    def problems(speech=None, **sections):
        with pytest.raises(Problems) as raised:
            prepare(speech, **sections)
        return raised.value.problems

    return problems


@pytest.fixture
def in_this_process(monkeypatch):
    """A process takes seconds to start. The browser's journey and the commands' tests use real ones."""
    monkeypatch.setattr(offload, "call", lambda function, *arguments: function(*arguments))


@pytest.fixture
def staff(empty_store, in_this_process):
    return Staff(create_app(empty_store))
