"""Every form is safe to send twice, and says what it did."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from gesilab.auditory.hearing import Hearing
from gesilab.services import accounts, offload, receipts, studies
from gesilab.services.audiograms import changes
from gesilab.services.authoring import creation
from gesilab.services.monitoring import roster
from gesilab.store import tables
from gesilab.web import once
from tests.dashboard.routes import all_routes
from tests.support.forms import form_of
from tests.support.staff import PASSWORD, Staff, text_of
from tests.support.studies import add_study, rows, run_jobs

HOME = "/studies/pilot"
LISTENERS_FORMS = ("/s/", "/r/")  # tests/listener sends these twice
NEW_PASSWORD = "a longer new password"


def stored(store):
    return {
        table.name: rows(store, table)
        for table in tables.metadata.sorted_tables
        if table not in (tables.measures, tables.sounds)
    }


def receipt(page):
    return re.search(r'class="notice good receipt".*?<p>(.*?)</p>', page.text, re.DOTALL)[1]


def to_copy(page):
    return re.findall(r'class="copyable"><code>(.*?)</code>', page.text)


class Sender:
    """Sends each form twice, and notes its route."""

    def __init__(self, store, staff):
        self.store, self.staff, self.addresses = store, staff, []

    def both_replies(self, page, button, typed, files=None):
        form = form_of(self.staff.get(page) if isinstance(page, str) else page, button)
        self.addresses.append(form.action)
        first = form.send(self.staff.client, typed, files).raise_for_status()
        after_the_first = stored(self.store)
        second = form.send(self.staff.client, typed, files)
        assert stored(self.store) == after_the_first, form.action
        return first, second

    def twice(self, page, button, says, files=None, **typed):
        first, second = self.both_replies(page, button, typed, files)
        assert says in receipt(first) and "more than once" not in first.text
        assert (second.url, receipt(second), to_copy(second)) == (first.url, receipt(first), to_copy(first))
        assert "more than once" in second.text
        assert "receipt" not in self.staff.get(second.url).text  # a reload says nothing that may be outdated
        return second

    def routes(self):
        paths = [re.sub(r"^http://\w+|\?.*", "", each) for each in self.addresses]
        return {route for route in all_routes(self.staff.client.app) if any(map(route.serves, paths))}


def account_forms(send, store):
    [password] = to_copy(send.twice("/users", "Add", "Give this password to bob", name="bob"))
    assert accounts.check_password(store, "bob", password)
    [renewed] = to_copy(send.twice("/users", "New password", "Give this password to bob"))
    assert accounts.check_password(store, "bob", renewed) and renewed != password
    send.twice("/users", "Change", "bob has the role analyst", name="bob", role="analyst", seen="")
    asked, _ = send.both_replies("/users", "Remove…", {"name": "bob"})
    send.twice(asked, "Remove this user", "bob is removed")
    for home in ("/account", "/users"):
        [token] = to_copy(send.twice("/account", "Make a token", "Copy your new token", label="R"))
        assert accounts.identify(store, "token", token)
        assert [each for each in (password, renewed, token) if each in str(stored(store))] == []
        send.twice(home, "Revoke", "is revoked")


def study_forms(send, store, visitor):
    send.twice(HOME, "Pause", "paused")
    send.twice(HOME, "Quota", "The quota is 5", quota="5")
    send.twice(f"{HOME}/settings", "Save", "The settings are saved", title="Mine")
    send.twice(visitor.page, "Save", "are saved", note="Checked")
    [link] = to_copy(send.twice(visitor.page, "Issue a new one", "Send this link"))
    assert link.endswith(rows(store, tables.listeners)[0].token)
    send.twice(f"{HOME}/answers", "Accept", "now counts as right")
    send.twice(f"{HOME}/answers", "Undo", "no longer")
    run_jobs(store)
    send.twice(f"{HOME}/results", "Analyse again", "analysed again")
    for button in ("Simulate", "Simulate as GESI predicts"):
        send.twice(f"{HOME}/results", button, "1 listener has begun", listeners="1")
        run_jobs(store)
    send.twice(f"{HOME}/results", "Remove the simulated", "are removed")
    send.twice(f"{HOME}/export", "Freeze", "frozen as first", name="first")
    for page in (HOME, f"{HOME}/stimuli"):
        with store.database.writing() as connection:
            job = update(tables.jobs).filter_by(kind="common_sounds")
            connection.execute(job.values(state="failed", error="The disk failed.", attempts=3))
        send.twice(page, "Retry" if page == HOME else "Try again", "tried again")
    send.twice("/new?from=pilot", "Create the study", "is created")


def audiogram_forms(send, visitor):
    send.twice(visitor.page, "Let them go on", "They can go on")
    send.twice(visitor.page, "Save the audiogram", "is added", **{"left.500": "20", "left.1000": "30"})
    file = ("a.csv", "ID,R500,R1000\nP02,20,30")
    send.twice(f"{HOME}/audiograms", "Upload", "1 corrected", files={"file": file})
    send.twice(visitor.page, "Remove the audiogram", "is removed")
    study = studies.by_name(send.store, "pilot")
    roster.laboratory_paths(send.store, study, ["P03"])
    changes.save(send.store, study, "P03", Hearing.of({500: 20, 1000: 30}))
    studies.set_state(send.store, study, "closed")
    send.twice(f"{HOME}/audiograms", "Remove their audiograms", "Removed 1 audiogram")
    studies.set_state(send.store, study, "open")


def forms_that_need_no_receipt(send):
    """These store nothing new the second time, or lead to a listener's page."""
    for page, button, typed in [
        (f"{HOME}/payment", "Check", {"codes": "ABCD"}),
        (f"{HOME}/laboratory-links", "Make links", {"participants": "P01"}),
        (f"{HOME}/stimuli/walk-through", "agree", {"choice": "agree"}),
    ]:
        first, second = send.both_replies(page, button, typed)
        assert (second.url, text_of(second)) == (first.url, text_of(first))


