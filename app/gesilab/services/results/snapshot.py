"""A cohort as it is at one moment. All that is made from one snapshot agrees, while listeners go on."""

import time
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from gesilab.analysis.cells import Cells
from gesilab.analysis.findings import Findings
from gesilab.analysis.quality.sittings import Response
from gesilab.analysis.summary import TRIAL, Summary
from gesilab.design.results import inference, outcome
from gesilab.design.study import Study
from gesilab.services.results import cohorts, scoring, stored_results, trial_table
from gesilab.services.results.trial_table import Finisher
from gesilab.store.store import Store
from gesilab.store.tables import Record, listener_results, listeners, studies


class Analysed(NamedTuple):
    cells: Cells
    findings: Findings


class Snapshot:
    """Whoever the workers have not scored yet is scored here, so nothing in it is out of date."""

    def __init__(self, store: Store, study: Study, cohort: str) -> None:
        self.store, self.study, self.cohort, self.taken_at = store, study, cohort, time.time()
        current = (listener_results.c.listener_id == listeners.c.id) & (
            listener_results.c.basis == outcome.basis(study)
        )
        columns = [column for column in listeners.c if column is not listeners.c.consent_text]
        query = select(*columns, listener_results.c.summary, listener_results.c.trials)
        query = query.outerjoin(listener_results, current).where(cohorts.of_cohort(study, cohort))
        with store.database.reading() as connection:
            self.listeners: list[Record] = list(connection.execute(query.order_by(listeners.c.id)).all())

    def responses(self, listener: Record) -> list[Response]:
        with self.store.database.reading() as connection:
            return scoring.responses_of(connection, listener.id)

    def is_included(self, listener: Record) -> bool:
        return listener.id in self.finishers and self.finishers[listener.id].included

    @cached_property
    def finishers(self) -> dict[int, Finisher]:
        """By id, in the order that they finished."""
        found = {}
        finished = (listener for listener in self.listeners if listener.outcome == "completed")
        for listener in sorted(finished, key=lambda listener: listener.finished_at):
            if listener.summary:
                summary, trials = Summary.from_json(listener.summary), np.frombuffer(listener.trials, TRIAL)
            elif responses := self.responses(listener):
                summary, trials = outcome.summarise(self.study, responses)
            else:
                continue  # erased just now
            by_rule = outcome.is_excluded_by_rule(self.study, summary)
            excluded = by_rule if listener.excluded is None else listener.excluded
            found[listener.id] = Finisher(listener.pseudonym, listener.setting, not excluded, summary, trials)
        return found

    @cached_property
    def analysed(self) -> Analysed | None:
        """None until someone has finished."""
        if not self.finishers:
            return None
        cells, gesi = trial_table.gather(self.store, self.study, list(self.finishers.values()))
        return Analysed(*inference.infer(self.study, cells, gesi, self._sigmoid_source()))

    def _sigmoid_source(self) -> Findings | None:
        """The same cohort's findings in the study that the sigmoid is to be taken from."""
        if not (name := self.study.settings.analysis.sigmoid_from):
            return None
        with self.store.database.reading() as connection:
            source_id = connection.execute(select(studies.c.id).filter_by(name=name)).scalar()
            stored = stored_results.read(connection, source_id, self.cohort) if source_id else None
        return stored.findings if stored else None
