"""`gesilab gesi` on several systems: delays, levels, ears, other metrics and the summary."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from pystoi import stoi
from scipy import stats
from typer.testing import CliRunner

from gesilab import gesi
from gesilab.analysis.system_means import system_means
from gesilab.auditory import gesi as gesi_module
from gesilab.auditory.signals import excerpt, resample, rms
from gesilab.cli import app
from tests.reference.cases import FS, sound

RATE = 16_000
WORDS = [resample(sound(name), FS, RATE) for name in ("en_f_biscuit", "en_m_shoulder", "ja_f_sakamichi")]
CLEAN = WORDS[0]


def noisy(clean, snr_db):
    return clean + rms(clean) * 10 ** (-snr_db / 20) * np.random.default_rng(0).standard_normal(len(clean))


def write(name, *channels):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(name, np.column_stack(channels), RATE, "DOUBLE")


def run(arguments):
    return CliRunner().invoke(app, f"gesi {arguments} --pitch dio --jobs 1".split(), catch_exceptions=False)


def records(arguments):
    return json.loads(run(f"{arguments} --format json").stdout)


def library_d(clean, test, **settings):
    return pytest.approx(gesi(clean, test, RATE, pitch="dio", **settings).d, abs=1e-5)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def two_systems():
    for n, clean in enumerate(WORDS):
        write(f"clean/p232_00{n}.wav", clean)
        write(f"noisy/p232_00{n}.wav", noisy(clean, 0))
        write(f"dnn/p232_00{n}_enhanced.wav", excerpt(noisy(clean, 10), -160, len(clean) - 160))


def test_systems_are_scored_aligned_and_summarised_with_one_analysis_of_each_reference(
    two_systems, monkeypatch
):
    analyses, track = [], gesi_module.fundamental_hz
    monkeypatch.setattr(gesi_module, "fundamental_hz", lambda *given: analyses.append(1) or track(*given))
    done = run("clean noisy dnn --metrics gesi,stoi,estoi --summary summary.json --plot systems.svg")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))

    assert (done.exit_code, len(analyses)) == (0, 3)
    assert [(row["system"], row["delay_s"]) for row in rows] == [("noisy", "0.0")] * 3 + [("dnn", "0.01")] * 3
    assert float(rows[0]["d"]) == library_d(CLEAN, noisy(CLEAN, 0))
    assert float(rows[0]["level_difference_db"]) == pytest.approx(3, abs=0.2)
    assert float(rows[3]["estoi"]) == pytest.approx(stoi(CLEAN, noisy(CLEAN, 10), RATE, True), abs=0.005)

    before, after = np.reshape([float(row["d"]) for row in rows], (2, 3))
    first, second, *others = json.loads(Path("summary.json").read_text())
    assert (first["mean"], first["difference"]) == (pytest.approx(before.mean(), abs=1e-6), None)
    assert (second["system"], second["compared_with"], second["n_pairs"]) == ("dnn", "noisy", 3)
    interval = second["difference_ci_low"], second["difference_ci_high"]
    assert interval == pytest.approx(stats.ttest_rel(after, before).confidence_interval(), abs=1e-6)
    assert [each["metric"] for each in others] == ["stoi", "stoi", "estoi", "estoi"]
    assert f"{second['difference']:+.4f}" in done.stderr
    assert "ESTOI minus that of noisy" in Path("systems.svg").read_text()


def test_a_difference_uses_only_the_files_that_both_systems_scored(two_systems):
    Path("noisy/p232_001.wav").write_text("not a sound")
    done = run("clean noisy dnn --summary summary.json")
    first, second = json.loads(Path("summary.json").read_text())
    assert (done.exit_code, first["n"], second["n"], second["n_pairs"]) == (1, 2, 3, 2)


def test_several_scores_of_an_item_count_once_and_pair_only_when_complete():
    _, second = system_means({"a": {1: [1, 3], 2: [2, 4], 3: [0, 9]}, "b": {1: [2, 4], 2: [5, 7], 3: [9]}})
    assert (second.mean[:2], second.difference[:2]) == ((3, 6), (2, 2))


def test_the_columns_of_the_first_release_keep_their_places():
    write("a.wav", CLEAN)
    assert run("a.wav a.wav").stdout.startswith(
        "reference,test,d,version,rho,level_db_spl,noise_floor,seed,audiogram,compression_health,"
        "tmtf_cutoff_hz,tmtf_depth_db,error,"
    )


def test_match_level_undoes_a_normalisation_and_still_reports_it():
    test = noisy(CLEAN, 5)
    write("clean.wav", CLEAN)
    write("tests/loud.wav", 10 * test)
    write("tests/quiet.wav", test / 10)
    write("tests/quiet_and_padded.wav", np.pad(test / 10, RATE))
    write("tests/silent.wav", 0 * test)
    loud, quiet, padded, silent = records("clean.wav tests --match-level")
    matched = test * CLEAN.std() / test.std()
    assert loud["d"] == quiet["d"] == library_d(CLEAN, matched)
    assert padded["d"] == pytest.approx(gesi(CLEAN, np.pad(matched, RATE), RATE, pitch="dio").d, abs=1e-3)
    assert loud["level_difference_db"] - quiet["level_difference_db"] == pytest.approx(40)
    assert padded["level_difference_db"] == pytest.approx(quiet["level_difference_db"], abs=0.02)
    assert (silent["level_difference_db"], silent["error"]) == (None, None)


def test_stereo_is_two_ears_of_which_the_better_is_reported():
    worse, better = noisy(CLEAN, -5), noisy(CLEAN, 20)
    write("mono.wav", CLEAN)
    write("stereo.wav", CLEAN, CLEAN / 2)
    write("one_sided.wav", CLEAN, 0 * CLEAN)
    write("test.wav", worse, better / 2)
    expected = {
        "mono": ("right", library_d(CLEAN, better / 2)),
        "stereo": ("right", library_d(CLEAN, better, level_db_spl=65 + 20 * np.log10(0.5))),
        "one_sided": ("left", library_d(CLEAN, worse)),
    }
    for name, ear_and_d in expected.items():
        (record,) = records(f"{name}.wav test.wav")
        assert (record["ear"], record["d"]) == ear_and_d


def test_a_table_of_pairs_is_scored_and_each_pair_is_drawn_inside_the_folder():
    write("set/a.wav", CLEAN)
    write("set/b.wav", noisy(CLEAN, 0))
    Path("set/pairs.csv").write_text("reference,test,system\na.wav,b.wav,../x\na.wav,gone.wav,y\n")
    scored, missing = records("--pairs set/pairs.csv --plot pictures")
    assert scored["d"] == library_d(CLEAN, noisy(CLEAN, 0))
    assert "gone.wav cannot be read" in missing["error"]
    assert sorted(path.as_posix() for path in Path().rglob("*.png")) == [
        "pictures/_._x/b.wav.png",
        "pictures/summary.png",
    ]
