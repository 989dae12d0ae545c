"""Writing one language's folder under stimuli/. Sound comes in at gesilab's 48 kHz."""

import csv
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly

from gesilab.sound.levels import RATE_HZ, Samples, faded
from gesilab.sound.mixing import babble
from gesilab.sound.speech import MARGIN, trimmed

SEED = 0
FILE_RATE_HZ = 22_050
_STIMULI = Path(__file__).parents[2] / "stimuli"


@dataclass(frozen=True)
class Word:
    name: str  # of its file, in ASCII
    key: str
    alternatives: Sequence[str]
    speech: Samples


@dataclass(frozen=True)
class Sentence:
    text: str
    keywords: str
    alternatives: str  # both as the list gives them
    speech: Samples


def read_table(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_words(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").split()


def as_heard(speech: Samples) -> Samples:
    """What gesilab will make of this speech once it is in a file, so that checks see the final sound."""
    return trimmed(resample_poly(_to_file_rate(_cut(speech)), RATE_HZ, FILE_RATE_HZ))


def write(language: str, words: Sequence[Word], leading: Samples, chatter: Sequence[Samples]) -> None:
    """Replace the language's words. `chatter` is the other speech, from which the babble is made."""
    folder = _STIMULI / language
    _make_empty(folder / "words")
    with (folder / "words.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["file", "word", "alternatives"])
        for word in sorted(words, key=lambda word: word.key):
            table.writerow([f"words/{word.name}.flac", word.key, "|".join(word.alternatives)])
            _write_flac(folder / "words" / f"{word.name}.flac", _cut(word.speech))
    _write_flac(folder / "leading.flac", _cut(leading))
    _write_flac(folder / "babble.flac", babble([trimmed(piece) for piece in chatter], SEED, seconds=60))


def write_sentences(language: str, sentences: Sequence[Sentence]) -> None:
    folder = _STIMULI / language
    _make_empty(folder / "sentences")
    with (folder / "sentences.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["file", "sentence", "keywords", "alternatives"])
        for number, sentence in enumerate(sentences, start=1):
            name = f"sentences/{number:02}.flac"
            table.writerow([name, sentence.text, sentence.keywords, sentence.alternatives])
            _write_flac(folder / name, _cut(sentence.speech))


def _make_empty(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)


def _cut(speech: Samples) -> Samples:
    """The span at the speech level, its margins faded out, and as much silence again on either side."""
    return np.pad(faded(trimmed(speech), 0.01), MARGIN)


def _to_file_rate(sound: Samples) -> Samples:
    return resample_poly(sound, FILE_RATE_HZ, RATE_HZ)


def _write_flac(path: Path, sound: Samples) -> None:
    samples = _to_file_rate(sound)
    if np.abs(samples).max() >= 1:
        raise ValueError(f"{path} would clip")
    soundfile.write(path, samples, FILE_RATE_HZ, subtype="PCM_16", compression_level=1.0)
