"""External conditions: taking in what an algorithm made of the mixtures, and keeping it through changes."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

import numpy as np
import scipy

from gesilab.design import recipes
from gesilab.design.study import Delays, Materials, Study
from gesilab.errors import Refusal
from gesilab.services.authoring.inputs import mixtures
from gesilab.services.authoring.inputs.external_levels import summarise
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.services.authoring.inputs.intake import Intake
from gesilab.services.authoring.inputs.mixtures import Mixer, Source
from gesilab.sound import flac, processed
from gesilab.sound.levels import RATE_HZ, Samples, gain
from gesilab.sound.processed import Comparison, UsualDelay
from gesilab.sound.recordings import SILENT_BELOW_DB, read_checked
from gesilab.sound.speech import MARGIN

Renamed = Mapping[str, str]  # by a condition's new name, the name that it had

_FILES_FOR_USUAL_DELAY = 40


def take_results(intake: Intake, study: Study, name: str, available: FileIndex, mixer: Mixer) -> Materials:
    """The study's materials with a condition's sounds, which are aligned and marked to be kept."""
    lowered_db = _lowering_db(available)
    found, results = _find(intake, study, name, available, lowered_db)
    earlier = study.materials.result_summaries[name].delays if results else None

    def compared(source: Source) -> Comparison:
        result = read_checked(available.files[found[source]], found[source]) * gain(lowered_db)
        return Comparison(mixer.sound(source), mixer.without_noise(source), result)

    def some_compared() -> Iterator[Comparison]:
        for source in islice(found, _FILES_FOR_USUAL_DELAY):
            with suppress(ValueError):  # it is reported with the rest
                yield compared(source)

    usual, delays_ms = processed.usual_delay(some_compared), []
    for source, file in found.items():
        with intake.noting():
            sound, delay = _aligned(source, compared(source), usual, file)
            results[recipes.key(source)] = intake.take_new(_encoded(sound))
            delays_ms.append(1000 * delay / RATE_HZ)
    intake.require_no_problems()
    delays_ms += [earlier.least_ms, earlier.most_ms] if earlier else []
    delays = Delays(least_ms=min(delays_ms), most_ms=max(delays_ms), from_envelopes=usual.from_envelopes)
    return study.materials.with_results(name, results, summarise(study, name, results, delays, mixer))


def carried_over(earlier: Materials, study: Study, renamed: Renamed, mixer: Mixer) -> Materials:
    """The study's materials with every result of an earlier version that was made from one of its sounds."""
    materials, keys = study.materials, [recipes.key(source) for source in mixtures.sources(study).values()]
    for name in recipes.awaits_upload(study):
        old_name = renamed.get(name, "" if name in renamed.values() else name)
        old = earlier.external.get(old_name, {})
        _, *words = recipes.sources_heard(study, name)  # the leading sentence is not worth keeping alone
        if any(recipes.key(source) in old for source in words):
            results = {key: old[key] for key in keys if key in old}
            delays = (
                earlier.result_summaries[old_name].delays if old_name in earlier.result_summaries else None
            )
            materials = materials.with_results(name, results, summarise(study, name, results, delays, mixer))
    return materials


def _lowering_db(available: FileIndex) -> int:
    amounts_db = mixtures.lowerings_db(available.recordings)
    if len(amounts_db) > 1:
        raise Refusal(f"{available.name} holds results from several downloads. Give those of only one.")
    return max(amounts_db, default=0)


def _find(
    intake: Intake, study: Study, name: str, available: FileIndex, lowered_db: int
) -> tuple[dict[Source, str], dict[str, str]]:
    """The file for each source, and the earlier results that stay. Files that are missing are noted.

    An upload replaces all results, or adds only those that are awaited. Anything in between could mix two
    versions of an algorithm.
    """
    found, faults = dict[Source, str](), {}
    for file, source in mixtures.sources(study, lowered_db).items():
        try:
            found[source] = available.find(file)
        except Refusal as refusal:
            faults[source] = f"{refusal}."
    kept = study.materials.external.get(name, {}) if name in recipes.awaits_upload(study) else {}
    if any(recipes.key(source) in kept for source in found):
        kept = {}
    needed = {source for source in recipes.sources_heard(study, name) if recipes.key(source) not in kept}
    if missing := [fault for source, fault in faults.items() if source in needed]:
        strays = sorted(set(available.recordings) - set(found.values()))
        intake.problems += missing
        intake.problems += [f"{file} is misnamed: no mixture of this study has that name." for file in strays]
    return found, dict(kept)


def _aligned(source: Source, sounds: Comparison, usual: UsualDelay, file: str) -> tuple[Samples, int]:
    """The result in step with its mixture, and the delay that was removed."""
    if (delay := processed.own_delay(sounds, usual)) is None:
        raise ValueError(
            f"{file} is unlike its mixture and its word: it is misnamed, "
            f"or over {processed.LONGEST_DELAY_S:g} s late"
        )
    (before, after), length = mixtures.margins(source), len(sounds.mixture)
    if delay + before + MARGIN < 0 or len(sounds.result) - delay < length - after - MARGIN:
        raise ValueError(f"{file} is cut short: part of the speech is missing")
    sound = processed.aligned(sounds.result, delay, length)
    if np.abs(sound).max() < gain(SILENT_BELOW_DB):
        raise ValueError(f"{file} is silent for as long as its mixture lasts")
    return sound, delay


def _encoded(sound: Samples) -> bytes:
    """A result is stored before any lowering, so it may exceed full scale, and then needs floating point."""
    if np.abs(sound).max() < 1:
        return flac.encode(sound)
    file = io.BytesIO()
    scipy.io.wavfile.write(file, RATE_HZ, sound.astype("float32"))  # soundfile would stamp it with the time
    return file.getvalue()
