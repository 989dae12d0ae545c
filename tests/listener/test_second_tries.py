"""Neither another browser nor erasing oneself gives another try at the gates or the words."""

import secrets

import pytest

from gesilab.services import erasure
from gesilab.services.monitoring import admission
from gesilab.store import tables
from tests.support.studies import add_study, rows
from tests.support.visitor import Visitor


def fail_an_attempt(visitor):
    visitor.go_to("headphones")
    for _ in range(6):
        visitor.answer(value=str(visitor.step.sound.target % 3 + 1)).raise_for_status()
    return visitor


def in_another_browser(visitor):
    visitor.device = secrets.token_hex(16)
    visitor.open().raise_for_status()
    return visitor


def withdraw(visitor):
    return visitor.client.post(f"{visitor.home}/withdraw", data={"confirm": "erase"}).raise_for_status()


def screened_out(client, store, study="pilot"):
    visitor = Visitor(client, store)
    visitor.consent(study, id="Minor")
    visitor.answer_questions(age="17")
    return visitor


def test_headphone_attempts_are_counted_across_browsers(client, store, study):
    visitor = in_another_browser(fail_an_attempt(Visitor(client, store).begin()))
    assert fail_an_attempt(visitor).run.listener.gate == "headphones"


def test_an_attempt_that_was_broken_off_or_made_good_is_not_counted(client, store, study):
    visitor = fail_an_attempt(Visitor(client, store).begin()).go_to("pips_intro")
    in_another_browser(visitor).go_to("headphones", number=6)
    assert fail_an_attempt(in_another_browser(visitor)).finish().run.listener.outcome == "completed"


def test_who_is_screened_out_and_erases_themselves_is_barred_until_the_study_closes(client, store, study):
    assert "scrambled form of your ID" in withdraw(screened_out(client, store)).text
    assert not rows(store, tables.listeners)
    assert client.get("/s/pilot?id=ＭＩＮＯＲ").json()["error"] == "not_eligible"

    other = add_study(store, "other")
    withdraw(screened_out(client, store, "other"))
    assert len({row.id_hash for row in rows(store, tables.barred_ids)}) == 2  # they cannot be linked

    admission.change_state(store, other, "paused")
    admission.change_state(store, study, "closed")
    assert [row.study_id for row in rows(store, tables.barred_ids)] == [other.id]


def test_so_is_who_erases_themselves_between_two_headphone_attempts(client, store, study):
    withdraw(fail_an_attempt(Visitor(client, store).begin(id="alice")))
    assert client.get("/s/pilot?id=alice").json()["error"] == "not_eligible"


@pytest.mark.parametrize("until", [("word", 2), (None,)])
def test_so_is_who_would_know_the_words_or_be_paid_twice(client, store, study, until):
    visitor = Visitor(client, store).begin(id="alice").go_to(*until)
    assert "you cannot start again" in client.get(f"{visitor.home}/stop").text
    assert "you cannot start again" in withdraw(visitor).text
    assert client.get("/s/pilot?id=alice").json()["error"] == "not_eligible"


@pytest.mark.parametrize("case", ["failed nothing", "study closed", "erased by the experimenter"])
def test_of_anyone_else_no_hash_is_kept(client, store, study, case):
    if case == "failed nothing":
        withdraw(Visitor(client, store).begin().go_to("block"))
    elif case == "study closed":
        visitor = screened_out(client, store)
        admission.change_state(store, study, "closed")
        withdraw(visitor)
    else:
        erasure.erase_listener(store, study, screened_out(client, store).run.listener.pseudonym)
    assert not rows(store, tables.listeners) + rows(store, tables.barred_ids)
