"""Piloting a study: asking for simulated listeners, and the job that takes each one through it.

A simulated listener calls the same functions as a person's browser does, from consent to the last tone pips.
"""

import json
import secrets
import time
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from sqlalchemy import Connection, delete, select

from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.prediction.rho import Floats
from gesilab.auditory.hearing import Hearing
from gesilab.design import recipes
from gesilab.design.analysis_plan import group_plan
from gesilab.design.measures import Gesi
from gesilab.design.recruitment.recruiters import Arrival
from gesilab.design.seeded import digest
from gesilab.design.steps.replies import Opening, Reply
from gesilab.design.study import Study
from gesilab.errors import Conflict, Refusal, require_within
from gesilab.services import measuring
from gesilab.services.audiograms import changes
from gesilab.services.jobs import backlog, queue
from gesilab.services.jobs.queue import Kind
from gesilab.services.participation import enrolment, listening, runs
from gesilab.services.results import cohorts, indices
from gesilab.services.simulation import own_ears, record
from gesilab.services.simulation.listener_model import (
    GesiListener,
    Population,
    SimulatedListener,
    StatedListener,
)
from gesilab.services.simulation.record import AnyPopulation
from gesilab.sound.levels import RATE_HZ, SPEECH_DB_SPL
from gesilab.store import tables
from gesilab.store.store import Store
from gesilab.store.tables import listeners

MOST_LISTENERS = 500
# After this many listeners the model is fitted, so that later ones' adaptive tracks start from the crowd.
REFITS_AFTER = (4, 8, 16, 32, 64, 128, 256)


def request(
    store: Store, study: Study, count: int, population: AnyPopulation, audiograms: Sequence[Hearing] = ()
) -> None:
    """Queue `count` simulated listeners. They replace any earlier ones, so that populations never mix.

    They take the `audiograms` in turn, and with one they listen in the laboratory at 65 dB SPL.
    """
    require_within("The number of listeners", count, 1, MOST_LISTENERS)
    population = _checked(study, population)
    if waiting := recipes.awaits_upload(study):
        raise Conflict(f"The sounds of the condition {waiting[0]} have not been uploaded yet.", "no_sounds")
    if isinstance(population, Population):
        population = population._replace(has_audiograms=bool(audiograms))
    remove(store, study)
    batch, ears = secrets.token_hex(16), cycle([[{"ears": each.to_json()}] for each in audiograms] or [[]])
    stated = record.encoded(population)
    subjects = (json.dumps([batch, number, *stated, *next(ears)]) for number in range(1, count + 1))
    with store.database.writing() as connection:
        _forget_jobs(connection, study)
        queue.request(connection, study.id, Kind.simulated_listener, subjects)


def _checked(study: Study, population: AnyPopulation) -> AnyPopulation:
    if isinstance(population, StatedPopulation):
        conditions = [each.name for each in study.settings.conditions]
        if set(population.srts_db) != set(conditions):
            raise Refusal(f"State an SRT for each of the study's conditions: {', '.join(conditions)}.")
        return population
    require_within("The SRT in dB", population.srt_db, -30, 50)
    require_within("The spread in dB", population.spread_db, 0.5, 30)
    require_within("The SD between listeners in dB", population.between_db, 0, 10)
    require_within("The seed", population.seed, 0, 2**31)
    condition = group_plan(study).fit_conditions[0]
    return population._replace(condition=condition, tone_pips=study.settings.design.tone_pips)


def remove(store: Store, study: Study) -> None:
    if backlog.count_pending(store, study, [Kind.simulated_listener]):
        raise Conflict("Simulated listeners are under way. Wait until they have finished.", "simulating")
    with store.database.reading() as connection:
        simulated = connection.execute(select(listeners).where(cohorts.of_cohort(study, "simulated"))).all()
    for listener in simulated:
        with store.database.writing() as connection:
            cohorts.forget_listener(connection, listener)
            connection.execute(delete(listeners).filter_by(id=listener.id))
    with store.database.writing() as connection:
        _forget_jobs(connection, study)


