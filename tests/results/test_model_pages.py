"""The mixed model and the predicted SRTs on the dashboard, in the report and in a frozen analysis."""

import html
from dataclasses import replace

import numpy as np
import pytest

from gesilab.analysis import group_models
from gesilab.report.wording import number
from gesilab.services import erasure
from gesilab.services.export import report
from gesilab.services.results import freezing
from gesilab.store import tables
from tests.results.support import EVERY_CONDITION, add_people, exported, table
from tests.support.corpus import unzipped
from tests.support.staff import Staff
from tests.support.studies import add_study, rows, run_jobs


@pytest.fixture
def study(store, monkeypatch):
    """Ten listeners. Twenty words are too few to tell, so the model is made to point out one of each."""
    fit_model = group_models.fit_model

    def pointing_out(trials, listener, names, **options):
        fit = fit_model(trials, listener, names)
        items = [*fit.items[:-1], replace(fit.items[-1], suspect=True)]
        return replace(fit, items=items, left_out=[min(names.listeners)])

    monkeypatch.setattr(group_models, "fit_model", pointing_out)
    monkeypatch.setattr(report, "figure_files", lambda *_: {})  # they take seconds
    study = add_study(store, analysis={"metrics": [], "fit_conditions": EVERY_CONDITION})
    add_people(store, study)
    return study


def test_every_page_gives_the_exported_numbers_and_erasure_leaves_no_name(client, store, study):
    staff, listener = Staff(client.app), min(rows(store, tables.listeners), key=lambda each: each.pseudonym)
    first = table(store, study, "model_conditions").iloc[0]
    row = f"unprocessed {number(first.srt_db)} {number(first.ci_low_db)} to {number(first.ci_high_db)}"
    suspect = table(store, study, "model_items").query("suspect == 1").item.iloc[-1]
    srts = table(store, study, "predicted_srt")
    both = srts.dropna(subset="error_db")
    errors = f"{number(both.error_db.mean())} {number(np.sqrt((both.error_db**2).mean()))} {len(both)} of 40"
    for path in ("/studies/pilot/results", "/api/studies/pilot/report.html"):
        text = staff.read(path)
        assert text.index("The SRT ranges") < text.index(row) < text.index("The paper’s method: each")
        assert f"{suspect} check" in text and f"nonsense: {listener.pseudonym}" in text and errors in text
        assert "answers in unprocessed, 70yr, 80yr and low-level, so a small mean error there" in text
    assert "A mixed model was fitted to 200 trials" in text and "was also fitted alone" in text
    assert row in staff.read("/compare", panel="pilot")
    word = [each.text for each in study.materials.words].index(suspect)
    assert f'word={word}">{suspect}<' in html.unescape(staff.get("/studies/pilot/results").text)

    assert srts.srt_db.equals(table(store, study, "srt").srt_db)
    assert np.allclose(both.error_db, both.predicted_srt_db - both.srt_db, atol=1e-3)
    curve = table(store, study, "group_predictions").query("condition == 'unprocessed'")
    predicted_db = srts.query("condition == 'unprocessed'").predicted_srt_db.mean()
    assert predicted_db == pytest.approx(np.interp(50, curve.predicted_pct, curve.snr_db), abs=1)
    own = (
        both.merge(table(store, study, "model_listeners"), on=["listener", "condition"])
        .dropna(subset="se_db")
        .iloc[0]
    )
    text = staff.read(f"/studies/pilot/listeners/{own.listener}")
    assert f"{own.condition} {number(own.srt_db_y)} ({number(own.ci_low_db)} to" in text
    assert f" {number(own.error_db)} " in text.split("Their SRTs")[1]

    freezing.request(store, study, "paper", "real")
    run_jobs(store)
    erasure.withdraw(store, listener.token)
    frozen = unzipped(exported(store, study, "zip", frozen="paper"))
    assert b"nonsense: an erased listener" in frozen["report.html"]
    run_jobs(store)
    stored = repr([tuple(each) for each in rows(store, tables.mixed_models, cohort="real")]).encode()
    assert not any(listener.pseudonym.encode() in data for data in (stored, *frozen.values()))
