"""Laying out a form's uploads, and the files that the study already has, to be read as one study.

An upload replaces the file that it stands for, and every other file stays. A new zip that holds a word list
replaces the old list too, because the old one would give its recordings the wrong words.
"""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gesilab.design.editing.validation import validated
from gesilab.design.maskers import BUILT_IN, Masker
from gesilab.design.settings import BUNDLED, Speech, StudySettings
from gesilab.design.study import Materials, Study
from gesilab.design.words import sheets
from gesilab.errors import Problems
from gesilab.services import offload
from gesilab.services.authoring import bundles
from gesilab.services.authoring.inputs import materials
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.services.authoring.inputs.intake import key_of
from gesilab.services.authoring.inputs.materials import Prepared
from gesilab.services.authoring.inputs.word_source import AtHand, ListFile
from gesilab.store.store import Store

# By the setting of [speech] that each is for. A condition's masker is under OF_CONDITIONS and its name.
Uploads = Mapping[str, Path]

OF_CONDITIONS = "conditions/"
NO_LIST = "(no list)"  # as `speech.words` from the form: the study's word list is not to be kept
_WORDS_IN_USE = "words-in-use.csv"


class _Layout(NamedTuple):
    settings: StudySettings  # naming each file as its user does
    stand_ins: dict[str, str | None]  # by setting, the name in the folder of a file that was kept
    at_hand: AtHand
    maskers: dict[Masker, Path]  # those that are not in the folder

    @property
    def settings_to_read(self) -> StudySettings:
        return self.settings.with_speech(**self.stand_ins)

    def settings_to_store(self, made: Materials) -> StudySettings:
        """The settings, naming the word list in use. Which that is depends on what a new zip held."""
        old, used = self.at_hand.word_list, made.upload.word_list if made.upload else None
        if (
            old
            and used
            and not self.at_hand.recordings
            and (used.name, used.key) == (old.name, key_of(old.path))
        ):
            return self.settings.with_speech(words=old.name, recordings=self.settings.speech.words)
        return self.settings


def read(
    store: Store, settings: StudySettings, uploads: Uploads, original: Study | None, scratch: Path
) -> tuple[StudySettings, Prepared]:
    """The settings to store, which name the files that were used, and what was made of those files."""
    layout = _lay_out(store, settings, uploads, original, folder := scratch / "files")
    prepared = offload.call(
        materials.prepare, layout.settings_to_read, folder, scratch, layout.at_hand, layout.maskers
    )
    return layout.settings_to_store(prepared.materials), prepared


def _lay_out(
    store: Store, settings: StudySettings, uploads: Uploads, original: Study | None, folder: Path
) -> _Layout:
    """Fill the folder. External conditions' results are left out, as they are carried over by their keys."""
    (folder / "kept").mkdir(parents=True)  # an upload cannot have this name, as it has no suffix
    named: dict[str, str | None] = {}
    if uploads.keys() & {"masker", "babble_from"}:
        named |= {"masker": None, "babble_from": None}
    maskers = _maskers_of_conditions(store, settings, uploads, original)
    for slot, path in uploads.items():
        if slot.startswith(OF_CONDITIONS):
            continue
        namesake = maskers.get(Masker.named(path.name))
        is_taken = (folder / path.name).exists() or (namesake and key_of(namesake) != key_of(path))
        named[slot] = name = f"{slot}-{path.name}" if is_taken else path.name
        (folder / name).symlink_to(path)
    at_hand = AtHand()
    if settings.speech.words != BUNDLED or uploads.keys() & {"words", "recordings"}:
        names, at_hand = _word_files(
            settings.speech, named, _kept_words(store, original, uploads, folder), folder
        )
        named |= names
        if original and "words" not in uploads and not original.settings.speech.response:
            at_hand = at_hand._replace(response=original.materials.response)
    conditions = tuple(each.model_copy(update={"results": None}) for each in settings.conditions)
    settings = settings.with_speech(**named).model_copy(update={"conditions": conditions})
    stand_ins = (
        _kept_sentence(store, settings.speech, uploads, original.materials, folder) if original else {}
    )
    if original and settings.speech.noise.path and not uploads.keys() & {"masker", "babble_from"}:
        maskers[settings.speech.noise] = store.recordings.path(original.materials.masker)  # babble too
    return _Layout(validated(settings.model_dump()), stand_ins, at_hand, maskers)


