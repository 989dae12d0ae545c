"""A study as files: the study.toml, word list and recordings that recreate it anywhere."""

import re
import zipfile
from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import soundfile

from gesilab.design import recipes
from gesilab.design.editing import study_file
from gesilab.design.items import Take, Word
from gesilab.design.maskers import SPEECH_SHAPED, Masker
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study
from gesilab.design.words import choice, kinds
from gesilab.services.authoring import list_file
from gesilab.services.authoring.inputs import bundled_lists, mixtures
from gesilab.services.authoring.inputs.intake import key_of
from gesilab.sound.files import AUDIO_SUFFIXES
from gesilab.store.store import Store

WORD_LIST, RECORDINGS = "words.csv", "recordings"
_SUFFIXES = {"FLAC": ".flac", "OGG": ".ogg", "MP3": ".mp3", "AIFF": ".aiff"}  # any other format gets .wav


class Bundle(NamedTuple):
    settings: StudySettings  # naming the files below
    word_list: bytes
    recordings: dict[str, Path]  # by relative path


def bundle(store: Store, study: Study) -> Bundle:
    materials, path = study.materials, store.recordings.path
    table, recordings = word_table(store, study)
    files = {f"{RECORDINGS}/{name}": file for name, file in recordings.items()}
    sentence = "leading-sentence" + _suffix(path(materials.leading_sentence))
    files[sentence] = path(materials.leading_sentence)
    maskers, masker_files = _maskers(store, study)
    files |= masker_files
    for algorithm, results in materials.external.items():
        for name, source in mixtures.sources(study).items():
            if key := results.get(recipes.key(source)):
                files[f"results/{algorithm}/{name}{_suffix(path(key))}"] = path(key)
    settings = study_file.recreating(study).with_speech(
        words=WORD_LIST,
        recordings=RECORDINGS,
        encoding="utf-8",
        sheet=None,
        leading_sentence=sentence,
        masker=maskers.get(study.settings.speech.noise),
        babble_from=None,
    )
    folders = {
        its[0].name: f"results/{algorithm}"
        for algorithm, its in settings.algorithms.items()
        if materials.has_all_results(algorithm)
    }
    conditions = tuple(
        each.model_copy(
            update={
                "results": folders.get(each.name),
                "masker": each.masker and maskers[study.settings.masker_of(each.name)],
            }
        )
        for each in settings.conditions
    )
    return Bundle(settings.model_copy(update={"conditions": conditions}), table, files)


def word_table(store: Store, study: Study) -> tuple[bytes, dict[str, Path]]:
    """A list of only the words in use, which gives the same choice again, and their recordings by name."""
    listed = [(index, word, take) for index, word in enumerate(listed_words(study)) for take in word.takes]
    rows = [
        list_file.Row(name, word, take, word.group if index in study.test_words else choice.PRACTICE)
        for name, (index, word, take) in zip(
            _file_names(store, [each[2] for each in listed]), listed, strict=True
        )
    ]
    table = list_file.written(kinds.of(study.materials.response), rows)
    return table, {row.file: store.recordings.path(row.take.recording) for row in rows}


def listed_words(study: Study) -> list[Word]:
    """The study's words, without the practice words that it has borrowed from the bundled ones."""
    materials, language = study.materials, study.settings.language
    if materials.upload:
        own = materials.upload.keys
        return [word for word in materials.words if word.recording in own]
    files = {
        each.text: bundled_lists.path(language).parent / each.file for each in bundled_lists.entries(language)
    }
    are_bundled = [
        word.text in files and key_of(files[word.text]) == word.recording for word in materials.words
    ]
    if any(are_bundled[index] for index in study.test_words):
        return list(materials.words)
    return [word for word, is_bundled in zip(materials.words, are_bundled, strict=True) if not is_bundled]


def write_zip(store: Store, study: Study, target: Path) -> None:
    settings, word_list, recordings = bundle(store, study)
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        archive.writestr(f"{study.name}/study.toml", study_file.text(settings))
        archive.writestr(f"{study.name}/{WORD_LIST}", word_list)
        for name, path in recordings.items():
            archive.write(path, f"{study.name}/{name}")


def _file_names(store: Store, takes: list[Take]) -> list[str]:
    """The recordings' original names, changed only to make them valid on every system and distinct."""
    names = []
    for take in takes:
        name = re.sub(r'[<>:"|?*\x00-\x1f]', "", PureWindowsPath(take.file).name)[-60:].lstrip(".~_ ")
        has_suffix = Path(name).suffix.lower() in AUDIO_SUFFIXES
        names.append(
            name if has_suffix else (name or "word") + _suffix(store.recordings.path(take.recording))
        )
    if max(Counter(map(str.casefold, names)).values()) > 1:
        return [f"{number:04}_{name}" for number, name in enumerate(names, start=1)]
    return names


def _maskers(store: Store, study: Study) -> tuple[dict[Masker, str], dict[str, Path]]:
    """The setting for each masker that is heard, and the files that these name, which keep the noises' names.

    Speech-shaped noise is left to be made again, unless an algorithm's results depend on its every sample.
    """
    settings, names, files = study.settings, dict[Masker, str](), dict[str, Path]()
    keys = {
        settings.masker_of(each.name): study.materials.masker_of(each.name) for each in settings.conditions
    }
    for number, (masker, noise) in enumerate(settings.noises.items(), start=1):
        if masker.kind == SPEECH_SHAPED and not study.materials.external:
            names[masker] = SPEECH_SHAPED
            continue
        file, stem = store.recordings.path(keys[masker]), re.sub(r'[<>:"/\\|?*]', "-", noise)[-60:]
        is_taken = f"maskers/{stem}{_suffix(file)}".casefold() in map(str.casefold, files)
        names[masker] = f"maskers/{stem}{f'-{number}' * is_taken}{_suffix(file)}"
        files[names[masker]] = file
    return names, files


def _suffix(recording: Path) -> str:
    return _SUFFIXES.get(soundfile.info(recording).format, ".wav")
