"""An adaptive study keeps every promise of the listener's path."""

import secrets

import numpy as np
import pytest

from gesilab.services import erasure, rendering
from gesilab.services.jobs.queue import Kind
from gesilab.services.monitoring import roster, spellings
from gesilab.services.results.snapshot import Snapshot
from gesilab.sound import flac
from gesilab.store import tables
from tests.support.adaptive import add_adaptive_study, fit_models, heard, render_next, undisturbed_snrs_db
from tests.support.ears import Ears
from tests.support.studies import rows
from tests.support.visitor import Visitor


@pytest.fixture
def store(empty_store):
    return empty_store


@pytest.fixture
def study(store):
    return add_adaptive_study(store)


def test_no_interruption_bends_a_track(client, store, study):
    visitor = Visitor(client, store, Ears(threshold_db=5)).begin().go_to("word", 2)
    reply = visitor.reply()
    assert visitor.send(reply).json()["steps"] == visitor.send(reply).json()["steps"]
    assert visitor.send(reply | {"value": "another"}).json()["error"] == "already_answered"

    from_old_page = visitor.go_to("word", 2, part=2).reply()
    visitor.open()
    assert visitor.send(from_old_page).json()["error"] == "elsewhere"

    visitor.go_to("word", 2, part=3).device = secrets.token_hex(16)
    assert visitor.open().json()["sitting"] == 2
    visitor.go_to("word", 3, part=3).finish()

    words, _, snrs_db = zip(*heard(visitor), strict=True)
    assert sorted(words) == list(study.test_words)
    assert list(snrs_db) == undisturbed_snrs_db(study, 5) and set(snrs_db[-4:]) <= {4, 8}


def test_a_spelling_that_is_accepted_later_changes_the_score_but_not_the_track(client, store, study):
    visitor = Visitor(client, store, Ears(threshold_db=50)).begin().go_to("word", 1, part=2)
    spellings.accept(store, study, heard(visitor)[0][0], "zzz")
    visitor.finish()
    assert [snr_db for *_, snr_db in heard(visitor)] == undisturbed_snrs_db(study, 50)
    [scored] = Snapshot(store, visitor.run.study, "real").trials.values()
    assert scored["n_correct"].tolist() == [1] + [0] * 11


def test_the_page_can_fetch_one_word_ahead_and_learns_nothing_from_it(client, store, study):
    sizes, views, snrs_db = set(), [], set()
    for threshold_db in (-50, 50):
        visitor = Visitor(client, store, Ears(threshold_db)).begin().go_to("word", 1, part=4)
        render_next(visitor)
        assert visitor.sound(ahead=2).json()["error"] == "out_of_order"
        files = [visitor.sound(ahead).raise_for_status() for ahead in (0, 1)]
        sizes |= {len(file.content) for file in files}
        views.append((visitor.view["steps"], [(file.url.path[35:], dict(file.headers)) for file in files]))
        snrs_db.add(visitor.step.trial.snr_db)
        made = rendering.samples(store, visitor.step.sound)
        assert np.abs(flac.decode(files[0].content) - made).max() < 1e-6
    assert snrs_db == {-12, 12} and len(sizes) == 1
    assert views[0] == views[1] and [step["number"] for step in views[0][0]] == [1, 2]


def test_a_word_that_a_listener_lacks_is_rendered_first(client, store, study):
    visitor = Visitor(client, store).begin().go_to("word")
    assert visitor.sound().json()["error"] == "preparing"
    first = min(rows(store, tables.jobs, kind="word"), key=lambda job: job.priority)
    assert first.subject == str(visitor.step.trial.word) and first.priority < Kind.listener_results


def test_newcomers_start_from_the_crowd_whose_changes_bend_no_track(client, store, study):
    earlier = [Visitor(client, store, Ears(db)).begin().finish() for db in (5, 7, 5, 9, 3)]
    fit_models(store, study)
    visitor = Visitor(client, store, Ears(5)).begin().go_to("word", 2)
    expected = visitor.run.tracks
    assert expected.snrs_db[0] >= 4 and heard(earlier[0])[0][2] == 0

    roster.judge(store, study, earlier[0].run.listener.pseudonym, True, "")
    fit_models(store, study)
    visitor.go_to("word", 2, part=2)
    erasure.withdraw(store, earlier[1].token)
    assert Visitor(client, store).begin().go_to("word").step.trial.snr_db == 0  # their data count no longer
    visitor.finish()

    while (number := len(expected.right)) < len(expected.conditions):
        expected = expected.after(study.settings, expected.snrs_db[number] > 5)
    assert [snr_db for *_, snr_db in heard(visitor)] == expected.snrs_db
