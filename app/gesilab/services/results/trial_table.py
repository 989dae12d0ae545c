"""Joining the listeners' trials and the stored indices of their sounds into one table of trials."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.trials import Numbers, OwnEars, Rows, Trials
from gesilab.design.measures import PRESUMED, metrics_of_hearing, other_metrics
from gesilab.design.procedures import stimuli
from gesilab.design.study import Study
from gesilab.services.audiograms.stored import Stored
from gesilab.services.results import indices
from gesilab.store.store import Store


def load(
    store: Store, study: Study, by_listener: Mapping[int, Rows], audiograms: Mapping[int, Stored]
) -> Trials:
    """The table of these listeners' trials. Only the indices of sounds that someone heard are read.

    Both mappings are by listener's id.
    """
    rows, settings = np.concatenate(list(by_listener.values())), study.settings
    listener = np.repeat(np.arange(len(by_listener)), list(map(len, by_listener.values())))
    has_audiogram = np.isin(list(by_listener), list(audiograms))[listener]
    # A sound has other indices at another level, so the study's stimuli are repeated for each level. Only a
    # listener's own ears are measured at their level, if they have an audiogram.
    measured_db_spl = np.where(has_audiogram, PRESUMED.speech_db_spl, rows["level_db_spl"])
    levels_db_spl, level = np.unique(measured_db_spl, return_inverse=True)
    shape = len(levels_db_spl), settings.word_count * len(stimuli.of_word(settings, 0))
    stimulus = np.ravel_multi_index((level, stimuli.numbers(settings, rows)), shape)
    heard = np.bincount(stimulus, minlength=np.prod(shape)).reshape(shape)

    def at_every_level(read: Callable[[float, Numbers], Floats]) -> Floats:
        wanted = zip(levels_db_spl.tolist(), map(np.flatnonzero, heard), strict=True)
        return np.concatenate([read(level_db_spl, numbers) for level_db_spl, numbers in wanted])

    own = [
        indices.own(store, study, its, audiograms[key])
        for key, its in by_listener.items()
        if key in audiograms
    ]
    return Trials(
        rows,
        listener,
        conditions=[condition.name for condition in settings.conditions],
        stimulus=stimulus,
        gesi_series=at_every_level(partial(indices.gesi_series, store, study)),
        other_metrics={
            name: at_every_level(partial(indices.other_metric, store, study, name))
            for name in other_metrics(study)
        },
        own=_joined(study, np.flatnonzero(has_audiogram), own) if own else OwnEars(),
    )


def _joined(study: Study, rows: Numbers, own: list[indices.Own]) -> OwnEars:
    metrics = {
        name: np.concatenate([each.other_metrics[name] for each in own]) for name in metrics_of_hearing(study)
    }
    return OwnEars(rows, np.concatenate([each.d for each in own]), metrics)
