"""A frozen analysis never changes, unless one of its listeners is erased."""

import pytest

from gesilab.errors import Conflict, NotFound, NotYet, Refusal
from gesilab.services import erasure
from gesilab.services.export import bundle, report
from gesilab.services.results import fitting, freezing
from gesilab.services.results.snapshot import Snapshot
from gesilab.store import tables
from tests.results.support import exported, finisher, table, with_analysis
from tests.support.staff import Staff
from tests.support.studies import rows, run_jobs
from tests.support.visitor import Visitor


@pytest.fixture(autouse=True)
def _without_figures(monkeypatch):
    """They take seconds, and the test of the zip file has them."""
    monkeypatch.setattr(report, "figure_files", lambda *_: {})


def freeze(store, study, name):
    run_jobs(store)
    freezing.request(store, study, name, "real")
    run_jobs(store)


def test_its_report_and_exports_stay_while_the_live_ones_move(client, store, study):
    finisher(client, store)
    live = exported(store, study, "predictions")
    freeze(store, study, "first")
    before = [exported(store, study, file, frozen="first") for file in ("zip", "report")]
    finisher(client, store, pips=9)
    study = with_analysis(store, study, rho_at_15_pips=0.4)
    run_jobs(store)
    assert (
        exported(store, study, "predictions", frozen="first") == live != exported(store, study, "predictions")
    )
    assert [exported(store, study, file, frozen="first") for file in ("zip", "report")] == before
    assert b"Frozen as <strong>first" in before[1]


def test_requests_that_cannot_be_met_are_refused(client, store, study):
    with pytest.raises(Conflict, match="still being measured"):
        freezing.request(store, study, "first", "real")
    with pytest.raises(Conflict, match="nothing to freeze"):
        freeze(store, study, "first")
    finisher(client, store)
    with pytest.raises(Refusal, match="small letters"):
        freezing.request(store, study, '../"x', "real")
    freezing.request(store, study, "first", "real")
    with pytest.raises(Conflict, match="frozen already"):
        freezing.request(store, study, "first", "real")
    with pytest.raises(NotYet):
        exported(store, study, "srt", frozen="first")
    with pytest.raises(Refusal, match="as it was frozen"):
        exported(store, study, "listeners", frozen="first", recruiter_ids=True)


def test_erasure_removes_each_analysis_that_holds_the_listener_and_says_why(client, store, study):
    finisher(client, store)
    freeze(store, study, "before")
    unfinished, finished = Visitor(client, store).begin(), finisher(client, store)
    freeze(store, study, "after")
    pseudonyms = [each.run.listener.pseudonym for each in (unfinished, finished)]

    erasure.withdraw(store, unfinished.token)
    with pytest.raises(NotFound, match="erasure outranks freezing"):
        exported(store, study, "zip", frozen="after")
    assert len(table(store, study, "srt", frozen="before")) == 4
    assert {part.frozen_id for part in rows(store, tables.frozen_parts)} == {1}
    assert "after Gone" in Staff(client.app, "analyst").read("/studies/pilot/export")

    erasure.withdraw(store, finished.token)
    assert not rows(store, tables.analyses)
    on_disk = b"".join(file.read_bytes() for file in store.settings.data.glob("gesilab.db*"))
    assert not any(each.encode(code) in on_disk for each in pseudonyms for code in ("ascii", "utf-32-le"))
    run_jobs(store)
    assert len(rows(store, tables.analyses)) == 1


def test_a_listener_who_is_erased_during_a_job_is_not_stored_by_it(client, store, study, monkeypatch):
    tokens = [finisher(client, store).token for _ in range(3)]
    run_jobs(store)

    def snapshot_then_erase(*arguments):
        snapshot = Snapshot(*arguments)
        erasure.withdraw(store, tokens.pop())
        return snapshot

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "Snapshot", snapshot_then_erase)
        fitting.update(store, study, "real")
    assert not rows(store, tables.analyses)

    def zip_then_erase(*arguments, zip_file=bundle.zip_file, **options):
        yield from zip_file(*arguments, **options)
        if len(tokens) == 2:
            erasure.withdraw(store, tokens.pop())

    monkeypatch.setattr(bundle, "zip_file", zip_then_erase)
    freeze(store, study, "first")
    assert len(table(store, study, "listeners", frozen="first")) == 1
