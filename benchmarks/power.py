"""The power that `gesilab plan` states, beside the share of simulated studies that find the difference.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.power [--studies 500] [CASE ...]

Each simulated study takes its words and SNRs from the real procedure, draws every answer, and is fitted by
the mixed model. docs/planning.md has the results.
"""

import argparse
import time
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from gesilab.analysis.dependence import chance_in_one_trial
from gesilab.analysis.mixed.fit import Names, fit_model
from gesilab.analysis.task import ONE_WORD, Task
from gesilab.analysis.trials import TRIAL
from gesilab.design import procedures
from gesilab.design.conditions import Condition
from gesilab.design.planning.power import Power
from gesilab.design.planning.question import Stated, ask
from gesilab.design.procedures.tracks import Crowd
from gesilab.design.settings import Design, StudySettings
from gesilab.report.mixed.text import is_significant


class Case(NamedTuple):
    procedure: str
    srts_db: tuple[float, ...]  # the last is the one that is compared with the first
    words_per_cell: int
    listeners: int
    effect_sd_db: float = 1.41
    crowd_after: int | None = None  # listeners, from whose model the later ones' tracks start
    task: Task = ONE_WORD


CASES = {
    "fixed-few": Case("fixed", (3, 6), 10, 5),
    "fixed-many": Case("fixed", (3, 3.8), 4, 60),
    "fixed-no-sd": Case("fixed", (3, 4), 10, 10, effect_sd_db=0),
    "fixed-large-sd": Case("fixed", (3, 5), 6, 20, effect_sd_db=3),
    "fixed-off-centre": Case("fixed", (9, 11), 10, 12),
    "fixed-paper": Case("fixed", (1, 4, 8, 2), 20, 22),
    "adaptive-few": Case("adaptive", (3, 6), 30, 5),
    "adaptive-many": Case("adaptive", (3, 4), 12, 50),
    "adaptive-holm": Case("adaptive", (0, 0, 2.5), 20, 8),
    "adaptive-in-turn": Case("adaptive", (3, 4.5), 30, 14, crowd_after=5),
    "fixed-four-few": Case("fixed", (3, 3, 3, 6), 10, 5),
    "sentences-fixed": Case("fixed", (3, 4.2), 4, 20, task=Task(5)),
    "sentences-adaptive": Case("adaptive", (3, 4.5), 10, 16, task=Task(5)),
    "rhymes-fixed": Case("fixed", (3, 4.5), 12, 24, task=Task(1, 0.5)),
    "rhymes-adaptive": Case("adaptive", (3, 5), 40, 14, task=Task(1, 0.5)),
    "triplets-fixed": Case("fixed", (3, 4.5), 4, 16, task=Task(3, 0.1)),
    "rhymes-few": Case("fixed", (3, 6), 16, 7, task=Task(1, 0.5)),
}


