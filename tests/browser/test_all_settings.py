"""The settings on request come into the form without losing what was typed."""

from playwright.sync_api import expect

from gesilab.services import accounts
from tests.support.staff import PASSWORD


def test_the_form_shows_all_settings_on_request(server, store, new_page):
    accounts.add_user(store, "researcher", PASSWORD, "experimenter")
    page = new_page()
    page.goto(f"{server.url}/new")
    page.get_by_label("User name").fill("researcher")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.locator("#name").fill("typed")
    snrs = page.locator('[name^="conditions."][name$=".snrs_db"]')
    expect(snrs).to_have_count(0)
    expect(page.get_by_label("Response", exact=True)).to_have_count(0)

    page.get_by_role("button", name="Show all settings").click()
    page.get_by_role("button", name="Add a condition").click()
    expect(snrs).to_have_count(5)
    expect(page.get_by_label("Response", exact=True)).to_be_visible()
    expect(page.get_by_label("Plurals")).to_be_visible()
    expect(page.locator("#name")).to_have_value("typed")

    external, algorithm = (page.get_by_label(each, exact=True).first for each in ("External", "Algorithm"))
    algorithm.fill("wiener")
    expect(external).to_be_checked()
    external.uncheck()
    expect(algorithm).to_have_value("")
