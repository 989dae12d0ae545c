"""What is found in a table, and the folder that it is written to."""

import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from typer.testing import CliRunner

import gesilab
from gesilab.cli import app
from gesilab.table_analysis import findings
from tests.table_analysis.support import frame, trials, words

ONE_SNR = {"listener": ["a", "b"], "snr": [0, 0], "correct": [0, 1]}  # which gives no figures


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files(folder="out"):
    return {path.as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_sentences_with_guessing_give_the_true_difference_and_each_listeners_own_fit():
    table = trials(12, keywords=5, guess_rate=0.25, words_per_cell=10)
    result = gesilab.analyse(table.assign(guess_rate="25%"))
    (difference,) = result.tables["model_differences"]
    assert 0 < difference["ci_low_db"] < 3 < difference["ci_high_db"]
    own = table.query("listener == 'L10' and condition == 'C1'")
    fit = gesilab.fit_srt(own.snr_db, own.n_correct, own.n_scored, guess_rate=0.25, sentences=True)
    assert frame(result, "srt").set_index(["listener", "condition"]).srt_db["L10", "C1"] == round(
        fit.srt_db, 6
    )
    assert gesilab.analyse(table, guess_rate=0.25).tables == result.tables


def test_several_processes_give_the_same_tables(monkeypatch):
    monkeypatch.setattr(findings, "_FEWEST_SRTS_FOR_PROCESSES", 0)
    monkeypatch.setattr(findings, "_SRTS_PER_TASK", 5)
    assert gesilab.analyse(words(), jobs=2).tables == gesilab.analyse(words(), jobs=1).tables


def test_an_allowance_for_a_hard_word_is_taken_off_in_a_listeners_own_fit():
    table = words(1, words_per_cell=20)
    allowance_db = table.index % 3
    raised = table.assign(snr_db=table.snr_db + allowance_db, allowance_db=allowance_db)
    assert (
        gesilab.analyse(raised).tables["srt"] == gesilab.analyse(table.assign(allowance_db=0)).tables["srt"]
    )


def test_a_table_with_no_model_still_gets_an_answer():
    alone = gesilab.analyse(words(1, words_per_cell=20))
    assert re.fullmatch(r"The SRT of L0 is \S+ dB in C0 and \S+ dB in C1\.", alone.answer)
    assert "two listeners" in alone.notes[0]
    assert gesilab.analyse(ONE_SNR).answer == "The share of right answers is 50%."


def test_the_command_writes_hostile_text_as_text_and_a_second_run_leaves_nothing_stale():
    script, formula = "<script>alert(1)</script> $^$ {{ 7 * 7 }}", '=HYPERLINK("x")'
    table = words().replace({"C0": script, "C1": formula, "L0": "@L\x1b[2J", "W0": "-w\uffff<b>"})
    table.rename(columns={"listener": "ID"}).assign(**{"<i>": 1}).to_csv("<u>.csv", index=False)
    done = CliRunner().invoke(app, ["analyse", "<u>.csv", "-o", "out", "--column", "listener=ID"])

    assert done.exit_code == 0 and done.stdout.startswith("The SRT is higher (worse) in =HYPERLINK")
    report = Path("out/report.html").read_text()
    assert "&lt;script&gt;alert(1)&lt;/script&gt; $^$ {{ 7 * 7 }}" in report
    assert not re.search("<(script|b|i|u)>", report)
    pictures = re.findall(r'base64,([^"]+)', report)
    assert [ElementTree.fromstring(base64.b64decode(each)).tag[-3:] for each in pictures] == ["svg"] * 4
    written = {path: pd.read_csv(path) for path in Path("out").rglob("*.csv")}
    cells = {cell for each in written.values() for cell in each.to_numpy().flat if isinstance(cell, str)}
    assert {script, f"'{formula}", "'@L [2J"} <= cells
    assert not [cell for cell in cells if cell[0] in "=@+-"]
    explained = written[Path("out/codebook.csv")].dropna().groupby("table").column.agg(list)
    assert explained.to_dict() == {
        p.stem: list(written[p]) for p in Path("out").glob("*.csv") if p.stem != "codebook"
    }

    Path("out/figures/mine.svg").write_text("mine")
    for folder in ("out", "fresh"):
        gesilab.analyse(ONE_SNR).write(folder)
    fresh = {name.replace("fresh", "out"): data for name, data in files("fresh").items()}
    assert files() == fresh | {"out/figures/mine.svg": b"mine"}


@pytest.mark.parametrize(
    ("again", "name", "problem"),
    [
        (False, "srt.csv", "is not an earlier result"),
        (False, "analysis.json", "is not an earlier result"),
        (True, "srt.csv", "has been changed since"),
    ],
)
def test_a_users_own_file_is_never_replaced(again, name, problem):
    result = gesilab.analyse(ONE_SNR)
    result.write("out") if again else Path("out").mkdir()
    Path("out", name).write_text("mine")
    before = files()
    with pytest.raises(ValueError, match=problem):
        result.write("out")
    assert files() == before


def test_the_command_refuses_before_it_works():
    pd.DataFrame(ONE_SNR).to_csv("codebook.csv")
    for arguments, problem in (
        ("-o .", "would replace the table itself"),
        ("-o codebook.csv/out", "is not a folder"),
        ("-o out --where snr", "--where takes a name and a value"),
    ):
        done = CliRunner().invoke(app, f"analyse codebook.csv {arguments}")
        assert done.exit_code == 1 and problem in done.stderr
    assert list(files(".")) == ["codebook.csv"]
