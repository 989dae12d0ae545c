"""External conditions: the mixtures go out, and what an algorithm made of them comes back."""

import io
import statistics
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile

from gesilab.design import recipes
from gesilab.design.procedures import latin_square
from gesilab.design.recipes import Mixture, Sentence
from gesilab.design.settings import Condition
from gesilab.design.study import Materials, Study
from gesilab.report.csv_text import BOM, csv_chunks
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.services.authoring.inputs.intake import Intake
from gesilab.sound import flac, mixing, processed
from gesilab.sound.levels import RATE_HZ, Samples, frames
from gesilab.sound.recordings import read_checked
from gesilab.sound.speech import MARGIN

Source = Sentence | Mixture
Maker = Callable[[Source], Samples]

_LEVEL_TOLERANCE_DB = 0.05  # for rounding and resampling
_UNLIKE, _ALIKE = 0.3, 0.55  # correlations of waveforms: of unrelated mixtures, and of a kept one
_SAMPLE = 40  # files that show whether an algorithm keeps the waveform


def sources(study: Study) -> dict[str, Source]:
    """What an algorithm must process, by file name without suffix.

    A name holds part of the recipe's key, so results made from other mixtures never pass for these.
    """
    sentence = Sentence(study.materials.leading_sentence)
    mixtures = [
        recipes.mixture(study, word, trial.snr_db)
        for word in range(len(study.materials.words))
        for trial in latin_square.trials_of_word(study, word)
        if trial.condition == study.settings.conditions[0].name or word in study.practice_words
    ]
    named: dict[str, Source] = {f"sentence_{recipes.key(sentence)[:10]}": sentence}
    return named | {f"snr{each.snr_db:g}_{recipes.key(each)[:10]}": each for each in mixtures}


def write_mixtures(study: Study, make: Maker, target: Path) -> None:
    """A zip of 24-bit WAV files, with a table of what each holds."""
    words, rows = {word.recording: word.text for word in study.materials.words}, []
    with zipfile.ZipFile(target, "w") as archive:
        for name, source in sources(study).items():
            wav = io.BytesIO()
            soundfile.write(wav, make(source), RATE_HZ, "PCM_24", format="WAV")
            archive.writestr(f"{name}.wav", wav.getvalue())
            if isinstance(source, Mixture):
                rows.append((f"{name}.wav", words[source.recording], source.snr_db))
        archive.writestr("mixtures.csv", BOM + "".join(csv_chunks(("file", "word", "snr_db"), rows)))


def take_results(
    intake: Intake, study: Study, condition: Condition, available: FileIndex, make: Maker
) -> Materials:
    """The study's materials with this condition's sounds, which are aligned and marked to be kept."""
    wanted, found = sources(study), {}
    for name in wanted:
        with intake.noting():
            found[name] = available.find(name)
    if len(found) < len(wanted):
        strays = sorted(set(available.recordings) - set(found.values()))
        intake.problems += [f"{file} is misnamed: no mixture of this study has that name." for file in strays]
    shared_delay = _shared_delay(
        available, {found[name]: wanted[name] for name in list(found)[:_SAMPLE]}, make
    )
    keys, delays = {}, []
    for name, file in found.items():
        with intake.noting():
            source, result = make(wanted[name]), read_checked(available.files[file], file)
            delay = _own_delay(source, result, file) if shared_delay is None else shared_delay
            sound = _fitted(study, condition, wanted[name], len(source), result, delay, file)
            keys[recipes.key(wanted[name])] = intake.take_new(flac.encode(sound))
            delays.append(1000 * delay / RATE_HZ)
    intake.require_no_problems()
    low, high = f"{min(delays):.1f}", f"{max(delays):.1f}"
    remark = f"{condition.name}: a delay of {low if low == high else f'{low} to {high}'} ms is allowed for."
    if shared_delay is not None:
        remark += " It was found from envelopes, as the results do not keep the mixtures' waveforms."
    materials = study.materials
    remarks = (*(each for each in materials.remarks if not each.startswith(f"{condition.name}: ")), remark)
    return materials.model_copy(
        update={"external": materials.external | {condition.name: keys}, "remarks": remarks}
    )


def carried_over(earlier: Study, study: Study) -> Materials:
    """The study's materials with those results of an earlier version that still fit."""
    needed = [recipes.key(source) for source in sources(study).values()]
    kept = {
        name: {key: results[key] for key in needed}
        for name in recipes.awaits_upload(study)
        if (results := earlier.materials.external.get(name))
        and results.keys() >= set(needed)
        and _headroom_db(study, name) >= _headroom_db(earlier, name)
    }
    return study.materials.model_copy(update={"external": study.materials.external | kept})


def _headroom_db(study: Study, condition: str) -> float:
    """The highest level that a result may have."""
    return study.materials.loudest_db + study.settings.condition(condition).attenuation_db


def _shared_delay(available: FileIndex, sample: dict[str, Source], make: Maker) -> int | None:
    """None if the algorithm keeps waveforms, so that each file shows its own delay. Else one for all."""
    pairs = []
    for file, source in sample.items():
        try:
            pairs.append((make(source), read_checked(available.files[file], file)))
        except ValueError:
            continue  # it is reported with the rest
    if not pairs or statistics.median(processed.waveform_delay(*pair)[1] for pair in pairs) > _ALIKE:
        return None
    delay = statistics.median_low(processed.envelope_delay(*pair) for pair in pairs)
    return delay if abs(delay) > frames(0.002) else 0  # less is within the method's error


def _own_delay(source: Samples, result: Samples, file: str) -> int:
    delay, likeness = processed.waveform_delay(source, result)
    if likeness < _UNLIKE:
        raise ValueError(
            f"{file} is unlike its mixture: it is misnamed, or over {processed.LONGEST_DELAY_S:g} s late"
        )
    return delay


def _fitted(
    study: Study, condition: Condition, source: Source, length: int, result: Samples, delay: int, file: str
) -> Samples:
    before, after = (
        (frames(source.before_s), frames(source.after_s)) if isinstance(source, Mixture) else (0, 0)
    )
    if delay + before + MARGIN < 0 or len(result) - delay < length - after - MARGIN:
        raise ValueError(f"{file} is cut short: part of the speech is missing")
    sound = processed.aligned(result, delay, length)
    level_db = mixing.mixture_level_db(sound, sound[before : length - after], before / RATE_HZ)
    if (excess_db := level_db - _headroom_db(study, condition.name)) > _LEVEL_TOLERANCE_DB:
        raise ValueError(
            f"{file} is {excess_db:.1f} dB louder than the sound that listeners set the volume by"
        )
    if np.abs(sound).max() >= 1:
        raise ValueError(f"{file} would clip")
    return sound
