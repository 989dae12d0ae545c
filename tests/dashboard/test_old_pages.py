"""A page that was opened before someone else's change does not undo it. See also the Settings tab's tests."""

from gesilab.services import accounts, erasure, studies
from gesilab.store import tables
from tests.support.forms import form_of
from tests.support.staff import Staff, text_of
from tests.support.studies import add_study, rows

HOME = "/studies/pilot"


def two_tabs(staff, page, button):
    return [form_of(staff.get(page), button) for _ in "12"]


def overrule(staff, refused):
    assert refused.status_code == 409
    return form_of(refused, "Replace theirs with yours").send(staff.client).raise_for_status()


def test_a_note_leaves_a_colleagues_exclusion(store, study, staff, arrive):
    mine, theirs = two_tabs(staff, arrive(study, "alice").page, "Save")
    theirs.send(staff.client, {"excluded": "true"})
    mine.send(staff.client, {"note": "She wrote."}).raise_for_status()
    [listener] = rows(store, tables.listeners)
    assert (listener.excluded, listener.note) == (True, "She wrote.")


def test_two_notes_clash_and_both_are_shown(store, study, staff, arrive):
    mine, theirs = two_tabs(staff, arrive(study, "alice").page, "Save")
    theirs.send(staff.client, {"excluded": "true", "note": "Too fast."})
    refused = mine.send(staff.client, {"note": 'She wrote:\n"<x-note>"'})
    assert 'Note Theirs Too fast. Yours She wrote: "<x-note>"' in text_of(refused)
    assert rows(store, tables.listeners)[0].note == "Too fast."
    overrule(staff, refused)
    [listener] = rows(store, tables.listeners)
    assert (listener.excluded, listener.note) == (True, 'She wrote:\n"<x-note>"')


def test_an_old_page_erases_neither_a_new_study_of_that_name_nor_later_listeners(empty_store, staff, arrive):
    store, confirmed = empty_store, {"confirm": "pilot"}
    first = add_study(store)
    of_the_first = form_of(staff.get(f"{HOME}/erase"), "Erase this study")
    erasure.erase_study(store, first)
    study = add_study(store)
    assert of_the_first.send(staff.client, confirmed).status_code == 409
    while_empty = form_of(staff.get(f"{HOME}/erase"), "Erase this study")
    arrive(study, "alice")
    assert "Nothing was erased" in text_of(while_empty.send(staff.client, confirmed))
    assert len(rows(store, tables.listeners)) == 1
    form_of(staff.get(f"{HOME}/erase"), "Erase this study").send(staff.client, confirmed)
    assert not studies.names(store)


def test_an_old_pause_button_neither_opens_a_study_nor_undoes_its_closing(store, study, staff):
    def state():
        return rows(store, tables.studies)[0].state

    first, second = two_tabs(staff, HOME, "Pause")
    studies.set_state(store, study, "paused")
    assert first.send(staff.client).is_success and state() == "paused"
    studies.set_state(store, study, "closed")
    refused = second.send(staff.client)
    assert "Theirs closed Yours paused" in text_of(refused) and state() == "closed"
    overrule(staff, refused)
    assert state() == "paused"


def test_an_old_quota_stays_out(store, study, staff):
    mine, theirs = two_tabs(staff, HOME, "Quota")
    theirs.send(staff.client, {"quota": "20"})
    assert "The quota is 20." in text_of(mine.send(staff.client))
    assert "The quota is 5." in text_of(overrule(staff, mine.send(staff.client, {"quota": "5"})))


def test_an_old_users_page_gives_no_role_back(store, client):
    bob, root = Staff(client.app, "admin", "bob"), Staff(client.app, "admin", "root")
    old = form_of(root.get("/users"), "Change")
    accounts.set_role(store, bob.user, "analyst")
    assert "bob has the role analyst" in text_of(old.send(root.client))
    assert old.send(root.client, {"role": "experimenter"}).status_code == 409
    assert accounts.named(store, "bob").role == "analyst"


def test_an_erased_studys_page_does_nothing_to_a_new_one_of_its_name(store, study, staff):
    mine, theirs = two_tabs(staff, f"{HOME}/erase", "Erase this study")
    theirs.send(staff.client, {"confirm": "pilot"}).raise_for_status()
    add_study(store)
    assert "an earlier study of the same name" in text_of(mine.send(staff.client, {"confirm": "pilot"}))
    assert studies.names(store) == ["pilot"]
