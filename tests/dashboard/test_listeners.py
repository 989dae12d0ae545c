"""The Listeners tab, a listener's own page, and laboratory links."""

import html
import re

from typer.testing import CliRunner

from gesilab.cli import app as command_line
from gesilab.design import recipes
from gesilab.services.monitoring import roster
from gesilab.services.participation import places
from gesilab.store import tables
from tests.support.ears import Ears
from tests.support.server import environment
from tests.support.staff import Staff
from tests.support.studies import rows, run_jobs

LIST = "/studies/pilot/listeners"


def links(page):
    return [html.unescape(link) for link in re.findall(r"<code>(http.*?)</code>", page.text)]


def test_a_listeners_page_holds_all_that_they_did(store, study, client, staff, arrive):
    visitor = arrive(study, "alice", ears=Ears(headphones=False), age="41").go_to("headphones_intro", part=2)
    visitor.ears = Ears(pips=12)
    client.post(f"{visitor.home}/errors", json={"detail": "The context is suspended"})
    visitor.finish()
    run_jobs(store)

    text = staff.read(visitor.page)
    for expected in (
        "Recruiter ID alice",
        "UTC The text agreed to I agree.",
        "Age 41",
        "Browser testclient Sample rate 48,000 Hz",
        "Headphone attempt 1 0 of 6 right Headphone attempt 2 6 of 6 right",
        "Falling 12 12 12 12 Rising 12 12 12 12 Falling, at the end 12",
        "Words correct 60% Mean pip count 12.0 ρ 0.560",
        "The context is suspended",
    ):
        assert expected in text
    assert text.count("zzz Wrong") == 8

    sounds = re.findall(r'data-listen href="(.*?)"', staff.get(visitor.page).text)
    heard = [store.sounds.path(recipes.key(step.sound)) for step in visitor.run.path.steps if step.trial]
    assert [staff.get(html.unescape(link)).content for link in sounds] == [
        each.read_bytes() for each in heard
    ]
    assert {staff.get(f"{LIST}/{name}").status_code for name in ("LNOBODY", "%00")} == {404}


def test_excluding_frees_a_place_and_refits_and_can_be_undone(store, study, staff, arrive):
    visitor = arrive(study, "alice").finish()
    run_jobs(store)

    def judge(excluded):
        staff.post(f"{visitor.page}/judgement", excluded=excluded, note="Dog barked.").raise_for_status()
        with store.database.reading() as connection:
            return visitor.run.listener.excluded, places.taken(connection, study)

    assert judge("true") == (True, 0)
    assert rows(store, tables.jobs, kind="study_results", subject="real")[0].state == "pending"
    assert "Dog barked." in staff.read(visitor.page) and "Excluded · 1" in staff.read(LIST)
    assert [judge("false"), judge("")] == [(False, 1), (None, 1)]
    assert {staff.post(f"{visitor.page}/judgement", note=bad).status_code for bad in ("\0", "x" * 2001)} == {
        422
    }


def test_a_new_private_link_replaces_the_old_one(study, client, staff, arrive):
    visitor = arrive(study, "alice").go_to("pips")
    reply = visitor.reply()
    [link] = links(staff.post(f"{visitor.page}/link"))
    assert client.get(visitor.home).status_code == visitor.send(reply).status_code == 404
    visitor.token = link.rpartition("/")[2]
    assert client.get(link).is_success and visitor.answer().is_success
    assert visitor.token not in staff.get(visitor.page).text


def test_the_list_is_paged_filtered_and_searched(study, client, staff, arrive, monkeypatch):
    monkeypatch.setattr(roster, "PAGE", 2)
    alice, bob, young = arrive(study, "Alice"), arrive(study, "bob"), arrive(study, "young", age="9")

    def shown(user, **query):
        return re.findall(r'<tr id="(\w+)"', user.get(LIST, **query).raise_for_status().text)

    assert shown(staff) == [young.pseudonym, bob.pseudonym]
    assert (
        shown(staff, number=2)
        == shown(staff, number=99)
        == shown(staff, search="ＡＬＩＣＥ")
        == [alice.pseudonym]
    )
    assert shown(staff, group="screened_out") == [young.pseudonym]
    analyst = Staff(client.app, "analyst")
    assert shown(analyst, search="alice") == []
    assert shown(analyst, search=bob.pseudonym.lower()) == [bob.pseudonym]


def test_laboratory_links_are_the_same_on_the_dashboard_and_the_command_line(store, study, client, staff):
    made = links(staff.post("/studies/pilot/laboratory-links", participants="P01\r\n\r\n 被験者 2\r\n"))
    arguments = ["link", "pilot", "P01", "被験者 2", "--url", "http://testserver/"]
    assert CliRunner().invoke(command_line, arguments, env=environment(store.settings)).stdout.split() == made
    assert len(made) == 2 and all('value="agree"' in client.get(link).text for link in made)
    assert client.get(made[0].replace("P01", "P02")).status_code == 403
    refused = staff.post("/studies/pilot/laboratory-links", participants="P01\nno/slash")
    assert refused.status_code == 422 and "is not an ID" in refused.text and "P01" in refused.text
