"""A Settings tab that was opened before someone else's change saves only what its user changed."""

import pytest

from gesilab.services import studies
from gesilab.services.authoring import creation
from gesilab.services.monitoring import admission
from tests.authoring.test_form import FIELDS, UPLOADS, submit
from tests.support.corpus import audio, noise
from tests.support.forms import form_of
from tests.support.staff import text_of

QUESTION = {"questions.1.name": "city", "questions.1.text": "Where?", "questions.1.choices": "a\nb"}


@pytest.fixture
def open_settings(staff):
    assert submit(staff, "/new", FIELDS, **UPLOADS).status_code == 303
    return lambda: form_of(staff.get("/studies/tiny/settings"), "Save")


@pytest.fixture
def stored(empty_store):
    return lambda: studies.by_name(empty_store, "tiny").settings


def test_the_other_tabs_changes_stay(staff, open_settings, stored):
    old = open_settings()
    theirs = {
        "recruiter.refuse": "mallory\neve",
        "texts.consent": "One line.\nAnother.",
        "screening.normal_hearing": "false",
        "analysis.metrics.stoi": "false",
        "conditions.2.attenuation_db": "10",
    }
    open_settings().send(staff.client, theirs | QUESTION).raise_for_status()
    staff.post("/studies/tiny/quota", quota=7).raise_for_status()
    before, newer = stored(), open_settings()
    assert before.recruiter.refuse == ("mallory", "eve") and before.recruiter.quota == 7

    old.send(staff.client, {"title": "Mine"}).raise_for_status()
    assert stored() == before.model_copy(update={"title": "Mine"})

    staff.post("/studies/tiny/settings", questions="rows", **{"texts.consent": ""}).raise_for_status()
    newer.send(staff.client).raise_for_status()  # a browser sends line breaks otherwise than it got them
    assert (stored().title, stored().questions, stored().texts.consent) == ("Mine", (), "")


def test_a_clash_is_shown_with_what_was_typed_and_can_be_overruled(staff, open_settings, stored):
    old = open_settings()
    theirs = {"texts.consent": "Theirs", "texts.contact": "Us", "title": "Same"} | QUESTION
    open_settings().send(staff.client, theirs).raise_for_status()
    before = stored()

    mine = {"texts.consent": "Mine", "recruiter.quota": "3", "title": "Same"}
    refused = old.send(staff.client, mine | QUESTION | {"questions.1.text": "When?"})
    assert refused.status_code == 409 and stored() == before
    assert "2 problems" in text_of(refused) and "Questions: someone else changed these" in text_of(refused)
    assert "Consent: someone else changed this to “Theirs”" in text_of(refused)

    form_of(refused, "Save").send(staff.client).raise_for_status()
    now = stored()
    assert (now.texts.consent, now.texts.contact, now.recruiter.quota) == ("Mine", "Us", 3)
    assert now.questions[0].text == "When?"


def test_two_uploads_for_one_file_clash(staff, open_settings, stored):
    def upload(form, name, seed):
        return form.send(staff.client, files={"upload.masker": (name, audio(noise(seed=seed), 48_000))})

    old = open_settings()
    upload(open_settings(), "theirs.wav", 1).raise_for_status()
    refused = upload(old, "mine.wav", 2)
    assert "Masker: someone else changed this to “theirs.wav”" in text_of(refused)
    form_of(refused, "Save").send(staff.client).raise_for_status()
    assert stored().speech.masker == "mine.wav"


def test_a_change_that_comes_during_the_save_stays(staff, open_settings, stored, monkeypatch):
    revise = creation.revise

    def after_a_quota_is_set(store, study, *rest):
        admission.set_quota(store, study, 7)
        revise(store, study, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(creation, "revise", after_a_quota_is_set)
        refused = open_settings().send(staff.client, {"title": "Mine"})
    assert "Save again" in text_of(refused)
    form_of(refused, "Save").send(staff.client).raise_for_status()
    assert (stored().title, stored().recruiter.quota) == ("Mine", 7)
