"""The list of studies, and a study's Overview."""

import html
import re

import pytest
from sqlalchemy import update

from gesilab.services import studies
from gesilab.services.jobs import queue
from gesilab.services.monitoring import overview
from gesilab.store import tables
from tests.support.ears import Ears
from tests.support.studies import add_study, next_job, pass_minutes, rows, run_jobs

HOME = "/studies/pilot"


def state(store):
    return rows(store, tables.studies)[0].state


def test_it_shows_where_listeners_are_and_counts_only_real_ones(store, study, client, staff, arrive):
    flagged = arrive(study, "flagged", ears=Ears(pips=7)).finish()
    arrive(study, "listening").go_to("word", number=2, part=2)
    gone = arrive(study, "gone").go_to("pips")
    client.post(f"{gone.home}/errors", json={"detail": "Decoding failed"})
    pass_minutes(store, gone.token, 61)
    arrive(study, "young", age="12")
    client.post(f"{arrive(study, 'withdrawn').home}/withdraw", data={"confirm": "erase"})
    for token in ("one form", "another"):
        client.post("/s/pilot", data={"choice": "decline", "token": token})
    arrive(study, "simulated", "simulated").go_to("pips")
    preview = arrive(study, "preview", "preview")
    client.post(f"{preview.home}/errors", json={"detail": "Only in a preview"})
    run_jobs(store)

    crowd = overview.crowd(store, study, "real")
    assert [stage for stage in crowd.stages if any(stage[1:])] == [("Tone pips", 0, 1), ("Words 6–10", 1, 0)]
    assert crowd.slots == [1, 1] + [0] * 18
    text = staff.read(HOME)
    assert "Finished 1 Under way 1 Dropped out 1 Screened out 1 Excluded 0 Declined 2 Withdrew 1" in text
    assert "2 places taken" in text and "18 more listeners to balance" in text
    assert f"Few pips 1 {flagged.pseudonym} : Heard 7 pips on average, under 9" in text
    assert "Under the minimum age 1" in text and "Decoding failed 1" in text and "preview" not in text
    simulated = staff.read(HOME, cohort="simulated")
    assert (
        "These listeners are simulated" in simulated and "Finished 0 Under way 1 Dropped out 0" in simulated
    )
    assert "1 simulated listener, not counted 1 1 1 1" in staff.read("/")
    assert staff.get(HOME, cohort="preview").status_code == 422
    assert staff.get(preview.page).status_code == 404
    assert preview.pseudonym not in staff.read(f"{HOME}/listeners")


@pytest.mark.parametrize(
    ("recruiter", "query"),
    [
        ({"kind": "code"}, ""),
        ({"kind": "sona", "credit_url": "https://sona.example/credit"}, "?survey_code=%SURVEY_CODE%"),
        (
            {"kind": "prolific", "completed_code": "C0DE"},
            "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        ),
    ],
)
def test_the_link_is_ready_for_the_recruiter(store, staff, recruiter, query):
    add_study(store, recruiter=recruiter)
    link = re.search(r"<code>(http.*?)</code>", staff.get(HOME).text)[1]
    assert html.unescape(link) == f"http://testserver/s/pilot{query}"


def test_state_and_quota_decide_who_gets_in(store, study, client, staff, arrive):
    def entry():
        page = client.get("/s/pilot", params={"id": "newcomer"})
        return "welcome" if page.is_success else page.json()["error"]

    for chosen, expected in (("paused", "paused"), ("closed", "closed"), ("open", "welcome")):
        staff.post(f"{HOME}/state", state=chosen)
        assert entry() == expected
    arrive(study, "first")
    staff.post(f"{HOME}/quota", quota="1")
    assert entry() == "full" and "1 of 1 place taken" in staff.read(HOME)
    assert {staff.post(f"{HOME}/quota", quota=bad).status_code for bad in ("0", "many", "1.5")} == {422}
    assert staff.post(f"{HOME}/state", state="ajar").status_code == 422
    staff.post(f"{HOME}/quota", quota="")
    assert entry() == "welcome"


def test_with_prolific_the_overview_always_says_that_the_quota_is_no_limit(store, staff):
    study = add_study(store, recruiter={"kind": "prolific", "completed_code": "C0DE", "quota": 1})
    for chosen in ("open", "paused", "closed"):
        studies.set_state(store, study, chosen)
        assert "turns nobody away" in staff.read(HOME)


def test_a_study_that_awaits_an_upload_cannot_be_opened(store, staff):
    conditions = [{"name": "unprocessed"}, {"name": "enhanced", "external": True}]
    studies.set_state(store, add_study(store, conditions=conditions), "paused")
    assert "The sounds of enhanced have not been uploaded" in staff.read(HOME)
    assert (staff.post(f"{HOME}/state", state="open").status_code, state(store)) == (409, "paused")


def test_failing_jobs_are_shown_and_can_be_retried(store, study, staff):
    studies.set_state(store, study, "paused")
    assert "No worker alive" in staff.read(HOME) and "0% of the sounds are rendered" in staff.read(HOME)
    queue.keep_alive(store, "worker", [])
    queue.fail(store, next_job(store, "worker"), OSError(28, "No space left"))
    with store.database.writing() as connection:
        for kind, error in (("practice_word", "cat.flac would clip"), ("study_results", "Singular matrix")):
            connection.execute(update(tables.jobs).filter_by(kind=kind).values(state="failed", error=error))
    text = staff.read(HOME)
    assert "1 worker alive" in text and "Common sounds 1 Trying again [Errno 28] No space left" in text
    assert "Practice word 2 Stopped cat.flac would clip" in text and "Stopped Singular matrix" in text
    assert (staff.post(f"{HOME}/state", state="open").status_code, state(store)) == (409, "paused")

    staff.post(f"{HOME}/retry")
    with store.database.writing() as connection:
        connection.execute(update(tables.jobs).values(not_before=0))
    run_jobs(store)
    staff.post(f"{HOME}/state", state="open")
    text = staff.read(HOME)
    assert "All sounds are rendered" in text and "Jobs that fail" not in text and state(store) == "open"
