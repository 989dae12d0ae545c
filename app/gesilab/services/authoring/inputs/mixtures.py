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
        self.masker = lru_cache(maxsize=MOST_NOISES)(lambda key: read_recording(path(key)))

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
    """What an algorithm is given, by name.

    A name holds part of the recipe's key, so results made from other mixtures never pass for these.
    """
    sentence = Sentence(study.materials.leading_sentence)
    mixtures = [
        recipes.mixture(study, trial)
        for word in range(len(study.materials.words))
        for trial in procedures.trials_of_word(study, word)
        if trial.condition == study.settings.conditions[0].name or word in study.practice_words
    ]
    named: dict[str, Source] = {f"sentence_{recipes.key(sentence)[:10]}": sentence}
    return named | {f"snr{each.snr_db:g}_{recipes.key(each)[:10]}": each for each in mixtures}


def file_stem(study: Study, name: str) -> str:
    """It says by how much the file is lowered, so that the true level of its result is always known."""
    lowered_db = study.materials.lowered_db
    return f"{name}_lowered{lowered_db}dB" if lowered_db else name


def name_and_lowering_db(file: str) -> tuple[str, int]:
    """What `file_stem` put into a file's name."""
    stem = PurePosixPath(file).stem.strip().lower()
    lowered = re.fullmatch(r"(.*)_lowered([0-9]{1,2})db", stem)
    return (lowered[1], int(lowered[2])) if lowered else (stem, 0)


def write_zip(study: Study, mixer: Mixer, target: Path, clean_and_noise: bool) -> None:
    """WAV files, with a table of what each holds. No upload changes their level."""
    words, rows = {take.recording: word.text for word in study.materials.words for take in word.takes}, []
    lowered_db = study.materials.lowered_db
    with zipfile.ZipFile(target, "w") as archive:
        for name, source in sources(study).items():
            stem = file_stem(study, name)
            sounds = {stem: mixer.sound(source)}
            if clean_and_noise:
                clean = mixer.without_noise(source)
                sounds |= {f"clean/{stem}": clean, f"noise/{stem}": sounds[stem] - clean}
            for file, sound in sounds.items():
                archive.writestr(f"{file}.wav", _wav(sound * gain(-lowered_db)))
            if isinstance(source, Mixture):
                rows.append((f"{stem}.wav", words[source.recording], source.snr_db))
        archive.writestr("mixtures.csv", BOM + "".join(csv_chunks(("file", "word", "snr_db"), rows)))


def _wav(sound: Samples) -> bytes:
    """24-bit samples, unless they would clip: the noise alone can peak a little above its mixture."""
    file = io.BytesIO()
    soundfile.write(file, sound, RATE_HZ, "PCM_24" if np.abs(sound).max() < 1 else "FLOAT", format="WAV")
    return file.getvalue()
