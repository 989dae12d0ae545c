"""Where a study's words come from: which word list counts, and where its recordings are."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gesilab.design.items import ModeName
from gesilab.design.settings import BUNDLED, Speech, StudySettings
from gesilab.design.study import StoredList, Upload
from gesilab.design.words import kinds, word_list
from gesilab.design.words.entries import Entry
from gesilab.errors import Refusal
from gesilab.services.authoring.inputs import bundled_lists
from gesilab.services.authoring.inputs.file_index import FileIndex
from gesilab.services.authoring.inputs.intake import Intake
from gesilab.sound.files import AUDIO_SUFFIXES

_NOT_LISTS = AUDIO_SUFFIXES | {".zip", ".7z", ".rar", ".tar", ".gz", ".tgz"}  # of these, a zip can be read


class ListFile(NamedTuple):
    name: str
    path: Path


class AtHand(NamedTuple):
    """What the dashboard has for a study beside the files that its settings name."""

    recordings: FileIndex | None = None  # if given, these are the recordings, whatever the settings name
    word_list: ListFile | None = None  # for these recordings, or for a zip that holds no list of its own
    response: ModeName | None = None  # the mode in which these have been read so far


class WordSource(NamedTuple):
    kind: kinds.Kind
    entries: list[Entry]  # one for each item
    recordings: FileIndex
    word_list: ListFile | None  # without one, the recordings are named after their words
    is_bundled: bool


def find(intake: Intake, settings: StudySettings, at_hand: AtHand) -> WordSource:
    speech, language = settings.speech, settings.language
    if speech.words == BUNDLED:
        return _bundled(intake, language, kinds.of(speech.response))
    if at_hand.recordings:
        recordings, listed = at_hand.recordings, at_hand.word_list
    else:
        recordings, listed = _named_by_settings(intake, settings)
        listed = listed or at_hand.word_list
    if not recordings.recordings:
        problem = (
            "`recordings`: choose the zip of your recordings, or use the bundled words."
            if at_hand.recordings
            else f"There are no recordings in {recordings.name}. `recordings` names their folder or zip."
        )
        if not listed:
            raise Refusal(problem)
        intake.problems.append(problem)
    if listed:
        entries = _read(listed, recordings, speech)
        _compare_with_their_own_lists(intake, listed, entries, recordings, speech)
    else:
        entries = word_list.from_file_names(recordings.name, recordings.recordings)
        intake.problems += word_list.file_name_problems(recordings.name, entries)
    is_kept = listed is at_hand.word_list and bool(listed or at_hand.recordings)
    kind, items = kinds.read_items(
        entries, language, speech.response or (at_hand.response if is_kept else None)
    )
    intake.problems += items.problems
    intake.remarks += items.remarks
    is_bundled = listed is not None and listed.path == bundled_lists.path(language, kind)
    return WordSource(kind, items.entries, recordings, listed, is_bundled)


def keep(intake: Intake, source: WordSource) -> Upload | None:
    """Mark the list and the recordings to be kept, so that the study can later choose other words.

    A folder may hold much else, so of its recordings only those that the list names are kept.
    """
    if source.is_bundled:
        return None
    recordings, listed = source.recordings, source.word_list
    rows = [take for entry in source.entries for take in entry.takes]
    names = _words_by_recording(rows, recordings) if recordings.is_folder else recordings.recordings
    return Upload(
        word_list=StoredList(name=listed.name, key=intake.take(listed.path)) if listed else None,
        recordings={name: intake.take(recordings.files[name]) for name in sorted(names)},
    )


def _bundled(intake: Intake, language: str, kind: kinds.Kind) -> WordSource:
    if not (entries := bundled_lists.entries(language, kind)):
        raise Refusal(f"No {kind.holds} are bundled in the `language` “{language}”. Bring your own.")
    path = bundled_lists.path(language, kind)
    recordings = FileIndex.open(path.parent, f"the bundled {kind.holds}", intake.scratch)
    return WordSource(kind, entries, recordings, ListFile(path.name, path), is_bundled=True)


def _named_by_settings(intake: Intake, settings: StudySettings) -> tuple[FileIndex, ListFile | None]:
    speech, path = settings.speech, intake.path(settings.speech.words)
    if not path.exists():
        raise Refusal(f"{speech.words} is missing: `words` names the word list, or a folder of recordings.")
    if path.is_dir() or path.suffix.lower() in _NOT_LISTS:
        # Names that become words must not be read in a guessed encoding.
        encoding = speech.zip_encoding or ("cp932" if settings.language == "ja" else None)
        recordings = intake.file_index(speech.words, encoding)
        return recordings, _list_within(recordings, speech)
    if speech.recordings:
        recordings = intake.file_index(speech.recordings, speech.zip_encoding or "cp932")
    else:
        recordings = FileIndex.open(path.parent, "the list's folder", intake.scratch)
    return recordings, ListFile(path.name, path)


def _list_within(recordings: FileIndex, speech: Speech) -> ListFile | None:
    """Find the word list among the recordings.

    A text file is more often a note than a list, so it counts only if it pairs recordings with words.
    """
    tables = [ListFile(name, recordings.files[name]) for name in recordings.tables]
    lists = [each for each in tables if not each.name.lower().endswith(".txt")]
    lists = lists or [each for each in tables if _renames_recordings(each, recordings, speech)]
    if len(lists) > 1:
        names = ", ".join(each.name for each in lists[:5])
        raise Refusal(f"{recordings.name} holds several tables ({names}). Give the word list.")
    return lists[0] if lists else None


def _renames_recordings(table: ListFile, recordings: FileIndex, speech: Speech) -> bool:
    words = _words_if_a_list(table, recordings, speech)
    return any(Path(file).stem != word for file, word in words.items())


def _compare_with_their_own_lists(
    intake: Intake, used: ListFile, entries: list[Entry], recordings: FileIndex, speech: Speech
) -> None:
    """A list that is given apart from the recordings may correct theirs, but must not be another talker's."""
    tables = [ListFile(name, recordings.files[name]) for name in recordings.tables]
    if not tables or used.path.resolve() in (table.path.resolve() for table in tables):
        return
    words = _words_by_recording(entries, recordings)
    for other in tables[:5]:
        theirs = _words_if_a_list(other, recordings, speech)
        if file := next((file for file, word in theirs.items() if words.get(file, word) != word), None):
            disagreement = (
                f"{used.name} is the word list, but {recordings.name} holds another that disagrees with it: "
                f"{other.name} says that {file} is “{theirs[file]}”, not “{words[file]}”."
            )
            if _are_in_another_order(theirs, words):
                intake.problems.append(f"{disagreement} Its words are in another order. Give only one list.")
            else:
                intake.remarks.append(disagreement)


