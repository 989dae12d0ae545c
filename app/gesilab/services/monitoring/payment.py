"""Whom to pay. Only real listeners are here, and neither a flag nor an exclusion takes anyone off a list."""

import time
from typing import Literal, NamedTuple, get_args

from sqlalchemy import case, func, select

from gesilab.design.recruitment import pasted_codes
from gesilab.design.study import Study
from gesilab.services.monitoring import roster
from gesilab.services.participation import places
from gesilab.services.results import cohorts
from gesilab.store.store import Store
from gesilab.store.tables import Record, events, listeners, responses

ListName = Literal["approve", "all-words", "screened-out", "technical-failures", "laboratory"]


class CodeCheck(NamedTuple):
    verdicts: list[pasted_codes.Verdict]
    owners: dict[str, Record]  # the finishers, by their code
    missing: list[Record]  # those whose code is valid on no line


def lists(store: Store, study: Study) -> dict[ListName, list[str]]:
    """Recruiter IDs, in the order of consent.

    A recruiter does not know those who came by a laboratory link, so they have a list of their own.
    """
    kind = study.settings.recruiter.kind
    found: dict[ListName, list[str]] = {name: [] for name in get_args(ListName)}
    for each in _listeners(store, study):
        name = _list_of(study, each)
        if each.setting == "laboratory" and kind != "laboratory":
            name = "laboratory" if name in ("approve", "all-words") else None
        if name:  # Prolific's IDs are in lower case, however a listener typed theirs
            folded = kind == "prolific" and each.setting == "remote"
            found[name].append(each.folded_id if folded else each.recruiter_id)
    return found


def check_codes(store: Store, study: Study, text: str) -> CodeCheck:
    """Only a remote listener who has finished has been shown their code."""
    everyone = _listeners(store, study)
    finishers = (each for each in everyone if each.status == "completed" and each.setting == "remote")
    owners = {each.completion_code: each for each in finishers}
    verdicts = pasted_codes.check(
        text,
        {code: each.recruiter_id for code, each in owners.items()},
        [each.recruiter_id for each in everyone if each.completion_code not in owners],
    )
    valid = {each.code for each in verdicts if each.status == "valid"}
    return CodeCheck(verdicts, owners, [each for code, each in owners.items() if code not in valid])


def _list_of(study: Study, listener: Record) -> ListName | None:
    if listener.status in ("completed", "screened_out"):
        return "approve" if listener.status == "completed" else "screened-out"
    if listener.words_answered == study.settings.word_count:
        return "all-words"
    return "technical-failures" if listener.error_at and not _has_recovered(listener) else None


def _has_recovered(listener: Record) -> bool:
    """Whether they have got further since their last playback error, and are still at it.

    Opening the link again, and repeating the steps that every sitting begins with, gets them no further.
    """
    since = max(listener.error_at, time.time() - places.IDLE_S)
    return listener.status == "under_way" and (listener.advanced_at or 0) > since


def _listeners(store: Store, study: Study) -> list[Record]:
    error_at = select(func.max(events.c.at)).where(events.c.listener_id == listeners.c.id).scalar_subquery()
    furthest = select(responses.c.answered_at).where(responses.c.listener_id == listeners.c.id)
    furthest = furthest.order_by(responses.c.step.desc(), responses.c.sitting).limit(1)
    query = select(
        *listeners.c[
            "pseudonym", "setting", "recruiter_id", "folded_id", "completion_code", "words_answered"
        ],
        roster.status().label("status"),
        error_at.label("error_at"),
        case((listeners.c.outcome.is_(None), furthest.scalar_subquery())).label("advanced_at"),
    )
    with store.database.reading() as connection:
        return list(
            connection.execute(query.where(cohorts.of_cohort(study, "real")).order_by(listeners.c.id))
        )
