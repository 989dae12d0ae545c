"""A study's export of trials gives the study's own results."""

import pandas as pd
import pytest
from sqlalchemy import update

import gesilab
from gesilab.report.mixed.tables import MODEL_TABLES
from gesilab.services.monitoring import roster
from gesilab.store import tables
from tests.results.support import add_people, exported, finisher, table
from tests.support.adaptive import add_adaptive_study
from tests.support.studies import rows, run_jobs
from tests.table_analysis.support import frame


def assert_same(ours, theirs):
    """The same rows. Listeners and words are numbered in another order, which changes the last digits."""
    keys = [
        name for name in ("listener", "item", "condition", "reference", "effect", "between") if name in ours
    ]
    ours, theirs = (each.set_index(keys).sort_index() for each in (ours, theirs[ours.columns]))
    assert len(ours) and ours.index.equals(theirs.index)
    for name in ours:
        found, expected = ([None if pd.isna(x) else x for x in each[name]] for each in (ours, theirs))
        assert found == pytest.approx(expected, abs=1e-5), name


@pytest.mark.postgresql(again=False)
def test_the_export_gives_the_studys_tables_for_all_listeners_and_for_one_setting(store, study, tmp_path):
    add_people(store, study, 11)
    first, second, *_ = rows(store, tables.listeners)
    roster.judge(store, study, first.pseudonym, True, "")
    with store.database.writing() as connection:
        listeners = tables.listeners
        for each in connection.execute(listeners.select()).all():  # random names would vary the order
            connection.execute(
                update(listeners).where(listeners.c.id == each.id).values(pseudonym=f"L{each.id}")
            )
        connection.execute(
            update(listeners).where(listeners.c.id > second.id + 2).values(setting="laboratory")
        )
    (file := tmp_path / "trials.csv").write_bytes(exported(store, study, "trials"))

    everyone, laboratory = (gesilab.analyse(file, where=where) for where in ({}, {"setting": "laboratory"}))
    assert (everyone.model.n_listeners, laboratory.model.n_listeners) == (10, 7)
    for name in MODEL_TABLES:
        if "setting" in (theirs := table(store, study, name)):
            assert_same(frame(laboratory, name), theirs.query("setting == 'laboratory'"))
            theirs = theirs.query("setting == 'all'")
        assert_same(frame(everyone, name), theirs)
    assert_same(frame(everyone, "srt"), table(store, study, "srt").query("included == 1"))
    assert not everyone.notes
    assert gesilab.analyse(pd.read_csv(file).assign(cohort="simulated")).notes == [
        "These listeners are simulated."
    ]


@pytest.mark.postgresql(again=False)
def test_the_export_of_adaptive_tracks_gives_the_studys_tables_too(client, store):
    study = add_adaptive_study(store, analysis={"metrics": []})
    for threshold_db in (-2, 2, 2, -2, 2, 2):
        finisher(client, store, threshold_db=threshold_db)
    run_jobs(store)

    result = gesilab.analyse(table(store, study, "trials"))

    assert result.model.reason is None
    for name in ("model_conditions", "model_differences", "model_listeners", "srt"):
        assert_same(frame(result, name), table(store, study, name))
