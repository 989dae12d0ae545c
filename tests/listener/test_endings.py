"""Every ending tells the listener how to get back to their recruiter, and whom to ask."""

import pytest
from alembic.script import ScriptDirectory

from gesilab.design.editing import study_file
from gesilab.design.editing.validation import InvalidSettings
from gesilab.services import studies
from gesilab.services.participation import enrolment
from gesilab.store import tables
from gesilab.store.migrations import alembic_config
from tests.support.recruiters import CONNECT, PROLIFIC, SONA
from tests.support.studies import add_study, pass_minutes, rows
from tests.support.visitor import HTML, Visitor, hidden_fields


@pytest.mark.parametrize(
    ("recruiter", "way_back", "whom_to_ask"),
    [
        ({"kind": "prolific", "completed_code": "DONE1"}, "return your submission", "message on Prolific"),
        (SONA, "go back to SONA", "page in SONA"),
        ({"kind": "code"}, "cancel the task there", "ask the researchers through the site"),
        ({"kind": "laboratory"}, "tell the experimenter", "ask the experimenter"),
    ],
)
def test_whoever_leaves_without_a_code_is_told_what_to_do(client, store, recruiter, way_back, whom_to_ask):
    study = add_study(store, recruiter=recruiter | {"refuse": ["unwanted"]})

    def query(name):
        if recruiter["kind"] == "laboratory":
            return enrolment.laboratory_query(store, study, name)
        return {study.settings.recruiter.link_parameter: name}

    minor, leaver = Visitor(client, store), Visitor(client, store).begin(**query("leaver"))
    minor.consent(**query("minor"))
    pages = {
        "screened out": minor.answer_questions(age="17"),
        "stuck in the run": client.get(leaver.home),
        "withdrawn": client.post(f"{leaver.home}/withdraw", data={"confirm": "erase"}),
        "declined": client.post("/s/pilot", params=query("decliner"), data={"choice": "decline"}),
        "refused": client.get("/s/pilot", params=query("unwanted"), headers=HTML),
    }
    for state in ("paused", "closed"):
        studies.set_state(store, study, state)
        pages[state] = client.get("/s/pilot", params=query("late"), headers=HTML)
    for ending, page in pages.items():
        assert way_back in page.text, ending
        assert whom_to_ask in page.text, ending
        assert "DONE1" not in page.text and "hush" not in page.text, ending


def test_who_gave_every_word_is_not_told_to_give_up_their_pay(client, store):
    add_study(store, recruiter={"quota": 1})
    visitor = Visitor(client, store).begin().go_to("closing_pips")
    page = client.get(f"{visitor.home}/stop").text
    assert "Do not cancel" in page and "cancel the task" not in page and "your place may go" not in page
    visitor.device = "0" * 32  # another browser, as the page advises
    assert visitor.open().json()["state"] == "ended"


def test_the_studys_own_contact_is_on_every_ending(client, store):
    add_study(store, texts={"contact": "Write to <the lab>."})
    finisher = Visitor(client, store).begin().finish()
    pages = [client.get(finisher.home), client.post("/s/pilot?id=x", data={"choice": "decline"})]
    pages.append(client.post(f"{finisher.home}/withdraw", data={"confirm": "erase"}))
    assert all("Write to &lt;the lab&gt;." in page.text for page in pages)


@pytest.mark.parametrize("recruiter", [PROLIFIC, CONNECT])
def test_each_outcome_shows_its_own_fixed_code_and_no_other(client, store, recruiter):
    parameter = add_study(store, recruiter=recruiter).settings.recruiter.link_parameter
    finisher, minor = Visitor(client, store).begin(**{parameter: "finisher"}), Visitor(client, store)
    minor.consent(**{parameter: "minor"})
    pages = {
        None: client.get(finisher.home),
        "DONE1": client.get(finisher.finish().home),
        "OUT2": minor.answer_questions(age="17"),
        "NO3": client.post("/s/pilot", params={parameter: "decliner"}, data={"choice": "decline"}),
    }
    codes = ["DONE1", "OUT2", "NO3", finisher.run.listener.completion_code]
    for code, page in pages.items():
        assert [each for each in codes if each in page.text] == ([code] if code else [])
        assert not code or f">{code}</code>" in page.text


