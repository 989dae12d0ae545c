"""Audiograms are typed, uploaded, corrected and removed, for laboratory participants only."""

import re

import pytest
from typer.testing import CliRunner

from gesilab import cli
from gesilab.auditory.hearing import NO_RESPONSE, Hearing
from gesilab.services import offload
from gesilab.services.audiograms import changes, listing
from gesilab.services.monitoring import admission, roster
from tests.support.forms import form_of
from tests.support.staff import Staff, text_of

HOME = "/studies/pilot/audiograms"
TYPED = {"right.500": "20", "right.1000": "40", "right.4000": "nr", "left.500": "−5", "left.12500": "62,5"}
HEARING = Hearing.of({500: 20, 1000: 40, 4000: NO_RESPONSE}, {500: -5, 12_500: 62.5})
OTHER = Hearing.of({500: 30, 3150: 50})


def audiograms(store, study):
    return {each.id: each.hearing for each in listing.everyone(store, study) if each.hearing}


@pytest.fixture
def upload(staff, monkeypatch):
    monkeypatch.setattr(offload, "call", lambda function, *arguments: function(*arguments))
    return lambda text: form_of(staff.get(HOME), "Upload").send(staff.client, files={"file": ("a.csv", text)})


def test_one_is_typed_before_the_sitting_and_drawn_on_the_listeners_page(store, study, staff, arrive):
    assert "'P01' is not a participant" in text_of(staff.get(HOME, participant="P01"))
    links = staff.post("/studies/pilot/laboratory-links", participants="P01")
    form = form_of(staff.get(re.search(rf"{HOME}\?[^\"]*", links.text)[0]), "Save the audiogram")
    refused = form.send(staff.client, TYPED | {"left.500": "500"})
    assert "The left ear at 500 Hz must be a level" in refused.text and not audiograms(store, study)
    saved = form_of(refused, "Save the audiogram").send(staff.client, {"left.500": "−5"})
    assert "is added" in saved.text and "Has not come" in saved.text
    assert audiograms(store, study) == {"P01": HEARING}

    page = Staff(staff.client.app, "analyst").get(arrive(study, "p01", setting="laboratory").page)
    assert "4000 NR –" in text_of(page) and "p01" not in page.text.lower()
    right, left = re.findall(r'<g class="(?:right|left)">(.*?)\n  </g>', page.text, re.DOTALL)
    (x0, y0), (x1, y1), _ = (map(float, at.split()) for at in re.findall(r"translate\((.*?)\)", right))
    assert x1 - x0 == y1 - y0 > 0  # an octave and 20 dB
    assert [right.count(each) for each in ("<circle", "no-response", "join")] == [3, 1, 1]
    assert "<circle" not in left


def test_an_old_page_undoes_no_later_change(store, study, staff, arrive):
    page = arrive(study, "P01", setting="laboratory").page
    changes.save(store, study, "P01", HEARING)
    untouched, edited, removal = (
        form_of(staff.get(page), f"{each} the audio") for each in ("Save", "Save", "Remove")
    )
    changes.save(store, study, "P01", OTHER)
    assert "is unchanged" in untouched.send(staff.client).text
    assert removal.send(staff.client).status_code == 409
    clash = edited.send(staff.client, {"right.500": "25"})
    assert "50 at 3150 Hz" in clash.text and audiograms(store, study) == {"P01": OTHER}
    form_of(staff.get(page), "Save the audiogram").send(staff.client, {"right.500": "35"})
    assert audiograms(store, study) == {"P01": Hearing.of({500: 35, 3150: 50})}


def test_a_file_is_stored_whole_or_not_at_all(store, study, staff, arrive, upload):
    remote, came = arrive(study, "far"), arrive(study, "P01", setting="laboratory")
    roster.laboratory_paths(store, study, ["P02"])
    good = f"ID,R500,R3150\n{came.pseudonym},30,50\np02,30,50\n"
    refused = text_of(upload(f"{good}<b>P2,30,50\nfar,30,50\nP01,30,999"))
    assert re.findall(r"Row \d: \S+ \S+ \S+", refused) == [
        "Row 4: '<b>P2' is not",
        "Row 5: 'far' listened remotely,",
        "Row 6: R3150 must be",
        "Row 6: this is the",
    ]
    assert not audiograms(store, study) and "Audiogram" not in staff.read(remote.page)
    assert "laboratory only" in staff.post(f"{HOME}/save", participant="far", **TYPED).text

    admission.change_state(store, study, "closed")
    assert "2 audiograms: 2 added" in upload(good).text
    assert audiograms(store, study) == {"P01": OTHER, "p02": OTHER}
    assert "1 corrected, 1 unchanged" in upload(good.replace("p02,30", "p02,35")).text
    assert not list(store.settings.data.glob("uploads/*"))


def test_a_file_may_come_before_the_links_and_name_people_who_never_come(store, study, staff, arrive, upload):
    table = "ID,R500,R3150\nP01,30,50\nP02,30,50\n"
    form_of(upload(table), "Make 2 links").send(staff.client).raise_for_status()
    file = {"file": ("a.csv", f"{table}P03,0,0")}
    stored = form_of(upload(file["file"][1]), "Upload").send(staff.client, {"skip_unknown": "on"}, files=file)
    assert "2 added" in stored.text and "Skipped 1 unknown ID" in stored.text

    assert "your audiogram" in staff.read(roster.laboratory_paths(store, study, ["P01"])["P01"])
    remote = text_of(staff.get("/s/pilot", id="far"))
    assert "We store your ID" in remote and "audiogram" not in remote
    arrive(study, "P01", setting="laboratory")
    assert staff.post(f"{HOME}/remove-unused").status_code == 409
    admission.change_state(store, study, "closed")
    form_of(staff.get(HOME), "Remove their audiograms").send(staff.client)
    assert audiograms(store, study) == {"P01": OTHER}


@pytest.mark.postgresql(again=False)
def test_the_command_stores_and_removes(store, study, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(cli.app, [*map(str, arguments), "--data", str(store.settings.data)])

    (file := tmp_path / "a.csv").write_text("ID;R500;R3150\nP01;30;50")
    refused = run("audiograms", "pilot", file)
    assert refused.exit_code == 1 and "Row 2: 'P01' is not a participant of pilot" in refused.stderr
    run(*refused.stderr.splitlines()[-1].split()[1:])  # the command that it suggests
    file.write_text("ID;R500;R3150\nP01;30;50\nP09;10;10")
    assert run("audiograms", "pilot", file, "--skip-unknown").stdout == (
        "Read 1 audiogram: 1 added. 1 right ear, at 500, 3150 Hz. No left ear. Skipped 1 unknown ID.\n"
    )
    assert audiograms(store, study) == {"P01": OTHER}
    assert [run("audiograms", "pilot", "--remove", "p01").exit_code for _ in "12"] == [0, 1]
    assert not audiograms(store, study)
