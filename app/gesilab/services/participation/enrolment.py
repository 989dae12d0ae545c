"""From a study's link to the start of a run: entry, consent and the questions."""

import secrets
import time
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Literal

from sqlalchemy import Connection, bindparam, insert, select, update

from gesilab.design import recipes
from gesilab.design.recruitment import recruiters
from gesilab.design.recruitment.pasted_codes import CODE_LETTERS
from gesilab.design.recruitment.recruiters import Arrival, fold_id
from gesilab.design.seeded import digest
from gesilab.design.steps import questionnaire
from gesilab.design.study import Study
from gesilab.errors import Conflict, Forbidden, Refusal
from gesilab.services.audiograms import participants, stored
from gesilab.services.jobs import queue
from gesilab.services.participation import gates, places, runs
from gesilab.services.studies import for_update
from gesilab.store.database import upsert
from gesilab.store.pipeline import unawaited
from gesilab.store.store import Store
from gesilab.store.tables import Record, declined_forms, listeners, studies

Cohort = Literal["real", "simulated", "preview"]

# Every arriving listener runs these, and building a query takes longer than running it.
_STUDY = select(*studies.c["state", "secret", "withdrawn"]).filter_by(id=bindparam("id"))
_HOLDER = select(*listeners.c["study_id", "folded_id"]).filter_by(token=bindparam("token"))
_ADD_LISTENER = unawaited(insert(listeners).inline())
_RUNS = (
    select(studies.c.name, *listeners.c["token", "setting"])
    .join(listeners)
    .filter_by(cohort="real", folded_id=bindparam("folded_id"))
)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def read_link(store: Store, study: Study, query: Mapping[str, str]) -> Arrival | None:
    return recruiters.arrival(study.settings.recruiter, _secret(store, study), query)


def laboratory_query(store: Store, study: Study, participant: str) -> dict[str, str]:
    return recruiters.laboratory_query(_secret(store, study), participant)


def run_to_resume(store: Store, study: Study, arrival: Arrival, tokens: Collection[str]) -> str | None:
    """The token of this ID's run, if the visitor holds that token or came by their laboratory link.

    Knowing an ID is not enough, because anyone could type another person's.
    """
    with store.database.reading() as connection:
        listener = _listener(connection, study, arrival)
    if listener and (listener.token in tokens or arrival.setting == listener.setting == "laboratory"):
        return str(listener.token)
    return None


def unused_token(store: Store, offered: str) -> str:
    """The browser's token if no run has it yet, else a new one.

    It is handed out before consent, so that a second click, or a lost reply, finds the same run.
    """
    with store.database.reading() as connection:
        used = offered and connection.execute(_HOLDER, {"token": offered}).first()
    return offered if offered and not used else new_token()


def check_entry(store: Store, study: Study, arrival: Arrival | None) -> None:
    """Refuse anyone whom `enrol` would refuse, so that they need not read the consent text first."""
    with store.database.reading() as connection:
        _require_welcome(connection, study, arrival)


def enrol(
    store: Store, study: Study, arrival: Arrival, token: str, consent: str, cohort: Cohort = "real"
) -> None:
    """Record consent and give the listener a place."""
    if not runs.TOKEN.fullmatch(token):
        raise Refusal("The consent form is incomplete.", "bad_link")
    folded_id, now = fold_id(arrival.recruiter_id), time.time()
    with store.database.writing() as connection:
        study = for_update(connection, study.id)
        if earlier := connection.execute(_HOLDER, {"token": token}).first():
            if tuple(earlier) != (study.id, folded_id):
                raise Conflict("This consent form has been used by someone else.", "bad_link")
            return
        if cohort == "real":
            _require_welcome(connection, study, arrival)
        connection.execute(
            _ADD_LISTENER,
            {
                "study_id": study.id,
                "pseudonym": f"L{_random_letters(8)}",
                "cohort": cohort,
                "setting": arrival.setting,
                "recruiter_id": arrival.recruiter_id,
                "folded_id": folded_id,
                "recruiter_details": dict(arrival.details),
                "token": token,
                "completion_code": f"{_random_letters(4)}-{_random_letters(4)}",
                "seed": secrets.randbits(62),
                "consent_text": consent,
                "consented_at": now,
                "active_at": now,
            },
        )
        if cohort == "real" and arrival.setting == "laboratory":
            stored.hand_over(connection, study, folded_id)


