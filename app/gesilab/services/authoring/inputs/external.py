"""External algorithms: taking in what one made of the mixtures, and keeping it through changes."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

import numpy as np
import scipy

from gesilab.design import recipes
from gesilab.design.recipes import Mixture
from gesilab.design.study import Delays, Materials, Study
from gesilab.errors import Refusal
from gesilab.services.authoring.inputs import mixtures
from gesilab.services.authoring.inputs.external_levels import summarise
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.services.authoring.inputs.intake import Intake
from gesilab.services.authoring.inputs.mixtures import Mixer, Source
from gesilab.services.authoring.inputs.wrong_noise import NoiseCheck
from gesilab.sound import flac, processed
from gesilab.sound.levels import RATE_HZ, Samples, gain
from gesilab.sound.processed import Comparison, UsualDelay
from gesilab.sound.recordings import SILENT_BELOW_DB, read_checked
from gesilab.sound.speech import MARGIN

Renamed = Mapping[str, str]  # by a condition's new name, the name that it had

_FILES_FOR_USUAL_DELAY = 40


def take_results(intake: Intake, study: Study, name: str, available: FileIndex, mixer: Mixer) -> Materials:
    """The study's materials with the results of the algorithm `name`, aligned and marked to be kept."""
    found, results = _find(intake, study, name, available)
    earlier = study.materials.result_summaries[name].delays if results else None

    def compared(source: Source) -> Comparison:
        file = found[source]
        _, lowered_db = mixtures.name_and_lowering_db(file)
        result = read_checked(available.files[file], file, may_be_limited=True) * gain(lowered_db)
        return Comparison(mixer.sound(source), mixer.without_noise(source), result)

    def some_compared() -> Iterator[Comparison]:
        for source in islice(found, _FILES_FOR_USUAL_DELAY):
            with suppress(ValueError):  # a faulty file is reported below, with all the others
                yield compared(source)

    usual, delays_ms, noises = processed.usual_delay(some_compared), [], NoiseCheck(study, mixer)
    for source, file in found.items():
        with intake.noting():
            sounds = compared(source)
            noises.require_own_noise(source, sounds.result, file)
            sound, delay = _aligned(source, sounds, usual, file)
            results[recipes.key(source)] = intake.take_new(_encoded(sound))
            delays_ms.append(1000 * delay / RATE_HZ)
    intake.require_no_problems()
    delays_ms += [earlier.least_ms, earlier.most_ms] if earlier else []
    delays = Delays(least_ms=min(delays_ms), most_ms=max(delays_ms), from_envelopes=usual.from_envelopes)
    return study.materials.with_results(name, results, summarise(study, name, results, delays, mixer))


def carried_over(earlier: Materials, study: Study, renamed: Renamed, mixer: Mixer) -> Materials:
    """The study's materials, with those of an earlier revision's results whose mixtures are unchanged."""
    materials, keys = study.materials, [recipes.key(source) for source in mixtures.sources(study).values()]
    for name in recipes.awaits_upload(study):
        old_name = _earlier_name(study, name, renamed)
        old = earlier.external.get(old_name, {})
        _, *words = recipes.sources_processed(study, name)  # the leading sentence is not worth keeping alone
        if any(recipes.key(source) in old for source in words):
            results = {key: old[key] for key in keys if key in old}
            delays = (
                earlier.result_summaries[old_name].delays if old_name in earlier.result_summaries else None
            )
            materials = materials.with_results(name, results, summarise(study, name, results, delays, mixer))
    return materials


def _earlier_name(study: Study, algorithm: str, renamed: Renamed) -> str:
    """An algorithm that is named after its condition is renamed with it."""
    conditions = study.settings.algorithms[algorithm]
    if algorithm in renamed and any(each.name == algorithm and not each.algorithm for each in conditions):
        return renamed[algorithm]
    is_stated = any(each.algorithm for each in conditions)
    return algorithm if is_stated or algorithm not in renamed.values() else ""


def _find(
    intake: Intake, study: Study, name: str, available: FileIndex
) -> tuple[dict[Source, str], dict[str, str]]:
    """The file for each source, and the earlier results that stay. Files that are missing are noted.

    An upload replaces all results, or adds only those that are awaited. Anything in between could mix two
    versions of an algorithm.
    """
    sources = mixtures.sources(study)
    found = _files_by_source(available, sources)
    kept = study.materials.external.get(name, {}) if name in recipes.awaits_upload(study) else {}
    if any(recipes.key(source) in kept for source in found):
        kept = {}
    needed = {source for source in recipes.sources_processed(study, name) if recipes.key(source) not in kept}
    if missing := [source for source in sources.values() if source in needed and source not in found]:
        strays = sorted(set(available.recordings) - set(found.values()))
        intake.problems += _missing(study, missing, found, available.name)
        intake.problems += [f"{file} is misnamed: no mixture of this study has that name." for file in strays]
    return found, dict(kept)


def _missing(study: Study, missing: list[Source], found: Iterable[Source], folder: str) -> Iterator[str]:
    """A problem for each file, or one for all the files of a noise that has none."""
    stems, noises = mixtures.file_stems(study), mixtures.noise_names(study)
    present = {source.masker for source in found if isinstance(source, Mixture)}
    absent = defaultdict(list)
    for source in missing:
        if noises and isinstance(source, Mixture) and source.masker not in present:
            absent[noises[source.masker]].append(stems[source])
        else:
            yield f"{stems[source]} is missing from {folder}."
    for noise, names in absent.items():
        yield (
            f"{folder} has none of the {len(names):,} results in the noise {noise}, such as {names[0]}. "
            "Give the results for all noises together."
        )


def _files_by_source(available: FileIndex, sources: dict[str, Source]) -> dict[Source, str]:
    """Of two files with one name, either may be the mixture itself, so neither is preferred."""
    files = defaultdict(list)
    for file in available.recordings:
        files[mixtures.name_and_lowering_db(file)[0]].append(file)
    if namesakes := next((files[name] for name in sources if len(files[name]) > 1), None):
        raise Refusal(
            f"{available.name} holds several files for one mixture, such as {namesakes[0]} and "
            f"{namesakes[1]}. Give your algorithm's results alone."
        )
    return {source: files[name][0] for name, source in sources.items() if files[name]}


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
