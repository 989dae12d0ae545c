"""Studies of sentences, closed sets and several talkers, from their files to their download."""

import pytest

from gesilab.design.editing import study_file
from gesilab.design.study import Study
from gesilab.design.words import kinds, word_list
from gesilab.errors import Refusal
from gesilab.services import studies
from gesilab.services.authoring import starters
from gesilab.services.authoring.inputs import materials, words
from gesilab.services.monitoring import spellings
from tests.authoring.test_form import submit
from tests.authoring.test_on_request import in_form
from tests.support.corpus import all_recipes, audio, corpus, noise, table, unzipped, write, zipped
from tests.support.forms import form_of
from tests.support.staff import text_of

FIELDS = {
    "name": "tiny",
    "design.snrs_db": "0, 6",
    "design.words_per_cell": "2",
    "design.block_size": "2",
    "design.practice_words": "1",
    "conditions": "rows",
    "conditions.1.name": "plain",
}
SOUNDS = list(corpus(12)[1].values())
THINGS = ["cup", "pen", "hat", "box", "map", "key"]
LISTS = {  # by mode. The reader cannot tell that the recordings say other things.
    "sentence": [
        ["file", "text", "alternatives"],
        *([f"{n}.wav", f"I SEE the {each.upper()}, Ann.", "see=sea"] for n, each in enumerate(THINGS)),
    ],
    "choices": [
        ["file", "target", "alternative"],
        *([f"{n}.wav", "back", foil] for n, foil in enumerate(["bag", "pack", "pack"])),
        *([f"{n}.wav", word, "back"] for n, word in enumerate(["bag", "pack", "pack"], start=3)),
        ["0.wav", "back", "bat"],
    ],
    "digits": [
        ["file", "digits"],
        *([f"{n}.wav", each] for n, each in enumerate([12, 201, 120, 210, 21, 102])),
    ],
    "word": [
        ["file", "word", "talker"],
        *([f"{n}.wav", each, talker] for talker in ("ann", "ben") for n, each in enumerate(THINGS)),
    ][:-1],
}


def created(staff, store, rows, fields=None):
    in_folders = {f"{'ann' if n < 6 else 'ben'}/{n % 6}.wav": sound for n, sound in enumerate(SOUNDS)}
    files = in_folders if "talker" in rows[0] else {f"{n}.wav": sound for n, sound in enumerate(SOUNDS[:6])}
    uploads = {"recordings": ("rec.zip", zipped(files)), "words": ("list.csv", quoted(rows))}
    page = submit(staff, "/new", FIELDS | (fields or {}), **uploads, masker=("n.wav", audio(noise(), 48_000)))
    assert page.status_code == 303, text_of(page)[:1000]
    return studies.by_name(store, "tiny")


def quoted(rows):
    return table([[f'"{cell}"' for cell in row] for row in rows])


def from_its_download(staff, tmp_path):
    folder = write(tmp_path, unzipped(staff.get("/studies/tiny/settings/study.zip").content)) / "tiny"
    settings = study_file.read(folder)
    return Study(0, settings, materials.prepare(settings, folder, tmp_path).materials)


def items(study):
    """All but the names of the files, which a download may change."""
    return [
        word.model_dump(exclude={"file": True, "other_takes": {"__all__": {"file"}}})
        for word in study.materials.words
    ]


@pytest.mark.postgresql(again=False)
@pytest.mark.parametrize("kind", LISTS)
def test_the_list_decides_the_mode_and_a_download_is_the_same_study(staff, empty_store, tmp_path, kind):
    study = created(staff, empty_store, LISTS[kind])
    assert study.materials.response == {"digits": "choices"}.get(kind, kind)
    assert max(len(word.takes) for word in study.materials.words) == (2 if kind == "word" else 1)
    again = from_its_download(staff, tmp_path)
    assert (again.materials.response, items(again)) == (study.materials.response, items(study))
    assert all_recipes(again) == all_recipes(study)
    assert form_of(staff.get("/studies/tiny/settings"), "Save").send(staff.client, {"seed": "2"}).is_success
    revised = studies.by_name(empty_store, "tiny")
    assert (revised.settings.seed, revised.materials.response) == (2, study.materials.response)


@pytest.mark.postgresql(again=False)
def test_a_keywords_accepted_spelling_survives_a_change_a_copy_and_a_download(staff, empty_store, tmp_path):
    spellings.accept(empty_store, created(staff, empty_store, LISTS["sentence"]), 0, "cee")
    page = staff.get("/studies/tiny/settings")
    assert "scoring.plurals" in in_form(page)
    assert form_of(page, "Save").send(staff.client, {"seed": "2"}).is_success
    assert (
        form_of(staff.get("/new", **{"from": "tiny"}), "Create").send(staff.client, {"seed": "3"}).is_success
    )
    for study in (studies.by_name(empty_store, "tiny-copy"), from_its_download(staff, tmp_path)):
        assert {word.keywords[0].alternatives for word in study.materials.words} == {("sea", "cee")}


@pytest.mark.postgresql(again=False)
def test_sentences_that_were_stored_as_words_stay_so_until_a_list_is_given(staff, empty_store, tmp_path):
    rows = [row[:2] for row in LISTS["sentence"]]
    stated = created(staff, empty_store, rows, {"speech.response": "word"})
    with empty_store.database.writing() as connection:
        studies.revise(
            connection, Study(stated.id, stated.settings.with_speech(response=None), stated.materials)
        )
    assert form_of(staff.get("/studies/tiny/settings"), "Save").send(staff.client, {"seed": "2"}).is_success
    assert studies.by_name(empty_store, "tiny").materials.response == "word"
    assert from_its_download(staff, tmp_path).materials.response == "word"
    submit(staff, "/studies/tiny/settings", {}, words=("list.csv", quoted(rows)))
    assert studies.by_name(empty_store, "tiny").materials.response == "sentence"


@pytest.mark.parametrize(("preset", "response"), [("sentences", "sentence"), ("choices", "choices")])
def test_a_preset_fits_its_bundled_list(tmp_path, preset, response):
    settings = starters.write_starter(tmp_path, "en", preset)
    assert study_file.read(tmp_path) == settings
    kind, found = kinds.read_items(word_list.read_word_list(tmp_path / "words.csv"), "en")
    assert (kind.response, found.problems, found.remarks) == (response, [], [])
    assert all((tmp_path / each.file).exists() for each in found.entries)
    tested = words.listed_mode(settings, tmp_path).words[: settings.word_count]
    assert not kind.remarks(tested, [], "en")
    with pytest.raises(Refusal, match=f"With no {kind.holds} bundled in ja, the preset is short or"):
        starters.write_starter(tmp_path / "ja", "ja", preset)


@pytest.mark.postgresql(again=False)
def test_the_rules_for_sentences_are_refused_in_a_study_of_words(staff, empty_store):
    created(staff, empty_store, LISTS["word"])
    for others in ({}, {"seed": "2"}):
        page = submit(staff, "/studies/tiny/settings", {"scoring.plurals": "true"} | others)
        assert "only applies when" in text_of(page) and "scoring.plurals" in in_form(page)


def test_a_sentence_takes_longer_than_a_word_and_a_rhyme_less_long():
    minutes = {each.name: each.minutes for each in starters.sizes()}
    # 383 s before and after the test; then the practice items and the test items, with their breaks
    assert minutes["sentences"] == round((383 + 4 * 17 + 80 * 16) / 60)
    assert minutes["choices"] == round((383 + 4 * 6 + 60 * 5) / 60)
    assert minutes["short"] == 28
