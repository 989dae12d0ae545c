"""Choosing a study's words, and checking the recording of each."""

from pathlib import Path
from statistics import median
from typing import NamedTuple

from gesilab.bundled import bundled
from gesilab.design.items import Word
from gesilab.design.settings import StudySettings
from gesilab.design.words import choice, word_list
from gesilab.design.words.word_list import Entry
from gesilab.scoring.words import fold
from gesilab.services.authoring.inputs.intake import Intake, key_of
from gesilab.services.authoring.inputs.word_source import WordSource
from gesilab.sound.levels import RATE_HZ, Samples
from gesilab.sound.recordings import read_checked
from gesilab.sound.speech import SPAN, trimmed

SHORTEST_S, LONGEST_S = 0.05, 10.0  # of the speech in a recording


class Spoken(NamedTuple):
    word: Word
    place: str
    length: int  # in samples, once trimmed. The samples of a large study would not fit in memory.


def bundled_languages() -> list[str]:
    return sorted(path.parent.name for path in bundled("stimuli").glob("*/words.csv"))


def bundled_entries(language: str) -> list[Entry]:
    path = bundled("stimuli") / language / "words.csv"
    return word_list.read_word_list(path, name="the bundled list") if path.exists() else []


def read_speech(path: Path, name: str) -> Samples:
    """A recording, trimmed and at the speech level."""
    sound = trimmed(read_checked(path, name))
    seconds = len(sound[SPAN]) / RATE_HZ
    if seconds > LONGEST_S:
        raise ValueError(f"{name} is too long: {seconds:.1f} s of sound, and the limit is {LONGEST_S:g} s")
    if seconds < SHORTEST_S:
        raise ValueError(f"{name} is too short: its loudest sound is a click of {1000 * seconds:.0f} ms")
    return sound


def gather_words(intake: Intake, settings: StudySettings, source: WordSource) -> list[Spoken]:
    """The test words and then the practice words, as far as they can be used."""
    language, spare = settings.language, bundled_entries(settings.language)
    entries, available = source.entries, source.recordings
    intake.problems += word_list.word_problems(entries, language)
    chosen: list[Entry] = []
    with intake.noting():
        chosen = choice.choose_test_words(entries, settings)
        chosen += choice.choose_practice_words(entries, spare, chosen, settings)
    if not available.recordings:
        return []
    intake.remarks += word_list.remarks_on_variants(chosen, language)
    used, borrowed = set(chosen), set(chosen) - set(entries)
    if borrowed:
        intake.remarks.append(
            f"The list has too few spare words for practice, so {len(borrowed)} practice words are bundled "
            "ones, in a synthetic voice. To use your own talker, add words to the list."
        )
    # Every word that another seed could choose is checked. The bundled ones are known to be good.
    checked = used if source.is_bundled else used | set(choice.candidates(entries, settings))
    accepted = {fold(word, language): texts for word, texts in settings.speech.alternatives.items()}
    spoken, first_use = {}, dict[str, Entry]()
    for entry in [*(each for each in entries if each in checked), *borrowed]:
        with intake.noting(entry.place if entry.place != entry.file else ""):
            if not entry.file:
                raise ValueError("the file's name is missing")
            file = entry.file if entry in borrowed else available.find(entry.file)
            path = bundled("stimuli") / language / file if entry in borrowed else available.files[file]
            sound = read_speech(path, file)
            key = intake.take(path) if entry in used else key_of(path)
            if (first := first_use.setdefault(key, entry)) is not entry:
                raise ValueError(f"{file} is a duplicate of the recording of “{first.text}” ({first.place})")
            if entry in used:
                word = _word(entry, key, accepted.get(fold(entry.text, language), entry.alternatives))
                spoken[entry] = Spoken(word, entry.place, len(sound))
    intake.remarks += _overlong(list(spoken.values()))
    return [spoken[entry] for entry in chosen if entry in spoken]


def _overlong(spoken: list[Spoken]) -> list[str]:
    """A remark on unusually long recordings. Noise beside a word counts as speech, and lowers its level."""
    usual = median(each.length for each in spoken) if spoken else 0
    if not (files := sorted(each.word.file for each in spoken if each.length > 2 * usual)):
        return []
    named = ", ".join(files[:10]) + (f" and {len(files) - 10} more" if len(files) > 10 else "")
    return [f"Over twice as long as most words, so listen for noise or a click beside the word: {named}."]


def _word(entry: Entry, recording: str, accepted: tuple[str, ...]) -> Word:
    return Word(
        text=entry.text,
        alternatives=accepted,
        listed_alternatives=entry.alternatives,
        file=entry.file,
        recording=recording,
        group=None if entry.group == choice.PRACTICE else entry.group,
        familiarity=entry.familiarity,
    )
