"""Fill a data folder with a full-size study and many finished listeners, for benchmarks.

Rows are written directly, and the stimuli's measures are synthetic ones of the real size: rendering 8,000
sounds and answering 800,000 words one by one would take an hour. Nothing here can be listened to.

    python -m benchmarks.crowd FOLDER 2000
"""

import secrets
import sys
import time
from pathlib import Path

import numpy as np
from scipy.special import expit
from sqlalchemy import insert, update

from gesilab.auditory.result import GesiResult
from gesilab.auditory.scales import centres_hz
from gesilab.bundled import bundled
from gesilab.design import recipes
from gesilab.design.measures import Gesi
from gesilab.design.procedures import stimuli
from gesilab.design.settings import StudySettings
from gesilab.design.steps import replies
from gesilab.design.steps.path import listener_path
from gesilab.services.authoring import creation
from gesilab.services.jobs import scheduling
from gesilab.settings import Settings
from gesilab.store import sounds, tables
from gesilab.store.store import Store
from tests.support.studies import run_jobs

_SHIFT_DB = {"unprocessed": 0, "70yr": 1, "80yr": 3.5, "low-level": 1.5}
_WORD_OFFSETS_DB = np.random.default_rng(0).normal(0, 3, 400)
_NOT_ALWAYS = dict.fromkeys(
    ["word", "condition", "snr_db", "downloads", "frequency_hz", "ascending", "expected"]
)
_QUESTIONS = {
    "age": "30",
    "first_language": "study",
    "hearing_difficulty": "no",
    "headphone_type": "in_ear_wired",
}


def add_study(store, name="crowd", **sections):
    """By default 400 words over the 4 × 5 design, with GESI, STOI and ESTOI for each stimulus."""
    settings = StudySettings(name=name, **sections)
    study = creation.create_from_folder(store, settings, bundled("stimuli") / "en", "open")
    random, centre_hz = np.random.default_rng(0), centres_hz(8000)
    gesi, other = {}, {}
    for trial in stimuli.every(study.settings):
        key, shift_db = recipes.key(recipes.stimulus(study, trial)), _SHIFT_DB[trial.condition]
        index = 0.3 + 0.015 * (trial.snr_db - shift_db) + random.normal(0, 0.02)
        energies = np.exp(random.normal([[[0]], [[-shift_db / 10]]], 0.5, (2, len(centre_hz), 10)))
        sums = np.array([index * np.sqrt(energies.prod(axis=0)), *energies])
        gesi[key] = GesiResult.from_sums("2023", 0.55, centre_hz, sums).to_bytes()
        other[key] = np.float64(0.6 + 0.025 * trial.snr_db + random.normal(0, 0.05)).tobytes()
    with store.database.writing() as connection:
        connection.execute(update(tables.jobs).filter_by(study_id=study.id).values(state="done"))
        sounds.record(connection, dict.fromkeys(gesi, b""))
        sounds.record_measures(connection, Gesi.of(study).name, gesi)
        for metric in settings.analysis.metrics:
            sounds.record_measures(connection, metric, other)
    return study


def add_finishers(store, study, count):
    """Their ids. No job is asked for."""
    random = np.random.default_rng(count)
    listener_ids = []
    for first in range(0, count, 50):
        with store.database.writing() as connection:
            for number in range(first, min(first + 50, count)):
                listener_ids.append(_add_finisher(connection, study, number, random))
    return listener_ids


def analyse(store, study):
    """Do in this process what a worker would."""
    with store.database.writing() as connection:
        scheduling.request_refit(connection, study)
    run_jobs(store)


def _add_finisher(connection, study, number, random):
    slot, name = number % study.settings.cell_count, secrets.token_hex(12)
    began = time.time() - 4000 - random.uniform(0, 3 * 86400)
    steps = listener_path(study, number, slot, False).steps
    listener = {
        "study_id": study.id,
        "pseudonym": f"L{name[:8].upper()}",
        "cohort": "real",
        "setting": "remote",
        "recruiter_id": name,
        "folded_id": name,
        "recruiter_details": {},
        "token": secrets.token_urlsafe(24),
        "completion_code": f"{name[8:12]}-{name[12:16]}".upper(),
        "seed": number,
        "consent_text": "I agree.",
        "consented_at": began,
        "questionnaire": _QUESTIONS,
        "slot": slot,
        "outcome": "completed",
        "sitting": 1,
        "stage": steps[-1].kind,
        "words_answered": study.settings.word_count,
        **dict.fromkeys(["step", "reached"], len(steps) - 1),
        **dict.fromkeys(["finished_at", "active_at"], began + 6 * len(steps)),
    }
    listener_id = connection.execute(insert(tables.listeners), listener).inserted_primary_key[0]
    sitting = {"listener_id": listener_id, "sitting": 1}
    browser = {"started_at": began, "browser": "Mozilla/5.0", "sample_rate_hz": 48000}
    connection.execute(insert(tables.sittings), sitting | browser)
    pips = random.normal(11, 1.3)
    srt_db = random.normal(1, 0.8) - 0.4 * (pips - 11)
    rows = [
        sitting
        | _NOT_ALWAYS
        | replies.what_was_heard(step)
        | {"step": index, "kind": step.kind, "part": step.part, "number": step.number}
        | {"value": _answer(study, step, pips, srt_db, random), "answered_at": began + 6 * index}
        | {"response_ms": int(random.integers(1800, 6000)), "plays": 1, "hidden": False}
        | ({"downloads": 1} if step.kind == "word" else {})
        for index, step in enumerate(steps)
        if not (step.kind.startswith("headphones") and step.part == 2)
    ]
    connection.execute(insert(tables.responses), rows)
    return listener_id


def _answer(study, step, pips, srt_db, random):
    """Wrong answers are other words at random, which is the worst case for scoring."""
    if trial := step.trial:
        needed_db = srt_db + _SHIFT_DB[trial.condition] + _WORD_OFFSETS_DB[trial.word % 400]
        if study.materials.words[trial.word].keywords:
            return _typed_sentence(study, trial.word, trial.snr_db - needed_db, random)
        right = random.random() < 0.98 * expit((trial.snr_db - needed_db) / 1.8)
        return study.materials.words[
            trial.word if right else random.integers(len(study.materials.words))
        ].text
    if step.kind in ("pips", "closing_pips", "headphones"):
        return str(replies.what_was_heard(step).get("expected") or round(random.normal(pips, 0.5)))
    return ""


def _typed_sentence(study, item, above_db, random):
    """Each word is right, left out, or another sentence's. So few wrong answers are alike."""
    words, chance = study.materials.words, expit((above_db + random.normal(0, 2)) / 1.3)
    typed = []
    for word in words[item].text.split():
        if random.random() < chance:
            typed.append(word)
        elif random.random() < 0.4:
            others = words[random.integers(len(words))].keywords
            typed.append(others[random.integers(len(others))].text)
    return " ".join(typed)


if __name__ == "__main__":
    store = Store.open(Settings(data=Path(sys.argv[1])))
    study = add_study(store)
    add_finishers(store, study, int(sys.argv[2]))
    analyse(store, study)
