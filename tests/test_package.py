import doctest
import subprocess
import sys
from importlib import import_module

import pytest

import gesilab


def test_importing_the_package_loads_no_web_or_database_code():
    check = "import sys, gesilab; [getattr(gesilab, n) for n in dir(gesilab)]; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", check], text=True).split())
    assert "gesilab.auditory.gesi" in loaded
    assert not loaded & {"fastapi", "sqlalchemy", "huey", "gesilab.settings"}


def test_the_server_starts_without_the_models_and_the_plots():
    check = "import sys, gesilab.web.server; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", check], text=True).split())
    assert not loaded & {"numba", "pyworld", "scipy.signal", "matplotlib"}


def test_every_public_name_is_there():
    names = [
        "GesiResult",
        "Listener",
        "Reference",
        "analyse",
        "fit_srt",
        "gesi",
        "score_answer",
        "score_sentence",
        "tone_pips",
        "whis",
    ]
    assert [getattr(gesilab, name).__name__ for name in dir(gesilab)] == names


@pytest.mark.parametrize(
    "path",
    [
        "gesilab.analysis.group_srt.group_srts",
        "gesilab.analysis.group_srt.srt_difference",
        "gesilab.analysis.psychometric.fit_srt",
        "gesilab.auditory.metrics.METRICS",
    ],
)
def test_the_paths_that_released_docs_show_are_kept(path):
    module, name = path.rsplit(".", 1)
    assert hasattr(import_module(module), name)


@pytest.mark.parametrize(
    "module",
    ["analysis.group_srt", "analysis.psychometric", "scoring.sentences", "scoring.words", "sound.pips"],
)
def test_the_examples_in_docstrings_hold(module):
    failed, attempted = doctest.testmod(import_module(f"gesilab.{module}"))
    assert (failed, attempted > 0) == (0, True)
