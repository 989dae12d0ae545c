"""Trying every mixture of a study, to find its loudest sound and how far it must be lowered not to clip."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from gesilab.design import procedures, recipes
from gesilab.design.procedures import stimuli
from gesilab.design.study import Materials, Study
from gesilab.services import rendering
from gesilab.services.authoring.inputs import mixtures
from gesilab.services.authoring.inputs.intake import Intake
from gesilab.services.authoring.inputs.mixtures import Mixer, Source
from gesilab.sound import flac
from gesilab.sound.levels import SPEECH_DB, Samples, gain, lowering_db, peak_db

WHIS_RISE_DB = 3.1  # WHIS lowers levels, but its filters can raise a peak
_ROOM_IN_FILES = 1.1  # a sound may compress less well once it is processed, or lowered further


def with_levels(intake: Intake, study: Study, places: Sequence[str], mixer: Mixer) -> Materials:
    """The study's materials with their levels. A word that cannot be mixed is noted under its place."""
    loudest_db, peaks_db = SPEECH_DB, dict[Source, float]()
    by_condition = defaultdict[str, list[Source]](list)
    for word, place in enumerate(places):
        with intake.noting(place):
            mixed = {trial: recipes.mixture(study, trial) for trial in stimuli.of_word(study.settings, word)}
            for mixture in dict.fromkeys(mixed.values()):
                sound = mixer.sound(mixture)
                peaks_db[mixture] = peak_db(sound)
                loudest_db = max(loudest_db, mixtures.level_db(mixture, sound))
            for trial, mixture in mixed.items():
                by_condition[trial.condition].append(mixture)
    sentence = recipes.Sentence(study.materials.leading_sentence)
    peaks_db[sentence] = peak_db(mixer.sound(sentence))
    lowered_db = lowering_db(max(peaks_db.values()))
    with intake.noting("The leading sentence"):
        lowered_db = max(lowered_db, lowering_db(mixer.volume_peak_db(study, loudest_db)))
    for condition in study.settings.conditions:
        if condition.external or not (ear := condition.ear):  # an algorithm's results are tried as they come
            continue
        for source in (*by_condition[condition.name], sentence):
            if peaks_db[source] + WHIS_RISE_DB - condition.attenuation_db > lowered_db:
                heard = rendering.through_whis(mixer.sound(source), ear)
                lowered_db = max(lowered_db, lowering_db(peak_db(heard) - condition.attenuation_db))
    return study.materials.model_copy(update={"loudest_db": loudest_db, "lowered_db": lowered_db})


def with_file_size(study: Study, mixer: Mixer) -> Materials:
    """In an adaptive study, all words are sent in files of one size, which so tells nothing of the SNR."""
    design, materials = study.settings.design, study.materials
    if not design.is_adaptive:
        return materials
    sounds = (mixer.sound(each) for word in study.test_words for each in _loudest_mixtures(study, word))
    return materials.model_copy(update={"word_file_bytes": max(file_bytes(study, each) for each in sounds)})


def _loudest_mixtures(study: Study, word: int) -> Iterable[recipes.Mixture]:
    """Each recording of the word in each noise, at its highest SNR. These make the largest files."""
    mixed = (recipes.mixture(study, trial) for trial in procedures.trials_of_word(study, word))
    return {(each.recording, each.masker): each for each in mixed}.values()


def file_bytes(study: Study, sound: Samples) -> int:
    """A size of file that will hold this sound as the study plays it."""
    lowered_db = max(study.materials.lowered_db, lowering_db(peak_db(sound)))
    return round(len(flac.encode(sound * gain(-lowered_db))) * _ROOM_IN_FILES)