class Simulation:
    """Studies of one case."""

    def __init__(self, case, random):
        names = [f"c{number}" for number in range(len(case.srts_db))]
        design = Design(procedure=case.procedure, words_per_cell=case.words_per_cell)
        settings = StudySettings(name="power", design=design, conditions=[Condition(name=n) for n in names])
        stated = Stated(
            effect_db=case.srts_db[-1] - case.srts_db[0],
            effect_sd_db=case.effect_sd_db,
            srts_db=dict(zip(names, case.srts_db, strict=True)),
            condition=names[-1],
        )
        self.case, self.random, self.settings, self.question = case, random, settings, ask(settings, stated)
        self.population, self.procedure = self.question.population, procedures.of(settings)
        words = [str(number) for number in range(settings.word_count)]
        self.names = Names([str(number) for number in range(case.listeners)], names, words)
        self.planned = [self.planned_rows(slot) for slot in range(settings.cell_count)]

    def planned_rows(self, slot):
        trials = [trial for block in self.procedure.blocks(self.settings, slot) for trial in block]
        rows = np.zeros(len(trials), TRIAL)
        rows["item"] = [each.word for each in trials]
        rows["condition"] = [self.names.conditions.index(each.condition) for each in trials]
        rows["snr_db"] = [getattr(each, "snr_db", np.nan) for each in trials]
        rows["n_scored"], rows["guess_rate"], rows["counted"] = *self.case.task, True
        return rows

    def finds_the_difference(self, quantile):
        offsets_db = self.population.draw_offsets_db(self.random, self.settings.word_count)
        by_listener, crowd = [], None
        for number, srts_db in enumerate(self.draw_listeners(quantile)):
            if number == self.case.crowd_after:
                crowd = Crowd.fitted(self.settings, self.names.items, self.model_of(by_listener))
            by_listener.append(self.listen(number % self.settings.cell_count, crowd, srts_db, offsets_db))
        pair = self.question.condition, self.question.reference
        differences = self.model_of(by_listener).differences
        return any(is_significant(each) for each in differences if (each.condition, each.reference) == pair)

    def draw_listeners(self, quantile):
        """The SRTs of listeners whose mean true difference lies at this quantile of its distribution.

        The studies take evenly spaced quantiles. That leaves the power as it is, and steadies its estimate.
        """
        count, question = self.case.listeners, self.question
        srts_db = self.population.draw_srts_db(self.random, count)
        wanted_db = question.difference_db + ndtri(quantile) * question.effect_sd_db / np.sqrt(count)
        shift_db = wanted_db - np.mean(srts_db[:, -1] - srts_db[:, 0])
        srts_db[:, [0, -1]] += -shift_db / 2, shift_db / 2
        return srts_db

    def listen(self, slot, crowd, srts_db, offsets_db):
        """One listener's rows of the table of trials."""
        rows, design = self.planned[slot].copy(), self.settings.design
        srt_db, offset_db = srts_db[rows["condition"]], offsets_db[rows["item"]]
        task, population = self.case.task, self.population
        luck = self.random.random((len(rows), task.n_scored))
        shared_luck = self.random.normal(size=len(rows)) if task.n_scored > 1 else None

        def n_right(snr_db):
            chance = population.chance_right(snr_db, srt_db, offset_db, task)
            if shared_luck is not None:
                chance = chance_in_one_trial(chance, task.guess_rate, population.correlation, shared_luck)
            return (luck < chance[..., None]).sum(axis=-1)

        if tracks := self.procedure.begin(self.settings, slot, crowd):
            by_step = dict(zip(design.snrs_db, n_right(np.array(design.snrs_db)[:, None]), strict=True))
            for number in range(len(rows)):
                tracks = tracks.after(self.settings, by_step[tracks.snrs_db[number]][number], task)
            rows["snr_db"] = tracks.snrs_db
        rows["n_correct"] = n_right(rows["snr_db"])
        return rows

    def model_of(self, by_listener):
        listener = np.repeat(np.arange(len(by_listener)), self.settings.word_count)
        return fit_model(np.concatenate(by_listener), listener, self.names)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"Any of {', '.join(CASES)}.")
    parser.add_argument("--studies", type=int, default=500)
    options = parser.parse_args()
    print(f"{'Case':<20}{'Words':>6}{'Listeners':>10}{'Stated':>8}{'Found':>8}{'SE':>6}{'CPU s':>7}")
    for name in options.cases or CASES:
        case, started = CASES[name], time.process_time()
        simulation = Simulation(case, np.random.default_rng(list(CASES).index(name)))
        settings, question = simulation.settings, simulation.question
        stated = Power(settings, question.population, question.condition, case.task).of(case.listeners)
        quantiles = (np.arange(options.studies) + 0.5) / options.studies
        found = np.array([simulation.finds_the_difference(each) for each in quantiles], float)
        error = np.sqrt(
            np.mean(np.diff(found) ** 2) / 2 / len(found)
        )  # neighbours have about the same chance
        print(
            f"{name:<20}{settings.word_count:>6}{case.listeners:>10}{stated:>8.1%}{found.mean():>8.1%}"
            f"{error:>6.1%}{time.process_time() - started:>7.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
