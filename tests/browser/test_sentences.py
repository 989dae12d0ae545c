"""A study of sentences in two noises, in the browser."""

import pytest
from playwright.sync_api import expect

from gesilab.scoring.splitting import length_of
from gesilab.store import tables
from tests.browser.axe import violations
from tests.browser.person import Person
from tests.results.support import table
from tests.support.adaptive import render_all
from tests.support.sentences import SentenceEars, add_sentence_study
from tests.support.studies import rows

PHONE = {"width": 320, "height": 568}


@pytest.fixture
def study(store):
    render_all(store, study := add_sentence_study(store))
    return study


def test_the_export_gives_back_the_srts_of_scripted_listeners(store, study, server, new_page):
    known = [{"babble": -2.5, "steady": -5.5}, {"babble": -6, "steady": -3}]
    srts_db, sent = {}, []
    for number, each in enumerate(known):
        ears = SentenceEars(srts_db=each)
        person = Person(new_page(), store, ears).enter(f"{server.url}/s/pilot", f"person{number}").finish()
        listener = person.run.listener
        expect(person.page.locator(".code")).to_have_text(listener.completion_code)
        srts_db |= {(listener.pseudonym, condition): srt_db for condition, srt_db in each.items()}
        sent += ears.sent.values()
    assert list(table(store, study, "trials").n_correct) == sent and 0 in sent
    found = table(store, study, "srt").set_index(["listener", "condition"]).srt_db
    assert dict(found) == pytest.approx(srts_db, abs=1)


def test_the_screen_tells_the_listener_why_it_does_not_take_an_answer(store, study, visitor, new_page):
    page = new_page(viewport=PHONE)
    page.add_init_script("window.hurry = 2")
    person = Person(page, store).take_over(visitor.begin().go_to("practice"))
    field, nothing = page.locator("#answer"), page.get_by_role("button", name="I understood nothing")
    problem, sentence = page.locator(".problems .error:visible"), study.materials.words[-1].text
    limit = visitor.view["steps"][0]["answer_limit"]

    person.hear_word(person.step)
    nothing.dispatch_event("click")
    expect(problem).to_contain_text("listen to the end")
    person.type("?")
    expect(problem).to_contain_text("type the words that you caught")
    field.fill("a," * (limit + 1))
    page.keyboard.press("Enter")
    expect(problem).to_contain_text("much longer than the sentence")
    nothing.click()
    expect(problem).to_contain_text("You have typed something")
    assert violations(page) == [] and page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    field.fill("a," * limit)
    page.keyboard.insert_text("\n")  # as a phone's keyboard may send Enter
    expect(page.locator(".feedback:visible")).to_contain_text(f"The sentence was: “{sentence}”")
    assert violations(page) == []
    assert [each.value for each in rows(store, tables.responses, kind="practice")] == ["a," * limit]

    texts = ["don´t d'y ʼn dogs´", "ｘ-ray 1,000 ½", "ol\u00add ca\u0301fe 😀_a", "ｶﾞｯｺｰ、は゛ん〜 𠮷"]
    count = """async ([texts, unit]) => {
      const { lengthOf } = await import("/static/listener/modes/sentence.js");
      return texts.map((text) => lengthOf(text, unit));
    }"""
    for unit, language in (("word", "en"), ("character", "ja")):
        assert page.evaluate(count, [texts, unit]) == [length_of(text, language) for text in texts]
