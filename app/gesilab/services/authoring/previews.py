"""Walk-throughs let an experimenter try a study as a listener. They are erased afterwards."""

import time

from sqlalchemy import ColumnElement, Connection, delete, select

from gesilab.design import recipes
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.design.seeded import digest
from gesilab.design.study import Study
from gesilab.errors import Conflict
from gesilab.services.jobs.queue import Kind
from gesilab.services.participation import enrolment
from gesilab.services.results import cohorts
from gesilab.store.store import Store
from gesilab.store.tables import jobs, listeners

KEPT_S = 2 * 3600  # since its last step


def require_ready(study: Study) -> None:
    if awaited := recipes.awaits_upload(study):
        raise Conflict(f"The walk-through needs the sounds of {', '.join(awaited)}.", "awaits_upload")


def begin(store: Store, study: Study, token: str, consent: str) -> None:
    require_ready(study)
    erase_spent(store)
    name = f"preview-{digest(token)[:12]}"  # a second click finds the same run
    arrival = Arrival(name, "laboratory" if study.settings.recruiter.kind == "laboratory" else "remote")
    enrolment.enrol(store, study, arrival, token, consent, cohort="preview")


def erase_spent(store: Store) -> None:
    """Erase the walk-throughs that have ended or been left."""
    is_over = listeners.c.outcome.is_not(None) | (listeners.c.active_at < time.time() - KEPT_S)
    spent = (listeners.c.cohort == "preview") & is_over
    with store.database.reading() as connection:
        if not connection.execute(select(listeners.c.id).where(spent).limit(1)).first():
            return
    with store.database.writing() as connection:
        _erase(connection, spent)


def erase_stand_ins(connection: Connection, study: Study) -> None:
    """Erase the study's walk-throughs and simulated listeners, because its design has changed."""
    _erase(connection, (listeners.c.study_id == study.id) & (listeners.c.cohort != "real"))
    ended = delete(jobs).filter_by(study_id=study.id, kind=Kind.simulated_listener.name)
    connection.execute(ended.where(jobs.c.state != "pending"))  # they may hold audiograms


def _erase(connection: Connection, which: ColumnElement[bool]) -> None:
    for listener in connection.execute(select(listeners).where(which)).all():
        cohorts.forget_listener(connection, listener)
    connection.execute(delete(listeners).where(which))
