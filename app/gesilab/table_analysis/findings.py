"""Everything that is found in a table of trials. A part is left out if the table lacks its columns."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from gesilab.analysis.alone import fit_alone
from gesilab.analysis.mixed.fit import fit_model
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.prediction.hearing_loss import CENSORED, HearingLoss, Observed, against_hearing_loss
from gesilab.analysis.prediction.snr_range import SnrRange
from gesilab.analysis.prediction.srt import PredictedSrts, Status
from gesilab.analysis.psychometric import Floats, SrtFit
from gesilab.analysis.reliability import SplitHalf, split_half
from gesilab.analysis.trials import Rows
from gesilab.batch import processes
from gesilab.table_analysis.options import Options
from gesilab.table_analysis.predictions import Predictions, predict
from gesilab.table_analysis.trial_table import TrialTable

Place = tuple[int, int]  # the numbers of a listener and a condition

_SRTS_PER_TASK = 250
_FEWEST_SRTS_FOR_PROCESSES = 1500  # fewer are fitted in about the time that processes take to start


@dataclass(frozen=True, eq=False)
class Findings:
    """`fitted_alone` holds an SRT for each listener and each condition that they heard."""

    table: TrialTable
    options: Options
    model: ModelFit
    fitted_alone: dict[Place, SrtFit]
    predictions: Predictions | None = None

    @cached_property
    def alone_db(self) -> Floats:
        """The SRTs that were fitted alone, as listeners × conditions, with NaN for none or a censored one."""
        names = self.table.names
        srts_db = np.full((len(names.listeners), len(names.conditions)), np.nan)
        for place, fit in self.fitted_alone.items():
            srts_db[place] = np.nan if fit.srt_db is None else fit.srt_db
        return srts_db

    @cached_property
    def snr_range(self) -> SnrRange:
        return SnrRange.of(self.table.rows, len(self.table.names.conditions))

    @cached_property
    def hearing_loss(self) -> HearingLoss | None:
        """None without audiograms, or without SNRs."""
        if not (self.table.audiograms.by_listener and np.ptp(self.table.rows["snr_db"])):
            return None
        shape, found = self.alone_db.shape, self.predictions
        arrays = np.full(shape, np.nan), np.zeros(shape, np.int8), np.zeros(shape, bool)
        observed = Observed(self.table.names.listeners, self.table.names.conditions, *arrays, self.snr_range)
        for place, fit in self.fitted_alone.items():
            observed.srt_db[place], observed.heard[place] = fit.value_db, True
            observed.censored[place] = CENSORED.get(fit.reason or "", 0)
        unpredicted = np.full(shape, Status.uncalibrated if found else Status.no_prediction, np.int8)
        gesi = (found and found.held_out) or PredictedSrts(np.full(shape, np.nan), unpredicted)
        return against_hearing_loss(observed, self.table.folds, gesi)

    @cached_property
    def reliability(self) -> SplitHalf:
        return split_half(self.table.rows, self.table.listener, self.table.names, self.model)


def find(table: TrialTable, options: Options, jobs: int | None) -> Findings:
    found = Findings(table, options, *_fit(table, options, jobs))
    return (
        replace(found, predictions=predict(table, options, found.alone_db, jobs)) if table.sounds else found
    )


def _fit(table: TrialTable, options: Options, jobs: int | None) -> tuple[ModelFit, dict[Place, SrtFit]]:
    """In a large table, one process fits the model while the others fit the listeners' own SRTs."""
    if not table.has("snr_db"):
        return ModelFit("the table has no SNRs"), {}
    groups = _groups(table)
    trials = table.rows, table.listener, table.names
    tasks: list[Callable[[], Any]] = [
        partial(fit_model, *trials, roles=table.roles, lapse=options.lapse, one_spread=options.one_spread),
        *(
            partial(_fit_alone, table.has("allowance_db"), table.has("item"), groups[n : n + _SRTS_PER_TASK])
            for n in range(0, len(groups), _SRTS_PER_TASK)
        ),
    ]
    model, *parts = processes.run(
        operator.call, tasks, 1 if len(groups) < _FEWEST_SRTS_FOR_PROCESSES else jobs
    )
    return model, dict(pair for part in parts for pair in part)


def _groups(table: TrialTable) -> list[tuple[Place, Rows]]:
    """The trials of each listener in each condition."""
    n_conditions = len(table.names.conditions)
    group = table.listener * n_conditions + table.rows["condition"]
    order = np.argsort(group, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
    return [(divmod(int(group[chosen[0]]), n_conditions), table.rows[chosen]) for chosen in parts]


def _fit_alone(tracks: bool, has_items: bool, groups: list[tuple[Place, Rows]]) -> list[tuple[Place, SrtFit]]:
    """In a table without items, a row may be a sentence or the total of the words at one SNR."""
    return [(place, fit_alone(rows, tracks, has_items or None)) for place, rows in groups]
