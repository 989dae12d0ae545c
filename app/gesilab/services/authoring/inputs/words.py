"""Choosing a study's words, and checking the recording of each."""

import tempfile
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from gesilab.design.editing import on_request
from gesilab.design.items import Take, Word
from gesilab.design.modes import MODES, ResponseMode
from gesilab.design.settings import StudySettings
from gesilab.design.words import choice, kinds, talkers
from gesilab.design.words.entries import Entry, some_named
from gesilab.scoring.words import fold
from gesilab.services.authoring.inputs import bundled_lists, word_source
from gesilab.services.authoring.inputs.intake import Intake, key_of
from gesilab.services.authoring.inputs.word_source import WordSource
from gesilab.sound.levels import RATE_HZ, Samples
from gesilab.sound.recordings import read_checked
from gesilab.sound.speech import SPAN, trimmed

SHORTEST_S = 0.05  # of the speech in a recording


class Spoken(NamedTuple):
    word: Word
    place: str
    length: int  # in samples, once trimmed. The samples of a large study would not fit in memory.


def read_speech(path: Path, name: str, longest_s: float = kinds.WORDS.longest_s) -> Samples:
    """A recording, trimmed and at the speech level."""
    sound = trimmed(read_checked(path, name))
    seconds = len(sound[SPAN]) / RATE_HZ
    if seconds > longest_s:
        raise ValueError(f"{name} is too long: {seconds:.1f} s of sound, and the limit is {longest_s:g} s")
    if seconds < SHORTEST_S:
        raise ValueError(f"{name} is too short: its loudest sound is a click of {1000 * seconds:.0f} ms")
    return sound


def gather_words(intake: Intake, settings: StudySettings, source: WordSource) -> list[Spoken]:
    """The test words and then the practice words, as far as they can be used."""
    chosen = _chosen(intake, settings, source)
    if not source.recordings.recordings:
        return []
    noun, used, borrowed = source.kind.noun, set(chosen), set(chosen) - set(source.entries)
    if borrowed:
        intake.remarks.append(
            f"The list has too few spare {noun}s for practice, so {len(borrowed)} practice {noun}s are "
            f"bundled ones, in a synthetic voice. To use your own talker, add {noun}s to the list."
        )
    # Every word that another seed could choose is checked. The bundled ones are known to be good.
    checked = used if source.is_bundled else used | set(choice.candidates(source.entries, settings))
    accepted = {fold(word, settings.language): texts for word, texts in settings.speech.alternatives.items()}
    spoken, users = {}, dict[str, list[Entry]]()
    for entry in [*(each for each in source.entries if each in checked), *borrowed]:
        takes, lengths = [], []
        for row in entry.takes:
            with intake.noting(row.place if row.place != row.file else ""):
                file, path = _located(row, source, settings.language if entry in borrowed else None)
                lengths.append(len(read_speech(path, file, source.kind.longest_s)))
                key = intake.take(path) if entry in used else key_of(path)
                _require_own_recording(row, file, users.setdefault(key, []))
                takes.append(Take(talker=row.talker, file=row.file, recording=key))
        if entry in used and takes:
            word = _word(entry, takes, accepted, settings.language)
            spoken[entry] = Spoken(word, entry.place, round(mean(lengths)))
    intake.remarks += _overlong(list(spoken.values()), noun)
    return [spoken[entry] for entry in chosen if entry in spoken]


def listed_mode(settings: StudySettings, folder: Path, whole_list: bool = False) -> ResponseMode:
    """The study's response mode with its items, from the list alone. No recording is read.

    With `whole_list`, it has every item that can be read, even if they are too few or have no recordings.
    """
    with tempfile.TemporaryDirectory() as scratch:
        source = word_source.find(intake := Intake(folder, Path(scratch)), settings, word_source.AtHand())
    chosen = source.entries
    if not (whole_list and chosen):
        chosen = _chosen(intake, settings, source)
        intake.require_no_problems()
    unread = [Take(talker=None, file="", recording="")]
    return MODES[source.kind.response](
        settings, [_word(each, unread, {}, settings.language) for each in chosen]
    )


def _chosen(intake: Intake, settings: StudySettings, source: WordSource) -> list[Entry]:
    kind, language, tested, practice = source.kind, settings.language, [], []
    with intake.noting():
        on_request.require_used(settings, kind.response)
    with intake.noting():
        tested = choice.choose_test_words(source.entries, settings, kind)
        spare = bundled_lists.entries(language, kind) if kind.borrows_practice else []
        practice = choice.choose_practice_words(source.entries, spare, tested, settings, kind)
    intake.remarks += [*kind.remarks(tested, practice, language), *talkers.remarks(tested, kind.noun)]
    return tested + practice


def _located(row: Entry, source: WordSource, bundled_language: str | None) -> tuple[str, Path]:
    """The name and the path of a row's recording."""
    if not row.file:
        raise ValueError("the file's name is missing")
    if bundled_language:
        return row.file, bundled_lists.path(bundled_language).parent / row.file
    return (file := source.recordings.find(row.file)), source.recordings.files[file]


def _require_own_recording(row: Entry, file: str, users: list[Entry]) -> None:
    """Add the row to its recording's users. Only a closed set may use one again, with other choices."""
    for other in users:
        is_same_text = row.text.casefold() == other.text.casefold()
        if not (row.places and is_same_text and (row.places, row.group) != (other.places, other.group)):
            raise ValueError(f"{file} is a duplicate of the recording of “{other.text}” ({other.place})")
    users.append(row)


def _overlong(spoken: list[Spoken], noun: str) -> list[str]:
    """A remark on unusually long recordings. Noise beside a word counts as speech, and lowers its level."""
    usual = median(each.length for each in spoken) if spoken else 0
    if not (files := sorted(each.word.file for each in spoken if each.length > 2 * usual)):
        return []
    named = some_named(files)
    return [f"Over twice as long as most {noun}s, so listen for noise or a click beside the {noun}: {named}."]


def _word(entry: Entry, takes: list[Take], accepted: dict[str, tuple[str, ...]], language: str) -> Word:
    """`accepted` has, by folded word or keyword, the spellings that replace those of the list."""
    first, *others = takes
    is_typed_whole = not (entry.keywords or entry.places)
    return Word(
        text=entry.text,
        alternatives=accepted.get(fold(entry.text, language), entry.alternatives) if is_typed_whole else (),
        listed_alternatives=entry.alternatives,
        file=first.file,
        recording=first.recording,
        group=None if entry.group == choice.PRACTICE else entry.group,
        familiarity=entry.familiarity,
        label=entry.label,
        keywords=tuple(
            each.accepting(accepted.get(fold(each.text, language), ())) for each in entry.keywords
        ),
        places=entry.places,
        talker=first.talker,
        other_takes=tuple(others),
    )
