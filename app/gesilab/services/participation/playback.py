"""Serving a listener's next sounds, and recording the errors of sounds that would not play."""

import re
import time

from sqlalchemy import Text, bindparam, func, insert, select, update

from gesilab.design import recipes
from gesilab.design.steps.path import Step
from gesilab.design.study import Study
from gesilab.errors import Conflict, NotFound, NotYet, TooFrequent
from gesilab.services.jobs import queue
from gesilab.services.participation import runs
from gesilab.sound import flac
from gesilab.store import sounds
from gesilab.store.counts import Incremented
from gesilab.store.store import Store
from gesilab.store.tables import events, listeners

_MOST_EVENTS = 200
_COUNT_DOWNLOAD = (
    update(listeners)
    .filter_by(id=bindparam("listener_id"))
    .values(downloads=Incremented(listeners.c.downloads, bindparam("index", type_=Text)))
)
_PRIVATE_PATH = re.compile(r"/r/[\w-]+")  # also one that the browser has cut short


def fetch(store: Store, token: str, tab: str, sitting: int, index: int) -> bytes:
    """The FLAC file of one of the listener's next steps. Each download of a word is counted."""
    run = runs.find(store, token)
    run.require_active(tab, sitting)
    if index not in run.window():
        raise Conflict("This is not one of the next sounds.", "out_of_order")
    step = run.path.steps[index]
    if step.sound is None:
        raise NotFound("This step has no sound.")
    with store.database.reading() as connection:
        data = sounds.read_for_playing(connection, store.sounds, recipes.key(step.sound))
    if data is None:
        if _have_rendered(store, run.study, step):
            raise NotYet("This sound is being prepared.", "preparing")
        report_error(store, token, "A sound could not be rendered.")
        raise Conflict("This sound could not be made.", "broken")
    if step.kind == "word":
        store.database.write(_COUNT_DOWNLOAD, {"listener_id": run.listener.id, "index": str(index)})
    if step.trial and (size := run.study.word_file_bytes):
        return flac.padded(data, size)
    return data


def report_error(store: Store, token: str, detail: str) -> None:
    """Record why a sound would not play.

    The private link is taken out of the browser's message, as not every user of the dashboard may see it.
    """
    detail = _PRIVATE_PATH.sub("/r/…", detail).replace(token, "…")
    with store.database.writing() as connection:
        listener_id = runs.for_update(connection, token).listener.id
        count = select(func.count()).where(events.c.listener_id == listener_id)
        if connection.execute(count).scalar_one() >= _MOST_EVENTS:
            raise TooFrequent("Enough errors have been recorded for this run.", "too_frequent")
        event = {"listener_id": listener_id, "at": time.time(), "kind": "playback_error", "detail": detail}
        connection.execute(insert(events), event)


def _have_rendered(store: Store, study: Study, step: Step) -> bool:
    """Make sure that a job renders this step's missing sound next. False if that job has failed for good."""
    kind = {"word": queue.Kind.word, "practice": queue.Kind.practice_word}.get(
        step.kind, queue.Kind.common_sounds
    )
    with store.database.writing() as connection:
        return queue.hurry(connection, study.id, kind, step.trial.word if step.trial else "")
