"""The quick test, which has no tone pips."""

from playwright.sync_api import expect

from gesilab.design.duration import expected_minutes
from gesilab.design.editing.presets import PRESETS
from tests.browser.person import Person
from tests.support.studies import SMALL, add_study


def test_the_quick_preset_takes_five_minutes():
    assert expected_minutes(PRESETS["quick"].settings("quick")) == 5


def test_the_last_word_ends_the_run(store, visitor, new_page):
    add_study(store, design=SMALL | {"tone_pips": False})
    person = Person(page := new_page(), store).take_over(visitor.begin().go_to("word", number=5, part=4))
    expect(page.locator(".stages li")).to_have_text(["Questions", "Set-up", "Words", "Finish"])

    person.finish()

    expect(page.locator("#completion-code")).to_have_text(person.run.listener.completion_code)
