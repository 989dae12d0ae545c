"""Every listener's page by keyboard alone, on a small phone, with text at twice the size."""

from playwright.sync_api import expect

from gesilab.services.participation import enrolment
from tests.browser.axe import violations
from tests.browser.person import Person
from tests.support.ears import Ears

LARGE_TEXT = "addEventListener('DOMContentLoaded', () => document.documentElement.style.fontSize = '200%')"
FOCUS_SHOWS = """() => !document.activeElement.matches("a, button, input")
  || getComputedStyle(document.activeElement).outlineStyle !== "none" """


def inspector(page, server):
    page.add_init_script(LARGE_TEXT)
    seen = set()
    page.on("request", lambda request: request.url.startswith(server.url) or seen.add("a third party"))

    def inspect(name):
        if name not in seen:
            seen.add(name)
            assert violations(page) == [], name
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
            assert page.evaluate(FOCUS_SHOWS), name

    return inspect, seen


def test_the_whole_path(store, study, server, new_page):
    page = new_page(viewport={"width": 320, "height": 568})
    inspect, seen = inspector(page, server)
    person = Person(page, store, look=inspect).enter(f"{server.url}/s/pilot").go_to("word", number=2)
    page.reload()
    person.carry_on().finish()
    assert seen == {
        *("entry", "consent", "questions", "volume", "headphones_intro", "headphones", "pips_intro", "pips"),
        *("practice_intro", "practice", "feedback", "block", "word", "resume"),
        *("closing_intro", "closing_pips", "completed"),
    }


def test_the_ways_out(store, study, server, new_page):
    page = new_page(viewport={"width": 320, "height": 568})
    inspect, seen = inspector(page, server)
    key = enrolment.laboratory_query(store, study, "P01")["key"]
    person = Person(page, store, Ears(headphones=False)).enter(f"{server.url}/s/pilot?id=P01&key={key}")
    person.look = inspect
    person.finish()
    for name, control in [("stop", "a[href$=stop]"), ("withdrawn", "button.danger")]:
        if name == "withdrawn":
            page.get_by_role("checkbox").press("Space")
        with page.expect_navigation():
            person.press_enter_on(page.locator(control))
        inspect(name)
    page.goto(f"{server.url}/s/pilot?id=bob")
    person.press_enter_on(page.locator("[value=decline]"))
    expect(page.get_by_text("Nothing about you has been stored")).to_be_visible()
    inspect("declined")
    page.goto(f"{server.url}/s/nothing")
    inspect("refusal")
    assert {"calibration", "screened_out"} <= seen
    assert "a third party" not in seen
