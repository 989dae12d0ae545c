"""A cohort as it is at one moment. Tables made from one snapshot agree, even while listeners carry on."""

import math
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from sqlalchemy import ColumnElement, case, func, null, select

from gesilab.analysis import pipeline
from gesilab.analysis.findings import Sigmoids
from gesilab.analysis.group_models import Group, Models
from gesilab.analysis.pipeline import Analysed
from gesilab.analysis.plan import Plan
from gesilab.analysis.quality.sittings import Response
from gesilab.analysis.summary import Finisher, Rules, Summary, summarise
from gesilab.analysis.trials import Rows
from gesilab.design.analysis_plan import condition_roles, group_plan, listener_rules
from gesilab.design.steps.questionnaire import reports_hearing_difficulty
from gesilab.design.study import Study
from gesilab.errors import NotFound
from gesilab.services import studies
from gesilab.services.audiograms.stored import by_listener
from gesilab.services.results import borrowing, cohorts, scoring, stored_models, stored_results, trial_table
from gesilab.store.store import Store
from gesilab.store.tables import Record, is_excluded, listener_results, listeners, responses, sittings


def _exclusion(choices: Mapping[int, bool] | None) -> dict[str, ColumnElement[Any]]:
    """Columns that say whether a listener is excluded if the study's rules flag them, and if they do not.

    The rules' stored verdict may be out of date, so the snapshot applies the rules and picks a column.
    """
    choice: ColumnElement[Any] = listeners.c.excluded
    if choices is not None:
        excluded = [listener_id for listener_id, is_out in choices.items() if is_out]
        choice = case((listeners.c.id.in_(choices), listeners.c.id.in_(excluded)))
    return {
        "excluded": choice,
        "excluded_if_flagged": is_excluded(True, choice),
        "excluded_if_not": is_excluded(False, choice),
    }


def _progress_at(moment: float) -> dict[str, ColumnElement[Any]]:
    """The columns of a listener that say how far they are, as they were at an earlier time."""
    words = select(func.count()).where(responses.c.listener_id == listeners.c.id, responses.c.kind == "word")
    begun = select(func.count()).where(sittings.c.listener_id == listeners.c.id)
    if_unfinished = dict.fromkeys(("outcome", "gate", "finished_at"), null()) | {
        "words_answered": words.where(responses.c.answered_at <= moment).scalar_subquery(),
        "sitting": begun.where(sittings.c.started_at <= moment).scalar_subquery(),
    }
    return {
        name: case((listeners.c.finished_at <= moment, listeners.c[name]), else_=then)
        for name, then in if_unfinished.items()
    }


class Snapshot:
    """Listeners whom the workers have not scored yet are scored here, so nothing in it is out of date."""

    def __init__(
        self,
        store: Store,
        study: Study,
        cohort: str,
        as_of: float | None = None,
        choices: Mapping[int, bool] | None = None,
    ) -> None:
        """With `as_of`, what listeners have done since that time is left out.

        `choices` replace the experimenter's present ones: by listener's id, whether to exclude them.
        """
        self.store, self.study, self.cohort, self.taken_at = store, study, cohort, as_of or time.time()
        self.until = as_of or math.inf
        self.rules = listener_rules(study)
        stored = {each.name: each for each in listeners.c if each is not listeners.c.consent_text}
        named = stored | (_progress_at(as_of) if as_of else {}) | _exclusion(choices)
        columns = [each.label(name) for name, each in named.items()]
        query = select(*columns, listener_results.c.summary, listener_results.c.trials)
        query = query.outerjoin(listener_results, stored_results.up_to_date(study))
        query = query.where(cohorts.of_cohort(study, cohort)).order_by(listeners.c.id)
        query = query.where(listeners.c.consented_at <= self.until)
        with store.database.snapshot() as connection:  # as the stored results depend on the audiograms
            self.listeners: list[Record] = list(connection.execute(query).all())
            self.audiograms = by_listener(connection, study, cohort)

    def rules_of(self, listener: Record) -> Rules:
        return listener_rules(self.study, listener.id in self.audiograms)

    def responses(self, listener: Record) -> list[Response]:
        with self.store.database.reading() as connection:
            given = scoring.responses_of(connection, listener.id)
        return given if listener.outcome else [each for each in given if each.answered_at <= self.until]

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
            audiogram = self.audiograms.get(listener.id)
            loss_db = audiogram.hearing.better_ear_average_db_hl if audiogram else None
            difficulty = reports_hearing_difficulty(listener.questionnaire)
            found[listener.id] = Finisher(
                listener.pseudonym, listener.setting, not excluded, summary, loss_db, difficulty
            )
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
    def group(self) -> Group:
        """The data of the mixed models."""
        members = [(each, self.trials[key]) for key, each in self.finishers.items() if each.included]
        items = [word.name for word in self.study.materials.words]
        return Group(members, self.rules.conditions, items, condition_roles(self.study.settings))

    @cached_property
    def models(self) -> Models:
        """The mixed models of exactly these trials. They are fitted here unless the stored ones are."""
        stored = stored_models.models(self.store, self.study, self.cohort, with_listeners=True)
        return stored.fits if stored and stored.basis == self.group.basis else self.group.fit()

    @cached_property
    def _scored(self) -> list[tuple[Record, Summary, Rows]]:
        found = []
        finished = (listener for listener in self.listeners if listener.outcome == "completed")
        for listener in sorted(finished, key=lambda listener: listener.finished_at):
            if listener.summary:
                found.append((listener, *stored_results.parse_listener(listener)))
            elif given := self.responses(listener):  # there are none if they have just been erased
                picks = partial(self.study.mode.picks, seed=listener.seed)
                found.append((listener, *summarise(given, self.rules_of(listener), picks)))
        return found

    def _analyse(self, plan: Plan) -> Analysed | None:
        if not self.finishers:
            return None
        trials = trial_table.load(self.store, self.study, self.trials, self.audiograms)
        lender = self._borrowed(plan.sigmoid_from) if plan.sigmoid_from else None
        return pipeline.analyse(trials, list(self.finishers.values()), plan, lender)

    def _borrowed(self, name: str) -> Sigmoids | None:
        try:
            live = own_sigmoids(self.store, studies.by_name(self.store, name), self.cohort)
        except NotFound:
            live = None
        with self.store.database.reading() as connection:  # last, as the lender may just have been erased
            return borrowing.kept(connection, self.study, self.cohort) or live


def own_sigmoids(store: Store, study: Study, cohort: str) -> Sigmoids | None:
    """The sigmoids fitted on this study. If no analysis is stored, as after an upgrade, one is computed."""
    plan = replace(group_plan(study), sigmoid_from=None)
    found = stored_results.analysis(store, study, cohort) or Snapshot(store, study, cohort)._analyse(plan)
    return found.findings.own_sigmoids if found else None