def test_the_upgrade_keeps_a_leftover_prolific_code_from_replacing_personal_codes(client, store):
    add_study(store, recruiter=PROLIFIC | {"kind": "code"})
    prolific = add_study(store, "prolific", recruiter=PROLIFIC)
    with store.database.writing() as connection:
        migration = ScriptDirectory.from_config(alembic_config(connection)).get_revision("0007").module
        migration.clear_unused_codes(connection)
    finisher = Visitor(client, store).begin().finish()
    assert finisher.run.listener.completion_code in client.get(finisher.home).text
    assert studies.by_name(store, "prolific").settings == prolific.settings


def test_a_new_prolific_study_needs_the_codes_of_its_gates(tmp_path):
    def missing(more=""):
        text = f'name = "a"\n[recruiter]\nkind = "prolific"\ncompleted_code = "C1"\n{more}'
        (tmp_path / "study.toml").write_text(text)
        with pytest.raises(InvalidSettings) as raised:
            study_file.read(tmp_path)
        return set(raised.value.faults)

    assert missing() == {"recruiter.screened_out_code", "recruiter.no_consent_code"}
    no_gates = 'headphones = "record"\nminimum_age = 0\nnormal_hearing = false\nfirst_language = false'
    assert missing(f"[screening]\n{no_gates}") == {"recruiter.no_consent_code"}


def test_the_quota_never_turns_away_prolifics_replacement(client, store):
    """Prolific also refills the place of someone who timed out or returned after finishing."""
    add_study(store, recruiter=PROLIFIC | {"quota": 1})
    returned = Visitor(client, store).begin(PROLIFIC_PID="returned")
    Visitor(client, store).begin(PROLIFIC_PID="timed-out").finish()
    Visitor(client, store).begin(PROLIFIC_PID="replacement")
    assert "your place may go" not in client.get(f"{returned.home}/stop").text
    pass_minutes(store, returned.token, 61)
    assert returned.open().is_success


@pytest.mark.parametrize("state", ["open", "paused", "closed"])
def test_who_holds_a_place_can_say_so_when_newcomers_are_turned_away(client, store, state):
    study = add_study(store, recruiter={"quota": 1})
    alice = Visitor(client, store).begin(id="alice")
    studies.set_state(store, study, state)
    assert client.get("/s/pilot?id=alice").url.path == alice.home
    client.cookies.clear()
    page = client.get("/s/pilot", headers=HTML)
    assert page.status_code == 409
    to_holders, to_newcomers = page.text.split("If you have not started")
    assert '<input id="id" name="id"' in to_holders
    assert "cancel the task" in to_newcomers and "cancel the task" not in to_holders
    holder = client.get("/s/pilot?id=alice", headers=HTML).text
    assert "can send you a new link" in holder and "cancel the task" not in holder
    assert "<input" not in client.get("/s/pilot?id=newcomer", headers=HTML).text


def test_people_who_share_a_device_each_keep_their_own_run(client, store, study):
    alice = Visitor(client, store).begin(id="alice")
    forms = {name: hidden_fields(client.get(f"/s/pilot?id={name}")) for name in ("bob", "carol")}
    for name, form in forms.items():
        client.post(f"/s/pilot?id={name}", data=form | {"choice": "agree"}).raise_for_status()
    assert "Your user name" in client.get("/s/pilot").text
    client.post(f"/r/{forms['carol']['token']}/withdraw", data={"confirm": "erase"})
    assert client.get("/s/pilot?id=ALICE").url.path == alice.home
    assert client.get("/s/pilot?id=bob").url.path == f"/r/{forms['bob']['token']}"
    assert {cookie.value for cookie in client.cookies.jar} == {
        each.token for each in rows(store, tables.listeners)
    }


def test_the_cookie_of_the_first_release_still_leads_to_its_run(client, store, study):
    alice = Visitor(client, store).begin(id="alice")
    client.cookies.clear()
    client.cookies.set("gesilab_run", alice.token)
    assert hidden_fields(client.get("/s/pilot?id=bob"))["token"] != alice.token
    assert client.get("/s/pilot?id=alice").url.path == alice.home
