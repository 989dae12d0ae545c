"""Making a study's sounds alike in length and in size, where either would tell a listener something."""

from collections.abc import Iterable

from gesilab.design import procedures, recipes
from gesilab.design.study import Materials, Study
from gesilab.services.authoring.inputs.mixtures import Mixer
from gesilab.sound import flac
from gesilab.sound.levels import RATE_HZ, Samples, gain, lowering_db, peak_db

_ROOM_IN_FILES = 1.1  # a sound may compress less well once it is processed, or lowered further


def with_one_length(study: Study, mixer: Mixer) -> Materials:
    """In a closed set, the noise goes on after a short item until the longest would have ended.

    Otherwise “two” could be told from “seven” by the length of the noise, without hearing any speech.
    """
    if not study.mode.shows_answer:
        return study.materials
    takes = (take for word in study.materials.words for take in word.takes)
    lengths = {take.recording: len(mixer.speech(take.recording)) for take in takes}
    longest = max(lengths.values())
    extra_noise_s = {recording: (longest - length) / RATE_HZ for recording, length in lengths.items()}
    return study.materials.model_copy(update={"extra_noise_s": extra_noise_s, "word_s": longest / RATE_HZ})


def with_one_file_size(study: Study, mixer: Mixer) -> Materials:
    """All items are sent in files of one size, if a size could give an answer away.

    In a closed set it could tell the choices apart. In an adaptive track it could tell the SNR, and so
    whether an earlier answer was right.
    """
    if not (study.mode.shows_answer or procedures.of(study.settings).SNR_FOLLOWS_ANSWERS):
        return study.materials
    words = range(len(study.materials.words))
    sounds = (mixer.sound(each) for word in words for each in _loudest_mixtures(study, word))
    size = max(file_bytes(study, each) for each in sounds)
    return study.materials.model_copy(update={"word_file_bytes": size})


def file_bytes(study: Study, sound: Samples) -> int:
    """A size of file that will hold this sound as the study plays it."""
    lowered_db = max(study.materials.lowered_db, lowering_db(peak_db(sound)))
    return round(len(flac.encode(sound * gain(-lowered_db))) * _ROOM_IN_FILES)


def _loudest_mixtures(study: Study, word: int) -> Iterable[recipes.Mixture]:
    """Each recording of the word in each noise, at the SNR where it is loudest and makes the largest file."""
    mixed = [recipes.mixture(study, trial) for trial in procedures.trials_of_word(study, word)]
    softest_first = mixed if study.settings.design.fixed_level == "noise" else reversed(mixed)
    return {(each.recording, each.masker): each for each in softest_first}.values()
