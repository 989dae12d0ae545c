"""Intelligibility indices of a word's stimuli, each computed once and stored."""

import math
import time
from collections.abc import Iterator

import numpy as np

from gesilab.auditory.metrics import METRICS
from gesilab.design import procedures, recipes
from gesilab.design.measures import Gesi, OtherMetric
from gesilab.design.procedures import stimuli
from gesilab.design.procedures.trials import Trial
from gesilab.design.study import Study
from gesilab.services import rendering
from gesilab.sound import flac, mixing
from gesilab.sound.levels import RATE_HZ, gain, level_db_spl
from gesilab.store import sounds
from gesilab.store.store import Store


def measure_word(
    store: Store, study: Study, word: int, measure: Gesi | OtherMetric, until: float = math.inf
) -> bool:
    """Compare the trimmed word with the same stretch of each stimulus, at their true levels.

    The word is always at the level that the tone pips start from, on which ρ rests. So speech that falls in
    fixed noise counts as quieter, exactly as it does in a condition with an attenuation.

    Another metric than GESI stops when the monotonic clock passes `until`. True if every stimulus is done.
    """
    trials = {
        recipes.key(recipes.stimulus(study, each)): each for each in procedures.trials_of_word(study, word)
    }
    with store.database.reading() as connection:
        known = sounds.read_measures(connection, measure.name, trials)
    missing = {key: trial for key, trial in trials.items() if key not in known}
    values = {}
    for recording in dict.fromkeys(stimuli.take(study, trial).recording for trial in missing.values()):
        its = {key: each for key, each in missing.items() if stimuli.take(study, each).recording == recording}
        for key, value in _measured(store, study, recording, its, measure):
            values[key] = value
            if isinstance(measure, OtherMetric) and time.monotonic() > until:
                return _record(store, measure, values) == len(missing)
    return _record(store, measure, values) == len(missing)


def _measured(
    store: Store, study: Study, recording: str, trials: dict[str, Trial], measure: Gesi | OtherMetric
) -> Iterator[tuple[str, bytes]]:
    """The measure of each stimulus, by its key. All are made from this one recording."""
    wanted = {key: recipes.stimulus(study, trial) for key, trial in trials.items()}
    clean = rendering.speech(store, recording)
    stretch = mixing.word_stretch(clean, study.settings.design.noise_before_s)
    level, files = level_db_spl(clean, measure.speech_db_spl), rendering.render(store, wanted.values())
    restored = gain(study.lowered_db)  # listeners make up for the lowering with their volume
    if isinstance(measure, OtherMetric):
        for key, file in files.items():
            heard = flac.decode(file)
            features = METRICS[measure.metric].measure(clean, restored * heard[stretch], RATE_HZ, level)
            yield key, np.array(features or (), "<f8").tobytes()
        return

    from gesilab.auditory.gesi import Reference  # here, so that the server starts without the models

    reference = Reference(clean, RATE_HZ, level_db_spl=level, version=measure.version)
    for key, file in files.items():
        ear = study.settings.condition(trials[key].condition).ear if measure.route == "impaired_ear" else None
        without_whis = wanted[key]._replace(audiogram=None, compression_health=None)
        heard = rendering.samples(store, without_whis) if ear else flac.decode(file)
        # Stimuli are in step with their word by construction, so no delay is looked for.
        yield key, reference.compare(restored * heard[stretch], listener=ear, align=False).to_bytes()


def _record(store: Store, measure: Gesi | OtherMetric, values: dict[str, bytes]) -> int:
    if values:
        with store.database.writing() as connection:
            sounds.record_measures(connection, measure.name, values)
    return len(values)
