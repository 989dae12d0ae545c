"""A listener at a Playwright page, who uses only the keyboard."""

import re
from pathlib import Path

from playwright.sync_api import expect

from gesilab.services.participation import runs
from tests.support.ears import Ears
from tests.support.server import eventually

HURRY = Path(__file__).with_name("hurry.js")
SCREENS = {"practice": "word", "closing_pips": "pips"}


class Person:
    """`look(name)` is called once each page or screen shows."""

    def __init__(self, page, store, ears=None, look=lambda name: None):
        self.page, self.store, self.ears, self.look = page, store, ears or Ears(), look
        page.context.add_init_script(path=HURRY)
        self.token = None

    @property
    def run(self):
        return runs.find(self.store, self.token)

    @property
    def step(self):
        run = self.run
        return run.path.steps[run.position.step]

    def screen(self, name):
        return self.page.locator(f'[data-screen="{SCREENS.get(name, name)}"]')

    def press_enter_on(self, control):
        expect(control).to_be_enabled()
        for _ in range(30):
            if control.evaluate("element => element === document.activeElement"):
                return self.page.keyboard.press("Enter")
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {control}")

    def type(self, text):
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Enter")

    def enter(self, link, name="alice_01"):
        """From the study's link to the first step."""
        self.page.goto(link)
        if "?" not in link:
            expect(self.page.locator("#id")).to_be_focused()
            self.look("entry")
            self.type(name)
        expect(self.page.locator("[value=agree]")).to_be_visible()
        self.look("consent")
        self.press_enter_on(self.page.locator("[value=agree]"))
        self.page.wait_for_url("**/r/*")
        self.token = self.page.url.rsplit("/", 1)[1]
        self.look("questions")
        self.page.locator("#age").focus()
        self.page.keyboard.type("30")
        for _ in range(3):  # the first choice of each question
            self.page.keyboard.press("Tab")
            self.page.keyboard.press("Space")
        self.press_enter_on(self.page.locator("form button"))
        eventually(lambda: self.run.position.sitting)
        return self

    def take_over(self, visitor):
        """Go on, in the same sitting, with a run that was begun over HTTP."""
        self.token, home = visitor.token, str(visitor.client.base_url.join(visitor.home))
        self.page.goto(f"{home}/stop")
        key = f"gesilab/{self.run.listener.pseudonym}/device"
        self.page.evaluate("([key, device]) => localStorage.setItem(key, device)", [key, visitor.device])
        self.page.goto(home)
        return self.carry_on() if self.step.trial else self

    def carry_on(self):
        """After a reload, a word waits for the listener."""
        expect(self.screen("resume")).to_be_visible()
        self.look("resume")
        self.press_enter_on(self.screen("resume").locator("[data-next]"))
        return self

    def wait_for(self, step):
        screen = self.screen(step.kind)
        expect(screen).to_be_visible()
        if step.kind in ("headphones", "pips", "closing_pips", "practice", "word"):
            number = rf"(?<![\d/])(?<!of ){step.number}(?= of|\s*/)"
            expect(screen.locator(".eyebrow:visible")).to_have_text(re.compile(number))
        return screen

    def hear_word(self, step):
        """Wait until this word's screen shows and its sound has started."""
        self.wait_for(step)
        key = f"gesilab/{self.run.listener.pseudonym}/plays/"
        index = self.run.path.steps.index(step)
        key += f"{'word' if step.kind == 'word' else self.run.position.sitting}/{index}"
        eventually(lambda: self.page.evaluate("key => played.length && localStorage[key]", key))

    def act(self, step):
        """Do what this step's screen asks."""
        screen, value = self.wait_for(step), self.ears.answer(self.run.study, step)
        self.look(step.kind)
        if step.trial:
            self.hear_word(step)
            if value:
                self.type(value)
            else:
                self.press_enter_on(screen.locator("[name=nothing]"))
            if step.kind == "practice":
                expect(screen.locator(".feedback:visible")).to_be_visible()
                self.look("feedback")
                self.page.keyboard.press("Enter")
            return
        if screen.locator("[data-play]").count():
            self.press_enter_on(screen.locator("[data-play]"))
        if step.kind == "headphones":
            self.press_enter_on(screen.locator(f'button[value="{value}"]'))
        elif value:
            expect(screen.locator("input")).to_be_enabled()
            screen.locator("input").focus()
            self.type(value)
        else:
            self.press_enter_on(screen.locator("[data-next]"))

    def do_step(self):
        def place():
            at = self.run.position  # its tab also changes, whenever a page opens
            return at.outcome, at.sitting, at.step

        before = place()
        self.act(self.step)
        eventually(lambda: self.page.wait_for_timeout(1) or place() != before)

    def go_to(self, kind, number=None):
        while not self.run.position.outcome and not (
            self.step.kind == kind and number in (None, self.step.number)
        ):
            self.do_step()
        return self

    def finish(self):
        self.go_to(None)
        expect(self.page.locator("[data-screen]")).to_have_count(0)
        self.look(self.run.position.outcome)
        return self
