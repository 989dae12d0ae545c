"""`gesilab new`, `check` and `create`, and the commands of external conditions."""

import pytest
from typer.testing import CliRunner

from gesilab.cli import app, authoring
from gesilab.design.editing import study_file
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.services import studies
from gesilab.services.participation import enrolment
from gesilab.store import tables
from tests.support.corpus import TINY, tiny_settings, unzipped, write
from tests.support.recruiters import PROLIFIC
from tests.support.server import environment
from tests.support.studies import rows


def run(*arguments, store=None):
    return CliRunner().invoke(
        app, list(map(str, arguments)), env=environment(store.settings) if store else None
    )


@pytest.mark.parametrize(
    ("options", "language", "words"), [([], "en", 200), (["--language=ja", "--preset=tour"], "ja", 40)]
)
def test_a_new_study_is_valid_as_it_stands_and_checking_needs_no_data(
    tmp_path, monkeypatch, options, language, words
):
    monkeypatch.chdir(tmp_path)
    assert run("new", "My Study", *options).exit_code == 0
    checked = run("check", "My Study/study.toml")
    assert checked.exit_code == 0
    for fact in (
        f"my-study, in {language}",
        f"Words:      {words} ",
        "Duration:",
        "Precision:",
        "Disk space:",
    ):
        assert fact in checked.output
    assert [path.name for path in tmp_path.iterdir()] == ["My Study"]
    assert "exists already" in run("new", "My Study").output


def test_a_faulty_study_is_neither_passed_nor_created(folder, empty_store):
    (folder / "study.toml").write_text(study_file.text(tiny_settings()), "utf-8")
    (folder / "w002.wav").unlink()
    for result in (run("check", folder), run("create", folder, store=empty_store)):
        assert result.exit_code == 1 and "row 3: w002.wav is missing" in result.stderr
    assert not studies.names(empty_store) and not list(empty_store.recordings.keys())


def test_a_study_that_cannot_be_rendered_is_not_left_behind(folder, empty_store, monkeypatch):
    (folder / "study.toml").write_text(study_file.text(tiny_settings()), "utf-8")
    monkeypatch.setattr(authoring, "_render", lambda *_: False)
    assert run("create", folder, store=empty_store).exit_code == 1
    assert not studies.names(empty_store) and not list(empty_store.recordings.keys())


def test_a_study_that_cannot_be_rendered_is_kept_if_a_listener_has_started(folder, empty_store, monkeypatch):
    def fail_once_someone_has_entered(store, study, _):
        enrolment.enrol(store, study, Arrival("early"), enrolment.new_token(), "I agree.")
        return False

    (folder / "study.toml").write_text(study_file.text(tiny_settings()), "utf-8")
    monkeypatch.setattr(authoring, "_render", fail_once_someone_has_entered)
    result = run("create", folder, store=empty_store)
    assert result.exit_code == 1 and "the study is kept" in result.stderr
    assert [each.recruiter_id for each in rows(empty_store, tables.listeners)] == ["early"]


def test_from_files_to_a_link_with_an_external_condition(folder, store, tmp_path):
    conditions = [{"name": "plain"}, {"name": "mine", "external": True}]
    settings = tiny_settings(
        conditions=conditions,
        design=TINY | {"words_per_cell": 1},
        recruiter=PROLIFIC,
        analysis={"metrics": []},
    )
    (folder / "study.toml").write_text(study_file.text(settings), "utf-8")
    hints = run("create", folder / "study.toml", "--data", store.settings.data, store=store).output
    for command in ("mixtures tiny mixtures.zip", "upload tiny mine RESULTS"):
        assert f"gesilab {command} --data {store.settings.data}\n" in hints
    assert run("mixtures", "tiny", tmp_path / "mixtures.zip", store=store).exit_code == 0
    write(tmp_path / "out", unzipped((tmp_path / "mixtures.zip").read_bytes()))

    uploaded = run("upload", "tiny", "mine", tmp_path / "out", store=store)
    assert uploaded.exit_code == 0, uploaded.stderr
    assert "/s/tiny?PROLIFIC_PID={{%PROLIFIC_PID%}}" in uploaded.stdout
    assert studies.rendering_progress(store, studies.by_name(store, "tiny")) == (6, 6, [])
    assert run("download", "tiny", tmp_path / "tiny.toml", store=store).exit_code == 0
    assert study_file.read(tmp_path / "tiny.toml") == settings
