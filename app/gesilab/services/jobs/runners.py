"""What each kind of job does."""

import logging
import time
from collections.abc import Callable

from gesilab.auditory.metrics import METRICS
from gesilab.design.measures import Gesi, Listening, OtherMetric, other_metrics
from gesilab.design.study import Study
from gesilab.services import collector, measuring_listeners, rendering, studies
from gesilab.services.jobs import queue, scheduling
from gesilab.services.jobs.queue import Kind
from gesilab.services.measuring import find_pitches, measure_word
from gesilab.services.results import fitting, freezing, scoring
from gesilab.services.simulation import pilot
from gesilab.store.store import Store
from gesilab.store.tables import Record

log = logging.getLogger(__name__)

Runner = Callable[[Store, Study, str], None]

_TURN_S = 1.0


def _render_and_measure(store: Store, study: Study, word: str) -> None:
    rendering.render_word(store, study, word)
    measure_word(store, study, int(word), Gesi.of(study))


def _measure(store: Store, study: Study, subject: str) -> None:
    word, level_db_spl = map(int, subject.split("@"))
    if word in study.test_words:  # the design may have shrunk since
        measure_word(store, study, word, Gesi.of(study, Listening(level_db_spl)))


def _measure_other_metrics(store: Store, study: Study, subject: str, until: float) -> bool:
    word, level_db_spl = map(int, subject.split("@"))
    return word not in study.test_words or all(
        measure_word(store, study, word, OtherMetric.of(each, Listening(level_db_spl)), until)
        for each in other_metrics(study)
        if METRICS[each].available()
    )


def _in_turns(kind: Kind, work: Callable[[Store, Study, str, float], bool]) -> Runner:
    """A job that works for about a second and then asks to be run again, so that others need not wait."""

    def take_turn(store: Store, study: Study, subject: str) -> None:
        is_done = work(store, study, subject, time.monotonic() + _TURN_S)
        with store.database.writing() as connection:
            if not is_done:
                queue.request(connection, study.id, kind, [subject])
            elif kind in queue.MEASURING_LISTENER:
                scheduling.share_measured(connection, study, kind, subject)

    return take_turn


_RUNNERS: dict[Kind, Runner] = {
    Kind.common_sounds: rendering.render_common,
    Kind.practice_word: rendering.render_word,
    Kind.listener_results: scoring.score_finisher,
    Kind.study_results: fitting.update,
    Kind.mixed_model: fitting.update_models,
    Kind.sitting_gesi: _in_turns(Kind.sitting_gesi, measuring_listeners.measure_gesi),
    Kind.listener_gesi: _in_turns(Kind.listener_gesi, measuring_listeners.measure_gesi),
    Kind.word: _render_and_measure,
    Kind.measure: _measure,
    Kind.freeze: freezing.freeze,
    Kind.simulated_listener: pilot.run_listener,
    Kind.other_metrics: _in_turns(Kind.other_metrics, _measure_other_metrics),
    Kind.listener_metrics: _in_turns(Kind.listener_metrics, measuring_listeners.measure_other_metrics),
    Kind.pitch: _in_turns(Kind.pitch, find_pitches),
}


def run(store: Store, job: Record) -> None:
    """Do a claimed job, and record how it went."""
    try:
        kind, study = Kind[job.kind], studies.by_id(store, job.study_id)
        try:
            _RUNNERS[kind](store, study, job.subject)
        finally:  # also after a failure, so that the work of the jobs before this one is still analysed
            if kind in (*queue.RENDERING, *queue.MEASURING):
                collector.release_if_outdated(store, study)
            scheduling.refit_after_last(store, study, kind)
    except Exception as error:
        log.exception("Job %s (%s) failed on attempt %s", job.id, job.kind, job.attempts)
        queue.fail(store, job, error)
    else:
        queue.finish(store, job)
