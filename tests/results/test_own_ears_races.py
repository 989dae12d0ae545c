"""An audiogram is corrected, or its listener erased, while a job is at work on it."""

import math
from contextlib import contextmanager

import numpy as np
import pytest

from gesilab.auditory.filterbank import filterbank
from gesilab.auditory.hearing import Hearing
from gesilab.errors import Conflict
from gesilab.services import erasure, measuring, measuring_listeners
from gesilab.services.audiograms import changes
from gesilab.services.jobs import backlog
from gesilab.services.results import fitting, freezing, scoring, stored_results
from gesilab.store import tables
from tests.results.own_ears import MILD, RISING, SEVERE, arrive, library_d, listen, predicted_d
from tests.support.studies import add_study, rows, run_jobs


@pytest.fixture
def study(store):
    return add_study(store, analysis={"metrics": []})


@contextmanager
def meanwhile(module, name, action):
    """The action comes once, just after a job has called this function."""
    original, actions = getattr(module, name), [action]

    def followed(*arguments):
        result = original(*arguments)
        while actions:
            actions.pop()()
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, name, followed)
        yield
    assert not actions


def test_a_job_that_is_overtaken_by_a_change_of_audiogram_stores_nothing(client, store, study):
    visitor = arrive(client, store, study, "P1", pips=8)
    heard = listen(visitor)
    subject = str(visitor.run.listener.id)

    def change_to(ear):
        return lambda: changes.save(store, study, "P1", Hearing.of(ear))

    with meanwhile(scoring, "summarise", change_to(SEVERE)):
        scoring.score_finisher(store, study, subject)
    assert not rows(store, tables.listener_results)
    with meanwhile(measuring, "series_of", change_to(RISING)):
        measuring_listeners.measure_gesi(store, study, f"{subject}/0", math.inf)
    assert not rows(store, tables.own_measures)
    run_jobs(store)
    with meanwhile(fitting, "Snapshot", change_to(MILD)):
        fitting.update(store, study, "real")
    assert stored_results.analysis(store, study, "real") is None
    assert np.isnan(predicted_d(store, study, visitor)).all()
    run_jobs(store)
    assert predicted_d(store, study, visitor)[:3] == pytest.approx(
        library_d(heard[:3], 65, MILD).ravel(), abs=1e-6
    )

    freezing.request(store, study, "first", "real")
    with pytest.raises(Conflict, match="being frozen"):
        change_to(SEVERE)()


def test_an_erasure_takes_their_measures_and_spares_those_of_an_equal_audiogram(client, store, study):
    visitors = [arrive(client, store, study, each).finish() for each in ("P1", "P2", "P3")]
    for each in ("P1", "P2", "P3"):
        changes.save(store, study, each, Hearing.of(MILD))
    with meanwhile(measuring, "series_of", lambda: erasure.withdraw(store, visitors[0].token)):
        run_jobs(store)
    assert not backlog.failures(store, study) and filterbank.cache_info().currsize == 0
    before = predicted_d(store, study, visitors[2])
    erasure.erase_listener(store, study, visitors[1].run.listener.pseudonym)
    assert len(rows(store, tables.own_measures)) == 20
    assert np.isfinite(before).all() and predicted_d(store, study, visitors[2]).tolist() == before.tolist()
    erasure.erase_study(store, study)
    assert not rows(store, tables.own_measures) and not rows(store, tables.pitch_tracks)
