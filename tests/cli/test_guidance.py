"""What the commands say to someone who has mistyped, or has stopped one."""

from importlib.metadata import version

import pytest
from typer.testing import CliRunner

import gesilab
from gesilab import worker
from gesilab.cli import app
from gesilab.services import studies
from gesilab.services.jobs import backlog
from gesilab.services.jobs.queue import Kind
from tests.support.designs import paper_study
from tests.support.server import environment

ON_A_STUDY = [
    "export other trials",
    "link other P01",
    "simulate other",
    "freeze other first",
    "download other a.toml",
    "mixtures other a.zip",
    "upload other mine results",
]
ON_USERS = ["list", "password ada", "role ada admin", "remove ada", "token ada", "revoke 1"]


@pytest.fixture
def paper(empty_store):
    return studies.add(empty_store, paper_study().settings, paper_study().materials)


@pytest.fixture
def run(empty_store):
    return CliRunner(env=environment(empty_store.settings)).invoke


def test_a_mistyped_data_folder_is_not_created(tmp_path):
    for command in [*ON_A_STUDY, *(f"user {each}" for each in ON_USERS)]:
        result = CliRunner().invoke(app, [*command.split(), "--data", str(tmp_path / "dta")])
        assert result.exit_code == 1 and "There is no gesilab data in" in result.stderr, command
    assert not list(tmp_path.iterdir())


def test_a_mistyped_study_brings_the_list(paper, run):
    for command in ON_A_STUDY:
        assert run(app, command).stderr == "Error: There is no study named 'other'. The studies are paper.\n"


def test_a_link_needs_a_scheme(paper, run):
    for url in ("lab.example.org", "localhost:8000", "https:lab"):
        result = run(app, f"link paper P01 --url {url}")
        assert (result.exit_code, result.stdout) == (1, "") and "whole address" in result.stderr


def test_ctrl_c_says_that_the_simulation_stays_queued(empty_store, paper, run, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(worker, "running", interrupted)
    assert "Stopped. The jobs stay queued, and `gesilab serve" in run(app, "simulate paper").stderr
    assert backlog.count_pending(empty_store, paper, [Kind.simulated_listener]) == 20


@pytest.mark.parametrize("command", ["", "export", "gesi", "user", "user add"])
def test_the_help_shows_no_value_after_a_flag(command):
    text = CliRunner().invoke(app, f"{command} --help").stdout
    assert "Show this message" in text and "<bool>" not in text


def test_the_version():
    assert gesilab.__version__ == version("gesilab")
    assert CliRunner().invoke(app, "--version").stdout == f"gesilab {version('gesilab')}\n"
