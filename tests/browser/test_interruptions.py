"""Reloads, second tabs, bad networks and a server that dies."""

import re
import signal

import pytest
from playwright.sync_api import expect

from gesilab.store import tables
from tests.browser.person import Person
from tests.support.server import eventually
from tests.support.studies import pass_minutes, rows


def words(store):
    return rows(store, tables.responses, kind="word")


def test_a_reload_resumes_at_the_same_word_and_marks_it(store, study, visitor, new_page):
    person = Person(new_page(), store).take_over(visitor.begin().go_to("word"))
    person.do_step()
    person.hear_word(step := person.step)
    person.page.reload()
    assert person.carry_on().step == step
    person.go_to("word", number=4)
    assert [(word.sitting, word.plays) for word in words(store)] == [(1, 1), (1, 2), (1, 1)]


@pytest.mark.postgresql(again=True)
def test_a_second_tab_takes_over_and_the_first_says_so(store, study, visitor, new_page):
    first = Person(new_page(), store).take_over(visitor.begin().go_to("word"))
    first.hear_word(first.step)
    second = Person(first.page.context.new_page(), store).take_over(visitor)
    expect(first.screen("elsewhere")).to_be_visible()
    second.do_step()
    assert [word.plays for word in words(store)] == [2]


@pytest.mark.postgresql(again=True)
def test_a_tab_that_opens_during_an_outage_loses_none_of_the_first_ones_answers(
    store, study, visitor, new_page
):
    page = new_page(service_workers="block")
    first = Person(page, store).take_over(visitor.begin().go_to("word"))
    first.hear_word(step := first.step)
    page.context.route(re.compile("/(answers|open)$"), lambda route: route.abort())
    first.act(step)
    expect(page.locator("#status")).to_contain_text("waiting to be sent: 1", use_inner_text=True)
    page.context.new_page().goto(page.url)
    expect(first.screen("elsewhere")).to_be_visible()
    page.context.unroute_all()
    assert eventually(lambda: page.wait_for_timeout(1) or words(store))[0].word == step.trial.word


@pytest.mark.postgresql(again=True)
def test_another_browser_takes_over_and_the_first_cannot_answer(store, study, visitor, new_page):
    first = Person(new_page(), store).take_over(visitor.begin().go_to("word"))
    first.hear_word(first.step)
    second = new_page()
    second.goto(first.page.url)
    expect(second.get_by_text("First we set up the sound again")).to_be_visible()
    first.type("late")
    expect(first.screen("elsewhere")).to_be_visible()
    assert not words(store)


def test_a_long_break_with_the_page_open_starts_a_new_sitting(store, study, visitor, new_page):
    person = Person(new_page(), store).take_over(visitor.begin().go_to("block", number=2))
    person.wait_for(person.step)
    pass_minutes(store, person.token, 31)
    person.page.evaluate("const now = Date.now; Date.now = () => now() + 31 * 60_000; null")
    person.act(person.step)
    expect(person.screen("volume")).to_be_visible()
    assert len(rows(store, tables.responses, kind="block")) == 1  # the sentence was not played either
    person.go_to("word", number=2)
    assert [(word.sitting, word.plays) for word in words(store)][5:] == [(2, 1)]


