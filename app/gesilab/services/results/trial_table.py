"""Gathering the listeners' own results, and the measures of what each heard, into arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gesilab.analysis.cells import Cells
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.prediction.rho_fit import GesiCells
from gesilab.analysis.summary import Summary
from gesilab.design.measures import OtherMetric, other_metrics
from gesilab.design.results import outcome
from gesilab.design.study import Study
from gesilab.services.results import indices
from gesilab.services.results.indices import Numbers
from gesilab.store.store import Store

_DIRECTIONS = {"below range": -1, "above range": 1}


class Finisher(NamedTuple):
    pseudonym: str
    setting: str
    included: bool
    summary: Summary
    trials: NDArray[np.void]


@dataclass(frozen=True, eq=False)
class _Shares:
    """One row for each cell of each sitting."""

    heard: "csr_array[np.float64, tuple[int, int]]"  # × stimuli: 1 for each word that counts
    cell: Numbers  # flat, among listeners × conditions × SNRs
    pip_mean: Floats
    level_db_spl: Numbers

    def sums(self, table_at: Callable[[int, Numbers], Floats]) -> Floats:
        """Each row's sum of a measure, taken at that row's level."""
        parts: list[Floats] = []
        for level in np.unique(self.level_db_spl).tolist():
            heard = self.heard[np.flatnonzero(self.level_db_spl == level)]
            parts.append(np.asarray(heard @ table_at(level, np.flatnonzero(np.bincount(heard.indices)))))
        return np.concatenate(parts)[np.argsort(np.argsort(self.level_db_spl, kind="stable"))]


def gather(store: Store, study: Study, finishers: Sequence[Finisher]) -> tuple[Cells, GesiCells]:
    summaries, trials = [each.summary for each in finishers], [each.trials for each in finishers]
    counts = np.array([outcome.cell_counts(study, each) for each in trials])
    n_correct, n_trials = counts[:, 0], counts[:, 1]
    shares = _shares(study, summaries, trials)

    def cell_means(metric: str) -> Floats:
        sums = shares.sums(
            lambda level, which: indices.other_metric(store, study, OtherMetric(metric, level), which)
        )
        totals = np.stack([np.bincount(shares.cell, column, n_trials.size) for column in sums.T], axis=-1)
        means = totals[:, :-1] / np.where(totals[:, -1:] == 0, np.nan, totals[:, -1:])
        return np.asarray(means.reshape(*n_trials.shape, -1))

    fits = [list(summary.srts.values()) for summary in summaries]
    cells = Cells(
        conditions=np.array([condition.name for condition in study.settings.conditions]),
        snrs_db=np.array(study.settings.design.snrs_db),
        pseudonyms=np.array([each.pseudonym for each in finishers]),
        settings=np.array([each.setting for each in finishers]),
        included=np.array([each.included for each in finishers]),
        pip_mean=np.array([summary.pip_mean for summary in summaries]),
        rho=np.array([summary.rho for summary in summaries]),
        srt_db=np.array([[fit.value_db for fit in row] for row in fits], np.float64),
        censored=np.array([[_DIRECTIONS.get(fit.reason or "", 0) for fit in row] for row in fits], np.int8),
        n_correct=n_correct,
        n_trials=n_trials,
        features={metric: cell_means(metric) for metric in other_metrics(study)},
    )
    series = shares.sums(lambda level, which: indices.gesi_series(store, study, level, which))
    words = n_trials.ravel()[shares.cell, None]
    return cells, GesiCells(
        n_trials.shape, shares.cell, shares.pip_mean, series / np.where(words, words, np.nan)
    )


def _shares(study: Study, summaries: Sequence[Summary], trials: Sequence[NDArray[np.void]]) -> _Shares:
    n_cells, n_snrs = study.settings.cell_count, len(study.settings.design.snrs_db)
    sittings = [(index, each) for index, summary in enumerate(summaries) for each in summary.sittings]
    rows, stimuli = [], []
    for number, (listener, listening) in enumerate(sittings):
        theirs = trials[listener]
        counted = theirs[theirs["heard_once"] & (theirs["sitting"] == listening.sitting)]
        cell = counted["condition"].astype(np.intp) * n_snrs + counted["snr"]
        rows.append(number * n_cells + cell)
        stimuli.append(counted["word"].astype(np.intp) * n_cells + cell)
    row, stimulus = np.concatenate(rows), np.concatenate(stimuli)
    shape = len(sittings) * n_cells, study.settings.word_count * n_cells
    return _Shares(
        csr_array((np.ones(len(row)), (row, stimulus)), shape),
        cell=np.add.outer([listener * n_cells for listener, _ in sittings], np.arange(n_cells)).ravel(),
        pip_mean=np.repeat([each.pip_mean for _, each in sittings], n_cells),
        level_db_spl=np.repeat([each.level_db_spl for _, each in sittings], n_cells),
    )
