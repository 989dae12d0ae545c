"""Unused files are deleted, and files in use never are, whatever else is going on."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gesilab.design import recipes
from gesilab.errors import Conflict
from gesilab.services import collector, erasure, offload, rendering, studies
from gesilab.services.authoring import creation
from gesilab.services.jobs import runners
from gesilab.store import tables
from gesilab.store.store import Store
from tests.support.corpus import audio, corpus, noise, table, tiny_settings, write
from tests.support.studies import next_job, rows


@pytest.fixture
def store(empty_store, monkeypatch):
    monkeypatch.setattr(offload, "call", lambda function, *arguments: function(*arguments))
    return empty_store


@pytest.fixture
def create(store, tmp_path):
    listed, files = corpus(9)
    folder = write(
        tmp_path / "own", files | {"words.csv": table(listed), "masker.wav": audio(noise(), 48_000)}
    )
    return lambda name="tiny": creation.create_from_folder(store, tiny_settings(name=name), folder, "open")


def before(monkeypatch, module, name, interruption):
    """Have something else happen just before each call of a function."""
    original = getattr(module, name)

    def interrupted(*arguments):
        interruption()
        return original(*arguments)

    monkeypatch.setattr(module, name, interrupted)


def twice_at_once(action):
    with ThreadPoolExecutor(2) as threads:
        return {type(each.exception()) for each in [threads.submit(action) for _ in range(2)]}


def held(store):
    return set(store.recordings.keys())


def test_the_same_new_study_twice_at_once_keeps_its_recordings(store, create, monkeypatch):
    before(monkeypatch, studies, "add", threading.Barrier(2, timeout=60).wait)
    assert twice_at_once(create) == {type(None), Conflict}
    collector.collect(store)
    assert held(store) == studies.by_name(store, "tiny").materials.recordings


def test_the_same_change_twice_at_once_keeps_the_new_recordings_only(store, create, tmp_path, monkeypatch):
    study = create()
    masker = write(tmp_path, {"new.wav": audio(noise(seed=1), 48_000)}) / "new.wav"
    before(monkeypatch, collector, "keeping", threading.Barrier(2, timeout=60).wait)
    outcomes = twice_at_once(lambda: creation.revise(store, study, study.settings, {"masker": masker}))
    assert outcomes == {type(None), Conflict}
    collector.collect(store)
    assert held(store) == studies.by_name(store, "tiny").materials.recordings != study.materials.recordings


def test_erasing_a_study_while_one_with_its_recordings_is_stored(store, create, monkeypatch):
    pilot, other_process = create("pilot"), Store.open(store.settings)
    before(monkeypatch, studies, "add", lambda: erasure.erase_study(other_process, pilot))
    main = create("main")
    collector.collect(store)
    assert (studies.names(store), held(store)) == (["main"], main.materials.recordings)


@pytest.mark.parametrize("seed", [None, 5], ids=["as it is", "changed"])
def test_a_study_that_has_just_been_erased_is_not_copied(store, create, seed):
    original = create()
    erasure.erase_study(store, original)
    settings = original.settings.model_copy(update={"name": "copy", "seed": seed or original.settings.seed})
    with pytest.raises(ValueError, match="erased"):
        creation.create(store, settings, {}, original)
    assert (studies.names(store), held(store)) == ([], set())


def test_a_failure_leaves_no_recordings_and_takes_none_that_it_did_not_bring(store, create, monkeypatch):
    store.recordings.write(stranger := "0" * 32, b"of a study that this database does not know")
    store.recordings.path(stranger).with_suffix(".0123abcd").write_bytes(b"half a file")
    before(monkeypatch, studies, "add", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        create()
    assert [file.name for file in store.recordings.folder.glob("*/*")] == [stranger]


def test_the_sounds_of_earlier_settings_go_even_if_a_job_makes_them_late(store, create, monkeypatch):
    study = create()
    rendering.render_word(store, study, "0")
    while (job := next_job(store)).kind != "practice_word":
        pass

    def change_the_seed():
        creation.revise(store, study, study.settings.model_copy(update={"seed": 5}), {})
        collector.collect(store)
        assert not list(store.sounds.keys())

    with monkeypatch.context() as patch:
        before(patch, rendering, "render", change_the_seed)
        runners.run(store, job)
    assert list(store.sounds.keys())
    rendering.render_word(store, revised := studies.by_name(store, "tiny"), "0")
    collector.collect(store)
    wanted = set(map(recipes.key, rendering.word_recipes(revised, 0)))
    assert set(store.sounds.keys()) == {row.key for row in rows(store, tables.sounds)} == wanted


def test_uploading_a_damaged_recording_again_mends_it(store, create):
    key = create().materials.masker
    store.recordings.path(key).write_bytes(b"no longer audio")
    create("again")
    assert store.has_recording(key)
