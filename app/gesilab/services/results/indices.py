"""Reading stored indices into arrays. An index that is not measured yet is NaN."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from gesilab.analysis.prediction import rho
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.trials import Numbers, Rows
from gesilab.auditory.result import GesiResult
from gesilab.design import recipes
from gesilab.design.measures import Gesi, Listening, Measure, OtherMetric, metrics_of_hearing
from gesilab.design.procedures import stimuli
from gesilab.design.study import Study
from gesilab.services.audiograms.stored import Stored
from gesilab.store import sounds
from gesilab.store.store import Store

_STIMULI_PER_READ = 500  # GESI takes 8.5 kB for each


class Own(NamedTuple):
    """The indices of a listener with an audiogram, with a row for each of their trials."""

    d_by_ear: Floats  # GESI at the stated ρ, with a column for each ear that has an audiogram
    other_metrics: dict[str, Floats]  # as `other_metric` gives them

    @property
    def d(self) -> Floats:
        """In the better ear, which is chosen for each sound."""
        return np.asarray(self.d_by_ear.max(axis=1))


def gesi_series(store: Store, study: Study, level_db_spl: float, wanted: Numbers | None = None) -> Floats:
    """For each of `stimuli.every`, GESI's d without an audiogram as a series in ρ. NaN if not `wanted`."""
    return _for_every_stimulus(store, study, Gesi.of(study, Listening(level_db_spl)), wanted)


def other_metric(
    store: Store, study: Study, metric: str, level_db_spl: float, wanted: Numbers | None = None
) -> Floats:
    """Likewise, the metric's features followed by a 1, or all 0 if it has no value there."""
    return _for_every_stimulus(store, study, OtherMetric.of(metric, Listening(level_db_spl)), wanted)


def own(store: Store, study: Study, rows: Rows, audiogram: Stored) -> Own:
    """`rows` are that listener's trials."""
    numbers = stimuli.numbers(study.settings, rows)

    def at_their_levels(measure: Callable[[Listening], Measure]) -> Floats:
        levels_db_spl = rows["level_db_spl"]
        by_level = [
            _read(store, study, measure(Listening(level, *audiogram)), numbers[levels_db_spl == level])
            for level in np.unique(levels_db_spl).tolist()
        ]
        return np.concatenate(by_level)[np.argsort(np.argsort(levels_db_spl, kind="stable"))]

    series = at_their_levels(lambda listening: Gesi.of(study, listening))
    return Own(
        d_by_ear(study, series),
        {each: at_their_levels(partial(OtherMetric, each)) for each in metrics_of_hearing(study)},
    )


def d_by_ear(study: Study, series: Floats) -> Floats:
    """From rows of GESI as it is stored for an audiogram, each ear's d at the stated ρ."""
    return rho.d_at(series.reshape(len(series), -1, rho.TERMS), study.settings.analysis.rho_without_pips)


def _for_every_stimulus(store: Store, study: Study, measure: Measure, wanted: Numbers | None) -> Floats:
    count = len(_keys(study))
    if wanted is None:
        return _read(store, study, measure, np.arange(count))
    values = _read(store, study, measure, wanted)
    table = np.full((count, values.shape[1]), np.nan)
    table[wanted] = values
    return table


def _read(store: Store, study: Study, measure: Measure, numbers: Numbers) -> Floats:
    """A row for each of these stimuli. A listener's own measures are never cached, as they can be erased."""
    every, audiogram_id = _keys(study), measure.listening.audiogram_id
    keys, known = (
        [every[number] for number in numbers.tolist()],
        {} if audiogram_id else _parsed(store, measure.name),
    )
    unread = [key for key in keys if key not in known]
    for first in range(0, len(unread), _STIMULI_PER_READ):
        with store.database.reading() as connection:
            stored = sounds.read_measures(
                connection, measure.name, unread[first : first + _STIMULI_PER_READ], audiogram_id
            )
        known.update((key, parse(measure, data)) for key, data in stored.items())
    width = rho.TERMS * len(measure.listening.ears) if isinstance(measure, Gesi) else measure.n_features + 1
    table = np.empty((len(keys), width))
    for row, key in enumerate(keys):
        table[row] = known.get(key, np.nan)
    return table


def parse(measure: Measure, data: bytes) -> Floats:
    """One stored value, as a row."""
    if isinstance(measure, OtherMetric):
        return np.append(np.frombuffer(data, "<f8"), 1) if data else np.zeros(measure.n_features + 1)
    return (
        np.frombuffer(data, "<f8")
        if measure.listening.hearing
        else rho.series_of(GesiResult.from_bytes(data))
    )


@lru_cache(maxsize=8)
def _keys(study: Study) -> list[str]:
    return [recipes.key(recipes.stimulus(study, trial)) for trial in stimuli.every(study.settings)]


@lru_cache(maxsize=32)
def _parsed(store: Store, name: str) -> dict[str, Floats]:
    """A cache of one measure, by sound. A measure never changes, so a process reads each only once."""
    return {}
