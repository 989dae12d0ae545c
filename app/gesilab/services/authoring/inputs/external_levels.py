"""How loud an algorithm's results are, which decides the volume sound and how far the study is lowered."""

from collections.abc import Callable
from statistics import median

import numpy as np

from gesilab.design import recipes
from gesilab.design.conditions import Condition
from gesilab.design.study import Delays, Heard, ResultSummary, Study
from gesilab.errors import Refusal
from gesilab.services import rendering
from gesilab.services.authoring.inputs import disguise, headroom, mixtures
from gesilab.services.authoring.inputs.mixtures import Mixer, Source
from gesilab.sound.levels import SPEECH_DB, SPEECH_DB_SPL, Samples, peak_db, rms_db
from gesilab.sound.recordings import read_recording

# How far a result may lie above the loudest mixture. A louder one has probably been scaled wrongly, and would
# be unsafe at a calibrated level.
MOST_EXCESS_DB = 20
_MOST_FOR_WHIS_DB_SPL = 130
_NORMALISED_SHARE = 0.25  # of the spread of levels that the algorithm was given
_FEWEST_TO_JUDGE = 8


def summarise(
    study: Study, algorithm: str, results: dict[str, str], delays: Delays | None, mixer: Mixer
) -> ResultSummary:
    """Measure the stored results that listeners hear. `results` is by the source's key."""

    def result_of(source: Source) -> Samples:
        return read_recording(mixer.path(results[recipes.key(source)]))

    needed = recipes.sources_processed(study, algorithm)
    present = [source for source in needed if recipes.key(source) in results]
    levels, gains_db, sizes_db, file_bytes = {}, [], [], 0
    for source in present:
        mixture, result = mixer.sound(source), result_of(source)
        levels[source] = _levels(source, result)
        gains_db.append(levels[source].loudest_db - mixtures.level_db(source, mixture))
        if isinstance(source, recipes.Mixture):
            sounds = result, mixture, mixer.without_noise(source)
            sizes_db.append([(peak_db(sound), rms_db(sound)) for sound in sounds])
            if study.materials.word_file_bytes:
                file_bytes = max(file_bytes, disguise.file_bytes(study, result))
    heard = {}
    for condition in study.settings.algorithms[algorithm]:
        its = {each: levels[each] for each in recipes.sources_heard(study, condition.name) if each in levels}
        if its:
            loudest_db, highest_db = _highest(study, condition, its, result_of)
            _require_playable(study, condition, loudest_db)
            heard[condition.name] = Heard(
                loudest_db, max(highest_db, mixer.volume_peak_db(study, loudest_db))
            )
    return ResultSummary(
        missing=len(needed) - len(present),
        heard=heard,
        gains_db=(min(gains_db), median(gains_db), max(gains_db)),
        normalised=len(sizes_db) >= _FEWEST_TO_JUDGE and _is_normalised(sizes_db),
        delays=delays,
        file_bytes=file_bytes,
    )


def _levels(source: Source, sound: Samples) -> Heard:
    return Heard(mixtures.level_db(source, sound), peak_db(sound))


def _highest(
    study: Study, condition: Condition, levels: dict[Source, Heard], result_of: Callable[[Source], Samples]
) -> Heard:
    """The highest level and peak after the condition's WHIS, which takes away much of a hearing aid's gain.

    WHIS is slow, so it is spared the results that cannot affect the study's levels. Their bounds count.
    """
    if not (ear := condition.ear):
        return Heard(*map(max, zip(*levels.values(), strict=True)))
    if (most_db_spl := SPEECH_DB_SPL + max(levels.values()).loudest_db - SPEECH_DB) > _MOST_FOR_WHIS_DB_SPL:
        raise Refusal(
            f"The results of {condition.algorithm_name} reach {most_db_spl:.0f} dB SPL, and WHIS takes up "
            f"to {_MOST_FOR_WHIS_DB_SPL}. Keep the mixtures' scale."
        )
    harmless_db = study.materials.loudest_db, study.materials.lowered_db
    harmless, highest = np.add(harmless_db, condition.attenuation_db), np.full(2, -np.inf)
    for source in sorted(levels, key=levels.__getitem__, reverse=True):
        found = Heard(levels[source].loudest_db, levels[source].peak_db + headroom.WHIS_RISE_DB)
        if (found >= np.maximum(harmless, highest)).any():
            found = _levels(source, rendering.through_whis(result_of(source), ear))
        highest = np.maximum(highest, found)
    return Heard(*highest.tolist())


def _require_playable(study: Study, condition: Condition, loudest_db: float) -> None:
    excess_db = loudest_db - condition.attenuation_db - study.materials.loudest_db
    if excess_db > MOST_EXCESS_DB:
        raise Refusal(
            f"The results of {condition.name} would be up to {excess_db:.1f} dB louder than the loudest "
            f"mixture, and the limit is {MOST_EXCESS_DB} dB. Keep the mixtures' scale, or attenuate the "
            "condition."
        )


def _is_normalised(sizes_db: list[list[tuple[float, float]]]) -> bool:
    """Whether the results' peaks or RMS levels are far more alike than the mixtures' and the clean words'."""
    results, *given = np.std(sizes_db, axis=0)
    return bool((results < _NORMALISED_SHARE * np.min(given, axis=0)).any())
