"""Making, copying, downloading and changing a study on the dashboard."""

import os
import re

import pytest

from gesilab.design.editing import study_file
from gesilab.design.editing.fields import leaves, study_settings
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.errors import Conflict
from gesilab.services import collector, studies
from gesilab.services.authoring import creation, drafts
from gesilab.services.monitoring import spellings
from gesilab.services.participation import enrolment
from gesilab.store import tables
from gesilab.web.authoring.field_names import NOT_TYPED
from gesilab.web.authoring.form import StudyForm
from tests.support.corpus import (
    all_recipes,
    audio,
    corpus,
    noise,
    spoken,
    table,
    tiny_settings,
    unzipped,
    workbook,
    write,
    zipped,
)
from tests.support.forms import form_of
from tests.support.staff import Staff, text_of
from tests.support.studies import add_study, rows
from tests.support.visitor import hidden_fields

FIELDS = {
    "name": "tiny",
    "design.snrs_db": "−3, 6",
    "design.words_per_cell": "2",
    "design.block_size": "2",
    "design.practice_words": "1",
    "conditions": "rows",
    "conditions.1.name": "plain",
    "conditions.7.name": "quiet",
    "conditions.7.attenuation_db": "20",
}
ROWS, FILES = corpus(12)
UPLOADS = {
    "recordings": ("rec.zip", zipped(FILES)),
    "words": ("list.xlsx", workbook(Words=ROWS)),
    "masker": ("noise.wav", audio(noise(), 48_000)),
}


def submit(staff, path, fields, **uploads):
    files = {f"upload.{slot}": upload for slot, upload in uploads.items()}
    return staff.client.post(
        path, data={"csrf": staff.csrf} | fields, files=files or None, follow_redirects=False
    )


def stored_files(store):
    return [
        path
        for name in ("recordings", "uploads")
        for path in (store.settings.data / name).rglob("*")
        if path.is_file()
    ]


def enrol(store, study, cohort):
    studies.set_state(store, study, "open")
    enrolment.enrol(store, study, Arrival(cohort), enrolment.new_token(), "consent", cohort)


@pytest.fixture
def tiny(staff, empty_store):
    assert submit(staff, "/new", FIELDS, **UPLOADS).status_code == 303
    return studies.by_name(empty_store, "tiny")


def test_the_form_has_every_setting(staff):
    page = staff.get("/new").text.replace(".NEW.", ".")
    for name, setting in leaves(study_settings()):
        assert f'name="{name}' in page or setting.name in (*NOT_TYPED, "alternatives"), name


def test_a_study_starts_paused_and_keeps_its_whole_upload(tiny, empty_store):
    assert rows(empty_store, tables.studies)[0].state == "paused"
    assert tiny.settings.design.snrs_db == (-3, 6)
    assert len(stored_files(empty_store)) == 12 + 3  # with the list, the masker and the leading sentence


@pytest.mark.parametrize("name", ["new", "compare"])
def test_the_bundled_words_a_preset_and_a_name_like_a_routes(staff, empty_store, name):
    fields = {
        "name": name,
        "language": "ja",
        "source": "bundled",
        "preset": "tour",
        "design.words_per_cell": "",
    }
    assert submit(staff, "/new", fields).headers["location"] == f"/studies/{name}/stimuli"
    assert studies.by_name(empty_store, name).settings.word_count == 40
    assert "Words per listener 40" in staff.read(f"/studies/{name}/stimuli")


@pytest.mark.parametrize(
    ("typed", "conditions", "tone_pips"),
    [
        ({"preset": "quick"}, 1, False),
        ({"preset": "quick", "conditions.4.attenuation_db": "10", "design.tone_pips": "true"}, 4, True),
        ({"preset": "tour"}, 4, True),
    ],
)
def test_what_is_left_alone_follows_the_preset(staff, empty_store, typed, conditions, tone_pips):
    fields = form_of(staff.get("/new"), "Create the study").fields | {"name": "own"} | typed
    settings = StudyForm.received(empty_store, None, fields, {}).settings()
    assert (len(settings.conditions), settings.design.tone_pips) == (conditions, tone_pips)


