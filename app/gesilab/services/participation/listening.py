"""Moving a listener along their path: opening a page, and answering a step."""

import logging
import time
from typing import TypedDict

from sqlalchemy import Connection, insert, select

from gesilab.design.procedures import stimuli
from gesilab.design.steps import replies
from gesilab.design.steps.path import Step
from gesilab.design.steps.replies import Opening, Reply
from gesilab.errors import Conflict
from gesilab.services import studies
from gesilab.services.jobs import queue, scheduling
from gesilab.services.participation import gates, places, runs, tracking
from gesilab.services.participation.runs import Run, View
from gesilab.store.pipeline import unawaited
from gesilab.store.store import Store
from gesilab.store.tables import responses, sittings

log = logging.getLogger(__name__)

_ADD_RESPONSE = unawaited(insert(responses))
_ADD_SITTING = unawaited(insert(sittings))


class Feedback(TypedDict):
    correct: bool
    word: str


class Receipt(View):
    feedback: Feedback | None  # on a practice word


def open_page(store: Store, token: str, opening: Opening, browser: str) -> View:
    """Make this page the only one that may answer. An absence or a new browser starts a new sitting."""
    with store.database.writing() as connection:
        run = runs.for_update(connection, token)
        if run.position.outcome:
            return run.view(opening.tab)
        if run.listener.questionnaire is None:
            raise Conflict("The questions come first.", "out_of_order")
        changes: dict[str, object] = {"tab": opening.tab}
        if run.away or opening.device != run.listener.device:
            changes |= _new_sitting(connection, run, opening, browser)
        return run.changed(connection, changes).view(opening.tab)


def answer(store: Store, token: str, reply: Reply) -> Receipt:
    """Store an answer; it is on disk when this returns. Sending the same one again changes nothing."""
    with store.database.writing() as connection:
        run = runs.for_update(connection, token)
        at = run.position
        is_next = not at.outcome and (reply.sitting, reply.step) == (at.sitting, at.step)
        if is_next or not _is_stored(connection, run, reply):
            run.require_active(reply.tab, reply.sitting)
            if not is_next:
                raise Conflict(f"Step {reply.step} is out of order: step {at.step} is next.", "out_of_order")
            run = _record(connection, run, reply)
    receipt, step = Receipt(**run.view(reply.tab), feedback=None), run.path.steps[reply.step]
    if step.kind == "practice" and step.trial:
        correct = run.study.answer_key.is_right(step.trial.word, reply.value)
        receipt["feedback"] = Feedback(correct=correct, word=run.study.mode.revealed(step.trial.word))
    return receipt


def give_slot(store: Store, token: str, slot: int) -> None:
    """Give this slot to a listener who has none yet. Otherwise they would get the least used one."""
    with store.database.writing() as connection:
        run = runs.for_update(connection, token)
        if run.position.slot is None:
            run.changed(connection, _in_slot(connection, run, slot))


def _new_sitting(connection: Connection, run: Run, opening: Opening, browser: str) -> dict[str, object]:
    listener, now = run.listener, time.time()
    if run.gave_every_word:
        return _completed(connection, run)  # closing pips would say nothing about another sitting's volume
    if listener.cohort == "real" and run.away:
        if listener.study_state == "closed":
            raise Conflict("The study has closed.", "closed")
        if now - listener.active_at > places.IDLE_S:
            places.require_room(connection, studies.for_update(connection, run.study.id))
    sitting = {"listener_id": listener.id, "sitting": listener.sitting + 1, "started_at": now}
    connection.execute(_ADD_SITTING, sitting | {"browser": browser, "sample_rate_hz": opening.sample_rate_hz})

    # The last browser may have played the word that it had downloaded, so that counts as one play.
    presumed, step = dict(listener.presumed_plays), str(listener.reached)
    if opening.device != listener.device and step in listener.downloads:
        presumed[step] = 1
    start = {"sitting": listener.sitting + 1, "step": 0, "stage": run.path.steps[0].kind}
    return start | {"device": opening.device, "active_at": now, "presumed_plays": presumed}


def _is_stored(connection: Connection, run: Run, reply: Reply) -> bool:
    this = select(responses.c.value).filter_by(
        listener_id=run.listener.id, sitting=reply.sitting, step=reply.step
    )
    stored = connection.execute(this).scalar()
    if stored not in (None, reply.value):
        raise Conflict("This step has another answer already, which stands.", "already_answered")
    return stored is not None


def _record(connection: Connection, run: Run, reply: Reply) -> Run:
    listener, step, now = run.listener, run.path.steps[reply.step], time.time()
    replies.require_valid(step, reply, run.study.mode)
    downloads, presumed = dict(listener.downloads), dict(listener.presumed_plays)
    connection.execute(
        _ADD_RESPONSE,
        {
            "listener_id": listener.id,
            "sitting": reply.sitting,
            "step": reply.step,
            "kind": step.kind,
            "part": step.part,
            "number": step.number,
            "value": reply.value,
            "answered_at": max(now - reply.age_ms / 1000, listener.consented_at),
            "response_ms": reply.response_ms,
            "plays": reply.plays + presumed.pop(str(reply.step), 0),
            "hidden": reply.hidden,
            "downloads": downloads.pop(str(reply.step), 0) if step.kind == "word" else None,
            "allowance_db": tracking.allowance_db(run, step),
            "talker": stimuli.take(run.study, step.trial).talker if step.trial else None,
            **replies.what_was_heard(step),
        },
    )
    if step.kind == "word" and step.number == step.of:
        scheduling.block_heard(connection, run.study, listener)
    changes = {
        "downloads": downloads,
        "presumed_plays": presumed,
        "words_answered": listener.words_answered + (step.kind == "word"),
        # An answer that arrives after an absence is stored, but the listener still needs a new sitting.
        "active_at": listener.active_at if run.away else now,
        **tracking.answered(run, step, reply.value),
    }
    return run.changed(connection, changes | _onward(connection, run, step))


def _onward(connection: Connection, run: Run, step: Step) -> dict[str, object]:
    """The changes to the listener's row that move them on to the step after this one."""
    at, path = run.position, run.path
    start = at.step + 1
    if step.kind == "headphones" and step.number == step.of:
        failed = gates.failed_headphone_attempts(connection, run)
        if not failed:
            start = path.gate
        elif gates.closed_by_headphones(connection, run, failed):
            return runs.screened_out("headphones")
    reached = max(at.reached, start) if at.step >= path.main else at.reached
    following = next(path.ahead(start, reached), None)
    if following is None:
        return _completed(connection, run)
    changes: dict[str, object] = {"step": following, "reached": reached, "stage": path.steps[following].kind}
    if at.slot is None and following >= path.gate:
        changes |= _in_slot(
            connection, run, places.least_used_slot(connection, run.study, run.listener.cohort)
        )
    return changes


def _in_slot(connection: Connection, run: Run, slot: int) -> dict[str, object]:
    return {"slot": slot} | tracking.begun(connection, run, slot)


def _completed(connection: Connection, run: Run) -> dict[str, object]:
    if run.listener.cohort == "real":
        log.info("A listener has finished %s", run.study.name)
    if run.listener.cohort != "preview":
        queue.request(connection, run.study.id, queue.Kind.listener_results, [run.listener.id])
    return {"outcome": "completed", "finished_at": time.time()}