def _forget_jobs(connection: Connection, study: Study) -> None:
    """Their subjects hold the audiograms, which may be those of real people."""
    connection.execute(delete(tables.jobs).filter_by(study_id=study.id, kind=Kind.simulated_listener.name))


def population(store: Store, study: Study) -> AnyPopulation | None:
    """What the study's simulated listeners were drawn from, if it has any."""
    details = select(listeners.c.recruiter_details).where(cohorts.of_cohort(study, "simulated")).limit(1)
    with store.database.reading() as connection:
        return record.population_in(connection.execute(details).scalar() or {})


_LATELY_S = 120
# SQLite has one writer at a time. While people are listening, a simulated listener rests for ten times as
# long as each answer took, so that the people hardly ever wait.
_REST_PER_WORK = 10


def run_listener(store: Store, study: Study, subject: str) -> None:
    """Take one simulated listener through the study. If the job is run again, the same one carries on."""
    batch, number, *stated = json.loads(subject)
    has_audiogram = isinstance(stated[-1], dict) and "ears" in stated[-1]
    hearing = Hearing.from_json(stated.pop()["ears"]) if has_audiogram else None
    population = record.decoded(stated)
    listener = _listener(store, study, population, number, hearing)
    token = digest(batch, number)
    details = record.details(population, listener.true_srts_db)
    arrival = Arrival(f"simulated-{number}", "laboratory" if hearing else "remote", details)
    enrolment.enrol(store, study, arrival, token, "Simulated: nobody was asked.", cohort="simulated")
    if hearing:
        with store.database.writing() as connection:
            changes.put(connection, study, "simulated", arrival.recruiter_id, hearing)
    # By number and not by arrival, so that a seed gives the same answers however the workers take turns.
    listening.give_slot(store, token, (number - 1) % study.settings.cell_count)
    take_part(store, listener, token)
    if study.settings.design.is_adaptive and number in REFITS_AFTER:
        with store.database.writing() as connection:
            queue.request(connection, study.id, Kind.study_results, ["simulated"])


def take_part(store: Store, listener: SimulatedListener, token: str) -> None:
    """Answer the questions and every step of a run."""
    rest_per_work = _REST_PER_WORK * _people_are_listening(store)
    enrolment.answer_questions(store, token, listener.questionnaire())
    opening = Opening(tab=token, device=token, sample_rate_hz=RATE_HZ)
    view = listening.open_page(store, token, opening, browser="simulated")
    while view["steps"]:
        started, index = time.monotonic(), view["steps"][0]["index"]
        value, response_ms = listener.answer(runs.find(store, token).path.steps[index])
        reply = Reply(tab=token, sitting=view["sitting"], step=index, value=value, response_ms=response_ms)
        view = listening.answer(store, token, reply)
        time.sleep(min(rest_per_work * (time.monotonic() - started), 0.1))


def _listener(
    store: Store, study: Study, population: AnyPopulation, number: int, hearing: Hearing | None
) -> SimulatedListener:
    if isinstance(population, StatedPopulation):
        return StatedListener(study, population, number)
    series = _series(store, study)
    factors = own_ears.factors(store, study, hearing, series) if hearing else None
    return GesiListener(study, series, population, number, factors)


def _series(store: Store, study: Study) -> Floats:
    """GESI's series for every stimulus. Words that another worker has not finished yet are measured here."""
    series = indices.gesi_series(store, study, SPEECH_DB_SPL)
    for word in np.flatnonzero(np.isnan(series).reshape(len(study.test_words), -1).any(axis=1)).tolist():
        measuring.measure_word(store, study, word, Gesi.of(study))
    return indices.gesi_series(store, study, SPEECH_DB_SPL)


def _people_are_listening(store: Store) -> bool:
    lately = listeners.c.active_at > time.time() - _LATELY_S
    person = select(listeners.c.id).where(lately, listeners.c.cohort != "simulated").filter_by(outcome=None)
    with store.database.reading() as connection:
        return connection.execute(person.limit(1)).first() is not None
