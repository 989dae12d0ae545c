"""The tables, the endpoint and the command."""

import csv
import io
import json
import zipfile

import pandas as pd
from typer.testing import CliRunner

from gesilab.cli import app
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.services import accounts
from gesilab.services.export.catalogue import tables_of
from gesilab.services.monitoring import roster
from gesilab.services.participation import enrolment, playback
from tests.results.support import exported, finisher, table
from tests.support.ears import Ears
from tests.support.server import environment
from tests.support.staff import Staff
from tests.support.studies import add_study
from tests.support.visitor import Visitor

API = "/api/studies/pilot/export"


def test_everyone_who_consented_is_exported_but_only_finishers_are_fitted(client, store, study):
    excluded = finisher(client, store).run.listener.pseudonym
    included = finisher(client, store).run.listener.pseudonym
    roster.judge(store, study, excluded, excluded=True, note="")
    unfinished = Visitor(client, store).begin().go_to("word", 3)
    playback.report_error(store, unfinished.token, f"Could not fetch /r/{unfinished.token}/sounds/1/30")
    Visitor(client, store, Ears(headphones=False)).begin().finish()
    enrolment.enrol(store, study, Arrival("me"), enrolment.new_token(), "", cohort="preview")

    listeners = table(store, study, "listeners").fillna({"gate": "", "excluded_by": ""})
    assert listeners[["outcome", "gate", "included", "excluded_by", "n_playback_errors"]].values.tolist() == [
        ["completed", "", 0, "experimenter", 0],
        ["completed", "", 1, "", 0],
        ["unfinished", "", 0, "", 1],
        ["screened_out", "headphones", 0, "", 0],
    ]
    assert str(pd.to_datetime(listeners.consented_at_utc).dt.tz) == "UTC"
    assert listeners.sample_rate_hz.eq(48000).all() and listeners.age_years.eq(30).all()

    def sizes(name, **options):
        return table(store, study, name, **options).groupby("listener", sort=False).size().tolist()

    assert sizes("trials") == [20, 20, 2] and sizes("pips") == [11, 11, 9]
    assert sizes("headphones") == [6, 6, 6, 12]
    assert sizes("srt") == [4, 4] and sizes("predictions") == [20, 20]
    assert table(store, study, "trials").counted.sum() == 40
    assert table(store, study, "sittings").headphones_passed.tolist() == [1, 1, 1, 0]
    assert table(store, study, "group_srt").n_listeners.eq(1).all()
    assert table(store, study, "playback_errors").detail.tolist() == ["Could not fetch /r/…/sounds/1/30"]
    for name in ("trials", "listeners", "pips", "srt", "predictions"):
        assert set(table(store, study, name, included_only=True).listener) == {included}


def test_the_zip_holds_every_table_as_the_codebook_has_it_and_nothing_that_identifies(client, store):
    questions = [{"name": "mood", "text": "<b>How</b> are you?", "required": False}]
    study = add_study(
        store, title="<i>Pilot</i>", questions=questions, recruiter={"refuse": ["unwelcome-id"]}
    )
    visitor = Visitor(client, store).begin(id="worker-4711").go_to("word")
    for answer in ("=1+1", 'がっこう, "x"'):
        visitor.answer(value=answer)
    listener = visitor.finish().run.listener

    archive = zipfile.ZipFile(io.BytesIO(exported(store, study, "zip")))
    codebook = pd.read_csv(archive.open("codebook.csv")).dropna()
    for name in tables_of(study):
        header, *rows = csv.reader(io.TextIOWrapper(archive.open(f"{name}.csv"), "utf-8-sig"))
        assert header == codebook.query("table == @name").column.tolist()
        assert all(len(row) == len(header) for row in rows)
    assert pd.read_csv(archive.open("trials.csv")).answer[:2].tolist() == ["'=1+1", 'がっこう, "x"']
    assert json.loads(archive.read("study.json"))["settings"]["design"]["words_per_cell"] == 1
    assert archive.read("figures/predicted-gesi.pdf").startswith(b"%PDF")
    everything = b"".join(map(archive.read, archive.namelist())).decode(errors="replace")
    for secret in ("worker-4711", "unwelcome-id", listener.token, listener.completion_code):
        assert secret not in everything

    report = archive.read("report.html").decode()
    assert "&lt;i&gt;Pilot" in report and "Each listener heard 20 words" in report and "gesilab 0." in report
    assert "uncalibrated placeholders" in report and "Included: 1" in report
    assert report.count('src="data:') == report.count("src=") == 5 and "href=" not in report


def test_a_study_without_listeners_exports_its_columns(store, study):
    for name, definition in tables_of(study).items():
        assert table(store, study, name).columns.tolist() == list(definition.columns)
    assert b"Included: 0" in exported(store, study, "report")


def test_the_endpoint_takes_a_token_and_keeps_recruiter_ids_from_analysts(client, store, study):
    Visitor(client, store).begin(id="worker-4711").finish()
    analyst, experimenter = Staff(client.app, "analyst"), Staff(client.app)
    bearer = {"authorization": f"Bearer {accounts.issue_token(store, analyst.user, 'R')}"}

    response = client.get(f"{API}/srt.csv", headers=bearer)
    assert response.content == exported(store, study, "srt")
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    assert response.headers["content-disposition"] == 'attachment; filename="pilot-srt.csv"'
    assert client.get(f"{API}/srt.csv").status_code == 401
    assert client.get(f"{API}/listeners.csv?recruiter_ids=true", headers=bearer).status_code == 403
    assert analyst.get(f"{API}.zip", recruiter_ids=True).status_code == 403
    assert "worker-4711" not in experimenter.get(f"{API}/listeners.csv").text
    assert "worker-4711" in experimenter.get(f"{API}/listeners.csv", recruiter_ids=True).text

    assert "The tables are trials, " in analyst.get(f"{API}/zip.csv").json()["detail"]
    assert analyst.get("/api/studies/other/export/srt.csv").status_code == 404
    assert analyst.get(f"{API}/srt.csv", cohort="preview").status_code == 422
    assert analyst.get(f"{API}/srt.csv", frozen="never").json()["error"] == "no_frozen"
    assert "no option named 'simulated'" in analyst.get(f"{API}/srt.csv", simulated=True).json()["detail"]
    described = client.get("/openapi.json").json()["paths"]["/api/studies/{study}/export/{table}.csv"]["get"]
    assert (
        "text/csv" in described["responses"]["200"]["content"] and {"HTTPBearer": []} in described["security"]
    )


def test_the_command_writes_csv_and_tells_of_bad_input(client, store, study):
    finisher(client, store)
    runner = CliRunner(env=environment(store.settings))
    assert runner.invoke(app, ["export", "pilot", "trials"]).stdout_bytes == exported(store, study, "trials")
    for arguments, error in [
        (["other", "trials"], "no study named 'other'"),
        (["pilot", "trial"], "no table named 'trial'"),
        (["pilot", "srt", "--recruiter-ids"], "Only the table listeners"),
        (["pilot", "srt", "--frozen", "never"], "no frozen analysis"),
    ]:
        result = runner.invoke(app, ["export", *arguments])
        assert (result.exit_code, result.stdout) == (1, "") and error in result.stderr
