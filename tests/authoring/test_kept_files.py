"""A study keeps its whole upload, and a copy or a change uses the files that its user means."""

from dataclasses import replace

import pytest

from gesilab.design.editing import study_file
from gesilab.services import collector, erasure, studies
from gesilab.services.authoring import creation
from gesilab.services.authoring.inputs.intake import key_of
from gesilab.sound import mixing
from tests.authoring.test_form import FIELDS, FILES, ROWS, UPLOADS, submit
from tests.support.corpus import all_recipes, audio, corpus, spoken, table, unzipped, workbook, write, zipped
from tests.support.forms import form_of
from tests.support.staff import text_of

SETTINGS = "/studies/tiny/settings"
WORDS = [word for _, word in ROWS[1:]]
OTHER_TALKER = {word: audio(sound, rate - 2000) for word, (sound, rate) in spoken(12).items()}


@pytest.fixture
def save(staff, empty_store):
    """Send the form, and return the study that it makes."""

    def save(path, fields, **uploads):
        page = submit(staff, path, fields, **uploads)
        assert page.status_code == 303, text_of(page)[:900]
        collector.collect(empty_store)
        return studies.by_name(empty_store, fields.get("name", "tiny"))

    return save


def texts(study):
    return [word.text for word in study.materials.words]


def plays_the_other_talker(store, study):
    path = store.recordings.path
    return all(path(word.recording).read_bytes() == OTHER_TALKER[word.text] for word in study.materials.words)


@pytest.mark.parametrize("name", ["list.csv", "talker/list.txt"])
def test_a_new_zip_s_own_list_replaces_the_kept_one(save, staff, empty_store, name):
    tiny = save("/new", FIELDS, **UPLOADS | {"words": ("list.csv", table(ROWS))})
    reordered = dict(zip(FILES, reversed(WORDS), strict=True))
    files = {file: OTHER_TALKER[word] for file, word in reordered.items()}
    archive = ("other.zip", zipped(files | {name: table([ROWS[0], *reordered.items()])}))
    for study in (
        save("/new?from=tiny", {"name": "copy"}, recordings=archive),
        save(SETTINGS, {}, recordings=archive),
    ):
        assert texts(study) == texts(tiny) and plays_the_other_talker(empty_store, study)
        assert study.settings.speech.words == "other.zip"
    both = text_of(submit(staff, SETTINGS, {}, recordings=archive, words=("list.csv", table(ROWS))))
    assert f"disagrees with it: {name} says that w001.wav is “{WORDS[-1]}”, not “{WORDS[0]}”" in both
    assert "Nothing was changed" in both


def test_a_list_may_correct_the_recordings_own_but_not_be_another_talkers(prepare, problems, folder):
    def talker(name, words):
        own_list = table([ROWS[0], *zip(FILES, words, strict=True)])
        return {"recordings": str(write(folder.parent / name, FILES | {"list.csv": own_list}))}

    [remark] = prepare(talker("swapped", [WORDS[1], WORDS[0], *WORDS[2:]])).materials.remarks
    assert f"list.csv says that w001.wav is “{WORDS[1]}”, not “{WORDS[0]}”" in remark
    [problem] = problems(talker("reversed", WORDS[::-1]))
    assert "Its words are in another order" in problem
    write(folder, {"old.csv": table([ROWS[0], *zip(FILES, WORDS[::-1], strict=True)])})
    assert not prepare().materials.remarks  # the list was chosen from among the folder's own


def test_a_list_that_came_in_a_zip_serves_a_new_zip_without_one(save, empty_store):
    save("/new", FIELDS, recordings=("all.zip", zipped(FILES | {"list.csv": table(ROWS)})))
    files = {file: OTHER_TALKER[word] for file, word in ROWS[1:]} | {"README.txt": b"Words\nRecorded in May"}
    study = save(SETTINGS, {}, recordings=("other.zip", zipped(files)))
    assert plays_the_other_talker(empty_store, study)
    assert (study.settings.speech.words, study.settings.speech.recordings) == ("list.csv", "other.zip")


def test_files_that_are_numbered_need_a_list(staff):
    page = text_of(submit(staff, "/new", FIELDS, recordings=UPLOADS["recordings"]))
    assert "1 problem" in page and "would have to type its files' names, such as “w001” and “w002”" in page


def test_a_list_without_a_header_makes_the_same_study(save):
    headed = save("/new", FIELDS, **UPLOADS)
    rows = [(word, file.removesuffix(".wav")) for file, word in ROWS[1:]]
    bare = save("/new", FIELDS | {"name": "bare"}, **UPLOADS | {"words": ("list.tsv", table(rows, "\t"))})
    assert all_recipes(bare) == all_recipes(headed) and texts(bare) == texts(headed)


