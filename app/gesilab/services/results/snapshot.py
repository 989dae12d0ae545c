"""A cohort as it is at one moment. Tables made from one snapshot agree, even while listeners carry on."""

import time
from dataclasses import replace
from functools import cached_property

from sqlalchemy import select

from gesilab.analysis import pipeline
from gesilab.analysis.findings import Findings
from gesilab.analysis.pipeline import Analysed, Finisher, Plan
from gesilab.analysis.quality.sittings import Response
from gesilab.analysis.summary import Summary, summarise
from gesilab.analysis.trials import Rows
from gesilab.design.analysis_plan import group_plan, listener_rules
from gesilab.design.study import Study
from gesilab.errors import NotFound
from gesilab.services import studies
from gesilab.services.results import cohorts, scoring, stored_results, trial_table
from gesilab.store.store import Store
from gesilab.store.tables import Record, is_excluded, listener_results, listeners

# The stored verdict of the study's rules may be out of date, so the database answers for both verdicts.
_EXCLUSION = (
    is_excluded(by_rule=True).label("excluded_if_flagged"),
    is_excluded(by_rule=False).label("excluded_if_not"),
)


class Snapshot:
    """Listeners whom the workers have not scored yet are scored here, so nothing in it is out of date."""

    def __init__(self, store: Store, study: Study, cohort: str) -> None:
        self.store, self.study, self.cohort, self.taken_at = store, study, cohort, time.time()
        self.rules = listener_rules(study)
        columns = [column for column in listeners.c if column is not listeners.c.consent_text]
        query = select(*columns, *_EXCLUSION, listener_results.c.summary, listener_results.c.trials)
        query = query.outerjoin(listener_results, stored_results.up_to_date(study))
        query = query.where(cohorts.of_cohort(study, cohort)).order_by(listeners.c.id)
        with store.database.reading() as connection:
            self.listeners: list[Record] = list(connection.execute(query).all())

    def responses(self, listener: Record) -> list[Response]:
        with self.store.database.reading() as connection:
            return scoring.responses_of(connection, listener.id)

    def is_included(self, listener: Record) -> bool:
        return listener.id in self.finishers and self.finishers[listener.id].included

    @cached_property
    def finishers(self) -> dict[int, Finisher]:
        """By listener's id, in the order that they finished."""
        found = {}
        for listener, summary, _ in self._scored:
            excluded = (
                listener.excluded_if_flagged if self.rules.exclude(summary) else listener.excluded_if_not
            )
            found[listener.id] = Finisher(listener.pseudonym, listener.setting, not excluded, summary)
        return found

    @cached_property
    def trials(self) -> dict[int, Rows]:
        """Each finisher's rows of the table of trials, in the same order."""
        return {listener.id: rows for listener, _, rows in self._scored}

    @cached_property
    def analysed(self) -> Analysed | None:
        """The group's results, or None until someone has finished."""
        return self._analyse(group_plan(self.study))

    @cached_property
    def _scored(self) -> list[tuple[Record, Summary, Rows]]:
        found = []
        finished = (listener for listener in self.listeners if listener.outcome == "completed")
        for listener in sorted(finished, key=lambda listener: listener.finished_at):
            if listener.summary:
                found.append((listener, *stored_results.parse_listener(listener)))
            elif responses := self.responses(listener):  # there are none if they have just been erased
                found.append((listener, *summarise(responses, self.rules)))
        return found

    def _analyse(self, plan: Plan) -> Analysed | None:
        if not self.finishers:
            return None
        trials = trial_table.load(self.store, self.study, list(self.trials.values()))
        lender = self._findings_of(plan.sigmoid_from) if plan.sigmoid_from else None
        return pipeline.analyse(trials, list(self.finishers.values()), plan, lender)

    def _findings_of(self, name: str) -> Findings | None:
        """The same cohort's findings in another study. If none are stored, as after an upgrade, make them."""
        try:
            other = studies.by_name(self.store, name)
        except NotFound:
            return None
        found = stored_results.analysis(self.store, other, self.cohort) or Snapshot(
            self.store, other, self.cohort
        )._analyse(replace(group_plan(other), sigmoid_from=None))
        return found.findings if found else None