def test_a_refused_form_keeps_what_was_typed_and_uploaded(staff, empty_store):
    bad_list = ("list.csv", table([*ROWS, ["<b>.wav", "extra"]]))
    refused = submit(
        staff, "/new", FIELDS | {"texts.consent": "</textarea>Mine"}, **UPLOADS | {"words": bad_list}
    )
    assert refused.status_code == 422
    assert "list.csv, row 14: <b>.wav is missing from rec.zip" in text_of(refused)
    assert "&lt;/textarea&gt;Mine" in refused.text and 'name="conditions.2.name"' in refused.text
    assert not studies.names(empty_store) and not list(empty_store.recordings.keys())

    again = submit(staff, "/new", FIELDS | {"draft": hidden_fields(refused)["draft"]}, words=UPLOADS["words"])
    assert again.status_code == 303
    assert not list((empty_store.settings.data / "uploads").iterdir())


def test_faults_are_shown_at_their_fields(staff):
    page = submit(staff, "/new", FIELDS | {"name": "A b", "conditions.7.attenuation_db": "99"})
    assert "3 problems" in text_of(page) and "`" not in text_of(page)
    assert page.text.count('aria-invalid="true"') == 2
    assert 'id="conditions" open' in page.text


def test_abandoned_uploads_are_cleared_away(staff, empty_store):
    submit(staff, "/new", {"name": ""}, words=UPLOADS["words"])
    [draft] = (empty_store.settings.data / "uploads").iterdir()
    os.utime(draft, (0, 0))
    assert not drafts.Draft(empty_store, draft.name).files


def test_a_typed_path_is_not_read(staff, folder):
    fields = FIELDS | {"speech.words": str(folder / "words.csv"), "speech.recordings": str(folder)}
    assert "choose the zip of your recordings" in text_of(submit(staff, "/new", fields))


def test_a_creation_that_fails_late_leaves_no_files(tiny, empty_store, folder, monkeypatch):
    before = stored_files(empty_store)
    monkeypatch.setattr(studies, "require_free_name", lambda *_: None)  # as when two are made at once
    with pytest.raises(Conflict, match="exists already"):
        creation.create_from_folder(empty_store, tiny_settings(seed=5), folder, "open")
    assert stored_files(empty_store) == before


@pytest.mark.parametrize("path", ["/new", "/studies/tiny/settings", "/studies/tiny/stimuli/results"])
def test_a_strangers_upload_is_refused_unread(staff, path):
    read = []
    staff.client.cookies.clear()
    body = (read.append(chunk) or chunk for chunk in [b"--a\r\n"])
    response = staff.client.post(
        path, content=body, headers={"content-type": "multipart/form-data; boundary=a"}
    )
    assert (response.status_code, read) == (401, [])


def test_both_downloads_and_a_copy_give_the_same_study(staff, tiny, empty_store, tmp_path):
    spellings.accept(empty_store, tiny, 0, "odd, spelling")
    tiny = studies.by_name(empty_store, "tiny")
    own_files = dict(UPLOADS.values()) | {
        "study.toml": staff.get("/studies/tiny/settings/study.toml").content
    }
    folders = [
        write(tmp_path / "beside", own_files),
        write(tmp_path, unzipped(staff.get("/studies/tiny/settings/study.zip").content)) / "tiny",
    ]
    for number, folder in enumerate(folders):
        settings = study_file.read(folder).model_copy(update={"name": f"again-{number}"})
        creation.create_from_folder(empty_store, settings, folder, "open")
    submit(staff, "/new?from=tiny", {"name": "copy", "recruiter.kind": "laboratory"})
    submit(staff, "/new?from=tiny", {"name": "gathered"}, masker=UPLOADS["masker"])
    for name in ("again-0", "again-1", "copy", "gathered"):
        other = studies.by_name(empty_store, name)
        assert all_recipes(other) == all_recipes(tiny)
        assert [word.alternatives for word in other.materials.words] == [("odd, spelling",), *[()] * 8]


def test_a_copy_with_another_talker_has_the_same_words_in_the_same_cells(staff, tiny, empty_store):
    talker = {
        name: audio(sound, rate - 2000)
        for name, (sound, rate) in zip(FILES, spoken(12).values(), strict=True)
    }
    submit(staff, "/new?from=tiny", {"name": "other"}, recordings=("other.zip", zipped(talker)))
    words = studies.by_name(empty_store, "other").materials.words
    assert [word.text for word in words] == [word.text for word in tiny.materials.words]
    assert not {word.recording for word in words} & {word.recording for word in tiny.materials.words}


