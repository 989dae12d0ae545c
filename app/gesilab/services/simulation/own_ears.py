"""How far an audiogram lowers GESI's index, which decides how a simulated listener with it answers.

Every stimulus in both ears would take a minute for each listener. A loss lowers all words by much the same
factor, so that is measured on a sample of them.
"""

import numpy as np

from gesilab.analysis.prediction.rho import Floats, d_at
from gesilab.auditory.hearing import Hearing
from gesilab.design import recipes
from gesilab.design.measures import Gesi, Listening
from gesilab.design.procedures import stimuli
from gesilab.design.procedures.trials import Trial
from gesilab.design.study import Study
from gesilab.services import measuring
from gesilab.services.results import indices
from gesilab.store.store import Store

_MOST_WORDS = 16
_MOST_SNRS = 5


def factors(store: Store, study: Study, hearing: Hearing, series: Floats) -> dict[str, Floats]:
    """By condition, and at each of its SNRs, the better ear's mean d over the mean d without an audiogram.

    `series` holds the latter for each of `stimuli.every`.
    """
    settings, measure = study.settings, Gesi.of(study, Listening(hearing=hearing))
    words = _spread(settings.word_count, _MOST_WORDS)
    snrs_db = {each.name: np.array(settings.snrs_db(each.name)) for each in settings.conditions}
    sampled_db = {name: its[_spread(len(its), _MOST_SNRS)].tolist() for name, its in snrs_db.items()}
    sample = {
        recipes.key(recipes.stimulus(study, trial)): trial
        for trial in (
            Trial(word, name, db) for word in words for name, its in sampled_db.items() for db in its
        )
    }
    values = dict(measuring.measured(store, study, sample, measure))
    normal_d = dict(
        zip(stimuli.every(settings), d_at(series, settings.analysis.rho_without_pips), strict=True)
    )

    def factor(condition: str, snr_db: float) -> float:
        trials = [Trial(word, condition, snr_db) for word in words]
        own = [indices.parse(measure, values[recipes.key(recipes.stimulus(study, each))]) for each in trials]
        own_d = indices.Own(indices.d_by_ear(study, np.array(own)), {}).d
        return float(own_d.sum() / sum(normal_d[each] for each in trials))

    return {
        name: np.interp(snrs_db[name], its, [factor(name, snr_db) for snr_db in its])
        for name, its in sampled_db.items()
    }


def _spread(count: int, most: int) -> list[int]:
    """Up to `most` of the numbers below `count`, evenly spaced."""
    return list(np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist())
