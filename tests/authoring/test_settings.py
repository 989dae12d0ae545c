"""One model behind study.toml, the form and the reference."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gesilab.analysis.psychometric import proportion_correct
from gesilab.design.editing import flat, study_file
from gesilab.design.editing.fields import leaves, study_settings
from gesilab.design.editing.presets import PRESETS
from gesilab.design.editing.validation import InvalidSettings, validated
from gesilab.design.forecast import srt_error_db
from gesilab.design.settings import StudySettings
from gesilab.errors import Refusal

REFERENCE = Path(__file__).parents[2] / "docs/settings.md"
RICH = {
    "name": "rich",
    "design": {"snrs_db": [0.1, -7.25], "block_size": 4},
    "conditions": [
        {"name": "own", "audiogram": {500: 10, 4000: 62.5}, "compression_health": 0.2},
        {"name": "flat", "audiogram": [30] * 7, "attenuation_db": 6},
        {"name": "enhanced", "external": True},
    ],
    "questions": [
        {"name": "hand", "text": "Which hand?", "choices": ["left, mostly", "right"], "required": False}
    ],
    "recruiter": {
        "kind": "sona",
        "credit_url": "https://lab.example/credit?token=a",
        "admit": list("abcdefghijklmn"),
    },
    "analysis": {"metrics": [], "exclude_flagged": ["drift"]},
}
AWKWARD = st.text(st.sampled_from("a\"'\\\n\r\t#=[ あ\x1b\x7f\x85\u2028😀"), max_size=12)


@settings(max_examples=150)
@given(AWKWARD)
def test_settings_survive_study_toml(text):
    alternatives = {"rock 'n' roll": ['"a"'], "a.b": [], "あ": ["い"]}
    before = validated(RICH | {"texts": {"consent": text}, "speech": {"alternatives": alternatives}})
    assert validated(tomllib.loads(study_file.text(before))) == before


def test_settings_survive_the_form():
    before = validated(RICH | {"texts": {"consent": "One.\n\nTwo."}})
    fields = flat.flattened(study_settings(), before.model_dump(mode="json"))
    as_posted = {name: text.replace("\n", "\r\n") for name, text in fields.items()}
    assert validated(flat.nested(study_settings(), as_posted, {})) == before


def typed(name, text):
    others = {"name": "a", "design": {"block_size": 60, "words_per_cell": 60}}
    return validated(flat.nested(study_settings(), {name: text}, others))


@pytest.mark.parametrize(
    ("text", "snrs_db"),
    [
        ("-2,5; 0; 3,6", (-2.5, 0, 3.6)),
        ("-2,5;0;3,6;", (-2.5, 0, 3.6)),
        ("[−2.5, 0, 3.6]", (-2.5, 0, 3.6)),
        ("-2.5 0 3.6", (-2.5, 0, 3.6)),
        ("-6,-3,0,3", (-6, -3, 0, 3)),
        ("-3,0,3", (-3, 0, 3)),
    ],
)
def test_numbers_are_read_as_they_were_meant(text, snrs_db):
    assert typed("design.snrs_db", text).design.snrs_db == snrs_db


@pytest.mark.parametrize("text", ["-2,5 0 3,6", "-2,5, 0, 3,6", "-3,0,3; 6"])
def test_a_comma_that_could_be_a_decimal_one_is_refused(text):
    with pytest.raises(InvalidSettings, match="write decimals with a point"):
        typed("design.snrs_db", text)


def test_ids_may_be_pasted_with_commas_or_from_a_spreadsheet():
    ids = typed("recruiter.refuse", "bad1, bad2\nAda King;bad3\tbad4,").recruiter.refuse
    assert ids == ("bad1", "bad2", "Ada King", "bad3", "bad4")
    assert validated({"name": "a", "recruiter": {"admit": ["a, b"]}}).recruiter.admit == ("a", "b")


@pytest.mark.parametrize(("kind", "entry"), [("code", '"bad1"'), ("sona", "bad1 bad2"), ("sona", "a@b.org")])
def test_an_id_that_could_match_nobody_is_refused_but_a_stored_one_opens(kind, entry):
    given = {"name": "a", "recruiter": RICH["recruiter"] | {"kind": kind, "refuse": [entry]}}
    with pytest.raises(InvalidSettings, match=f"`recruiter.refuse`: no listener can have the ID '{entry}'"):
        validated(given)
    assert StudySettings.model_validate(given).recruiter.refuse == (entry,)


def test_every_setting_is_explained_in_study_toml_and_the_reference():
    comments = study_file.text(validated({"name": "a"}), all_settings=True)
    sections = re.findall(
        r"^## .*?(?:`\[+(\w+)\]+`)?\n(.*?)(?=^## |\Z)", REFERENCE.read_text("utf-8"), re.M | re.S
    )
    rows = {
        f"{section}.{name}".lstrip("."): row
        for section, body in sections
        for name, row in re.findall(r"^\| `(\w+)` \|(.*)", body if "| Setting |" in body else "", re.M)
    }
    assert rows.keys() == dict(leaves(study_settings())).keys()
    for name, setting in leaves(study_settings()):
        assert setting.help and setting.name in comments
        assert all(f"`{choice}`" in rows[name] for choice in setting.choices), name
        limits = [setting.schema.get(key) for key in ("minimum", "maximum", "maxItems")]
        stated = rows[name].replace("−", "-")
        assert all(f"{limit:,g}" in stated for limit in limits if limit is not None and limit < 1e6), name


def test_every_fault_is_named_at_once():
    wrong = {
        "name": "My study",
        "design": {"word_per_cell": 2, "block_size": "ten"},
        "conditions": [{"name": "a"}, {"name": "b", "preset": "90yr"}],
        "recruiter": {"kind": "prolific"},
        "speech": {"encoding": "rot13"},
    }
    with pytest.raises(InvalidSettings) as raised:
        validated(wrong)
    faults = raised.value.faults
    assert faults.keys() == {
        "name",
        "design.word_per_cell",
        "design.block_size",
        "conditions.2",
        "recruiter",
        "speech.encoding",
    }
    assert "lower-case" in faults["name"]
    assert "`design.words_per_cell`" in faults["design.word_per_cell"]
    assert "choose from normal" in faults["conditions.2"]


def test_study_toml_may_have_a_bom_and_must_be_toml(tmp_path):
    (tmp_path / "study.toml").write_text('name = "a"\r\n', "utf-8-sig")
    assert study_file.read(tmp_path).name == "a"
    (tmp_path / "study.toml").write_text("name = a")
    with pytest.raises(Refusal, match=r"not valid TOML.*line 1"):
        study_file.read(tmp_path)


def test_the_papers_preset_is_the_papers_design():
    paper = validated({"name": "a", "design": PRESETS["paper"].design.model_dump()})
    design = paper.design
    assert (design.snrs_db, design.block_size, paper.word_count) == ((-3, 0, 3, 6, 9), 10, 400)
    assert (design.noise_before_s, design.noise_after_s) == (0, 0)
    assert [(each.preset, each.attenuation_db) for each in paper.conditions] == [
        (None, 0),
        ("70yr", 0),
        ("80yr", 0),
        (None, 20),
    ]


def test_precision_approaches_what_binomial_noise_allows():
    """With many words, the error is that of the inverse Fisher information for the SRT and the spread."""
    snrs_db, words = np.arange(-3.0, 10, 3), 100
    srt_db, spread_db = (
        grid[..., None] for grid in np.meshgrid(np.linspace(-3, 9, 25), np.geomspace(2, 8, 25))
    )
    p = proportion_correct(snrs_db, srt_db, spread_db)
    moved = [
        proportion_correct(snrs_db, srt_db + 1e-5, spread_db),
        proportion_correct(snrs_db, srt_db, spread_db + 1e-5),
    ]
    slopes = (np.array(moved) - p) / 1e-5 * np.sqrt(words / (p * (1 - p)))
    variances = np.linalg.inv(np.einsum("aijk,bijk->ijab", slopes, slopes))[..., 0, 0]
    assert srt_error_db(tuple(snrs_db), words) == pytest.approx(np.sqrt(variances.mean()), rel=0.1)
