"""Turning recipes into stored sounds."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from gesilab.auditory.listener import Listener
from gesilab.design import procedures, recipes
from gesilab.design.maskers import MOST_NOISES
from gesilab.design.recipes import Recipe
from gesilab.design.study import Study
from gesilab.sound import flac, huggins, mixing, pauses, pips
from gesilab.sound.levels import RATE_HZ, SPEECH_DB, Samples, gain, level_db_spl
from gesilab.sound.recordings import read_recording
from gesilab.sound.speech import trimmed
from gesilab.store import sounds
from gesilab.store.store import Store

# Sounds whose size could give their answer away are padded to one size.
_FILE_SIZES: dict[type, int] = {recipes.Pips: 160_000, recipes.Catch: 160_000, recipes.Huggins: 260_000}


def render_common(store: Store, study: Study, _: str = "") -> None:
    for recipe in recipes.common(study):
        render(store, [recipe])  # one by one: a listener may be waiting for the first


def render_word(store: Store, study: Study, word: str) -> None:
    try:
        render(store, word_recipes(study, int(word)))
    except ValueError as error:
        raise ValueError(f"{study.materials.words[int(word)].file}: {error}") from error


def word_recipes(study: Study, word: int) -> list[recipes.Processed]:
    return [recipes.stimulus(study, trial) for trial in procedures.trials_of_word(study, word)]


def render(store: Store, wanted: Iterable[Recipe]) -> dict[str, bytes]:
    """The files of these sounds by key, making those that are missing or damaged."""
    by_key = {recipes.key(recipe): recipe for recipe in wanted}
    with store.database.reading() as connection:
        intact = {key: data for key in by_key if (data := sounds.read(connection, store.sounds, key))}
    made = {
        key: flac.encode(samples(store, recipe), _FILE_SIZES.get(type(recipe)))
        for key, recipe in by_key.items()
        if key not in intact
    }
    if made:
        for key, data in made.items():
            store.sounds.write(key, data)
        with store.database.writing() as connection:
            sounds.record(connection, made)
    return intact | made


def samples(store: Store, recipe: Recipe) -> Samples:
    match recipe:
        case recipes.Sentence(recording):
            return speech(store, recording)
        case recipes.Mixture(recording, masker):
            return mixed(recipe, speech(store, recording), _masker(store, masker))
        case recipes.Processed():
            return _processed(store, recipe) * gain(-recipe.attenuation_db - recipe.lowered_db)
        case recipes.Volume(recording, masker, level_db):
            return mixing.volume_sound(speech(store, recording), _masker(store, masker), level_db)
        case recipes.Pips(frequency_hz, ascending, lowered_db):
            return pips.tone_pips(frequency_hz, ascending) * gain(-lowered_db)
        case recipes.Catch(frequency_hz, count, lowered_db):
            return pips.catch_pips(frequency_hz, count) * gain(-lowered_db)
        case recipes.Huggins(target, seed, lowered_db):
            # It is made at its final level, as only samples that are rounded to 16 bits fit its file's size.
            return huggins.huggins_trial(target, seed, SPEECH_DB - lowered_db)
        case recipes.Calibration(lowered_db):
            return pips.calibration_tone() * gain(-lowered_db)


def mixed(recipe: recipes.Mixture, word: Samples, masker: Samples) -> Samples:
    mixture = mixing.mix(word, masker, recipe.snr_db, recipe.at, recipe.before_s, recipe.after_s)
    return mixture * gain(recipe.speech_gain_db)


def _processed(store: Store, recipe: recipes.Processed) -> Samples:
    upload = recipe.upload
    sound = read_recording(store.recordings.path(upload)) if upload else samples(store, recipe.source)
    if recipe.audiogram is None or recipe.compression_health is None:
        return sound
    ear = Listener(audiogram=recipe.audiogram, compression_health=recipe.compression_health)
    return through_whis(sound, ear)


def through_whis(sound: Samples, ear: Listener) -> Samples:
    """At the sound's true level. Its tiny DC offset stays, as it did in the sounds of release 0.1.0."""
    from gesilab.auditory.whis import whis_ears  # here, so that the server starts without the models

    return whis_ears([sound], RATE_HZ, ear, level_db_spl(sound), keep_dc=True)[0]


@lru_cache(maxsize=8)
def speech(store: Store, recording: str) -> Samples:
    """A recording, trimmed and at the speech level."""
    return trimmed(read_recording(store.recordings.path(recording)))


def read_masker(path: Path) -> Samples:
    return pauses.shortened(read_recording(path))


@lru_cache(maxsize=MOST_NOISES)  # each word is mixed with every noise of its study in turn
def _masker(store: Store, recording: str) -> Samples:
    return read_masker(store.recordings.path(recording))
