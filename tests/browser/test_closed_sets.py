"""Closed sets in the browser: a rhyme test from link to code, and each kind of screen."""

import pytest
from playwright.sync_api import expect

from gesilab.store.tables import responses
from tests.browser.axe import violations
from tests.browser.chooser import PHONE, Chooser
from tests.results.support import table
from tests.support.adaptive import render_all
from tests.support.closed_sets import GuessingEars, add_listed_study, add_rhyme_test
from tests.support.server import eventually
from tests.support.studies import rows

MATRIX = [
    "Peter Kathy Lucy Alan Rachel Barry Steven Thomas Hannah Nina",
    "got sees bought gives sold likes has kept wins wants",
    "three nine five eight four six two ten twelve some",
    "large small old dark thin green cheap pink red big",
    "desks chairs shoes toys spoons mugs ships rings tins beds",
]
AWKWARD = '<!--x|=1+1|say "a"|ice cream'


def test_a_rhyme_test_gives_back_its_listeners_srts(store, server, new_page):
    design = {"snrs_db": [-12, -8, -4, 0], "words_per_cell": 6, "block_size": 24, "practice_words": 1}
    render_all(store, study := add_rhyme_test(store, design))
    true_db = {}
    for name, srt_db, options in [("keyboard", -9.0, {}), ("touch", -3.0, PHONE)]:
        person = Chooser(page := new_page(**options), store, GuessingEars(srts_db={"plain": srt_db}))
        person.touch = bool(options)
        listener = person.enter(f"{server.url}/s/pilot?id={name}").finish().run.listener
        expect(page.locator(".code")).to_have_text(listener.completion_code)
        true_db[listener.pseudonym] = srt_db

    srts = table(store, study, "srt").set_index("listener")
    assert srts.srt_db.to_dict() == pytest.approx(true_db, abs=1.5)


def test_each_kind_of_screen_fits_a_small_phone_and_sends_what_was_picked(
    store, server, visitor, new_page, tmp_path
):
    items = [
        ["Kathy sees nine small chairs", *(column.replace(" ", "|") for column in MATRIX)],
        ["058", "0|1|2|3|4|5|6|8|9"],
        ["<!--x", AWKWARD],
        ["=1+1 <!--x", AWKWARD, AWKWARD],
    ]
    design = {"snrs_db": [0, 6], "words_per_cell": 2, "block_size": 4, "practice_words": 0}
    render_all(store, add_listed_study(store, tmp_path, items, design))
    page, picked = new_page(**PHONE), {}
    person = Chooser(page, store).take_over(visitor.begin().go_to("word"))
    while not person.run.position.outcome:
        step, before = person.step, person.run.position.step
        person.hear_out(step)
        places = person.run.study.materials.words[step.trial.word].places
        picked[step.trial.word] = [place.choices[-1] for place in places]
        person.touch = len(places) > 2
        person.choose(picked[step.trial.word])
        assert violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        expect(page.locator("form:visible")).to_be_in_viewport(ratio=0.99)
        person.confirm()
        eventually(lambda before=before: (at := person.run.position).outcome or at.step != before)

    given = {each.value for each in rows(store, responses, kind="word")}
    assert given == {"Thomas wins two thin toys", "9 9 9", 'say "a"', '"say ""a""" "say ""a"""'}


def test_digits_can_be_corrected_and_nothing_counts_before_the_sound_has_ended(
    store, server, visitor, new_page, tmp_path
):
    items = [[text, "0|1|2|3|4|5|6|8|9"] for text in ("058", "914", "362", "425")]
    design = {"snrs_db": [0, 6], "words_per_cell": 2, "block_size": 4, "practice_words": 0}
    render_all(store, add_listed_study(store, tmp_path, items, design))
    page = new_page()
    person = Chooser(page, store).take_over(visitor.begin().go_to("word"))
    entered, keyboard = page.locator(".keypad output"), page.keyboard

    person.hear_out(person.step)
    for key in ["1", "7", "x", "2", "Enter"]:  # 7 is no choice
        keyboard.press(key)
    expect(page.get_by_text("Please complete your answer")).to_be_visible()
    for key in ["Backspace", "5", "6", "8"]:
        keyboard.press(key)
    expect(entered).to_have_text("156")
    page.evaluate("hurry = 0.5")
    keyboard.down("Enter")
    expect(entered).to_have_text("")

    keyboard.down("3")
    page.locator('.keypad [value="4"]').click(force=True)
    person.next_button.click(force=True)
    expect(person.next_button).to_be_disabled()
    person.hear_out(person.step)
    keyboard.down("3")  # both keys are still held, and so repeat
    keyboard.down("Enter")
    expect(entered).to_have_text("")
    expect(page.get_by_text("Please complete your answer")).to_be_hidden()
    keyboard.up("3")
    keyboard.up("Enter")

    page.reload()
    person.carry_on().hear_out(person.step)
    page.context.set_offline(True)
    person.choose("090")
    person.confirm()
    expect(page.locator("#status")).to_contain_text("waiting to be sent: 1", use_inner_text=True)
    page.context.set_offline(False)
    eventually(lambda: len(rows(store, responses, kind="word")) == 2)
    assert [(each.value, each.plays) for each in rows(store, responses, kind="word")] == [
        ("1 5 6", 1),
        ("0 9 0", 2),
    ]
