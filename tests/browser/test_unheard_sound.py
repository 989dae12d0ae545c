"""No answer counts for a sound that nobody was listening to, or that the browser could not play."""

import pytest
from playwright.sync_api import expect

from gesilab.store import tables
from tests.browser.person import Person
from tests.browser.test_audio import DEVICE
from tests.support.server import eventually
from tests.support.studies import rows

# The page's clock stands still until a test moves it, so that no wait is long by accident.
STOPPED_CLOCK = "window.lookingAway = true; window.now = Date.now(); Date.now = () => window.now"
A_MINUTE_PASSES = "window.now += 60_000"


def held_back(page, pattern):
    """Requests that wait until the function that is returned is called."""
    routes = []
    page.route(pattern, lambda route: routes.append(route))

    def release():
        eventually(lambda: page.wait_for_timeout(1) or routes)
        page.evaluate(A_MINUTE_PASSES)
        page.route(pattern, lambda route: route.continue_())
        for route in routes:
            route.continue_()

    return release


@pytest.fixture
def page(new_page):
    page = new_page(service_workers="block")
    page.add_init_script(STOPPED_CLOCK)
    return page


def go_on_when_asked(person):
    expect(person.screen("ready")).to_be_visible()
    assert person.page.evaluate("played.length") == 0
    person.page.keyboard.press("Enter")


def test_a_word_that_comes_after_an_outage_waits_for_the_listener(store, study, visitor, page):
    release = held_back(page, "**/sounds/**")
    person = Person(page, store).take_over(visitor.begin().go_to("word"))
    release()
    go_on_when_asked(person)
    person.do_step()
    person.hear_word(person.step)
    page.evaluate(A_MINUTE_PASSES)  # a listener who thinks for long is still there
    person.go_to("word", number=4)
    assert [word.plays for word in rows(store, tables.responses, kind="word")] == [1, 1, 1]


def test_a_late_headphone_trial_waits_for_the_listener(store, study, visitor, page):
    release = held_back(page, "**/sounds/**")
    person = Person(page, store).take_over(visitor.begin().go_to("headphones"))
    person.press_enter_on(person.screen("headphones").locator("[data-play]"))
    release()
    go_on_when_asked(person)
    expect(person.screen("headphones").locator("button[value='1']")).to_be_enabled()


def test_someone_who_pressed_play_many_times_is_asked_once(store, study, visitor, page):
    release = held_back(page, "**/sounds/**")
    person = Person(page, store).take_over(visitor.begin())
    person.screen("volume").locator("[data-play]").click(click_count=3)
    release()
    go_on_when_asked(person)
    expect(person.screen("volume").locator("[data-next]")).to_be_enabled()
    expect(page.locator("[data-screen]:visible")).to_have_count(1)


def test_a_word_that_was_due_in_a_hidden_tab_waits_for_the_listener(store, study, visitor, page):
    page.add_init_script("Object.defineProperty(document, 'hidden', { get: () => !window.shown })")
    person = Person(page, store).take_over(visitor.begin().go_to("word"))
    person.wait_for(person.step)
    page.evaluate(
        f"{A_MINUTE_PASSES}; window.shown = true; document.dispatchEvent(new Event('visibilitychange'))"
    )
    go_on_when_asked(person)
    person.do_step()


def test_trying_again_replaces_a_dead_context_within_the_click(store, study, visitor, new_page):
    """As on iOS after a phone call: only a context that is made in a click will sound again."""
    page = new_page()
    page.add_init_script(
        DEVICE.format(
            """alive = window.event?.type === "click";
            get state() { return this.alive ? super.state : "closed"; }"""
        )
    )
    person = Person(page, store).take_over(visitor.begin().go_to("word"))
    expect(page.locator("#playback-error")).to_be_visible()
    page.keyboard.press("Enter")
    person.go_to("word", number=3)
    assert [(word.plays, word.downloads) for word in rows(store, tables.responses, kind="word")] == [
        (1, 1)
    ] * 2


def test_a_word_that_is_interrupted_is_not_counted_as_heard_once(store, study, visitor, new_page):
    page = new_page()
    page.add_init_script(
        "window.hurry = 0.2;" + DEVICE.format("constructor() { super(); window.audio = this; }")
    )
    person = Person(page, store).take_over(visitor.begin().go_to("word"))
    person.hear_word(person.step)
    page.evaluate(
        "window.hurry = 200; audio.suspend().then(() => setTimeout(() => audio.resume().catch(() => {}), 50))"
    )
    expect(page.locator("#playback-error")).to_be_visible()
    page.keyboard.press("Enter")
    page.wait_for_function("() => played.length === 2")
    person.do_step()
    assert rows(store, tables.responses, kind="word")[0].plays == 2


def test_a_browser_without_web_audio_is_told_so(store, study, visitor, new_page):
    page = new_page()
    page.add_init_script("delete window.AudioContext")
    person = Person(page, store).take_over(visitor.begin())
    expect(person.screen("unsupported")).to_contain_text(visitor.token)
    assert "no Web Audio" in eventually(lambda: rows(store, tables.events))[0].detail


@pytest.mark.parametrize(("extra_samples", "is_played"), [(4095, True), (12_000, False)])
def test_a_decoder_may_pad_the_last_block(store, study, visitor, new_page, extra_samples, is_played):
    page = new_page()
    page.add_init_script(
        DEVICE.format(
            f"""async decodeAudioData(file) {{
              const {{ duration }} = await super.decodeAudioData(file);
              return this.createBuffer(1, Math.round(48_000 * duration) + {extra_samples}, 48_000);
            }}"""
        )
    )
    person = Person(page, store).take_over(visitor.begin().go_to("word"))
    if is_played:
        person.do_step()
    else:
        expect(page.locator("#playback-error")).to_be_visible()
    assert bool(page.evaluate("played.length")) == is_played
