"""The command `gesilab plan` and the Plan tab."""

import pytest
from sqlalchemy import update
from typer.testing import CliRunner

from gesilab.analysis.population import StatedPopulation
from gesilab.cli import app
from gesilab.design.duration import expected_seconds
from gesilab.design.planning.question import Stated
from gesilab.services import planning
from gesilab.services.jobs import scheduling
from gesilab.services.simulation import pilot
from gesilab.store.tables import listeners
from tests.results.support import EVERY_CONDITION
from tests.support.server import environment
from tests.support.staff import Staff, text_of
from tests.support.studies import add_study, run_jobs

TWO_CONDITIONS = (
    'name = "new"\n[design]\nwords_per_cell = 4\n[[conditions]]\nname = "a"\n[[conditions]]\nname = "b"\n'
)


def test_the_command_needs_only_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.toml").write_text(TWO_CONDITIONS)

    def run(options):
        return " ".join(CliRunner().invoke(app, f"plan study.toml {options}").output.split())

    said = run("--effect -2 --pay 10 --fee 50")
    count = int(said.split()[0])
    assert said.startswith(
        f"{count} listeners detect a difference of 2 dB with 80% power. They take 12 minutes"
    )
    assert f"cost {3 * count} in all" in said and "3 dB in a and 1 dB in b" in said
    assert "Drop-outs are not allowed for" in said
    assert run("--budget 10").startswith("A budget of 10 pays for 3 listeners, at 3.19 each. That is too few")
    assert run("--effect 0.02").startswith("Even 2,000 listeners would not detect")
    assert "There is no gesilab data" in run("--from old")
    (tmp_path / "study.toml").write_text(TWO_CONDITIONS.rsplit("[[", 1)[0])
    assert run("--pay 6 --fee 0").startswith("Each listener takes 10 minutes and costs 1.")
    assert [each.name for each in tmp_path.iterdir()] == ["study.toml"]


def test_the_tab_answers_and_keeps_a_refused_form(client, store):
    add_study(store)
    analyst = Staff(client.app, "analyst")
    page = analyst.get("/studies/pilot/plan", effect_db="3", budget="", **{"srts_db.70yr": "9"})
    assert "listeners detect a difference of 3 dB" in text_of(page) and page.text.count("<polyline") == 2
    assert "9 dB in 70yr, 6 dB in 80yr" in text_of(page)
    refused = analyst.client.get("/studies/pilot/plan?hourly_pay=-7")
    assert refused.status_code == 422 and "The hourly pay must be from 0" in refused.text
    assert 'value="-7"' in refused.text

    add_study(store, "alone", conditions=[{"name": "unprocessed"}])
    page = analyst.get("/studies/alone/plan", hourly_pay="60", fee_pct="0", budget="0")
    assert "A budget of 0 pays for 0 listeners" in text_of(page) and "effect_db" not in page.text


@pytest.mark.postgresql(again=False)
def test_people_supply_their_minutes_and_sds_but_simulated_listeners_do_not(store, tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "FEWEST_FOR_SDS", 4)
    study = add_study(store, analysis={"metrics": []})
    pilot.request(store, study, 4, StatedPopulation(dict.fromkeys(EVERY_CONDITION, 3), 1, 0, 0, 2))
    run_jobs(store)
    assert planning.evidence(store, study.settings, Stated()) == (None, None)
    with pytest.raises(ValueError, match="cannot supply SDs yet"):
        planning.evidence(store, study.settings, Stated(source="pilot"))

    overnight = {"sitting": 2, "consented_at": 0}
    with store.database.writing() as connection:
        connection.execute(
            update(listeners).values(cohort="real", consented_at=listeners.c.finished_at - 1200)
        )
        connection.execute(update(listeners).filter_by(slot=0).values(overnight))
        scheduling.request_refit(connection, study)
    run_jobs(store)
    _, pace = planning.evidence(store, study.settings, Stated())
    assert pace[:3] == ("pilot", 3, pytest.approx(20))
    assert pace.expected_minutes == expected_seconds(study.settings) / 60
    (tmp_path / "study.toml").write_text(TWO_CONDITIONS)
    result = CliRunner(env=environment(store.settings)).invoke(
        app, ["plan", str(tmp_path), "--from", "pilot"]
    )
    said = " ".join(result.output.split())
    assert "The study pilot, with 4 listeners, supplied the difference’s SD" in said
    assert "the median of 3 finishers was 20 minutes" in said

    with store.database.writing() as connection:
        connection.execute(update(listeners).filter_by(slot=1).values(overnight))
    assert planning.evidence(store, study.settings, Stated()) == (None, None)
