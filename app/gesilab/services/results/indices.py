"""Reading the stored indices of a study's stimuli into arrays, with a row for each of `stimuli.every`."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from gesilab.analysis.prediction import rho
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.trials import Numbers
from gesilab.auditory.result import GesiResult
from gesilab.design import recipes
from gesilab.design.measures import Gesi, OtherMetric
from gesilab.design.procedures import stimuli
from gesilab.design.study import Study
from gesilab.store import sounds
from gesilab.store.store import Store

_STIMULI_PER_READ = 500  # GESI takes 8.5 kB for each


def gesi_series(store: Store, study: Study, level_db_spl: float, wanted: Numbers | None = None) -> Floats:
    """For each stimulus, GESI's d as a series in ρ. NaN if it is not measured yet, or not `wanted`."""
    name = Gesi.of(study, level_db_spl).name
    return _table(
        store, study, name, wanted, rho.TERMS, lambda data: rho.series_of(GesiResult.from_bytes(data))
    )


def other_metric(store: Store, study: Study, measure: OtherMetric, wanted: Numbers | None = None) -> Floats:
    """For each stimulus, the metric's features followed by a 1, or all 0 if it has no value there."""
    width = measure.n_features + 1

    def parse(data: bytes) -> Floats:
        return np.append(np.frombuffer(data, "<f8"), 1) if data else np.zeros(width)

    return _table(store, study, measure.name, wanted, width, parse)


def _table(
    store: Store,
    study: Study,
    name: str,
    wanted: Numbers | None,
    width: int,
    parse: Callable[[bytes], Floats],
) -> Floats:
    keys, known = _keys(study), _parsed(store, name)
    numbers = range(len(keys)) if wanted is None else wanted.tolist()
    unread = [keys[number] for number in numbers if keys[number] not in known]
    for first in range(0, len(unread), _STIMULI_PER_READ):
        with store.database.reading() as connection:
            stored = sounds.read_measures(connection, name, unread[first : first + _STIMULI_PER_READ])
        known.update((key, parse(data)) for key, data in stored.items())
    table = np.full((len(keys), width), np.nan)
    for number in numbers:
        table[number] = known.get(keys[number], np.nan)
    return table


@lru_cache(maxsize=8)
def _keys(study: Study) -> list[str]:
    return [recipes.key(recipes.stimulus(study, trial)) for trial in stimuli.every(study.settings)]


@lru_cache(maxsize=32)
def _parsed(store: Store, name: str) -> dict[str, Floats]:
    """A cache of one measure, by sound. A measure never changes, so a process reads each only once."""
    return {}
