"""The whole path in Firefox, and in WebKitGTK, which has the engine of Safari."""

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from gesilab.design.recipes import Pips
from gesilab.services.participation import runs
from gesilab.store import tables
from tests.browser import webdrivers
from tests.browser.person import HURRY
from tests.support.ears import Ears
from tests.support.server import eventually
from tests.support.sounds import pip_levels_db
from tests.support.studies import rows


@pytest.fixture
def browser(request):
    with request.param() as browser:
        yield browser


@pytest.mark.parametrize(
    ("browser", "user_agent"),
    [(webdrivers.firefox, "Firefox/"), (webdrivers.webkit, "AppleWebKit/605")],
    ids=["firefox", "webkit"],
    indirect=["browser"],
)
def test_from_link_to_code(store, study, server, browser, user_agent):
    def ready(selector):
        script = "return [...document.querySelectorAll(arguments[0])].find((each) => each.checkVisibility())"
        return eventually(lambda: browser.execute_script(script, f"{selector}:not(:disabled)"), 30)

    browser.get(f"{server.url}/s/pilot")
    ready("#id").send_keys("alice", Keys.ENTER)
    ready("[value=agree]").click()
    ready("#age").send_keys("30")
    for value in ("study", "no", "over_ear_wired"):
        ready(f"[value={value}]").click()
    ready("form button").click()
    ready("[data-play]")
    browser.execute_script(HURRY.read_text())
    token, ears = browser.current_url.rsplit("/", 1)[1], Ears()

    while not (run := runs.find(store, token)).position.outcome:
        step = run.path.steps[run.position.step]
        value = ears.answer(study, step)
        screen = f"[data-screen={ {'practice': 'word', 'closing_pips': 'pips'}.get(step.kind, step.kind) }]"
        if step.trial:
            count = f"{'word' if step.kind == 'word' else 1}/{run.position.step}"
            key = f"gesilab/{run.listener.pseudonym}/plays/{count}"
            eventually(lambda key=key: browser.execute_script("return localStorage[arguments[0]]", key), 30)
        elif step.sound is not None and step.kind != "block":
            ready(
                f"{screen} [data-play][aria-disabled=false], {screen}[data-screen=volume] [data-play]"
            ).click()
        if step.kind == "headphones":
            ready(f"{screen} [value='{value}']").click()
        elif value:
            ready(f"{screen} input").send_keys(value, Keys.ENTER)
        else:
            ready(f"{screen} [data-next]").click()
        if step.kind == "practice":
            ready(".feedback")
            ready("#answer").send_keys(Keys.ENTER)
        eventually(lambda run=run: runs.find(store, token).position != run.position, 30)
        if step.kind == "pips" and isinstance(step.sound, Pips) and step.number == 1:
            sound, rate_hz = browser.execute_script(
                "const { sound } = played.at(-1); return [[...sound.getChannelData(0)], sound.sampleRate]"
            )
            assert pip_levels_db(np.array(sound), rate_hz) == pytest.approx(-26 - 5 * np.arange(15), abs=0.1)

    assert ready("#completion-code").text == run.listener.completion_code
    assert len(rows(store, tables.responses, kind="word")) == 20
    assert user_agent in rows(store, tables.sittings)[0].browser
    assert not rows(store, tables.events)
