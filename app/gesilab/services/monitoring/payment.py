"""Whom to pay. Only real listeners are here, and neither a flag nor an exclusion takes anyone off a list."""

from typing import Literal, NamedTuple

from sqlalchemy import func, select

from gesilab.design.recruitment import pasted_codes
from gesilab.design.study import Study
from gesilab.services.monitoring import roster
from gesilab.services.results import cohorts
from gesilab.store.store import Store
from gesilab.store.tables import Record, events, listeners

ListName = Literal["approve", "screened-out", "technical-failures", "laboratory"]


class CodeCheck(NamedTuple):
    verdicts: list[pasted_codes.Verdict]
    owners: dict[str, Record]  # the finishers, by their code
    missing: list[Record]  # those whose code was not pasted


def lists(store: Store, study: Study) -> dict[ListName, list[str]]:
    """Recruiter IDs, in the order of consent.

    A recruiter does not know those who came by a laboratory link, so they have a list of their own.
    """
    kind = study.settings.recruiter.kind
    found: dict[ListName, list[str]] = {
        "approve": [],
        "screened-out": [],
        "technical-failures": [],
        "laboratory": [],
    }
    for each in _listeners(store, study):
        name = _list_of(each)
        if each.setting == "laboratory" and kind != "laboratory":
            name = "laboratory" if name == "approve" else None
        if name:  # Prolific's IDs are in lower case, however a listener typed theirs
            folded = kind == "prolific" and each.setting == "remote"
            found[name].append(each.folded_id if folded else each.recruiter_id)
    return found


def check_codes(store: Store, study: Study, text: str) -> CodeCheck:
    """Only a remote listener who has finished has been shown their code."""
    finishers = [each for each in _listeners(store, study) if each.status == "completed"]
    owners = {each.completion_code: each for each in finishers if each.setting == "remote"}
    verdicts = pasted_codes.check(text, {code: each.recruiter_id for code, each in owners.items()})
    pasted = {each.code for each in verdicts}
    return CodeCheck(verdicts, owners, [each for code, each in owners.items() if code not in pasted])


def _list_of(listener: Record) -> ListName | None:
    """A technical failure is a playback error after which the listener is stuck or has dropped out."""
    if listener.status in ("completed", "screened_out"):
        return "approve" if listener.status == "completed" else "screened-out"
    if listener.error_at and (listener.status == "dropped_out" or listener.error_at >= listener.active_at):
        return "technical-failures"
    return None


def _listeners(store: Store, study: Study) -> list[Record]:
    error_at = select(func.max(events.c.at)).where(events.c.listener_id == listeners.c.id).scalar_subquery()
    columns = listeners.c["pseudonym", "setting", "recruiter_id", "folded_id", "completion_code", "active_at"]
    query = select(*columns, roster.status().label("status"), error_at.label("error_at"))
    with store.database.reading() as connection:
        return list(
            connection.execute(query.where(cohorts.of_cohort(study, "real")).order_by(listeners.c.id))
        )
