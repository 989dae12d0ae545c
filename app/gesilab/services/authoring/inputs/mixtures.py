"""A study's unprocessed sounds: making them before the study is stored, and handing them to an algorithm."""

import io
import re
import zipfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path, PurePosixPath

import numpy as np
import soundfile

from gesilab.design import procedures, recipes
from gesilab.design.maskers import MOST_NOISES
from gesilab.design.recipes import Mixture, Sentence
from gesilab.design.study import Study
from gesilab.report.csv_text import BOM, csv_chunks
from gesilab.services import rendering
from gesilab.sound import mixing
from gesilab.sound.levels import RATE_HZ, Samples, frames, gain
from gesilab.sound.recordings import read_recording
from gesilab.sound.speech import trimmed

Source = Sentence | Mixture


class Mixer:
    """Makes sounds from recordings on disk. It holds one word at a time, as all would not fit in memory."""

    def __init__(self, path: Callable[[str], Path]) -> None:
        """`path` finds a recording by its key."""
        self.path = path
        self.speech = lru_cache(maxsize=1)(lambda key: trimmed(read_recording(path(key))))
        self.masker = lru_cache(maxsize=MOST_NOISES)(lambda key: rendering.read_masker(path(key)))

    def sound(self, source: Source) -> Samples:
        speech: Samples = self.speech(source.recording)
        if isinstance(source, Sentence):
            return speech
        return rendering.mixed(source, speech, self.masker(source.masker))

    def without_noise(self, source: Source) -> Samples:
        speech: Samples = self.speech(source.recording)
        if isinstance(source, Sentence):
            return speech
        return mixing.word_alone(speech, source.before_s, source.after_s) * gain(source.speech_gain_db)

    def noise(self, mixture: Mixture) -> Samples:
        return self.sound(mixture) - self.without_noise(mixture)

    def volume_peak_db(self, study: Study, level_db: float) -> float:
        """The peak of the sound that listeners would set their volume by, were it at this level."""
        volume = recipes.volume(study)
        return mixing.volume_peak_db(self.speech(volume.recording), self.masker(volume.masker), level_db)


def margins(source: Source) -> tuple[int, int]:
    """The number of samples of noise before and after the trimmed speech."""
    return (frames(source.before_s), frames(source.after_s)) if isinstance(source, Mixture) else (0, 0)


def level_db(source: Source, sound: Samples) -> float:
    """The level of a source, or of what an algorithm made of it."""
    before, after = margins(source)
    return mixing.mixture_level_db(sound, sound[before : len(sound) - after], before / RATE_HZ)


def sources(study: Study) -> dict[str, Source]:
    """What an algorithm is given, by name: the mixtures of the external conditions, or else of all.

    A name holds part of the recipe's key, so results made from other mixtures never pass for these.
    """
    sentence, conditions = Sentence(study.materials.leading_sentence), study.settings.conditions
    wanted = {each.name for each in conditions if each.external or not study.settings.algorithms}
    mixtures = [
        recipes.mixture(study, trial)
        for word in range(len(study.materials.words))
        for trial in procedures.trials_of_word(study, word)
        if trial.condition in wanted or word in study.practice_words
    ]
    named: dict[str, Source] = {f"sentence_{recipes.key(sentence)[:10]}": sentence}
    return named | {f"snr{each.snr_db:g}_{recipes.key(each)[:10]}": each for each in dict.fromkeys(mixtures)}


def noise_names(study: Study) -> dict[str, str]:
    """By the key of its masker, each noise's name. Empty if the study has only one."""
    settings = study.settings
    names = {
        study.materials.masker_of(each.name): settings.noise_of(each.name) for each in settings.conditions
    }
    return names if len(names) > 1 else {}


def file_stems(study: Study) -> dict[Source, str]:
    """A stem begins with its noise, if there are several, and ends with how far the file is lowered.

    So the true level of its result is always known.
    """
    starts = {
        key: re.sub(r"[^\w-]+", "-", name).strip("-")[-40:] + "_" for key, name in noise_names(study).items()
    }
    end = f"_lowered{study.materials.lowered_db}dB" if study.materials.lowered_db else ""
    return {
        source: (starts.get(source.masker, "") if isinstance(source, Mixture) else "") + name + end
        for name, source in sources(study).items()
    }


def name_and_lowering_db(file: str) -> tuple[str, int]:
    """What `file_stems` put into a file's name. The noise is left out, as the name's key settles it."""
    stem = re.sub(r"^.*_(?=snr[-0-9.e]+_[0-9a-f]{10})", "", PurePosixPath(file).stem.strip().lower())
    lowered = re.fullmatch(r"(.*)_lowered([0-9]{1,2})db", stem)
    return (lowered[1], int(lowered[2])) if lowered else (stem, 0)


def write_zip(study: Study, mixer: Mixer, target: Path, clean_and_noise: bool) -> None:
    """WAV files, with a table of what each holds. No upload changes their level."""
    words, rows = {take.recording: word.text for word in study.materials.words for take in word.takes}, []
    lowered_db, noises = study.materials.lowered_db, noise_names(study)
    with zipfile.ZipFile(target, "w") as archive:
        for source, stem in file_stems(study).items():
            sounds = {stem: mixer.sound(source)}
            if clean_and_noise:
                clean = mixer.without_noise(source)
                sounds |= {f"clean/{stem}": clean, f"noise/{stem}": sounds[stem] - clean}
            for file, sound in sounds.items():
                archive.writestr(f"{file}.wav", _wav(sound * gain(-lowered_db)))
            if isinstance(source, Mixture):
                noise = [noises[source.masker]] if noises else []
                rows.append((f"{stem}.wav", words[source.recording], source.snr_db, *noise))
        columns = "file", "word", "snr_db", *["noise"] * bool(noises)
        archive.writestr("mixtures.csv", BOM + "".join(csv_chunks(columns, rows)))


def _wav(sound: Samples) -> bytes:
    """24-bit samples, unless they would clip: the noise alone can peak a little above its mixture."""
    file = io.BytesIO()
    soundfile.write(file, sound, RATE_HZ, "PCM_24" if np.abs(sound).max() < 1 else "FLOAT", format="WAV")
    return file.getvalue()