def test_the_design_can_change_until_a_real_listener_starts(staff, tiny, empty_store):
    enrol(empty_store, tiny, "simulated")
    assert submit(staff, "/studies/tiny/settings", {"design.words_per_cell": "1"}).status_code == 303
    revised = studies.by_name(empty_store, "tiny")
    assert len(revised.materials.words) == 5
    assert len(rows(empty_store, tables.jobs, kind="word")) == 4
    assert not rows(empty_store, tables.listeners)
    collector.collect(empty_store)
    assert len(stored_files(empty_store)) == 12 + 3


def test_after_that_only_what_listeners_do_not_hear_can_change(staff, tiny, empty_store):
    enrol(empty_store, tiny, "real")
    for fields, uploads in [
        ({"seed": "2"}, {}),
        ({"design.noise_before_s": "0"}, {}),
        ({"screening.headphones": "off"}, {}),
        ({"questions": "rows", "questions.1.name": "a", "questions.1.text": "A?"}, {}),
        ({"remove.masker": "on"}, {}),
        ({}, {"masker": ("other.wav", audio(noise(seed=1), 48_000))}),
    ]:
        refused = submit(staff, "/studies/tiny/settings", fields, **uploads)
        assert refused.status_code == 409 and "Copy the study" in text_of(refused)
    assert studies.by_name(empty_store, "tiny") is tiny

    fields = {
        "recruiter.quota": "5",
        "recruiter.refuse": "a\r\nb",
        "texts.contact": "Us",
        "screening.headphones": "record",
        "analysis.gesi_version": "2025",
    }
    assert submit(staff, "/studies/tiny/settings", fields).status_code == 303
    revised = studies.by_name(empty_store, "tiny")
    assert (revised.settings.recruiter.refuse, revised.settings.analysis.gesi_version) == (("a", "b"), "2025")
    assert revised.materials == tiny.materials and len(rows(empty_store, tables.listeners)) == 1


@pytest.mark.parametrize(("stored", "offered"), [("require", ["require", "record"]), ("off", ["off"])])
def test_a_locked_headphone_check_offers_only_what_can_be_saved(staff, tiny, empty_store, stored, offered):
    def choices():
        menu = re.search(
            r'name="screening.headphones".*?</select>', staff.get("/studies/tiny/settings").text, re.S
        )
        return re.findall(r">(\w+)</option>", menu[0])

    submit(staff, "/studies/tiny/settings", {"screening.headphones": stored})
    assert choices() == ["require", "record", "off"]
    enrol(empty_store, tiny, "real")
    assert choices() == offered


def test_the_longest_list_of_ids_is_saved_and_a_longer_one_refused(staff, tiny, empty_store):
    def save(ids):
        fields = {"recruiter.admit": "\r\n".join(ids)}
        return submit(staff, "/studies/tiny/settings", fields, masker=("", b""))  # multipart, as a browser's

    ids = [f"{number:あ>64}" for number in range(20_001)]
    assert "Admit: give at most 20,000" in text_of(save(ids))
    assert save(ids[:-1]).status_code == 303
    assert studies.by_name(empty_store, "tiny").settings.recruiter.admit == tuple(ids[:-1])


def test_analysts_see_no_ids_or_codes(staff, tiny):
    secrets = {"completed_code": "SECRET1", "admit": "SECRET2", "credit_url": "https://lab.example/?SECRET3"}
    submit(staff, "/studies/tiny/settings", {f"recruiter.{name}": text for name, text in secrets.items()})
    assert staff.get("/studies/tiny/settings").text.count("SECRET") == 3
    analyst = Staff(staff.client.app, "analyst")
    assert "Words per cell 2" in analyst.read("/studies/tiny/settings")
    assert "SECRET" not in analyst.get("/studies/tiny/settings").text
    for path in ("/studies/tiny/settings/study.toml", "/studies/tiny/settings/study.zip", "/new?from=tiny"):
        assert analyst.get(path).status_code == 403


def test_a_fault_names_fields_by_their_labels(staff):
    page = text_of(submit(staff, "/new", FIELDS | {"recruiter.kind": "prolific"}))
    assert "Recruiter: a Prolific study needs “Completed code”." in page and "completed_code" not in page


def test_only_a_stored_prolific_study_may_lack_the_codes_of_its_gates(staff, empty_store):
    add_study(empty_store, "old", recruiter={"kind": "prolific", "completed_code": "C1"})
    assert submit(staff, "/studies/old/settings", {"title": "Still running"}).status_code == 303
    page = text_of(submit(staff, "/new?from=old", {"name": "copy"}))
    assert "Screened out code: give Prolific's code" in page
    assert "No consent code: give Prolific's code" in page
