import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from gesilab import Listener, gesi
from gesilab.auditory.listener import PRESETS
from gesilab.auditory.signals import resample
from gesilab.cli import app
from tests.reference.cases import AUDIO, FS, sound

CLEAN, NOISY = AUDIO / "en_f_biscuit.flac", AUDIO / "en_f_biscuit_snrp3.flac"


def run(*arguments):
    return CliRunner().invoke(app, ["gesi", *map(str, arguments)], catch_exceptions=False)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def library_d(clean=CLEAN, test=NOISY, **settings):
    return pytest.approx(gesi(sound(clean.stem), sound(test.stem), FS, **settings).d, abs=1e-6)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_one_pair_gives_the_library_s_index_and_its_settings():
    (row,) = rows(run(CLEAN, NOISY).stdout)
    assert float(row["d"]) == library_d()
    assert (row["version"], row["rho"], row["audiogram"], row["error"]) == (
        "2023",
        "0.55",
        "0 0 0 0 0 0 0",
        "",
    )


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("--rho 0.6 --level 50 --seed 3", {"rho": 0.6, "level_db_spl": 50, "seed": 3}),
        ("--no-noise-floor --listener 80yr", {"noise_floor": False, "listener": PRESETS["80yr"]}),
        ("--pitch dio --no-align", {"pitch": "dio", "align": False}),
        ("--audiogram 0,0,10,20,30,40,50", {"listener": Listener([0, 0, 10, 20, 30, 40, 50])}),
        (
            "--version 2025 --audiogram 500:10,3000:40 --compression-health 0 "
            "--tmtf-cutoff 64 --tmtf-depth -10",
            {"version": "2025", "listener": Listener({500: 10, 3000: 40}, 0, 64, -10)},
        ),
    ],
)
def test_options_reach_the_model(options, settings):
    (record,) = json.loads(run(CLEAN, NOISY, "--format", "json", *options.split()).stdout)
    assert record["d"] == library_d(**settings)


def test_folders_pair_by_name_on_several_cores_and_run_past_bad_files():
    for folder in "clean/man", "test/man":
        Path(folder).mkdir(parents=True)
    man, noisy_man = AUDIO / "en_m_shoulder.flac", AUDIO / "en_m_shoulder_snrm3.flac"
    copies = {
        "clean/a": CLEAN,
        "clean/bad": CLEAN,
        "clean/man/a": man,
        "test/man/a": noisy_man,
        "test/odd": NOISY,
    }
    for name, source in copies.items():
        shutil.copy(source, f"{name}.flac")
    soundfile.write("test/a.wav", sound(NOISY.stem), FS, "FLOAT")
    for name in "bad.wav", "notes.txt", "._a.wav":
        Path("test", name).write_text("not a sound")

    command = [Path(sys.executable).with_name("gesilab"), "gesi", "clean", "test", "--jobs", "2"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)

    table = {row["test"]: row for row in rows(done.stdout)}
    assert list(table) == ["test/a.wav", "test/bad.wav", "test/man/a.flac", "test/odd.flac"]
    assert float(table["test/a.wav"]["d"]) == library_d()
    assert float(table["test/man/a.flac"]["d"]) == library_d(man, noisy_man)
    assert table["test/bad.wav"]["d"] == ""
    assert "not WAV" in table["test/bad.wav"]["error"]
    assert done.returncode == 1
    assert "test/odd.flac has no reference" in done.stderr
    assert "2 of 4 files failed" in done.stderr


def test_one_reference_serves_a_folder_and_names_never_run_as_formulas():
    shutil.copy(NOISY, "=1+1.flac")
    shutil.copy(CLEAN, "same.flac")
    assert run(CLEAN, ".", "--jobs", 1, "-o", "scores.csv").stdout == ""
    table = rows(Path("scores.csv").read_text("utf-8-sig"))
    assert [(row["test"], float(row["d"])) for row in table] == [
        ("'=1+1.flac", library_d()),
        ("same.flac", library_d(test=CLEAN)),
    ]


def test_files_at_two_rates_are_compared():
    soundfile.write("test.wav", resample(sound(NOISY.stem), FS, 96_000), 96_000, "FLOAT")
    run(CLEAN, "test.wav", "-o", "scores.json")
    (record,) = json.loads(Path("scores.json").read_text())
    assert record["d"] == pytest.approx(gesi(sound(CLEAN.stem), sound(NOISY.stem), FS).d, abs=0.002)


def test_the_picture_is_drawn_whatever_the_file_is_called():
    shutil.copy(NOISY, "$\\x$.flac")
    assert run(CLEAN, "$\\x$.flac", "--plot", "picture.svg").exit_code == 0
    assert "Modulation band" in Path("picture.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([CLEAN, "missing.wav"], "missing.wav does not exist"),
        ([CLEAN, "empty"], "holds no"),
        ([CLEAN, "surround.wav"], "surround.wav has 6 channels"),
        (["silent.wav", NOISY], "silent.wav: the reference is silent"),
        ([AUDIO / "en_m_sentence.flac", NOISY], "swapped"),
        ([CLEAN], "at least one TEST"),
        ([CLEAN, NOISY, NOISY], "given twice"),
        ([CLEAN, NOISY, "--pairs", "pairs.csv"], "or else --pairs"),
        (["--pairs", "pairs.csv", "-o", "pairs.csv"], "would overwrite"),
        ([CLEAN, NOISY, "--metrics", "pesq"], "choose from gesi, stoi"),
        ([CLEAN, NOISY, "--pitch", "yin"], "'harvest' or 'dio'"),
        ([CLEAN, NOISY, "--rho", 2], "rho"),
        ([CLEAN, NOISY, "--level", "nan"], "level"),
        ([CLEAN, NOISY, "--version", 1], "'2023' or '2025'"),
        ([CLEAN, NOISY, "--tmtf-depth", -10], "--version 2025"),
        ([CLEAN, NOISY, "--listener", "90yr"], "choose from"),
        ([CLEAN, NOISY, "--audiogram", "1,2"], "seven levels"),
        ([CLEAN, NOISY, "--audiogram", "1k:20"], "--audiogram must be"),
        ([CLEAN, NOISY, "--audiogram", "500:1,500:2,1000:3"], "twice"),
        ([CLEAN, NOISY, "--audiogram", "500:1,1000:3", "--listener", "70yr"], "not both"),
        ([CLEAN, NOISY, "-o", "surround.wav"], ".csv or .json"),
        ([CLEAN, NOISY, "-o", "missing/scores.csv"], "cannot be written"),
        ([CLEAN, NOISY, "--plot", "surround.wav"], "--plot must"),
        ([CLEAN, ".", "--plot", "one.png"], "--plot must"),
    ],
)
def test_bad_input_gets_one_clear_line(arguments, cause):
    Path("empty").mkdir()
    soundfile.write("surround.wav", np.column_stack([sound(NOISY.stem)] * 6), FS)
    soundfile.write("silent.wav", np.zeros(FS), FS)
    result = run(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr


def test_help_names_every_preset_and_loads_no_numerics():
    assert set(PRESETS) <= set(run("--help").stdout.replace(",", " ").replace(".", " ").split())
    code = "import sys, gesilab.cli; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b"False\n"


def test_a_reference_without_a_test_file_is_noted():
    for name in "clean/a.flac", "clean/b.flac", "test/a.flac":
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(CLEAN, name)
    result = run("clean", "test")
    assert (result.exit_code, len(rows(result.stdout))) == (0, 1)
    assert result.stderr == "Note: clean/b.flac has no test file of that name in test\n"
