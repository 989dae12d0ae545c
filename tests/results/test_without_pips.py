"""A study without tone pips has one stated ρ, and never mentions them."""

import re

import pytest

from gesilab.design.editing.presets import PRESETS
from gesilab.design.steps.path import listener_path
from gesilab.services.export import catalogue, report
from gesilab.services.jobs import backlog
from gesilab.services.simulation import pilot
from gesilab.services.simulation.listener_model import Population
from gesilab.sound.levels import SPEECH_DB_SPL
from tests.results.support import exported, table
from tests.support.designs import paper_study
from tests.support.staff import Staff, text_of
from tests.support.studies import SMALL, add_study, pass_minutes, run_jobs
from tests.support.visitor import Visitor

PIPS = re.compile(r"pips?\b|beep", re.IGNORECASE)


@pytest.fixture
def study(store):
    return add_study(store, design=SMALL | {"tone_pips": False}, analysis={"rho_without_pips": 0.6})


def test_the_path_loses_the_steps_of_the_pips_and_no_other():
    full, short = (listener_path(paper_study(design={"tone_pips": on}), 1, 0, False) for on in (True, False))

    assert short.steps == [step for step in full.steps if not re.search("pips|closing", step.kind)]
    assert short.gate == short.main == full.gate


def test_the_quick_preset_is_one_condition_of_25_words():
    settings = PRESETS["quick"].settings("quick")

    assert (len(settings.conditions), settings.word_count) == (1, 25)
    assert SPEECH_DB_SPL + max(settings.design.snrs_db) < 80  # above which a study gets a warning


def test_a_listener_in_two_sittings_is_analysed_at_the_stated_rho(client, store, study, monkeypatch):
    monkeypatch.setattr(report, "figure_files", lambda *_: {})
    pages = [text_of(client.get("/s/pilot?id=someone"))]
    visitor = Visitor(client, store).begin().go_to("word", 3)
    pages.append(text_of(client.get(visitor.home)))
    pass_minutes(store, visitor.token, 31)
    visitor.open()
    visitor.finish()
    pages.append(text_of(client.get(visitor.home)))
    pilot.request(store, study, 1, Population())
    run_jobs(store)

    assert not backlog.failures(store, study)
    tables = {name: table(store, study, name) for name in catalogue.tables_of(study)}
    for name in ("trials", "listeners", "sittings", "predictions"):
        assert set(tables[name].rho) == {0.6}
    assert len(tables["trials"]) == tables["predictions"].predicted_pct.count() == 20
    assert tables["listeners"].pip_mean.isna().all()
    assert tables["pips"].empty
    assert "no_closing_check" not in set(tables["flags"].flag)

    staff, pseudonym = Staff(client.app), visitor.run.listener.pseudonym
    for tab in ("", "/listeners", f"/listeners/{pseudonym}", "/results", "/results?cohort=simulated"):
        pages.append(staff.read(f"/studies/pilot{tab}"))
    pages.append(exported(store, study, "report").decode())
    assert "ρ = 0.6 for every listener" in pages[-1]
    assert not [page[found.start() - 60 : found.end()] for page in pages if (found := PIPS.search(page))]
