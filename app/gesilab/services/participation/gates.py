"""Whom the gates stop. Nobody gets a second try, by changing browser or by erasing their data.

A laboratory participant with an audiogram passes the hearing gate, and need not pass the headphone check,
which takes two good ears. If the audiogram is still to come, the experimenter can let them past either.
"""

from collections.abc import Mapping
from itertools import groupby

from sqlalchemy import Connection, delete, insert, select, update

from gesilab.design.recipes import HEADPHONE_ATTEMPTS
from gesilab.design.recruitment.recruiters import keyed_hash
from gesilab.design.steps import questionnaire
from gesilab.design.study import Study
from gesilab.services.audiograms import stored
from gesilab.services.participation.runs import Run
from gesilab.services.studies import state_of
from gesilab.sound.huggins import HEADPHONE_TRIALS
from gesilab.store.tables import Record, barred_ids, listeners, responses, studies

HEARING_GATES = ("hearing", "headphones")


def closed_by_answers(connection: Connection, run: Run, answers: Mapping[str, str]) -> str | None:
    """The gate that these answers to the questions close, if any."""
    return questionnaire.closed_gate(run.study.settings.screening, answers, _has_audiogram(connection, run))


def closed_by_headphones(connection: Connection, run: Run, failed: int) -> bool:
    """Whether this many failed attempts in a row screen the listener out."""
    was_let_past = run.listener.setting == "laboratory" and failed > HEADPHONE_ATTEMPTS
    return failed >= HEADPHONE_ATTEMPTS and not was_let_past and _headphones_are_a_gate(connection, run)


def _headphones_are_a_gate(connection: Connection, run: Run) -> bool:
    """Whether failing the headphone check screens this listener out.

    Someone who has already answered words is only flagged, so that they are not sent away unpaid.
    """
    listener = run.listener
    if run.study.settings.screening.headphones != "require" or listener.words_answered:
        return False
    if listener.setting == "laboratory" and questionnaire.reports_hearing_difficulty(listener.questionnaire):
        return False  # their audiogram may still be to come
    return not _has_audiogram(connection, run)


def readmit(connection: Connection, study: Study, listener: Record) -> None:
    """Let a laboratory listener go on, if a gate of hearing stopped them. Lock their row first.

    They begin a new sitting. The gates that are not about hearing still apply.
    """
    state = state_of(connection, study)
    if listener.gate not in HEARING_GATES or listener.setting != "laboratory" or state == "closed":
        return
    changes: dict[str, object] = {
        "gate": questionnaire.closed_gate(study.settings.screening, listener.questionnaire, any_hearing=True)
    }
    if not changes["gate"]:
        changes |= {"outcome": None, "finished_at": None, "device": None, "tab": None, "stage": "calibration"}
    connection.execute(update(listeners).filter_by(id=listener.id).values(changes))


def failed_headphone_attempts(connection: Connection, run: Run) -> int:
    """How many attempts the listener has failed since they last passed, in all their sittings."""
    return _failures_in_a_row(connection, run.listener)[-1]


def has_failed_headphones(connection: Connection, listener: Record) -> bool:
    """Whether the listener has ever failed as many attempts in a row as the gate allows."""
    return max(_failures_in_a_row(connection, listener)) >= HEADPHONE_ATTEMPTS


def _failures_in_a_row(connection: Connection, listener: Record) -> list[int]:
    """The count of failed attempts since the last pass: at the start, and after each attempt.

    An attempt that was broken off does not count: its result was never shown.
    """
    trials = connection.execute(
        select(*responses.c["sitting", "part", "value", "expected"])
        .filter_by(listener_id=listener.id, kind="headphones")
        .order_by(responses.c.sitting, responses.c.step)
    )
    failed = [0]
    for _, attempt in groupby(trials, lambda trial: (trial.sitting, trial.part)):
        right = [int(trial.value) == trial.expected for trial in attempt]
        if len(right) == HEADPHONE_TRIALS:
            failed.append(0 if all(right) else failed[-1] + 1)
    return failed


def has_had_their_try(connection: Connection, run: Run) -> bool:
    """Whether starting afresh would give the listener another try at a gate, or words that they know."""
    if run.position.outcome == "screened_out" or run.listener.words_answered:
        return True
    return _headphones_are_a_gate(connection, run) and failed_headphone_attempts(connection, run) > 0


def bar(connection: Connection, study: Study, recruiter_id: str) -> None:
    """Refuse this ID until the study closes, without keeping the ID. Lock the study first."""
    state, secret = connection.execute(select(*studies.c["state", "secret"]).filter_by(id=study.id)).one()
    if state != "closed":
        connection.execute(
            insert(barred_ids), {"study_id": study.id, "id_hash": keyed_hash(secret, "barred", recruiter_id)}
        )


def lift_bars(connection: Connection, study: Study) -> bool:
    """Delete the study's hashes as it closes, and tell whether there were any."""
    return connection.execute(delete(barred_ids).filter_by(study_id=study.id)).rowcount > 0


def is_barred(connection: Connection, study: Study, secret: str, recruiter_id: str) -> bool:
    theirs = select(barred_ids).filter_by(
        study_id=study.id, id_hash=keyed_hash(secret, "barred", recruiter_id)
    )
    return connection.execute(theirs).first() is not None


def _has_audiogram(connection: Connection, run: Run) -> bool:
    return run.listener.setting == "laboratory" and bool(stored.of_listener(connection, run.listener.id))
