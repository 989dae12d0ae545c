"""Trying every mixture of a study, to find its loudest sound and how far it must be lowered not to clip."""

from collections import defaultdict
from collections.abc import Sequence

from gesilab.design import recipes
from gesilab.design.procedures import stimuli
from gesilab.design.study import Materials, Study
from gesilab.services import rendering
from gesilab.services.authoring.inputs import mixtures
from gesilab.services.authoring.inputs.intake import Intake
from gesilab.services.authoring.inputs.mixtures import Mixer, Source
from gesilab.sound.levels import SPEECH_DB, Samples, lowering_db, peak_db

WHIS_RISE_DB = 3.1  # WHIS lowers levels, but its filters can raise a peak


def with_levels(intake: Intake, study: Study, places: Sequence[str], mixer: Mixer) -> Materials:
    """The study's materials with their levels. A word that cannot be mixed is noted under its place."""
    loudest_db, peaks_db = SPEECH_DB, dict[Source, float]()
    by_condition = defaultdict[str, list[Source]](list)
    for word, place in enumerate(places):
        with intake.noting(place):
            mixed = {trial: recipes.mixture(study, trial) for trial in stimuli.of_word(study.settings, word)}
            for mixture in dict.fromkeys(mixed.values()):
                sound = _mixed(study, mixture, mixer)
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


def _mixed(study: Study, mixture: recipes.Mixture, mixer: Mixer) -> Samples:
    """If the study has several noises, an error says which is at fault."""
    try:
        return mixer.sound(mixture)
    except ValueError as error:
        noise = mixtures.noise_names(study).get(mixture.masker)
        raise ValueError(f"in {noise}, {error}" if noise else str(error)) from error
