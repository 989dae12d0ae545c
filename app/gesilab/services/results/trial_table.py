"""Joining the listeners' trials and the stored indices of their sounds into one table of trials."""

from collections.abc import Callable, Sequence

import numpy as np

from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.trials import Numbers, Rows, Trials
from gesilab.design.measures import OtherMetric, other_metrics
from gesilab.design.procedures import stimuli
from gesilab.design.study import Study
from gesilab.services.results import indices
from gesilab.store.store import Store


def load(store: Store, study: Study, by_listener: Sequence[Rows]) -> Trials:
    """The table of these listeners' trials. Only the indices of sounds that someone heard are read."""
    rows, settings = np.concatenate(by_listener), study.settings
    # A sound has other indices at another level, so the study's stimuli are repeated for each level.
    levels_db_spl, level = np.unique(rows["level_db_spl"], return_inverse=True)
    shape = len(levels_db_spl), settings.word_count * len(stimuli.of_word(settings, 0))
    stimulus = np.ravel_multi_index((level, stimuli.numbers(settings, rows)), shape)
    heard = np.bincount(stimulus, minlength=np.prod(shape)).reshape(shape)

    def at_every_level(read: Callable[[int, Numbers], Floats]) -> Floats:
        wanted = zip(levels_db_spl.tolist(), map(np.flatnonzero, heard), strict=True)
        return np.concatenate([read(level_db_spl, numbers) for level_db_spl, numbers in wanted])

    def other_metric(name: str) -> Floats:
        return at_every_level(
            lambda db, numbers: indices.other_metric(store, study, OtherMetric(name, db), numbers)
        )

    return Trials(
        rows,
        listener=np.repeat(np.arange(len(by_listener)), list(map(len, by_listener))),
        conditions=[condition.name for condition in settings.conditions],
        stimulus=stimulus,
        gesi_series=at_every_level(lambda db, numbers: indices.gesi_series(store, study, db, numbers)),
        other_metrics={name: other_metric(name) for name in other_metrics(study)},
    )
