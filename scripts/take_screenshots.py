"""Follow the tutorial in docs/guide.md in Chromium, and save its screenshots and the README's picture.

python -m scripts.take_screenshots
"""

import base64
import re
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from gesilab.services import accounts, studies
from gesilab.services.jobs import backlog
from gesilab.settings import Settings
from gesilab.store.store import Store
from tests.browser.person import Person
from tests.support.needs import program
from tests.support.server import Server, eventually

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PASSWORD = accounts.generate_password()
STATED_SRTS_DB = {"unprocessed": 1, "70yr": 4, "80yr": 8, "low-level": 2}


def top_of(page, height):
    """A picture of the page, down to `height` pixels."""
    page.set_viewport_size(page.viewport_size | {"height": height})
    page.evaluate("scrollTo(0, 0)")
    shown = "[...document.images].filter((image) => image.getBoundingClientRect().top < innerHeight)"
    eventually(lambda: page.evaluate(f"{shown}.every((image) => image.complete)"))
    return page.screenshot()


def save(page, name, height):
    (IMAGES / f"{name}.png").write_bytes(top_of(page, height))


def save_side_by_side(browser, pictures, file):
    page = browser.new_page()
    style = "border: 1px solid #cfd8d8"
    images = "".join(
        f'<img style="{style}" src="data:image/png;base64,{base64.b64encode(each).decode()}">'
        for each in pictures
    )
    page.set_content(f'<main style="display: inline-flex; gap: 16px">{images}</main>')
    page.locator("main").screenshot(path=file)


def wait_for_workers(store, page):
    eventually(lambda: not backlog.count_pending(store, studies.by_name(store, "first")), 600)
    page.reload()


def follow_tutorial(store, url, browser):
    page = browser.new_page(viewport={"width": 1100, "height": 900})
    page.goto(url)
    page.get_by_label("User name").fill("demo")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")

    page.get_by_role("link", name="New study").first.click()
    page.locator("#name").fill("first")
    for choice in ("The bundled words", "Tour", "Any other"):
        page.get_by_role("radio", name=re.compile(f"^{choice}")).check()
    save(page, "new-study", 1075)
    page.get_by_role("button", name="Create the study").click()
    page.wait_for_url("**/stimuli*")
    wait_for_workers(store, page)
    save(page, "stimuli", 850)

    page.get_by_role("link", name="Results").click()
    for condition, srt_db in STATED_SRTS_DB.items():
        page.get_by_label(f"SRT in {condition}").fill(str(srt_db))
    page.get_by_role("button", name="Simulate", exact=True).click()
    page.wait_for_url("**/results?*")
    wait_for_workers(store, page)
    save(page, "results", 1000)
    results = top_of(page, 1000)

    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    listener = Person(browser.new_page(viewport={"width": 390, "height": 900}), store).enter(f"{url}/s/first")
    listener.go_to("pips", 2).wait_for(listener.step)
    save_side_by_side(browser, [top_of(listener.page, 1000), results], IMAGES.parent / "overview.png")
    listener.page.set_viewport_size({"width": 720, "height": 420})
    listener.go_to("word", 3).hear_word(listener.step)
    save(listener.page, "listening", 420)
    listener.finish()
    page.goto(f"{url}/studies/first?cohort=real")
    wait_for_workers(store, page)
    save(page, "overview", 585)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        store = Store.open(Settings(data=Path(folder)))
        accounts.add_user(store, "demo", PASSWORD, "admin")
        with Server(store.settings, "serve") as server:
            chromium = playwright.chromium.launch(executable_path=program("chromium", "google-chrome"))
            follow_tutorial(store, server.url, chromium)
