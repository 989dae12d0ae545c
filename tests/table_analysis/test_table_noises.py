"""A table with a column of noises gives each algorithm's benefit in the same noise."""

import numpy as np
import pytest

import gesilab
from tests.table_analysis.support import frame, trials

NOISES = {"C0": "babble", "C1": "babble", "C2": "steady", "C3": "steady"}


@pytest.fixture(scope="module")
def table():
    """The algorithm gains 1 dB in babble and 4 dB in steady noise."""
    plain = trials(12, srts_db=(4, 3, 2, -2), words_per_cell=8)
    names = np.where(plain.condition.isin(["C0", "C2"]), "unprocessed", "nr")
    return plain.assign(masker=plain.condition.map(NOISES), condition=names)


def test_conditions_that_are_named_alike_or_after_their_noise_give_the_same(table):
    alike = gesilab.analyse(table)
    apart = gesilab.analyse(table.assign(condition=table.condition + "_" + table.masker))

    assert frame(alike, "model_differences")[["condition", "reference"]].values.tolist() == [
        [f"nr in {noise}", f"unprocessed in {noise}"] for noise in ("babble", "steady")
    ]
    assert frame(alike, "model_benefits").benefit_db.tolist() == pytest.approx([1, 4], abs=1)
    assert apart.tables["model_benefit_tests"] == alike.tables["model_benefit_tests"] != []
    assert "that of nr in steady, which lowers" in alike.answer and not alike.notes


def test_a_baseline_holds_in_every_noise_and_an_assumed_one_is_named(table):
    renamed = table.replace({"unprocessed": "off"})
    assumed, stated = gesilab.analyse(renamed), gesilab.analyse(renamed, baseline="off")

    assert assumed.notes[0].startswith("Benefits are measured from nr in babble and nr in steady.")
    assert frame(stated, "model_benefits").reference.tolist() == ["off in babble", "off in steady"]
    assert not stated.notes


def test_one_noise_or_a_column_of_something_else_changes_nothing(table):
    plain = gesilab.analyse(table, columns={"noise": None})
    for masker, note in (("babble", ""), (65 - table.snr_db, "one SNR"), (table.masker[1:], "empty")):
        found = gesilab.analyse(table.assign(masker=masker))
        assert found.tables == plain.tables and "model_benefits" not in found.tables
        assert [note in each for each in found.notes] == [True] * bool(note)


def test_a_condition_that_is_alone_in_its_noise_is_pointed_out(table):
    found = gesilab.analyse(table.query("condition == 'nr' or masker == 'babble'"))

    assert frame(found, "model_differences").condition.tolist() == ["nr in babble"]
    assert found.notes[0].startswith("Nothing is compared with nr in steady")


def test_noises_without_algorithms_are_compared_with_each_other(table):
    found = gesilab.analyse(table.query("condition == 'nr'").drop(columns="condition"))

    assert found.answer.startswith("The SRT is lower (better) in steady than in babble")
