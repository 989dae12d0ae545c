import re

import pytest
from babel.messages.pofile import read_po

from gesilab.web.pages import LANGUAGES, LOCALE
from scripts.update_catalogue import messages
from tests.support.studies import add_study
from tests.support.visitor import HTML, Visitor


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_catalogue_translates_every_message_with_its_placeholders(language):
    def placeholders(text):
        return sorted(re.findall(r"%\(\w+\)s|\{\w+\}", text))

    with (LOCALE / f"{language}.po").open("rb") as file:
        translated = {message.id: message.string for message in read_po(file) if message.id}
    assert translated.keys() == {message.id for message in messages() if message.id}
    for english, text in translated.items():
        assert text
        assert placeholders(text) == placeholders(english)


def test_no_english_is_left_on_a_japanese_studys_pages(client, store):
    add_study(store, language="ja", recruiter={"quota": 1})
    visitor = Visitor(client, store)
    pages = [
        client.get("/s/pilot"),
        client.get("/s/pilot?id=x"),
        visitor.consent(),
        visitor.answer_questions(),
    ]
    pages += [client.get(f"{visitor.home}/stop"), client.get("/s/pilot?id=late", headers=HTML)]
    visitor.open()
    pages += [client.get(visitor.finish().home), client.post("/s/pilot", data={"choice": "decline"})]
    for page in pages:
        assert '<html lang="ja">' in page.text
        text = re.sub(r"<code.*?</code>|<[^>]+>|&#\w+;", " ", page.text)
        assert set(re.findall(r"[A-Za-z]{3,}", text)) <= {"Enter", "JavaScript"}


@pytest.mark.parametrize(
    ("masker", "noise"), [(None, "among other voices"), ("speech-shaped", "in background")]
)
def test_a_study_of_words_speaks_of_words_and_of_its_own_noise(client, store, masker, noise):
    add_study(store, speech={"masker": masker})
    visitor = Visitor(client, store)
    visitor.consent()
    page = visitor.answer_questions().text
    assert f"Each word plays once, {noise}" in page
    assert "The next word plays" in page and "That was the last word" in page
