"""A table with audiograms: each listener hears its sounds with their own two ears."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.special import expit
from typer.testing import CliRunner

import gesilab
from gesilab.auditory.metrics import METRICS
from gesilab.auditory.signals import centred
from gesilab.cli import app
from tests.table_analysis.support import frame
from tests.table_analysis.test_table_sounds import CLEAN, RATE, noisy

SNRS_DB, LEVEL_DB_SPL = (-10, 0, 10), 72
EARS = {  # left and right, at 500 and 4000 Hz
    "P1": ((10, 20), (60, 80)),
    "P2": ((65, 85), (15, 30)),
    "P3": (None, (30, 45)),
    "P4": ((25, 50), (25, 50)),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The sound at 0 dB is stereo, with 6 dB more noise on the right. P5 and P6 have no audiogram."""
    folder, random = tmp_path_factory.mktemp("ears"), np.random.default_rng(0)
    soundfile.write(folder / "clean.wav", CLEAN, RATE, "DOUBLE")
    for snr_db in SNRS_DB:
        soundfile.write(folder / f"{snr_db}.wav", channels(snr_db)[:, : 2 - bool(snr_db)], RATE, "DOUBLE")
    rows = [
        (
            f"P{who}",
            snr_db,
            random.binomial(50, expit((snr_db - who % 3) / 4)),
            50,
            "clean.wav",
            f"{snr_db}.wav",
        )
        for who in range(1, 7)
        for snr_db in SNRS_DB
    ]
    table = pd.DataFrame(rows, columns=["listener", "snr_db", "n_correct", "n_scored", "reference", "test"])
    table.assign(rho=0.6).to_csv(folder / "trials.csv", index=False)
    lines = [
        ",".join(map(str, [who.lower(), *(left or ("", "")), *right])) for who, (left, right) in EARS.items()
    ]
    (folder / "ears.csv").write_text("\n".join(["ID,L500,L4000,R500,R4000", *lines, "P9,0,0,0,0"]))
    return folder


def channels(snr_db):
    return np.column_stack([noisy(snr_db), noisy(snr_db or -6)])


def ear(levels):
    return gesilab.Listener(dict(zip((500, 4000), levels, strict=True)))


def test_each_value_is_the_librarys_for_the_better_ear(folder):
    options = "--audiograms", folder / "ears.csv", "--level", LEVEL_DB_SPL, "--metrics", "", "--jobs", 1
    run = CliRunner().invoke(
        app, list(map(str, ["analyse", folder / "trials.csv", "-o", folder / "out", *options]))
    )
    measures = (
        pd.read_csv(folder / "out/measures.csv").dropna(subset="listener").set_index(["listener", "test"])
    )

    assert run.exit_code == 0 and len(measures) == 12
    for who, snr_db in [*((each, 0) for each in EARS), ("P2", 10)]:
        d = {
            side: gesilab.gesi(CLEAN, heard, RATE, 0.6, ear(levels), LEVEL_DB_SPL).d
            for side, heard, levels in zip(("left", "right"), channels(snr_db).T, EARS[who], strict=True)
            if levels
        }
        found = measures.loc[who, f"{snr_db}.wav"]
        assert (found.gesi_d, found.ear) == (pytest.approx(max(d.values()), abs=1e-6), max(d, key=d.get))
    assert "no audiogram for 2 listeners: P5 and P6" in run.stderr and "also names P9" in run.stderr
    srts = pd.read_csv(folder / "out/hearing_loss_srts.csv")
    assert srts.listener.tolist() == list(EARS) and srts.gesi_srt_db.notna().all()
    report = (folder / "out/report.html").read_text()
    assert "4 SRTs of 4 listeners, too few" in report and "checked against people" in report


@pytest.mark.skipif(not METRICS["haspi_v1"].available(), reason="needs pyclarity")
def test_haspi_gets_the_audiogram_and_stoi_does_not(folder):
    chosen = {"where": {"listener": "P3", "snr_db": 10}, "metrics": ["haspi_v1", "stoi"], "jobs": 1}
    result = gesilab.analyse(folder / "trials.csv", audiograms=folder / "ears.csv", level_db_spl=72, **chosen)
    (found,) = result.tables["measures"]

    for metric, column in (("haspi_v1", "haspi_v1_cepstral"), ("stoi", "stoi")):
        expected = METRICS[metric].measure(centred(CLEAN), centred(noisy(10)), RATE, 72, ear(EARS["P3"][1]))
        assert found[column] == pytest.approx(expected[0], abs=1e-6)


def test_without_sounds_the_line_is_still_compared_with_the_mean(folder):
    table = pd.read_csv(folder / "trials.csv").drop(columns=["reference", "test"])
    errors = frame(gesilab.analyse(table, audiograms=folder / "ears.csv"), "hearing_loss_errors")

    assert errors.predictor.tolist() == ["line", "mean"] * 2


def test_the_level_must_be_stated_and_some_listener_must_match(folder):
    with pytest.raises(ValueError, match="State the level"):
        gesilab.analyse(folder / "trials.csv", audiograms=folder / "ears.csv")
    with pytest.raises(ValueError, match=r"no audiogram of any listener in the table\. It names p1, p2"):
        gesilab.analyse(
            folder / "trials.csv", audiograms=folder / "ears.csv", level_db_spl=65, where={"listener": "P5"}
        )
