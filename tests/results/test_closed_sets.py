"""A closed set in the dashboard and the exports."""

import io

import pandas as pd
import pytest
from sqlalchemy import delete

from gesilab.services import erasure
from gesilab.services.export import report
from gesilab.services.monitoring import roster
from gesilab.services.results import freezing, scoring
from gesilab.store.tables import jobs
from tests.results.support import exported, table
from tests.support.closed_sets import GuessingEars, add_listed_study, add_rhyme_test
from tests.support.staff import Staff
from tests.support.studies import run_jobs
from tests.support.visitor import Visitor

CHOICES = '<!--x|=1+1|say "a"', "1|2"
ITEMS = [[f"{first} {second}", *CHOICES] for first in ("<!--x", "=1+1") for second in "12"]
DESIGN = {"snrs_db": [-12, 0], "words_per_cell": 2, "block_size": 4, "practice_words": 0}


@pytest.fixture
def closed(store, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "figure_files", lambda *_: {})  # they take seconds
    study = add_listed_study(store, tmp_path, ITEMS, DESIGN)
    with store.database.writing() as connection:
        connection.execute(delete(jobs))  # no sound is needed
    return study


def answering(client, store, value, **changes):
    """A listener who gives this answer to every item."""
    visitor = Visitor(client, store, GuessingEars()).begin().go_to("word")
    while visitor.view["steps"]:
        visitor.answer(value=value, **changes).raise_for_status()
    return visitor


def confusions(store, study, **options):
    found = pd.read_csv(io.BytesIO(exported(store, study, "confusions", **options)), dtype={"count": int})
    return {(row.place, row.spoken, row.chosen): row.count for row in found.itertuples()}


def test_confusions_count_the_included_listeners_and_forget_an_erased_one(client, store, closed):
    answering(client, store, "=1+1 1")
    leaver = answering(client, store, '"say ""a""" 1')
    roster.judge(store, closed, answering(client, store, "<!--x 2").run.listener.pseudonym, True, "")
    answering(client, store, "<!--x 2", plays=2)
    Visitor(client, store, GuessingEars()).begin().go_to("word", number=3)
    of_the_first = {(1, "<!--x", "'=1+1"): 2, (1, "'=1+1", "'=1+1"): 2, (2, "1", "1"): 2, (2, "2", "1"): 2}
    of_both = of_the_first | {(2, "1", "1"): 4, (2, "2", "1"): 4}
    of_both |= {(1, "<!--x", 'say "a"'): 2, (1, "'=1+1", 'say "a"'): 2}
    run_jobs(store)
    freezing.request(store, closed, "paper", "real")
    run_jobs(store)
    assert confusions(store, closed) == confusions(store, closed, frozen="paper") == of_both

    erasure.withdraw(store, leaver.token)
    assert confusions(store, closed) == of_the_first
    assert exported(store, closed, "confusions", frozen="paper") == exported(store, closed, "confusions")


def test_pages_and_tables_give_what_was_chosen_as_text(client, store, closed):
    listener = answering(client, store, "=1+1 1").run.listener
    trials, choices = table(store, closed, "trials"), table(store, closed, "choices")
    assert dict(zip(trials.word, trials.n_correct, strict=True)) == {
        "<!--x 1": 1,
        "<!--x 2": 0,
        "'=1+1 1": 2,
        "'=1+1 2": 1,
    }
    assert set(zip(trials.n_scored, trials.guess_rate, strict=True)) == {(2, round(5 / 12, 6))}
    assert choices.groupby("trial").correct.sum().tolist() == trials.n_correct.tolist()
    assert set(zip(choices.chosen, choices.chosen_position, choices.n_choices, strict=True)) == {
        ("'=1+1", 2, 3),
        ("1", 1, 2),
    }
    assert set(table(store, closed, "words").choices) == {'<!--x|=1+1|say "a" / 1|2'}

    staff = Staff(client.app)
    assert "<!--x =1+1 2 100.0%" in staff.read("/studies/pilot/answers")
    assert "<!--x 2 =1+1 1 0 of 2" in staff.read(f"/studies/pilot/listeners/{listener.pseudonym}")
    assert staff.post("/studies/pilot/answers/accept", word=0, spelling="x").status_code == 404
    methods = exported(store, closed, "report").decode()
    assert "among 2 to 3 alternatives at each of 2 places, which were shown in a fixed order" in methods
    assert "typed" not in methods


def test_one_position_throughout_is_flagged_whatever_stands_there(client, store):
    study = add_rhyme_test(store, DESIGN | {"words_per_cell": 20, "block_size": 40})
    visitor = Visitor(client, store, GuessingEars()).begin().go_to("word")
    while steps := visitor.view["steps"]:
        visitor.answer(value=steps[0]["choices"][0][1]).raise_for_status()

    assert set(table(store, study, "choices").chosen_position) == {2}
    before_a_worker = table(store, study, "flags")
    scoring.score_outdated(store, study, "real")
    assert "40 of 40 items were answered in the same position." in set(before_a_worker.reason)
    assert table(store, study, "flags").equals(before_a_worker)
