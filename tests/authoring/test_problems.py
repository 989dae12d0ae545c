"""Every problem that can be known is listed at once, and shown at the field that mends it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gesilab.design.editing.every_problem import listed_at_once
from gesilab.design.editing.fields import leaves, study_settings
from gesilab.design.editing.validation import InvalidSettings, validated
from gesilab.services import studies
from tests.authoring.test_commands import run
from tests.authoring.test_form import FIELDS, ROWS, UPLOADS, submit
from tests.support.corpus import table, write
from tests.support.staff import text_of

pytestmark = pytest.mark.postgresql(again=False)

BAD_FILES = UPLOADS | {
    "words": ("list.csv", table([*ROWS, ["absent.wav", "extra"]])),
    "masker": ("noise.wav", b"not audio"),
}


def problems(page):
    assert page.status_code == 422
    listed = re.search(r'<ul tabindex="0">(.*?)</ul>', page.text, re.S)[1]
    return re.findall(r"<li>(.*?)</li>", listed, re.S)


def marked_fields(page):
    return re.findall(r'name="([\w.]+)"[^>]*aria-invalid="true"', page.text)


@pytest.mark.parametrize(
    "fault",
    [
        {"name": "taken"},
        {"name": "A b"},
        {"language": "English"},
        {"design.words_per_cell": "many"},
        {"conditions.7.name": "plain"},
        {"speech.zip_encoding": "rot13"},
        {"recruiter.quota": "0"},
        {"recruiter.not_from_studies": "absent"},
    ],
    ids=str,
)
def test_a_faulty_field_hides_no_fault_in_the_files_and_adds_none(staff, empty_store, fault):
    submit(staff, "/new", FIELDS | {"name": "taken"}, **UPLOADS)
    _, word, masker = problems(submit(staff, "/new", FIELDS | fault, **BAD_FILES))
    assert "absent.wav is missing" in word and "noise.wav is damaged" in masker
    assert studies.names(empty_store) == ["taken"]


def test_faults_of_every_kind_come_together(staff):
    submit(staff, "/new", FIELDS, **UPLOADS)
    faults = {"recruiter.quota": "0", "conditions.7.name": "plain", "analysis.sigmoid_from": "absent"}
    faults |= {"recruiter.refuse": '"bad"'}
    page = submit(staff, "/new", FIELDS | {"screening.minimum_age": "-1"} | faults, **BAD_FILES)
    assert {"name", "recruiter.quota", "recruiter.refuse", "screening.minimum_age"} <= set(
        marked_fields(page)
    )
    assert "'plain' is given twice" in text_of(page) and "absent.wav is missing" in text_of(page)
    assert len(problems(submit(staff, "/studies/tiny/settings", {"recruiter.quota": "0"}, **BAD_FILES))) == 3


NAMES = [*dict(leaves(study_settings())), *(each.name for each in study_settings().members), "a", "speech.a"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(st.sampled_from(NAMES), st.sampled_from(["", "a.b", "prolific", -1, 3, ["?"], {}])))
def test_whatever_is_wrong_with_the_settings_the_files_are_checked(changes):
    study, checked = {"name": "A b"}, []
    for name, value in changes.items():
        section, _, setting = name.partition(".")
        if name != "name":
            earlier = study.get(section) if isinstance(study.get(section), dict) else {}
            study[section] = earlier | {setting: value} if setting else value
    with pytest.raises(InvalidSettings), listed_at_once(study, checked.append):
        validated(study)
    assert len(checked) == 1


def test_a_missing_zip_hides_no_fault_in_the_list_or_the_masker(staff):
    twice = ("list.csv", table([*ROWS, ROWS[1]]))
    found = problems(submit(staff, "/new", FIELDS, words=twice, masker=BAD_FILES["masker"]))
    for problem, part in zip(found, ["choose the zip", "is a duplicate", "is damaged"], strict=True):
        assert part in problem


@pytest.mark.parametrize("command", ["check", "create"])
def test_the_commands_list_them_together_too(folder, tmp_path, command):
    toml = b'name = "A b"\n[design]\nwords_per_cel = 2\n[speech]\nmasker = "absent.wav"'
    write(folder, {"study.toml": toml, "w001.wav": b"not audio"})
    output = run(command, folder, *["--data", tmp_path / "data"] * (command == "create")).output
    for part in ("`name`", "`design.words_per_cell`", "w001.wav is damaged", "absent.wav"):
        assert part in output
    assert "Too few words" not in output


@pytest.mark.parametrize(
    ("field", "fields", "rows"),
    [
        ("speech.encoding", {}, table([*ROWS, ["a.wav", "café"]], encoding="cp1252")),
        ("speech.familiarity", {"speech.familiarity": "4"}, table(ROWS)),
        ("design.words_per_cell", {"design.words_per_cell": "4"}, table(ROWS)),
    ],
    ids=range(3),
)
def test_a_problem_with_the_files_opens_and_marks_the_field_that_mends_it(staff, field, fields, rows):
    page = submit(staff, "/new", FIELDS | fields, **UPLOADS | {"words": ("list.csv", rows)})
    assert marked_fields(page) == [field]
    assert re.findall(r'<details[^>]* id="(\w+)" open', page.text) == [field.split(".")[0]]
