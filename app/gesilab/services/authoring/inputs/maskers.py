"""A study's noise: the bundled babble, a masker file, or babble made from recordings."""

from pathlib import Path, PurePosixPath

from gesilab.bundled import bundled
from gesilab.design.items import Word
from gesilab.design.settings import StudySettings
from gesilab.design.words.choice import choosing_name
from gesilab.errors import Refusal
from gesilab.services.authoring.inputs.intake import Intake, key_of
from gesilab.sound import flac, mixing
from gesilab.sound.levels import RATE_HZ, Samples
from gesilab.sound.recordings import read_checked
from gesilab.sound.speech import SPAN, trimmed

SHORTEST_S = 5.0
BABBLE_SPEECH_S = (10.0, 1800.0)  # the least and the most speech that babble is made from


def gather_masker(intake: Intake, settings: StudySettings, words: list[Word]) -> tuple[str, Samples]:
    """The masker's key and samples."""
    speech = settings.speech
    if speech.babble_from:
        name, key = speech.babble_from, intake.take_new(_babble(intake, settings, speech.babble_from, words))
        return key, _checked(intake.files[key], name)
    path = own_or_bundled(
        intake, speech.masker, settings.language, "babble.flac", "`masker` or `babble_from`"
    )
    masker = _checked(path, speech.masker or path.name)
    return intake.take(path), masker


def own_or_bundled(intake: Intake, own: str | None, language: str, file: str, setting: str) -> Path:
    if own:
        return intake.path(own)
    if not (path := bundled("stimuli") / language / file).exists():
        raise Refusal(
            f"No speech is bundled in the language “{language}”, so the study needs its own {setting}."
        )
    return path


def _checked(path: Path, name: str) -> Samples:
    masker = read_checked(path, name)
    if (seconds := len(masker) / RATE_HZ) < SHORTEST_S:
        raise Refusal(f"{name} is too short for a masker: {seconds:.1f} s, and it needs {SHORTEST_S:g} s.")
    if (at_s := mixing.silent_stretch_s(masker)) is not None:
        raise Refusal(f"{name} has a silent stretch at {at_s:.1f} s, where a word would have no noise.")
    return masker


def _babble(intake: Intake, settings: StudySettings, source: str, words: list[Word]) -> bytes:
    """Make babble from the recordings in `source`, as a FLAC file.

    The study's own words are left out, whether they are the same files or are only named after those words.
    """
    available, language = (
        intake.file_index(source, settings.speech.zip_encoding or "cp932"),
        settings.language,
    )
    heard = {word.recording for word in words}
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
