"""Simulated studies for `benchmarks.adaptive`: in memory, or through the services that a browser calls."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import delete

from gesilab.analysis.mixed.fit import Names, fit_model
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.task import ONE_WORD, Task
from gesilab.analysis.trials import TRIAL
from gesilab.design import procedures
from gesilab.design.procedures.tracks import Crowd, nearest_step_db
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.design.seeded import digest
from gesilab.design.settings import StudySettings
from gesilab.services.participation import enrolment
from gesilab.services.results import fitting, scoring
from gesilab.services.results.snapshot import Snapshot
from gesilab.services.simulation import pilot
from gesilab.services.simulation.listener_model import StatedListener
from gesilab.settings import Settings
from gesilab.store import tables
from gesilab.store.store import Store
from tests.support.studies import add_study

CONDITIONS = ("unprocessed", "70yr", "80yr", "low-level")


@dataclass(frozen=True)
class Case:
    """The population is that of `benchmarks.mixed_population`."""

    method: str = "tracks"  # or staircase, or fixed
    words: int = 120
    srts_db: tuple = (1, 4, 8, 2)
    listeners: int = 40
    all_at_once: bool = False  # so that nobody starts from the others' results
    slips: int = 0  # how many of each listener's first answers are wrong by accident
    task: Task = ONE_WORD

    @property
    def design(self):
        if self.method == "fixed":
            return {"words_per_cell": self.words // 20}
        return {"procedure": "adaptive", "words_per_cell": self.words // 4}

    def population(self, seed):
        return StatedPopulation(dict(zip(CONDITIONS, self.srts_db, strict=True)), seed=seed)

    def refits_after(self, count):
        return self.method == "tracks" and not self.all_at_once and count in pilot.REFITS_AFTER


class Simulated(NamedTuple):
    true_db: np.ndarray  # listeners × conditions
    by_listener: list  # their rows of the table of trials
    model: ModelFit


def in_memory(case, seed):
    """With the procedure's own functions, but no database."""
    random, population = np.random.default_rng(seed), case.population(seed)
    settings = StudySettings(name="benchmark", design=case.design)
    true_db = population.draw_srts_db(random, case.listeners)
    offsets_db = population.draw_offsets_db(random, case.words)
    words, by_listener, crowd = [f"word {each}" for each in range(case.words)], [], None
    for number, own_db in enumerate(true_db):

        def n_right(word, condition, snr_db, own_db=own_db):
            chance = population.chance_right(snr_db, own_db[condition], offsets_db[word], case.task)
            return sum(case.task.draw(chance, population.correlation, random))

        by_listener.append(_listen(case, settings, number % settings.cell_count, crowd, n_right))
        if case.refits_after(number + 1):
            crowd = Crowd.fitted(settings, words, _model(by_listener, words))
    return Simulated(true_db, by_listener, _model(by_listener, words))


def through_the_path(case, seed):
    """From consent to the last tone pips, in a store of its own. No sound is rendered."""
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(Settings(data=Path(folder)))
        study, true_db = add_study(store, design=case.design), []
        with store.database.writing() as connection:
            connection.execute(delete(tables.jobs))
        for number in range(1, case.listeners + 1):
            listener, token = _Slipping(study, case.population(seed), number), digest(seed, number)
            listener.slips = case.slips
            enrolment.enrol(store, study, Arrival(f"listener-{number}"), token, "", cohort="simulated")
            pilot.take_part(store, listener, token)
            true_db.append(list(listener.true_srts_db.values()))
            if case.refits_after(number):
                scoring.score_outdated(store, study, "simulated")
                fitting.update_models(store, study, "simulated")
        snapshot = Snapshot(store, study, "simulated")
        found = Simulated(np.array(true_db), list(snapshot.trials.values()), snapshot.models["all"])
        store.database.engine.dispose()
    return found


class _Slipping(StatedListener):
    slips = 0

    def chance_right(self, trial):
        if self.slips and trial.word in self._study.test_words:
            self.slips -= 1
            return 0.0
        return super().chance_right(trial)


class _Staircase:
    """One up, one down, in steps of 4 dB until the second reversal and then of 2 dB."""

    def __init__(self, design):
        self.steps_db, self.snr_db, self.last, self.reversals = design.snrs_db, design.middle_snr_db, None, 0

    def answered(self, right):
        self.reversals += self.last not in (None, right)
        step_db, self.last = 4 if self.reversals < 2 else 2, right
        self.snr_db = nearest_step_db(self.steps_db, self.snr_db + (-step_db if right else step_db))


def _listen(case, settings, slot, crowd, n_right):
    """One listener's rows of the table of trials. `n_right(word, condition, snr_db)` draws an answer."""
    procedure, design = procedures.of(settings), settings.design
    planned = [trial for block in procedure.blocks(settings, slot) for trial in block]
    tracks = procedure.begin(settings, slot, crowd) if case.method == "tracks" else None
    staircases = [_Staircase(design) for _ in CONDITIONS]
    heard = []
    for number, trial in enumerate(planned):
        condition = CONDITIONS.index(trial.condition)
        snr_db = tracks.snrs_db[number] if tracks else getattr(trial, "snr_db", staircases[condition].snr_db)
        right = number >= case.slips and n_right(trial.word, condition, snr_db)
        heard.append((trial.word, condition, snr_db, right))
        staircases[condition].answered(right)
        tracks = tracks and tracks.after(settings, right, case.task)
    rows = np.zeros(len(heard), TRIAL)
    rows["item"], rows["condition"], rows["snr_db"], rows["n_correct"] = zip(*heard, strict=True)
    rows["n_scored"], rows["guess_rate"] = case.task
    rows["counted"], rows["allowance_db"] = True, tracks.allowances_db if tracks else 0
    return rows


def _model(by_listener, words):
    listener = np.repeat(np.arange(len(by_listener)), len(words))
    names = Names([str(each) for each in range(len(by_listener))], CONDITIONS, words)
    return fit_model(np.concatenate(by_listener), listener, names)