@pytest.mark.postgresql(again=True)
@pytest.mark.parametrize("server", ["process"], indirect=True)
def test_every_answer_arrives_once_through_an_outage_a_reload_and_a_restart(
    store, study, server, visitor, new_page
):
    page = new_page()
    person = Person(page, store).take_over(visitor.begin().go_to("word"))
    path, first, status = person.run.path.steps, person.run.position.step, page.locator("#status")
    eventually(lambda: len(person.run.listener.downloads) == 5)
    eventually(lambda: page.evaluate("caches.match(location.href).then(Boolean)"))
    page.evaluate("navigator.serviceWorker.ready.then(Boolean)")

    page.context.set_offline(True)
    for step in path[first : first + 3]:
        person.act(step)
    expect(status).to_contain_text("waiting to be sent: 3", use_inner_text=True)
    page.reload()
    expect(status).to_contain_text("waiting to be sent: 3", use_inner_text=True)
    expect(status).to_contain_text("No connection", use_inner_text=True)
    assert not words(store)

    page.context.set_offline(False)
    person.carry_on().hear_word(path[first + 3])
    expect(status).to_have_text("", use_inner_text=True)
    assert len(words(store)) == 3

    eventually(lambda: person.run.listener.downloads.get(str(first + 4)) == 2)
    server.stop(signal.SIGKILL)
    for step in path[first + 3 : first + 5]:
        person.act(step)
    expect(status).to_contain_text("waiting to be sent: 2", use_inner_text=True)
    server.start()
    eventually(lambda: len(words(store)) == 5)
    person.finish()
    given = [(step.trial.word, person.ears.answer(study, step)) for step in path if step.kind == "word"]
    assert [(word.word, word.value) for word in words(store)] == given


@pytest.mark.postgresql(again=True)
def test_a_lost_acknowledgement_and_a_proxys_error_page_lose_nothing(store, study, visitor, new_page):
    page = new_page(service_workers="block")
    person = Person(page, store).take_over(visitor.begin().go_to("word"))
    page.route("**/answers", lambda route: (route.fetch(), route.abort()), times=1)
    page.route("**/answers", lambda route: route.fulfill(status=404, body="<h1>Not found</h1>"), times=1)
    page.route("**/answers", lambda route: route.fulfill(body="<h1>Hotel network</h1>"), times=1)
    for status in (200, 403):
        page.route(
            "**/answers",
            lambda route, _, status=status: route.fulfill(status=status, json={"error": "No"}),
            times=1,
        )
    person.go_to("word", number=3)
    assert [word.number for word in words(store)] == [1, 2]


def test_a_stalled_download_is_tried_again(store, study, visitor, new_page):
    page = new_page(service_workers="block")
    page.add_init_script(
        "const wait = setTimeout; setTimeout = (action, ms) => wait(action, ms == 1e4 ? 2e3 : ms)"
    )
    stalled = []
    page.route("**/sounds/**", lambda route: stalled.append(route), times=1)
    Person(page, store).take_over(visitor.begin().go_to("word")).do_step()
    assert len(stalled) == len(words(store)) == 1


def test_on_a_slow_line_each_word_is_there_before_it_is_needed(store, study, visitor, new_page):
    """At 1.5 Mbit/s and 200 ms, in real time, for someone who answers while the word still plays."""
    page = new_page()
    page.add_init_script("window.hurry = 1")
    person = Person(page, store).take_over(visitor.begin().go_to("block"))
    line = {"offline": False, "latency": 200, "downloadThroughput": 187_500, "uploadThroughput": 187_500}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", line)
    index = person.run.position.step
    steps = person.run.path.steps[index : index + 10]
    for step in steps:
        person.act(step)
    arrived = page.evaluate(
        "performance.getEntriesByType('resource').filter((each) => each.name.includes('/sounds/'))"
        ".map((each) => [each.responseEnd, each.duration])"
    )
    ended = page.evaluate("played.map((each) => each.at + 1000 * each.sound.duration)")
    assert max(duration for _, duration in arrived) > 400  # the line was slow
    assert all(arrived[number + 1][0] < ended[number] for number in range(9))


@pytest.mark.postgresql(again=True)
def test_a_listener_can_withdraw_in_the_middle(store, study, visitor, new_page):
    page = new_page()
    Person(page, store).take_over(visitor.begin().go_to("word", number=3))
    page.get_by_role("link", name="Pause or stop").click()
    page.get_by_label("I want to withdraw").check()
    page.get_by_role("button", name="Erase my data").click()
    expect(page.locator("h1")).to_have_text("Your data has been erased")
    assert not rows(store, tables.listeners) + rows(store, tables.responses)
    eventually(lambda: page.evaluate("localStorage.length") == 0)
