"""GESI and the other metrics of a table's sounds. Each reference is analysed once, and so is each pair."""

from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from gesilab.analysis.prediction.rho import TERMS, Floats, d_at, series_of
from gesilab.analysis.trials import Numbers
from gesilab.auditory.hearing import Hearing
from gesilab.auditory.metrics import Values
from gesilab.batch import processes
from gesilab.batch.gesi_settings import Settings, columns_of
from gesilab.errors import Problems
from gesilab.table_analysis.trial_table import Sound

_MOST_QUOTED = 10
_Measured = tuple[dict[int, Floats], dict[str, Values | None]]


class Heard(NamedTuple):
    """A sound, and the ears that it is measured with. None is normal hearing."""

    sound: Sound
    hearing: Hearing | None = None


@dataclass(frozen=True, eq=False)
class Measures:
    """Each array has a row for each `Heard`, with NaN where there is no value.

    Attributes:
        gesi_series: GESI's d in the left and the right ear, as series in ρ.
        other_metrics: With an audiogram, only those that it affects have values.
        errors: By the row's number, why it could not be measured at all.
    """

    gesi_series: Floats
    other_metrics: dict[str, Floats]
    errors: dict[int, str]

    def by_ear(self, rows: Numbers, rho: Floats) -> Floats:
        """GESI's d in these rows, each at its own ρ, with a column for each ear."""
        return np.column_stack([d_at(series[rows], rho) for series in self.gesi_series.swapaxes(0, 1)])

    def better_series(self, rho: float) -> Floats:
        """For each row, the series of the ear that is the better at this ρ."""
        rows = np.arange(len(self.gesi_series))
        return self.gesi_series[rows, better_ear(self.by_ear(rows, np.full(len(rows), rho)))]


def better_ear(d_by_ear: Floats) -> Numbers:
    return np.asarray(np.nan_to_num(d_by_ear, nan=-np.inf).argmax(axis=1))


def measure(heard: list[Heard], settings: Settings, jobs: int | None) -> Measures:
    """A pair that cannot be measured is noted, so that one bad file does not waste the work on the others."""
    work = partial(_measure, settings)
    results = processes.run_grouped(work, heard, lambda each: each.sound.reference, jobs)
    found = Measures(
        np.full((len(heard), 2, TERMS), np.nan),
        {metric: np.full((len(heard), len(columns_of(metric))), np.nan) for metric in settings.metrics},
        {},
    )
    for number, result in enumerate(results):
        if isinstance(result, str):
            found.errors[number] = result
            continue
        by_side, by_metric = result
        found.gesi_series[number, list(by_side)] = list(by_side.values())
        for metric, values in by_metric.items():
            found.other_metrics[metric][number] = values or np.nan
    return found


def require_some(measures: Measures, rows: Numbers) -> None:
    """Refuse a table if none of these rows could be measured."""
    if np.isin(rows, list(measures.errors)).all():
        reasons = list(dict.fromkeys(measures.errors.values()))
        raise Problems(["No sound could be measured.", *reasons[:_MOST_QUOTED]])


def _measure(settings: Settings, heard: list[Heard]) -> list[_Measured | str]:
    """The measures of sounds that share a reference, or for each the reason why there are none."""
    from gesilab.batch.reference_file import ReferenceFile  # only the processes that measure load GESI

    reference = cache(partial(ReferenceFile, heard[0].sound.reference, settings))
    results: list[_Measured | str] = []
    for sound, hearing in heard:
        try:
            scores = reference().score(sound.test, hearing=hearing)
            results.append(({side: series_of(each) for side, each in scores.by_side.items()}, scores.metrics))
        except ValueError as error:
            results.append(str(error))
    return results
