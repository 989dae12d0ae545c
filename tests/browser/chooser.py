"""A listener who takes a closed-set test at a Playwright page."""

from playwright.sync_api import expect

from tests.browser.person import Person

PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True}
_TEXTS = "group => [...group.querySelectorAll('.pick span')].map((each) => each.textContent)"


class Chooser(Person):
    """Answers by keyboard, or by `touch` on a page that has it. It finds each choice by its text."""

    touch = False

    @property
    def next_button(self):
        return self.page.locator("[data-confirm]")

    def hear_out(self, step):
        """Wait until this item has played, and can be answered."""
        self.hear_word(step)
        expect(self.next_button).to_be_enabled()

    def choose(self, chosen):
        for place, choice in enumerate(chosen):
            if self.page.locator(".keypad").count():
                self._press(choice, self.page.locator(f'.keypad [value="{choice}"]'))
            else:
                self._pick(self.page.locator("[data-picker] > fieldset").nth(place), choice)

    def confirm(self):
        self._press("Enter", self.next_button)

    def act(self, step):
        if not step.trial:
            return super().act(step)
        study = self.run.study
        self.hear_out(step)
        self.choose(study.answer_key.chosen(step.trial.word, self.ears.answer(study, step)))
        self.look(step.kind)
        self.confirm()
        if step.kind == "practice":
            expect(self.page.locator(".feedback:visible")).to_be_visible()
            expect(self.next_button).to_be_enabled()
            self.look("feedback")
            self.confirm()
        return None

    def _pick(self, group, choice):
        position = group.evaluate(_TEXTS).index(choice)
        if self.touch or group.locator("kbd:not([hidden])").count():
            self._press(str(position + 1), group.locator("label").nth(position))
        else:
            for key in ["Tab", "Space", *["ArrowDown"] * position]:
                self.page.keyboard.press(key)

    def _press(self, key, control):
        return control.tap() if self.touch else self.page.keyboard.press(key)
