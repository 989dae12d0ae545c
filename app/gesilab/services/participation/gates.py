"""Nobody gets a second try at the gates or the words, by changing browser or by erasing their data."""

import hmac
from itertools import groupby

from sqlalchemy import Connection, delete, insert, select

from gesilab.design.recruitment.recruiters import fold_id
from gesilab.design.study import Study
from gesilab.services.participation.runs import Run
from gesilab.sound.huggins import HEADPHONE_TRIALS
from gesilab.store.tables import barred_ids, responses, studies


def headphones_are_a_gate(run: Run) -> bool:
    """Whether failing the headphone check screens this listener out.

    Someone who has already answered words is only flagged, so that they are not sent away unpaid.
    """
    return run.study.settings.screening.headphones == "require" and not run.listener.words_answered


def failed_headphone_attempts(connection: Connection, run: Run) -> int:
    """How many attempts the listener has failed since they last passed, in all their sittings.

    An attempt that was broken off does not count: its result was never shown.
    """
    trials = connection.execute(
        select(*responses.c["sitting", "part", "value", "expected"])
        .filter_by(listener_id=run.listener.id, kind="headphones")
        .order_by(responses.c.sitting, responses.c.step)
    )
    failed = 0
    for _, attempt in groupby(trials, lambda trial: (trial.sitting, trial.part)):
        right = [int(trial.value) == trial.expected for trial in attempt]
        if len(right) == HEADPHONE_TRIALS:
            failed = 0 if all(right) else failed + 1
    return failed


def has_had_their_try(connection: Connection, run: Run) -> bool:
    """Whether starting afresh would give the listener another try at a gate, or words that they know."""
    if run.position.outcome == "screened_out" or run.listener.words_answered:
        return True
    return headphones_are_a_gate(run) and failed_headphone_attempts(connection, run) > 0


def bar(connection: Connection, study: Study, recruiter_id: str) -> None:
    """Refuse this ID until the study closes, without keeping the ID. Lock the study first."""
    state, secret = connection.execute(select(*studies.c["state", "secret"]).filter_by(id=study.id)).one()
    if state != "closed":
        connection.execute(
            insert(barred_ids), {"study_id": study.id, "id_hash": _keyed_hash(secret, recruiter_id)}
        )


def lift_bars(connection: Connection, study: Study) -> bool:
    """Delete the study's hashes as it closes, and tell whether there were any."""
    return connection.execute(delete(barred_ids).filter_by(study_id=study.id)).rowcount > 0


def is_barred(connection: Connection, study: Study, secret: str, recruiter_id: str) -> bool:
    theirs = select(barred_ids).filter_by(study_id=study.id, id_hash=_keyed_hash(secret, recruiter_id))
    return connection.execute(theirs).first() is not None


def _keyed_hash(secret: str, recruiter_id: str) -> str:
    """No ID has a colon, so this is never the signature of a laboratory link."""
    return hmac.new(secret.encode(), f"barred:{fold_id(recruiter_id)}".encode(), "sha256").hexdigest()
