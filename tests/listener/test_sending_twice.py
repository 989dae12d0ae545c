"""A listener's forms after a double click, a reload, or from a second tab."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from sqlalchemy import update

from gesilab.services import studies
from gesilab.services.participation import enrolment
from gesilab.store import tables
from tests.support.studies import rows
from tests.support.visitor import HTML, Visitor, hidden_fields


def consent_form(client, name, choice):
    return hidden_fields(client.get(f"/s/pilot?id={name}")) | {"choice": choice}


def at_once(client, address, form):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda _: client.post(address, data=form, headers=HTML), range(4)))


def test_a_decliner_is_counted_once(client, store, study):
    for name in ("alice", "alice", "bob"):  # she opens the link again, and he uses the same device
        pages = at_once(client, f"/s/pilot?id={name}", consent_form(client, name, "decline"))
        assert all("Nothing about you has been stored" in page.text for page in pages)
    assert rows(store, tables.studies)[0].declined == 2


def test_declining_after_agreeing_offers_erasure_and_claims_nothing(client, store, study):
    form = consent_form(client, "alice", "agree")
    client.post("/s/pilot?id=alice", data=form)
    page = client.post("/s/pilot?id=alice", data=form | {"choice": "decline"})
    assert page.url.path == f"/r/{form['token']}/stop"
    assert "You have already agreed" in page.text

    client.cookies.clear()
    other_browser = form | {"choice": "decline", "token": enrolment.new_token()}
    assert "already started" in client.post("/s/pilot?id=alice", data=other_browser, headers=HTML).text
    assert rows(store, tables.studies)[0].declined == 0


def test_agreeing_again_finds_the_run_even_if_the_text_has_changed(client, store, study):
    form = consent_form(client, "alice", "agree")
    assert {page.url.path for page in at_once(client, "/s/pilot?id=alice", form)} == {f"/r/{form['token']}"}
    texts = study.settings.texts.model_copy(update={"consent": "New."})
    with store.database.writing() as connection:
        studies.revise(
            connection, replace(study, settings=study.settings.model_copy(update={"texts": texts}))
        )
    assert client.post("/s/pilot?id=alice", data=form).url.path == f"/r/{form['token']}"


def test_the_address_of_a_refused_questionnaire_leads_back_to_it(client, store, study):
    visitor = Visitor(client, store)
    visitor.consent()
    refused = visitor.answer_questions(age="abc")
    assert refused.status_code == 422
    assert "A few questions" in client.get(refused.url).raise_for_status().text


def test_withdrawing_twice_says_twice_that_the_data_is_erased(client, store, study):
    visitor = Visitor(client, store).begin()
    form = hidden_fields(client.get(f"{visitor.home}/stop")) | {"confirm": "erase"}
    assert all("has been erased" in page.text for page in at_once(client, f"{visitor.home}/withdraw", form))
    assert rows(store, tables.studies)[0].withdrawn == 1


def test_withdrawing_by_a_replaced_link_does_not_claim_to_have_erased(client, store, study):
    visitor = Visitor(client, store).begin()
    form = hidden_fields(client.get(f"{visitor.home}/stop")) | {"confirm": "erase"}
    with store.database.writing() as connection:
        connection.execute(update(tables.listeners).values(token=enrolment.new_token()))
    assert "no longer works" in client.post(f"{visitor.home}/withdraw", data=form, headers=HTML).text
    assert rows(store, tables.listeners)
