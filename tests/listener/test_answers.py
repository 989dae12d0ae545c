"""Every answer is stored once, and a request that does not fit changes nothing."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from gesilab.store import tables
from tests.support.studies import add_study, rows
from tests.support.visitor import Visitor


@pytest.fixture
def visitor(client, store, study):
    return Visitor(client, store).begin()


def everything(store):
    return [rows(store, table) for table in (tables.listeners, tables.responses, tables.sittings)]


def test_a_whole_run_stores_each_step_and_then_shows_the_code(client, store, visitor):
    code = visitor.run.listener.completion_code
    visitor.go_to("closing_pips", number=2)
    assert code not in client.get(visitor.home).text
    visitor.finish()
    assert code in client.get(visitor.home).text
    assert code in client.get("/s/pilot", params={"id": visitor.run.listener.recruiter_id}).text
    answers = rows(store, tables.responses)
    kinds = Counter(answer.kind for answer in answers)
    assert [kinds[kind] for kind in ("pips", "practice", "block", "word", "closing_pips")] == [9, 2, 4, 20, 2]
    assert len({(answer.condition, answer.snr_db) for answer in answers if answer.kind == "word"}) == 20
    pips = [
        (each.frequency_hz, each.ascending) for each in answers if each.kind == "pips" and not each.expected
    ]
    assert pips == [(hz, up) for up in (False, True) for hz in (500, 1000, 2000, 4000)]


def test_an_answer_is_kept_as_typed_with_its_facts(store, visitor):
    visitor.go_to("word").answer(value=" =Knight😀 ", response_ms=1234, plays=2, hidden=True, age_ms=0)
    [stored] = rows(store, tables.responses, kind="word")
    assert (stored.value, stored.response_ms, stored.plays, stored.hidden) == (" =Knight😀 ", 1234, 2, True)
    assert stored.answered_at == pytest.approx(time.time(), abs=60)


def test_the_same_answer_sent_many_times_at_once_is_stored_once(client, store, visitor):
    reply = visitor.go_to("word").reply()
    with ThreadPoolExecutor(8) as pool:
        sent = pool.map(lambda _: client.post(f"{visitor.home}/answers", json=reply), range(8))
        assert [response.status_code for response in sent] == [200] * 8
    assert len(rows(store, tables.responses, kind="word")) == visitor.run.listener.words_answered == 1


def test_the_last_answer_can_be_sent_again_too(visitor):
    reply = visitor.go_to("closing_pips", number=2).reply()
    assert [visitor.send(reply).json()["state"] for _ in range(2)] == ["ended", "ended"]


def test_requests_that_do_not_fit_are_refused_and_change_nothing(client, store, visitor):
    done = visitor.go_to("word").reply()
    visitor.send(done)
    before, step = everything(store), visitor.reply()["step"]
    for changes, status, code in [
        (done | {"value": "other"}, 409, "already_answered"),
        ({"step": step + 1}, 409, "out_of_order"),
        ({"step": 10**6}, 409, "out_of_order"),
        ({"step": 10}, 409, "out_of_order"),  # the headphone attempt that was not needed
        ({"sitting": 2}, 409, "out_of_order"),
        ({"tab": "f" * 32}, 409, "elsewhere"),
        ({"value": "  "}, 422, "invalid"),
        ({"value": "a\0b"}, 422, "invalid"),
        ({"value": "x" * 101}, 422, "invalid"),
        ({"value": 5}, 422, "invalid"),
        ({"step": -1}, 422, "invalid"),
        ({"step": 2**70}, 422, "invalid"),
        ({"plays": 0}, 422, "invalid"),
        ({"response_ms": -1}, 422, "invalid"),
        ({"correct": True}, 422, "invalid"),
    ]:
        response = visitor.answer(**changes)
        assert (response.status_code, response.json()["error"]) == (status, code), changes
    url, json = f"{visitor.home}/answers", {"content-type": "application/json"}
    for body in (b"", b"{", b"[]", b"\xff", b'{"value": "\\ud800"}', b"[" * 20_000):
        assert client.post(url, content=body, headers=json).status_code in (400, 422)
    assert client.post(url, content=b" " * 100_000, headers=json).status_code == 413
    assert everything(store) == before


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("pips", "20", ["21", "-1", "", "1.5", "１"]),
        ("headphones", "3", ["0", "4", ""]),
        ("block", "", ["x"]),
    ],
)
def test_each_step_takes_only_its_own_answers(visitor, kind, good, bad):
    visitor.go_to(kind)
    assert [visitor.answer(value=value).status_code for value in bad] == [422] * len(bad)
    assert visitor.answer(value=good).is_success


def test_only_practice_gives_feedback(study, visitor):
    word = study.materials.words[visitor.go_to("practice").step.trial.word].text
    assert visitor.answer(value=word.upper()).json()["feedback"] == {"correct": True, "word": word}
    assert visitor.answer(value="zzz").json()["feedback"]["correct"] is False
    assert visitor.go_to("word").answer().json()["feedback"] is None


def test_a_japanese_answer_must_be_kana(client, store):
    add_study(store, language="ja")
    visitor = Visitor(client, store).begin().go_to("word")
    assert [visitor.answer(value=text).json()["error"] for text in ("学校", "gakkou")] == ["not_kana"] * 2
    assert visitor.answer(value="ｶﾞｯｺｰ").is_success


def test_two_tabs_cannot_both_answer(store, visitor):
    first_tab = visitor.go_to("word").reply(value="first")
    visitor.open()
    assert visitor.send(first_tab).json()["error"] == "elsewhere"
    assert visitor.answer(value="second").is_success
    assert [answer.value for answer in rows(store, tables.responses, kind="word")] == ["second"]


def test_a_flood_from_one_listener_is_refused_and_spares_the_others(client, store, visitor):
    client.app.state.throttles.run.__init__(most=5, seconds=600)
    statuses = [visitor.open().status_code for _ in range(7)]
    assert statuses == [200] * 5 + [429] * 2
    assert Visitor(client, store).begin().answer().is_success