def kept_maskers(store: Store, study: Study) -> dict[str, Path]:
    """The study's recordings of noise, by the names that its settings give them."""
    keys = {each.masker: study.materials.masker_of(each.name) for each in study.settings.conditions}
    keys[study.settings.speech.masker] = study.materials.masker
    return {name: store.recordings.path(key) for name, key in keys.items() if name and name not in BUILT_IN}


def _maskers_of_conditions(
    store: Store, settings: StudySettings, uploads: Uploads, original: Study | None
) -> dict[Masker, Path]:
    """Each recording that a condition names. It must be at hand, as a path would reach the server's files."""
    at_hand = kept_maskers(store, original) if original else {}
    at_hand |= {
        path.name: path for slot, path in uploads.items() if slot == "masker" and path.name not in at_hand
    }
    at_hand |= {path.name: path for slot, path in uploads.items() if slot.startswith(OF_CONDITIONS)}
    named = [each.masker for each in settings.conditions if each.masker and each.masker not in BUILT_IN]
    if unknown := [name for name in named if name not in at_hand]:
        raise Problems([f"The masker {name} has not been uploaded." for name in dict.fromkeys(unknown)])
    return {Masker.named(name): at_hand[name] for name in named}


@lru_cache(maxsize=8)
def kept_files(study: Study) -> Mapping[str, str]:
    """By setting, what to call each file that the study has of its own."""
    speech, upload = study.settings.speech, study.materials.upload
    names = {slot: getattr(speech, slot) for slot in ("leading_sentence", "masker", "babble_from")}
    if upload:
        names["words"] = upload.word_list.name if upload.word_list else None
        names["recordings"] = f"All {len(upload.recordings):,} recordings of {study.name}"
    elif speech.words != BUNDLED:
        count = len(bundles.listed_words(study))
        names["words"] = f"Only the {count:,} words in use" if sheets.is_table(speech.words) else None
        names["recordings"] = f"Only the {count:,} recordings in use"
    return {slot: name for slot, name in names.items() if name and (slot != "masker" or name not in BUILT_IN)}


def _word_files(
    speech: Speech, uploaded: dict[str, str | None], kept: AtHand, folder: Path
) -> tuple[dict[str, str | None], AtHand]:
    """The settings `words` and `recordings` as far as they change, and the kept files that still serve."""
    new_list, new_zip = uploaded.get("words"), uploaded.get("recordings")
    kept_list = None if speech.words == NO_LIST else kept.word_list
    if new_zip:
        if new_list:
            return {}, AtHand()
        return {"words": new_zip, "recordings": None}, AtHand(word_list=kept_list)
    recordings = kept.recordings or FileIndex("the upload", {})
    if new_list:
        return {"recordings": recordings.name}, AtHand(recordings, ListFile(new_list, folder / new_list))
    if speech.words == NO_LIST:
        return {"words": recordings.name, "recordings": None}, AtHand(recordings)
    return {}, AtHand(recordings, kept_list)


def _kept_words(store: Store, study: Study | None, uploads: Uploads, folder: Path) -> AtHand:
    if not study or study.settings.speech.words == BUNDLED:
        return AtHand()
    speech, path = study.settings.speech, store.recordings.path
    has_own_list = sheets.is_table(speech.words)
    name = (speech.recordings or bundles.RECORDINGS) if has_own_list else speech.words
    if upload := study.materials.upload:
        listed = ListFile(upload.word_list.name, path(upload.word_list.key)) if upload.word_list else None
        return AtHand(FileIndex(name, {file: path(key) for file, key in upload.recordings.items()}), listed)
    # A study from release 0.1.0 has only the words that it uses.
    table, files = bundles.word_table(store, study)
    (folder / "kept" / _WORDS_IN_USE).write_bytes(table)
    serves = has_own_list or "recordings" not in uploads
    return AtHand(
        FileIndex(name, files), ListFile(_WORDS_IN_USE, folder / "kept" / _WORDS_IN_USE) if serves else None
    )


def _kept_sentence(
    store: Store, speech: Speech, uploads: Uploads, made: Materials, folder: Path
) -> dict[str, str | None]:
    """Put the leading sentence in the folder, if it stays."""
    if not speech.leading_sentence or "leading_sentence" in uploads:
        return {}
    (folder / "kept/sentence").symlink_to(store.recordings.path(made.leading_sentence).absolute())
    return {"leading_sentence": "kept/sentence"}
