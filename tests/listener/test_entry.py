"""From a link to consent, for each recruiter."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest
from markupsafe import escape

from gesilab.services import studies
from gesilab.services.participation import enrolment
from gesilab.store import tables
from tests.support.recruiters import PROLIFIC, SONA
from tests.support.studies import add_study, pass_minutes, rows
from tests.support.visitor import HTML, Visitor, hidden_fields

PID = {"PROLIFIC_PID": "5f3c1a2b4d5e6f7a8b9c0d1e", "STUDY_ID": "st1", "SESSION_ID": "se1"}


def refusal(response):
    return response.status_code, response.json()["error"]


def test_a_link_preview_creates_no_listener(client, store, study):
    assert "Before you begin" in client.get("/s/pilot?id=alice").text
    assert not rows(store, tables.listeners)


def test_consent_is_stored_with_its_text_and_time(client, store):
    add_study(store, texts={"consent": "I <b>agree</b> to listen."})
    assert "I &lt;b&gt;agree&lt;/b&gt; to listen." in client.get("/s/pilot?id=alice").text
    Visitor(client, store).consent(id="alice")
    [listener] = rows(store, tables.listeners)
    assert listener.consent_text == "I <b>agree</b> to listen."
    assert listener.consented_at > 1.7e9


def test_consent_to_a_text_that_has_since_changed_is_refused(client, store, study):
    form = hidden_fields(client.get("/s/pilot?id=alice")) | {"choice": "agree", "text": "older"}
    assert refusal(client.post("/s/pilot?id=alice", data=form)) == (409, "consent_changed")


def test_declining_stores_only_a_count(client, store):
    add_study(store, recruiter=PROLIFIC)
    page = client.post("/s/pilot", params=PID, data={"choice": "decline"})
    assert "https://app.prolific.com/submissions/complete?cc=NO3" in page.text
    assert not rows(store, tables.listeners)
    assert rows(store, tables.studies)[0].declined == 1


def test_a_second_click_or_a_lost_reply_finds_the_same_run(client, store, study):
    form = hidden_fields(client.get("/s/pilot?id=alice")) | {"choice": "agree"}
    first, second = (client.post("/s/pilot?id=alice", data=form) for _ in range(2))
    assert first.url == second.url == client.get("/s/pilot?id=alice").url
    assert len(rows(store, tables.listeners)) == 1


def test_an_id_alone_does_not_take_over_a_run(client, store, study):
    alice = Visitor(client, store).begin(id="Alice_1")
    client.cookies.clear()
    page = client.get("/s/pilot", params={"id": " ＡＬＩＣＥ＿１ "}, headers=HTML)
    assert page.status_code == 409
    assert "already started" in page.text
    assert alice.token not in page.text
    client.get(alice.home)  # the private link restores the cookie
    assert client.get("/s/pilot?id=alice_1").url.path == alice.home


@pytest.mark.parametrize(
    "name", ["山田_太郎-1", "ｙａｍａｄａ", "a.b@example.org", "राहुल", "สมศักดิ์", "O'Brien", "علی\u200cرضا"]
)
def test_user_names_may_hold_what_recruiters_allow(client, store, study, name):
    assert Visitor(client, store).begin(id=name).run.listener.recruiter_id == name


@pytest.mark.parametrize("name", ["<script>", "a\0b", "a\nb", "x" * 65, "=1+1"])
def test_what_is_no_id_is_asked_for_again(client, study, name):
    page = client.get("/s/pilot", params={"id": name})
    assert page.status_code == 422
    assert "does not look like an ID" in page.text
    assert f'value="{escape(name[:64])}"' in page.text


def test_a_phones_apostrophe_is_the_same_as_a_keyboards(client, store, study):
    visitor = Visitor(client, store).begin(id="O'Brien")
    assert client.get("/s/pilot", params={"id": "o’brien"}).url.path == visitor.home


def test_prolific_listeners_leave_with_the_code_of_their_outcome(client, store):
    add_study(store, recruiter=PROLIFIC)
    finisher = Visitor(client, store).begin(**PID)
    assert "DONE1" not in client.get(finisher.home).text + client.get(f"{finisher.home}/stop").text
    finisher.finish()
    assert "https://app.prolific.com/submissions/complete?cc=DONE1" in client.get(finisher.home).text
    assert finisher.run.listener.recruiter_details == {"STUDY_ID": "st1", "SESSION_ID": "se1"}

    minor = Visitor(client, store)
    minor.consent(PROLIFIC_PID="another")
    page = minor.answer_questions(age="17").text
    assert "cc=OUT2" in page
    assert "DONE1" not in page


@pytest.mark.parametrize(
    ("recruiter", "query"),
    [(PROLIFIC, "PROLIFIC_PID={{%25PROLIFIC_PID%25}}"), (SONA, "survey_code=%SURVEY_CODE%"), (SONA, "")],
)
def test_a_link_that_the_recruiter_did_not_fill_in_is_an_error(client, store, recruiter, query):
    add_study(store, recruiter=recruiter)
    assert refusal(client.get(f"/s/pilot?{query}")) == (422, "bad_link")


def test_the_sona_credit_link_is_revealed_only_at_the_end(client, store):
    add_study(store, recruiter=SONA)
    student = Visitor(client, store).begin(survey_code="4711")
    assert "hush" not in client.get(student.home).text + client.get("/s/pilot?survey_code=1").text
    student.finish()
    assert "credit.aspx?credit_token=hush&amp;survey_code=4711" in unquote(client.get(student.home).text)


def test_a_laboratory_link_is_personal_and_calibrates(client, store):
    study = add_study(store, recruiter={"kind": "laboratory"})
    link = enrolment.laboratory_query(store, study, "P01")
    for forged in ({}, {"id": "P01"}, link | {"id": "P02"}, link | {"key": "é"}):
        assert refusal(client.get("/s/pilot", params=forged)) == (403, "bad_link")
    consent = client.get("/s/pilot", params=link).text
    assert "The experimenter sets the volume" in consent and "You set the volume" not in consent
    participant = Visitor(client, store).begin(**link)
    assert participant.step.kind == "calibration"
    assert participant.answer(value="120").status_code == 422
    participant.answer(value="63.5")
    client.cookies.clear()
    assert client.get("/s/pilot", params=link).url.path == participant.home
    assert "completion-code" not in client.get(participant.finish().home).text
    assert rows(store, tables.responses, kind="calibration")[0].value == "63.5"


def test_lists_of_ids_and_earlier_studies_decide_who_may_enter(client, store):
    add_study(store, "earlier")
    Visitor(client, store).consent("earlier", id="Carol")
    add_study(
        store,
        recruiter={"admit": ["ALICE", "bob", "carol"], "refuse": ["Bob"], "not_from_studies": ["earlier"]},
    )
    codes = {
        name: client.get("/s/pilot", params={"id": name}).status_code
        for name in ("alice", "bob", "carol", "dan")
    }
    assert codes == {"alice": 200, "bob": 403, "carol": 403, "dan": 403}


@pytest.mark.parametrize(("state", "words"), [("paused", "is paused"), ("closed", "has closed")])
def test_a_study_that_is_not_open_lets_those_under_way_finish(client, store, study, state, words):
    under_way = Visitor(client, store).begin()
    studies.set_state(store, study, state)
    assert words in client.get("/s/pilot?id=late", headers=HTML).text
    assert under_way.finish().run.position.outcome == "completed"


def test_a_rush_never_exceeds_the_quota(client, store):
    add_study(store, recruiter={"quota": 5})
    text = hidden_fields(client.get("/s/pilot?id=x"))["text"]

    def agree(number):
        form = {"choice": "agree", "text": text, "token": enrolment.new_token()}
        return client.post(f"/s/pilot?id=u{number}", data=form, follow_redirects=False).status_code

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(agree, range(40))) == [303] * 5 + [409] * 35
    assert "This study is full" in client.get("/s/pilot?id=late", headers=HTML).text


def test_an_idle_listeners_place_goes_to_someone_else(client, store):
    add_study(store, recruiter={"quota": 1})
    idle = Visitor(client, store).begin().go_to("word")
    pass_minutes(store, idle.token, 59)
    assert refusal(client.get("/s/pilot?id=next")) == (409, "full")
    pass_minutes(store, idle.token, 2)
    assert Visitor(client, store).begin().go_to("word").run.position.slot == idle.run.position.slot
    assert refusal(idle.open()) == (409, "full")


def test_whoever_has_given_every_word_keeps_their_place(client, store):
    add_study(store, recruiter={"quota": 1})
    pass_minutes(store, Visitor(client, store).begin().go_to("closing_pips").token, 61)
    assert refusal(client.get("/s/pilot?id=next")) == (409, "full")


def test_a_classroom_behind_one_address_is_not_locked_out(client, store, study):
    assert all(Visitor(client, store).consent().is_success for _ in range(60))


def test_an_unknown_study_or_link_is_said_so(client):
    assert refusal(client.get("/s/nothing")) == refusal(client.get("/s/a%00b")) == (404, "no_study")
    assert "There is no such study" in client.get("/s/nothing", headers=HTML).text
    assert refusal(client.get(f"/r/{'x' * 32}")) == refusal(client.get("/r/%00")) == (404, "no_run")
