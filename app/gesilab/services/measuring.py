"""Intelligibility indices of stimuli, each computed once and stored.

An index compares the trimmed word with the same stretch of the stimulus, at their true levels. The word is
always at the level that the tone pips start from, on which ρ rests. So speech that falls in fixed noise
counts as quieter, exactly as it does in a condition with an attenuation.
"""

import math
import time
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np

from gesilab.analysis.prediction.rho import series_of
from gesilab.auditory.metrics import METRICS
from gesilab.design import procedures, recipes
from gesilab.design.items import recordings_of
from gesilab.design.measures import Gesi, Measure, OtherMetric
from gesilab.design.procedures import stimuli
from gesilab.design.procedures.trials import Trial
from gesilab.design.study import Study
from gesilab.services import rendering
from gesilab.sound import flac, mixing
from gesilab.sound.levels import RATE_HZ, Samples, gain, level_db_spl
from gesilab.store import sounds
from gesilab.store.store import Store

if TYPE_CHECKING:
    from gesilab.auditory.gesi import Reference


def measure_word(store: Store, study: Study, word: int, measure: Measure, until: float = math.inf) -> bool:
    """`measure_trials`, for all the stimuli of one word."""
    return measure_trials(store, study, procedures.trials_of_word(study, word), measure, until)


def measure_trials(
    store: Store, study: Study, trials: Iterable[Trial], measure: Measure, until: float = math.inf
) -> bool:
    """Store the measure of those stimuli that lack it. True if all are done.

    It stops early, after at least one, once the monotonic clock has passed `until`.
    """
    by_key = {recipes.key(recipes.stimulus(study, each)): each for each in trials}
    audiogram_id = measure.listening.audiogram_id
    with store.database.reading() as connection:
        known = sounds.read_measures(connection, measure.name, by_key, audiogram_id)
    missing, values = {key: trial for key, trial in by_key.items() if key not in known}, {}
    if not missing:
        return True
    with closing(measured(store, study, missing, measure)) as found:
        for key, value in found:
            values[key] = value
            if time.monotonic() > until:
                break
    with store.database.writing() as connection:
        sounds.record_measures(connection, measure.name, values, audiogram_id)
    return len(values) == len(missing)


def measured(
    store: Store, study: Study, trials: Mapping[str, Trial], measure: Measure
) -> Generator[tuple[str, bytes]]:
    """Compute the measure of each stimulus, as it would be stored. Both are by the sound's key."""
    by_recording: dict[str, dict[str, Trial]] = defaultdict(dict)
    for key, trial in trials.items():
        by_recording[stimuli.take(study, trial).recording][key] = trial
    try:
        for recording, its in by_recording.items():
            if isinstance(measure, Gesi):
                yield from _gesi(store, study, recording, its, measure)
            else:
                yield from _other_metric(store, study, recording, its, measure)
    finally:
        if measure.listening.hearing:
            from gesilab.auditory.filterbank import filterbank

            filterbank.cache_clear()  # it holds their audiogram, which must not outlive an erasure


def find_pitches(store: Store, study: Study, _: str, until: float) -> bool:
    """Store the test words' pitch, so that no listener waits for it. It stops as `measure_trials` does."""
    recordings = recordings_of(study.materials.words[word] for word in study.test_words)
    with store.database.reading() as connection:
        missing = [each for each in recordings if not sounds.read_pitch(connection, each)]
    for recording in missing:
        _reference(store, recording, rendering.speech(store, recording), Gesi.of(study))
        if time.monotonic() > until:
            return False
    return True


def _gesi(
    store: Store, study: Study, recording: str, trials: Mapping[str, Trial], measure: Gesi
) -> Iterator[tuple[str, bytes]]:
    clean, ears = rendering.speech(store, recording), measure.listening.ears
    reference = _reference(store, recording, clean, measure)
    for key, sent in _sent(store, study, trials):
        simulated_ear = study.settings.condition(trials[key].condition).ear
        # Stimuli are in step with their word by construction, so no delay is looked for.
        if measure.listening.hearing:
            heard = _during_word(study, clean, sent)
            by_ear = {ear: series_of(reference.compare(heard, listener=ear, align=False)) for ear in {*ears}}
            yield key, np.array([by_ear[ear] for ear in ears], "<f8").tobytes()
        elif measure.route == "impaired_ear" and simulated_ear:
            before_whis = recipes.stimulus(study, trials[key])._replace(
                audiogram=None, compression_health=None
            )
            heard = _during_word(study, clean, rendering.samples(store, before_whis))
            yield key, reference.compare(heard, listener=simulated_ear, align=False).to_bytes()
        else:
            yield key, reference.compare(_during_word(study, clean, sent), align=False).to_bytes()


def _reference(store: Store, recording: str, clean: Samples, measure: Gesi) -> "Reference":
    """A recording's pitch takes as long as thirty comparisons, so it is found only once, and stored."""
    from gesilab.auditory.alignment import outside_long_pauses  # here: the server starts without the models
    from gesilab.auditory.gesi import Reference

    with store.database.reading() as connection:
        stored = sounds.read_pitch(connection, recording)
    kept = clean[outside_long_pauses(clean, RATE_HZ)]  # the level that GESI is given is of this part
    level = level_db_spl(kept, measure.listening.speech_db_spl)
    f0_hz = np.frombuffer(stored, "<f4") if stored else None
    reference = Reference(clean, RATE_HZ, level, measure.version, f0_hz=f0_hz)
    if not stored:
        found = reference.f0_hz.astype("<f4").tobytes()
        with store.database.writing() as connection:
            sounds.record_pitch(connection, recording, found)
    return reference


def _other_metric(
    store: Store, study: Study, recording: str, trials: Mapping[str, Trial], measure: OtherMetric
) -> Iterator[tuple[str, bytes]]:
    clean, metric = rendering.speech(store, recording), METRICS[measure.metric]
    level = level_db_spl(clean, measure.listening.speech_db_spl)
    for key, sent in _sent(store, study, trials):
        heard = _during_word(study, clean, sent)
        by_ear = (metric.measure(clean, heard, RATE_HZ, level, ear) for ear in {*measure.listening.ears})
        yield key, np.array(max(features or () for features in by_ear), "<f8").tobytes()


def _sent(store: Store, study: Study, trials: Mapping[str, Trial]) -> Iterator[tuple[str, Samples]]:
    """The samples of the very files that listeners get."""
    files = rendering.render(store, [recipes.stimulus(study, trial) for trial in trials.values()])
    return ((key, flac.decode(file)) for key, file in files.items())


def _during_word(study: Study, clean: Samples, stimulus: Samples) -> Samples:
    """At its true level: listeners make up for the lowering with their volume."""
    return gain(study.lowered_db) * stimulus[mixing.word_stretch(clean, study.settings.design.noise_before_s)]
