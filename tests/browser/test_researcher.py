"""A researcher goes from a zip of recordings and an Excel sheet to a Prolific link, and a listener enters."""

from playwright.sync_api import expect

from gesilab.services import accounts, studies
from gesilab.services.jobs import runners
from tests.browser.axe import violations
from tests.browser.person import Person
from tests.support.corpus import corpus, workbook, write, zipped
from tests.support.staff import PASSWORD
from tests.support.studies import next_job


def render(store):
    study = studies.by_name(store, "talker-1")
    while (progress := studies.rendering_progress(store, study)).done < progress.total:
        runners.run(store, next_job(store))


def test_from_recordings_to_a_listener(server, store, new_page, tmp_path):
    rows, files = corpus(6)
    sheets = {
        "wrong.xlsx": workbook(Words=[*rows, ["w099.wav", "zebra"]]),
        "words.xlsx": workbook(Words=rows),
    }
    write(
        tmp_path,
        sheets | {"recordings.zip": zipped({f"talker/{name}": data for name, data in files.items()})},
    )
    accounts.add_user(store, "researcher", PASSWORD, "experimenter")
    page = new_page()
    page.goto(server.url)
    page.get_by_label("User name").fill("researcher")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="New study").first.click()

    page.locator("#name").fill("talker-1")
    page.get_by_label("Recordings", exact=True).set_input_files(tmp_path / "recordings.zip")
    page.get_by_label("Word list", exact=True).set_input_files(tmp_path / "wrong.xlsx")
    page.get_by_role("radio", name="The paper's design Yamamoto").check()
    page.get_by_role("radio", name="Prolific").check()
    for label, code in {"Completed": "C1FINISH", "Screened out": "C2OUT", "No consent": "C3NO"}.items():
        page.get_by_label(f"{label} code").fill(code)
    page.locator("#design summary").click()
    for label, text in {
        "SNRs": "0, 6",
        "Words per cell": "1",
        "Block size": "2",
        "Practice words": "1",
    }.items():
        page.get_by_label(label).fill(text)
    page.locator("#conditions summary").click()
    for _ in range(3):
        page.locator("#conditions [data-remove-row]").last.click()
    page.get_by_role("button", name="Add a condition").click()
    page.keyboard.type("sloping")
    page.get_by_label("Audiogram", exact=True).last.fill("10 10 15 20 35 50 60")
    page.keyboard.press("Tab")
    expect(page.get_by_alt_text("Its audiogram").last).to_be_visible()
    page.get_by_role("button", name="Create the study").click()

    expect(page.get_by_role("alert")).to_contain_text("wrong.xlsx, row 8: w099.wav is missing")
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert not violations(page)
    page.get_by_label("Word list", exact=True).set_input_files(tmp_path / "words.xlsx")
    page.get_by_role("button", name="Create the study").click()

    expect(page.locator("#rendering")).to_contain_text("0% done")
    render(store)
    expect(page.locator("#rendering")).to_contain_text("Ready")
    page.get_by_label("Condition").select_option("sloping")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#listen")).to_contain_text("sloping, 6 dB.")
    assert not violations(page)

    before = studies.by_name(store, "talker-1")
    assert before.settings.design.noise_before_s == 0
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    assert studies.by_name(store, "talker-1").settings == before.settings

    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    link = page.locator(".copyable code").inner_text()
    listener = Person(new_page(), store).enter(link.replace("{{%PROLIFIC_PID%}}", "5f8a1c2b3d4e5f6a7b8c9d0e"))
    listener.do_step()
    assert (listener.run.listener.recruiter_id, listener.run.listener.cohort) == (
        "5f8a1c2b3d4e5f6a7b8c9d0e",
        "real",
    )

    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_label("Block size")).to_be_disabled()
    page.get_by_label("Quota").fill("20")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    assert studies.by_name(store, "talker-1").settings.recruiter.quota == 20