def _are_in_another_order(theirs: dict[str, str], ours: dict[str, str]) -> bool:
    """Whether most of the words that two lists share are given to other recordings."""
    our_words = {word.casefold() for word in ours.values()}
    shared = [file for file, word in theirs.items() if file in ours and word.casefold() in our_words]
    return 2 * sum(theirs[file].casefold() != ours[file].casefold() for file in shared) > len(shared)


def _words_if_a_list(table: ListFile, recordings: FileIndex, speech: Speech) -> dict[str, str]:
    try:
        return _words_by_recording(_read(table, recordings, speech), recordings)
    except (Refusal, OSError):
        return {}


def _words_by_recording(entries: list[Entry], recordings: FileIndex) -> dict[str, str]:
    words = {}
    for entry in entries:
        with suppress(Refusal):  # a recording that is missing is reported if the study needs it
            words[recordings.find(entry.file)] = entry.text
    return words


def _read(listed: ListFile, recordings: FileIndex, speech: Speech) -> list[Entry]:
    """A file's name that several talkers share is looked for in the folder of the row's talker."""
    return [
        row._replace(file=f"{row.talker}/{row.file}")
        if row.talker and recordings.is_ambiguous(row.file) and recordings.has(f"{row.talker}/{row.file}")
        else row
        for row in word_list.read_word_list(listed.path, speech, listed.name, recordings.has)
    ]
