"""Gathering the recordings that a study's settings name, and finding all that is wrong with them."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gesilab.auditory.whis import whis
from gesilab.design import recipes
from gesilab.design.settings import StudySettings
from gesilab.design.study import Materials, Study
from gesilab.errors import Problems
from gesilab.services import rendering
from gesilab.services.authoring.inputs import external, maskers, word_source, words
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.services.authoring.inputs.intake import Intake
from gesilab.services.authoring.inputs.word_source import AtHand
from gesilab.settings import Settings
from gesilab.sound import mixing
from gesilab.sound.levels import RATE_HZ, SPEECH_DB, Samples, gain, level_db_spl
from gesilab.store.store import Store

_NEAR_CLIPPING = 0.7  # WHIS lowers levels, but its filters can raise a peak


class Prepared(NamedTuple):
    materials: Materials
    files: dict[str, Path]  # the recordings to keep, by key


def prepare(settings: StudySettings, folder: Path, scratch: Path, at_hand: AtHand | None = None) -> Prepared:
    """Choose the words and try every mixture. Only `scratch` is written to. Raises all `Problems` at once."""
    intake, speech = Intake(folder, scratch), settings.speech
    spoken, upload, sentence, masker = [], None, None, None
    with intake.noting():
        source = word_source.find(intake, settings, at_hand or AtHand())
        spoken = words.gather_words(intake, settings, source)
        upload = word_source.keep(intake, source)
    with intake.noting():
        path = maskers.own_or_bundled(
            intake, speech.leading_sentence, settings.language, "leading.flac", "`leading_sentence`"
        )
        sound = words.read_speech(path, speech.leading_sentence or path.name)
        sentence = intake.take(path), sound
    with intake.noting():
        masker = maskers.gather_masker(intake, settings, [each.word for each in spoken])
    if not (spoken and sentence and masker):
        raise Problems(intake.problems)

    materials = Materials(
        words=tuple(each.word for each in spoken),
        leading_sentence=sentence[0],
        masker=masker[0],
        loudest_db=SPEECH_DB,
        word_s=float(np.mean([len(each.sound) for each in spoken])) / RATE_HZ,
        remarks=tuple(intake.remarks),
        upload=upload,
    )
    sounds = _Sounds(dict([sentence, masker]) | {each.word.recording: each.sound for each in spoken})
    loudest_db = _try_mixtures(intake, Study(0, settings, materials), spoken, sounds)
    materials = materials.model_copy(update={"loudest_db": loudest_db})
    intake.require_no_problems()
    for condition in settings.conditions:
        if condition.results:
            available, study = intake.file_index(condition.results, "cp437"), Study(0, settings, materials)
            materials = external.take_results(intake, study, condition, available, sounds.make)
    return Prepared(materials, intake.files)


def prepare_results(
    installation: Settings, study: Study, condition: str, source: Path, name: str, scratch: Path
) -> Prepared:
    """Check and align an external condition's sounds, for a study that is stored."""
    intake, available = Intake(source.parent, scratch), FileIndex.open(source, name, scratch, "cp437")
    make = partial(rendering.samples, Store.open(installation))
    made = external.take_results(intake, study, study.settings.condition(condition), available, make)
    return Prepared(made, intake.files)


def write_mixtures(installation: Settings, study: Study, target: Path) -> None:
    external.write_mixtures(study, partial(rendering.samples, Store.open(installation)), target)


class _Sounds(dict[str, Samples]):
    """Trimmed speech and the masker, by key."""

    def make(self, source: external.Source) -> Samples:
        if isinstance(source, recipes.Sentence):
            return self[source.recording]
        return mixing.mix(self[source.recording], self[source.masker], *source[2:])


def _try_mixtures(intake: Intake, study: Study, spoken: list[words.Spoken], sounds: _Sounds) -> float:
    """Note what could not be rendered, and return the loudest mixture's level."""
    design, materials, loudest_db = study.settings.design, study.materials, SPEECH_DB
    for index, (word, place, sound) in enumerate(spoken):
        with intake.noting(place):
            for snr_db in sorted(design.snrs_db, reverse=True):
                mixture = sounds.make(recipes.mixture(study, index, snr_db))
                if _would_clip(mixture, study):
                    raise ValueError(
                        f"{word.file} would clip at an SNR of {snr_db:g} dB. Raise the lowest SNR"
                    )
                loudest_db = max(loudest_db, mixing.mixture_level_db(mixture, sound, design.noise_before_s))
    with intake.noting("The leading sentence"):
        sentence = sounds[materials.leading_sentence]
        if _would_clip(sentence, study):
            raise ValueError("its peaks would clip at the speech level")
        if np.abs(mixing.volume_sound(sentence, sounds[materials.masker], loudest_db)).max() >= 1:
            raise ValueError("it would clip when made as loud as the loudest mixture. Raise the lowest SNR")
    return loudest_db


def _would_clip(sound: Samples, study: Study) -> bool:
    peak = np.abs(sound).max()
    return bool(peak >= 1) or any(
        np.abs(whis(sound, RATE_HZ, ear, level_db_spl=level_db_spl(sound))).max() >= gain(each.attenuation_db)
        for each in study.settings.conditions
        if peak > _NEAR_CLIPPING and (ear := each.ear)
    )