def decline(store: Store, study: Study, arrival: Arrival | None, token: str) -> None:
    """Count a decliner once, by the random token of their consent form. Nothing else of theirs is kept."""
    with store.database.writing() as connection:
        if arrival and arrival.setting == "laboratory":
            for_update(connection, study.id)  # so that they cannot agree in another tab meanwhile
        if arrival and _listener(connection, study, arrival):
            raise _id_in_use()
        if arrival and arrival.setting == "laboratory":
            participants.erase_audiogram(connection, study.id, arrival.recruiter_id)
        form = upsert(connection, declined_forms).values(study_id=study.id, token_hash=digest(token))
        if connection.execute(form.on_conflict_do_nothing().returning(declined_forms.c.study_id)).first():
            connection.execute(update(studies).filter_by(id=study.id).values(declined=studies.c.declined + 1))


def answer_questions(store: Store, token: str, form: Mapping[str, str]) -> None:
    """Store the answers and apply the gates. Only the first answers count, so nobody can try others."""
    with store.database.writing() as connection:
        run = runs.for_update(connection, token)
        if run.listener.questionnaire is not None:
            return
        answers = questionnaire.read_answers(run.study.settings, form)
        changes: dict[str, object] = {"questionnaire": answers, "stage": run.path.steps[0].kind}
        if gate := gates.closed_by_answers(connection, run, answers):
            changes = {"questionnaire": answers} | runs.screened_out(gate)
        run.changed(connection, changes)


def _require_welcome(connection: Connection, study: Study, arrival: Arrival | None) -> None:
    state, secret, withdrawn = connection.execute(_STUDY, {"id": study.id}).one()
    if arrival:
        _require_eligible(connection, study, arrival)
        if withdrawn and gates.is_barred(connection, study, secret, arrival.recruiter_id):
            raise _not_eligible()
    if state != "open" or recipes.awaits_upload(study) or queue.rendering_has_failed(connection, study.id):
        raise Conflict("The study is not open.", "closed" if state == "closed" else "paused")
    places.require_room(connection, study)


def _require_eligible(connection: Connection, study: Study, arrival: Arrival) -> None:
    recruiter, folded_id = study.settings.recruiter, fold_id(arrival.recruiter_id)
    taken = {run.name for run in connection.execute(_RUNS, {"folded_id": folded_id})}
    if study.name in taken:
        raise _id_in_use()
    admit, refuse = _id_lists(study)
    admitted = not admit or arrival.setting == "laboratory" or folded_id in admit
    if not admitted or folded_id in refuse or taken & set(recruiter.not_from_studies):
        raise _not_eligible()


@lru_cache(maxsize=32)
def _id_lists(study: Study) -> tuple[set[str], set[str]]:
    """The folded IDs to admit and to refuse. Folding 20,000 for each arrival would hold up every listener."""
    recruiter = study.settings.recruiter
    return set(map(fold_id, recruiter.admit)), set(map(fold_id, recruiter.refuse))


def _id_in_use() -> Conflict:
    return Conflict("This ID has already started the study.", "id_in_use")


def _not_eligible() -> Forbidden:
    return Forbidden("This ID may not take part in the study.", "not_eligible")


def _listener(connection: Connection, study: Study, arrival: Arrival) -> Record | None:
    theirs = connection.execute(_RUNS, {"folded_id": fold_id(arrival.recruiter_id)}).all()
    return next((run for run in theirs if run.name == study.name), None)


@lru_cache(maxsize=32)  # it never changes
def _secret(store: Store, study: Study) -> str:
    with store.database.reading() as connection:
        return str(connection.execute(_STUDY, {"id": study.id}).one().secret)


def _random_letters(count: int) -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(count))
