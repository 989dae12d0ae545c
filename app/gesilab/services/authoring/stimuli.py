"""A study's stimuli before launch: their sounds and GESI's index for every cell."""

from collections import defaultdict
from itertools import islice
from statistics import fmean
from typing import NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import select

from gesilab.auditory.result import GesiResult
from gesilab.design import procedures, recipes
from gesilab.design.measures import Gesi
from gesilab.design.procedures.trials import Trial
from gesilab.design.study import Study
from gesilab.errors import Conflict, NotFound
from gesilab.services import rendering
from gesilab.services.jobs import queue
from gesilab.sound import flac
from gesilab.store import sounds, tables
from gesilab.store.store import Store

RHO = 0.55
_WORDS_AT_ONCE = 40  # more would hold up listeners

_indices: WeakKeyDictionary[Study, dict[int, dict[Trial, float]]] = WeakKeyDictionary()


class CellIndices(NamedTuple):
    mean: dict[tuple[str, float], float]  # by condition and SNR
    words: int  # how many the means are over


def sound(store: Store, study: Study, word: int | None, condition: str, snr_db: float | None) -> bytes:
    """The FLAC file of a word, or of the leading sentence if `word` is None. It is rendered if need be."""
    settings = study.settings
    if condition not in (each.name for each in settings.conditions):
        raise NotFound("The study has no such stimulus.")
    snrs_db = settings.snrs_db(condition)
    if word is not None and not (0 <= word < len(study.materials.words) and snr_db in snrs_db):
        raise NotFound("The study has no such stimulus.")
    if (algorithm := settings.condition(condition).algorithm_name) in recipes.awaits_upload(study):
        raise Conflict(f"The sounds of {algorithm} have not been uploaded yet.", "awaits_upload")
    if word is None or snr_db is None:
        recipe = recipes.leading_sentence(study, condition)
    else:
        exact_db = snrs_db[snrs_db.index(snr_db)]  # 0.0, never -0.0
        trial = Trial(word, condition, exact_db)
        if settings.condition(condition).external and trial not in procedures.trials_of_word(study, word):
            raise NotFound(f"No listener hears this practice word in {condition} at that SNR.")
        recipe = recipes.stimulus(study, trial)
    with store.database.reading() as connection:
        data = sounds.read(connection, store.sounds, recipes.key(recipe))
    return data or flac.encode(rendering.samples(store, recipe))


def cell_indices(store: Store, study: Study) -> CellIndices:
    """GESI's mean d in each cell, at `RHO`. To stay quick, each call adds only a few more measured words."""
    known = _indices.setdefault(study, {})
    name = Gesi.of(study).name
    waiting = () if recipes.awaits_upload(study) else (word for word in study.test_words if word not in known)
    for word in islice(waiting, _WORDS_AT_ONCE):
        keys = {
            trial: recipes.key(recipes.stimulus(study, trial))
            for trial in procedures.trials_of_word(study, word)
        }
        with store.database.reading() as connection:
            stored = sounds.read_measures(connection, name, set(keys.values()))
        if stored.keys() >= set(keys.values()):
            known[word] = {trial: GesiResult.from_bytes(stored[key]).at(RHO) for trial, key in keys.items()}
    by_cell = defaultdict(list)
    for indices in (words := list(known.values())):
        for trial, d in indices.items():
            by_cell[trial.condition, trial.snr_db].append(d)
    return CellIndices({cell: fmean(values) for cell, values in by_cell.items()}, len(words))


def holdup(store: Store, study: Study) -> str | None:
    """Why the study's waiting jobs are not getting done, such as a full disk. None if nothing is wrong."""
    waiting = select(tables.jobs.c.error).filter_by(study_id=study.id, state="pending")
    with store.database.reading() as connection:
        if not queue.live_workers(connection):
            return "No worker is running. Start one with `gesilab worker`."
        error = connection.execute(waiting.where(tables.jobs.c.error.is_not(None)).limit(1)).scalar()
    return f"Trying again after an error: {error}" if error else None
