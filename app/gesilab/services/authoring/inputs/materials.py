"""Gathering the recordings that a study's settings name, and finding all that is wrong with them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gesilab.design.settings import StudySettings
from gesilab.design.study import Materials, Study
from gesilab.errors import Problems
from gesilab.services.authoring.inputs import (
    disguise,
    external,
    headroom,
    maskers,
    mixtures,
    word_source,
    words,
)
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.services.authoring.inputs.intake import Intake
from gesilab.services.authoring.inputs.mixtures import Mixer
from gesilab.services.authoring.inputs.word_source import AtHand
from gesilab.settings import Settings
from gesilab.sound.levels import RATE_HZ, SPEECH_DB
from gesilab.store.store import Store


class Prepared(NamedTuple):
    materials: Materials
    files: dict[str, Path]  # the recordings to keep, by key


def prepare(
    settings: StudySettings,
    folder: Path,
    scratch: Path,
    at_hand: AtHand | None = None,
    kept_maskers: maskers.Kept | None = None,
) -> Prepared:
    """Choose the words and try every mixture. Only `scratch` is written to. Raises all `Problems` at once."""
    intake, speech = Intake(folder, scratch), settings.speech
    spoken, upload, sentence = [], None, None
    with intake.noting():
        source = word_source.find(intake, settings, at_hand or AtHand())
        spoken = words.gather_words(intake, settings, source)
        upload = word_source.keep(intake, source)
    with intake.noting():
        path = maskers.own_or_bundled(
            intake, speech.leading_sentence, settings.language, "leading.flac", "`leading_sentence`"
        )
        words.read_speech(path, speech.leading_sentence or path.name)
        sentence = intake.take(path)
    noises = maskers.gather(intake, settings, [each.word for each in spoken], kept_maskers or {})
    if not (spoken and sentence and noises):
        raise Problems(intake.problems)

    materials = Materials(
        words=tuple(each.word for each in spoken),
        response=source.kind.response,
        leading_sentence=sentence,
        masker=noises.keys.get(speech.noise) or noises.keys[settings.masker_of(settings.conditions[0].name)],
        maskers={
            each.name: noises.keys[settings.masker_of(each.name)]
            for each in settings.conditions
            if each.masker
        },
        maskers_with_pauses=noises.with_pauses,
        loudest_db=SPEECH_DB,
        word_s=float(np.mean([each.length for each in spoken])) / RATE_HZ,
        remarks=tuple(intake.remarks),
        upload=upload,
    )
    mixer, places = Mixer(intake.files.__getitem__), [each.place for each in spoken]
    materials = disguise.with_one_length(Study(0, settings, materials), mixer)
    materials = headroom.with_levels(intake, Study(0, settings, materials), places, mixer)
    intake.require_no_problems()
    materials = disguise.with_one_file_size(Study(0, settings, materials), mixer)
    folders = {each.algorithm_name: each.results for each in settings.conditions if each.results}
    for algorithm in filter(folders.__contains__, settings.algorithms):
        available, study = intake.file_index(folders[algorithm], "cp437"), Study(0, settings, materials)
        materials = external.take_results(intake, study, algorithm, available, mixer)
    return Prepared(materials, intake.files)


def prepare_results(
    installation: Settings, study: Study, algorithm: str, source: Path, name: str, scratch: Path
) -> Prepared:
    """Check and align an external algorithm's results, for a study that is stored."""
    intake, available = Intake(source.parent, scratch), FileIndex.open(source, name, scratch, "cp437")
    made = external.take_results(intake, study, algorithm, available, _mixer(installation, intake.files))
    return Prepared(made, intake.files)


def carry_results_over(
    installation: Settings,
    earlier: Materials,
    study: Study,
    files: dict[str, Path],
    renamed: external.Renamed,
) -> Materials:
    """The materials of a study that is not stored yet, with the earlier results that still apply."""
    return external.carried_over(earlier, study, renamed, _mixer(installation, files))


def write_mixtures(installation: Settings, study: Study, target: Path, clean_and_noise: bool) -> None:
    mixtures.write_zip(study, _mixer(installation, {}), target, clean_and_noise)


def _mixer(installation: Settings, new_files: dict[str, Path]) -> Mixer:
    stored = Store.open(installation).recordings
    return Mixer(lambda key: new_files.get(key) or stored.path(key))