def forms_that_end_the_session(send):
    admin, old_cookies = send.staff, dict(send.staff.client.cookies)
    form = form_of(admin.get("/account"), "Change password")
    typed = {"present": PASSWORD, "new": NEW_PASSWORD, "again": NEW_PASSWORD}
    assert "Your password is changed" in receipt(form.send(admin.client, typed))
    admin.client.cookies = old_cookies  # a browser drops the reply to the first click of two
    sign_in = form.send(admin.client, typed)
    assert "sign in with the new one" in text_of(sign_in)

    again = form_of(sign_in, "Sign in")
    for _ in range(2):
        assert again.send(admin.client, {"name": admin.name, "password": NEW_PASSWORD}).url.path == "/account"
    first, second = send.both_replies("/", "Sign out", {})
    assert text_of(first) == text_of(second) and second.url.path == "/sign-in"
    send.addresses += [form.action, again.action]


def test_every_form_can_be_sent_twice(store, client, arrive, monkeypatch):
    monkeypatch.setattr(offload, "call", lambda function, *arguments: function(*arguments))
    monkeypatch.setattr(creation, "add_results", lambda *given: uploads.append(given))
    uploads, study = [], add_study(store, analysis={"metrics": []})
    send, visitor = Sender(store, Staff(client.app, "admin")), arrive(study, "alice").finish()

    account_forms(send, store)
    forms_that_need_no_receipt(send)
    audiogram_forms(send, arrive(study, "P02", setting="laboratory", hearing_difficulty="yes"))
    study_forms(send, store, visitor)
    add_study(store, "own", conditions=[{"name": "plain"}, {"name": "mine", "external": True}])
    send.twice("/studies/own/stimuli", "Upload", "of mine are stored", files={"results": ("a.zip", b"PK")})
    assert len(uploads) == 1
    send.twice(f"{visitor.page}/erase", "Erase this listener", f"{visitor.pseudonym} is erased")
    send.twice(f"{HOME}/erase", "Erase this study", "pilot is erased", confirm="pilot")
    forms_that_end_the_session(send)

    posts = [each for each in all_routes(client.app) if each.method == "POST"]
    assert {each for each in posts if not each.path.startswith(LISTENERS_FORMS)} - send.routes() == set()


def test_a_second_click_waits_for_the_first(store, client, monkeypatch):
    admin, add_user, reserve = Staff(client.app, "admin"), accounts.add_user, receipts.reserve
    form, second_is_waiting = form_of(admin.get("/users"), "Add"), threading.Event()
    monkeypatch.setattr(receipts, "reserve", lambda *given: reserve(*given) or second_is_waiting.set())
    monkeypatch.setattr(accounts, "add_user", lambda *given: second_is_waiting.wait(30) and add_user(*given))
    with ThreadPoolExecutor() as pool:
        clicks = [pool.submit(form.send, admin.client, {"name": "bob"}, follow_redirects=False) for _ in "12"]
    assert [click.result().status_code for click in clicks] == [303, 303]
    assert accounts.check_password(store, "bob", *to_copy(admin.get("/users")))


def test_a_form_that_was_cut_short_is_not_carried_out_again(store, client, monkeypatch):
    staff = Staff(client.app)
    form = form_of(staff.get("/account"), "Make a token")
    form.send(staff.client, {"label": "R"})
    with store.database.writing() as connection:
        connection.execute(update(tables.receipts).values(content=None))
    monkeypatch.setattr(once, "_PATIENCE_S", 0)
    assert "was cut short" in text_of(form.send(staff.client, {"label": "R"}))
    assert len(accounts.tokens(store)) == 1


def test_a_refused_form_can_be_sent_again(store, client):
    admin = Staff(client.app, "admin")
    taken, form = Staff(client.app, name="bob"), form_of(admin.get("/users"), "Add")
    assert form.send(admin.client, {"name": "bob"}).status_code == 409
    accounts.remove_user(store, taken.user)
    assert to_copy(form.send(admin.client, {"name": "bob"}))


def test_an_old_form_neither_shows_a_secret_nor_revives_it(store, client, monkeypatch):
    staff = Staff(client.app)
    form = form_of(staff.get("/account"), "Make a token")
    form_of(form.send(staff.client, {"label": "R"}), "Revoke").send(staff.client)
    monkeypatch.setattr(receipts, "SECRET_SHOWN_S", 0)
    again = form.send(staff.client, {"label": "R"})
    assert "more than once" in again.text and to_copy(again) == accounts.tokens(store) == []


@pytest.mark.parametrize("what", ["listener", "study"])
def test_erasing_what_a_colleague_has_erased_says_so(study, staff, arrive, what):
    page = arrive(study, "alice").page if what == "listener" else HOME
    mine, theirs = (form_of(staff.get(f"{page}/erase"), "Erase this") for _ in "12")
    typed = {"confirm": "pilot"} if what == "study" else {}
    theirs.send(staff.client, typed).raise_for_status()
    assert "erased already" in receipt(mine.send(staff.client, typed))
