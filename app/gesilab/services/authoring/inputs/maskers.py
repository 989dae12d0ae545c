"""A study's noises: the bundled babble, masker files, and noise that is made from recordings."""

import io
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import scipy

from gesilab.bundled import bundled
from gesilab.design.items import Word, recordings_of
from gesilab.design.maskers import Masker
from gesilab.design.settings import StudySettings
from gesilab.design.words.choice import choosing_name
from gesilab.errors import Refusal
from gesilab.services.authoring.inputs.intake import Intake, key_of
from gesilab.sound import flac, mixing, pauses
from gesilab.sound.levels import RATE_HZ
from gesilab.sound.recordings import read_checked, read_recording
from gesilab.sound.speech import SPAN, trimmed
from gesilab.sound.speech_shaped import speech_shaped_noise

SHORTEST_S = 5.0
BABBLE_SPEECH_S = (10.0, 1800.0)  # the least and the most speech that babble is made from


Kept = Mapping[Masker, Path]  # the files of maskers that are at hand, whatever their settings name


class Gathered(NamedTuple):
    keys: dict[Masker, str]  # of each masker that is heard or named
    with_pauses: tuple[str, ...]  # the keys of those that are heard with their pauses shortened


def gather(intake: Intake, settings: StudySettings, words: list[Word], kept: Kept) -> Gathered | None:
    """None if any masker has a problem, which is noted."""
    speech, keys, with_pauses = settings.speech, dict[Masker, str](), []
    wanted = dict.fromkeys([*settings.noises, *[speech.noise] * bool(speech.masker or speech.babble_from)])
    for masker in wanted:
        with intake.noting():
            if path := kept.get(masker) or _file(intake, settings, masker, words):
                cut_s = _checked_cut_s(path, masker.path or masker.summary)
                keys[masker] = intake.take(path)
                if cut_s and masker in settings.noises:
                    with_pauses.append(keys[masker])
                    intake.remarks.append(
                        f"{masker.summary} has pauses in which a word would have no noise. Its pauses are "
                        f"shortened to {pauses.SHORTENED_S:g} s, which takes out {cut_s:.1f} s."
                    )
    heard = [each for each in settings.noises if each in keys]
    for one, other in combinations(heard, 2):
        if keys[one] == keys[other]:
            intake.problems.append(
                f"{one.summary} and {other.summary} are the same recording. Name it in one way, so that "
                "its conditions are known to be in the same noise."
            )
    return Gathered(keys, tuple(with_pauses)) if len(keys) == len(wanted) else None


def own_or_bundled(intake: Intake, own: str | None, language: str, file: str, setting: str) -> Path:
    if own:
        return intake.path(own)
    if not (path := bundled("stimuli") / language / file).exists():
        raise Refusal(
            f"No speech is bundled in the language “{language}”, so the study needs its own {setting}."
        )
    return path


def _file(intake: Intake, settings: StudySettings, masker: Masker, words: list[Word]) -> Path | None:
    """None if it is to be made from the words, and those have problems of their own."""
    match masker.kind:
        case "recording":
            return intake.path(masker.path)
        case "babble":
            return own_or_bundled(intake, None, settings.language, "babble.flac", "`masker` or `babble_from`")
        case "own-babble":
            return intake.files[intake.take_new(_babble(intake, settings, masker.path, words))]
        case "speech-shaped":
            tested = words[: settings.word_count]
            return (
                intake.files[intake.take_new(_speech_shaped(intake, tested, settings.seed))]
                if tested
                else None
            )


def _checked_cut_s(path: Path, name: str) -> float:
    """How much a masker loses when its pauses are shortened. One that cannot be used is refused."""
    masker = read_checked(path, name)
    seconds = len(pauses.shortened(masker)) / RATE_HZ
    cut_s = len(masker) / RATE_HZ - seconds
    if seconds < SHORTEST_S:
        length = f"{seconds:.1f} s" + " once its pauses are shortened" * bool(cut_s)
        raise Refusal(f"{name} is too short for a masker: {length}, and it needs {SHORTEST_S:g} s.")
    return cut_s


def _speech_shaped(intake: Intake, words: Sequence[Word], seed: int) -> bytes:
    """A 16-bit WAV file, whose bytes, and so the names of its mixtures, depend on no encoder or processor."""
    keys = sorted(set(recordings_of(words)))
    noise = speech_shaped_noise((trimmed(read_recording(intake.files[key])) for key in keys), seed)
    file = io.BytesIO()
    scipy.io.wavfile.write(file, RATE_HZ, np.rint(noise * 2**15).astype("<i2"))
    return file.getvalue()


def _babble(intake: Intake, settings: StudySettings, source: str, words: list[Word]) -> bytes:
    """Make babble from the recordings in `source`, as a FLAC file.

    The study's own words are left out, whether they are the same files or are only named after those words.
    """
    available, language = (
        intake.file_index(source, settings.speech.zip_encoding or "cp932"),
        settings.language,
    )
    heard = set(recordings_of(words))
    heard |= {choosing_name(text, language) for word in words for text in (word.text, *word.alternatives)}
    others = {
        key: file
        for file in available.recordings
        if heard.isdisjoint(
            (key := key_of(available.files[file]), choosing_name(PurePosixPath(file).stem, language))
        )
    }
    pieces, seconds, (least_s, most_s) = [], 0.0, BABBLE_SPEECH_S
    for _, file in sorted(others.items()):  # by content, so that names and order do not matter
        if seconds < most_s:
            with intake.noting(source):
                pieces.append(trimmed(read_checked(available.files[file], file))[SPAN].astype("float32"))
                seconds += len(pieces[-1]) / RATE_HZ
    if seconds < least_s:
        raise Refusal(
            f"{source} has {seconds:.1f} s of speech beside the test and practice words, "
            f"and babble needs {least_s:g} s."
        )
    left_out = len(available.recordings) - len(others)
    note = (
        f" Another {left_out} were left out, as the study's own words or as duplicates." if left_out else ""
    )
    intake.remarks.append(f"The babble is made from {len(pieces)} recordings.{note}")
    return flac.encode(mixing.babble(pieces, settings.seed))