@pytest.mark.parametrize(
    "change",
    [{"design.words_per_cell": "2"}, {"seed": "3"}, {"speech.familiarity": "2"}, {"speech.sheet": "B"}],
    ids=str,
)
def test_a_change_gives_the_study_that_the_whole_upload_would(save, staff, change):
    header, *rows = ROWS
    sheets = {
        name: [[*header, "familiarity"], *([*row, 1 + (number >= 9)] for number, row in enumerate(some))]
        for name, some in {"A": rows, "B": rows[::-1][:6]}.items()
    }
    sheets["A"][1][2] = 2  # so that the second rank has four words
    uploads = UPLOADS | {"words": ("list.xlsx", workbook(**sheets))}
    fields = FIELDS | {"design.words_per_cell": "1", "speech.familiarity": "1", "speech.sheet": "A"}
    before, changed = save("/new", fields, **uploads), save(SETTINGS, change)
    direct = save("/new", fields | change | {"name": "direct"}, **uploads)
    assert changed.materials == direct.materials and changed.settings.speech == direct.settings.speech
    assert set(texts(changed)) - set(texts(before))
    page = staff.read(SETTINGS)
    assert "Kept All 12 recordings of tiny" in page and "Kept list.xlsx" in page and "Kept noise.wav" in page


def test_a_new_list_may_name_recordings_that_the_old_one_did_not(save):
    save("/new", FIELDS, **UPLOADS | {"words": ("few.csv", table(ROWS[:10]))})
    study = save(SETTINGS, {}, words=("others.csv", table([ROWS[0], *ROWS[4:]])))
    assert set(texts(study)) == set(WORDS[3:])


def test_borrowed_practice_words_keep_their_note(save, staff, empty_store, tmp_path):
    tiny = save("/new", FIELDS | {"design.practice_words": "6"}, **UPLOADS)
    folder = write(tmp_path, unzipped(staff.get(f"{SETTINGS}/study.zip").content)) / "tiny"
    settings = study_file.read(folder).model_copy(update={"name": "again"})
    again = creation.create_from_folder(empty_store, settings, folder, "open")
    assert all_recipes(again) == all_recipes(tiny)
    for study in (again, save(SETTINGS, {"seed": "2"}), save(SETTINGS, {}, recordings=UPLOADS["recordings"])):
        [remark] = study.materials.remarks
        assert "2 practice words are bundled" in remark


def test_removing_the_list_names_the_words_after_the_files(save, staff):
    named = zipped({f"{word}.wav": FILES[file] for file, word in ROWS[1:]})
    plurals = table([ROWS[0], *((word, f"{word}s") for word in WORDS)])
    save("/new", FIELDS, recordings=("named.zip", named), words=("list.csv", plurals))
    assert set(texts(save(SETTINGS, {"remove.words": "on"}))) < set(WORDS)
    assert "list.csv" not in staff.read(SETTINGS)

    save("/new", FIELDS | {"name": "coded"}, recordings=("all.zip", zipped(FILES | {"l.csv": table(ROWS)})))
    refused = submit(staff, "/studies/coded/settings", {"remove.words": "on"})
    assert "has no word list" in text_of(refused) and "l.csv Remove" in text_of(refused)
    form = form_of(refused, "More settings")
    del form.fields["remove.words"]  # the tick is taken back
    assert "Kept l.csv" in text_of(form.send(staff.client, {}).raise_for_status())


def test_kept_babble_never_meets_a_new_word(save, staff, monkeypatch):
    babble = mixing.babble
    monkeypatch.setattr(mixing, "babble", lambda pieces, seed: babble(pieces, seed, seconds=6))
    uploads = {slot: UPLOADS[slot] for slot in ("recordings", "words")}
    save("/new", FIELDS, **uploads, babble_from=("speech.zip", zipped(corpus(40)[1])))
    save(SETTINGS, {"design.noise_after_s": "0"})
    assert "The babble may hold some of the new words" in text_of(submit(staff, SETTINGS, {"seed": "2"}))


def test_a_study_of_the_first_release_has_only_the_words_in_use(save, staff, empty_store):
    tiny = save("/new", FIELDS | {"design.practice_words": "6"}, **UPLOADS)
    with empty_store.database.writing() as connection:
        studies.revise(
            connection, replace(tiny, materials=tiny.materials.model_copy(update={"upload": None}))
        )
    assert "Kept Only the 12 words in use" in staff.read(SETTINGS)
    changed = save(SETTINGS, {"design.noise_after_s": "0"})
    assert texts(changed) == texts(tiny) and changed.materials.remarks == tiny.materials.remarks
    assert "Kept words-in-use.csv" in staff.read(SETTINGS)


def test_a_folder_gives_only_the_recordings_that_its_list_names(prepare, folder):
    upload = prepare().materials.upload
    assert upload.recordings == {file: key_of(folder / file) for file in FILES}  # and not masker.wav


def test_erasing_a_study_erases_its_whole_upload(save, empty_store):
    erasure.erase_study(empty_store, save("/new", FIELDS, **UPLOADS))
    assert not list(empty_store.recordings.keys())
