"""The speech under stimuli/, read as a study reads it."""

import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import soundfile

from gesilab import score_sentence
from gesilab.bundled import bundled
from gesilab.design.words.word_list import read_word_list
from gesilab.scoring.kana import morae
from gesilab.scoring.words import fold, score_answer
from gesilab.sound.levels import SPEECH_DB, frames, rms_db
from gesilab.sound.recordings import read_recording
from gesilab.sound.speech import MARGIN, SPAN, trimmed

STIMULI = bundled("stimuli")
SOURCES = Path(__file__).parents[1] / "scripts" / "stimuli"
each_language = pytest.mark.parametrize("language", ["en", "ja"])


def entries(language):
    return read_word_list(STIMULI / language / "words.csv")


def spellings(language):
    """Every accepted answer, folded, once for each word that accepts it."""
    return [
        spelling
        for entry in entries(language)
        for spelling in {fold(word, language) for word in (entry.text, *entry.alternatives)}
    ]


@pytest.mark.parametrize(("language", "count", "megabytes"), [("en", 420, 12), ("ja", 210, 7)])
def test_count_and_size(language, count, megabytes):
    assert len(entries(language)) == count
    files = (path for path in (STIMULI / language).rglob("*.*") if path.parent.name != "sentences")
    assert sum(path.stat().st_size for path in files) <= megabytes * 1e6


def test_the_sentences_are_few_megabytes_and_share_no_keyword():
    with (STIMULI / "en" / "sentences.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    files = sorted((STIMULI / "en" / "sentences").iterdir())
    assert [STIMULI / "en" / row["file"] for row in rows] == files
    assert len(files) == 84
    assert sum(path.stat().st_size for path in files) <= 6e6

    keywords = [keyword for row in rows for keyword in row["keywords"].split()]
    assert len(set(keywords)) == len(keywords) == 5 * len(rows)
    assert not set(keywords) & set((SOURCES / "english_babble.txt").read_text(encoding="utf-8").split())
    for row in rows:
        assert score_sentence(row["sentence"], row["sentence"], row["keywords"].split()).n_correct == 5


@each_language
def test_each_recording_is_listed_once_under_a_portable_name(language):
    listed = [entry.file for entry in entries(language)]
    assert sorted(listed) == sorted(f"words/{path.name}" for path in (STIMULI / language / "words").iterdir())
    assert all(name.isascii() and name.islower() for name in listed)


@each_language
def test_files_are_unclipped_mono_16_bit_flac(language):
    for path in (STIMULI / language).rglob("*.flac"):
        with soundfile.SoundFile(path) as file:
            assert (file.format, file.subtype, file.channels) == ("FLAC", "PCM_16", 1), path
            assert 0.05 < np.abs(file.read()).max() < 0.99, path


@each_language
def test_words_are_long_enough_and_have_quiet_margins(language):
    for entry in entries(language):
        recording = read_recording(STIMULI / language / entry.file)
        assert frames(0.5) <= len(trimmed(recording)[SPAN]) <= frames(1.5), entry.text
        assert np.abs(np.r_[recording[:MARGIN], recording[-MARGIN:]]).max() < 1e-3, entry.text


@each_language
def test_the_leading_sentence_is_a_sentence_long(language):
    assert frames(1.5) < len(trimmed(read_recording(STIMULI / language / "leading.flac"))) < frames(4)


@each_language
def test_babble_is_steady_for_its_whole_minute(language):
    babble = read_recording(STIMULI / language / "babble.flac")
    assert len(babble) == frames(60)
    assert [rms_db(part) for part in np.split(babble, 120)] == pytest.approx([SPEECH_DB] * 120, abs=2.5)
    assert min(rms_db(babble[: frames(0.02)]), rms_db(babble[-frames(0.02) :])) > SPEECH_DB - 5


@each_language
def test_no_answer_is_right_for_two_words(language):
    assert [spelling for spelling, count in Counter(spellings(language)).items() if count > 1] == []


@pytest.mark.parametrize(
    ("language", "source"), [("en", "english_babble.txt"), ("ja", "japanese_babble.txt")]
)
def test_no_babble_word_holds_a_test_word(language, source):
    others = " ".join(fold(word, language) for word in (SOURCES / source).read_text(encoding="utf-8").split())
    assert len(others.split()) > 100
    assert [spelling for spelling in spellings(language) if spelling in others] == []


def test_japanese_words_are_four_morae_of_hiragana():
    for entry in entries("ja"):
        assert all("ぁ" <= char <= "ん" for char in entry.text), entry.text
        assert len(morae(entry.text)) == 4, entry.text


@pytest.mark.parametrize(
    ("answer", "key"),
    [("Knight", "night"), ("strait", "straight"), ("12", "twelve"), ("pop corn", "popcorn")],
)
def test_homophones_and_digits_are_right(answer, key):
    (entry,) = (entry for entry in entries("en") if entry.text == key)
    assert score_answer(answer, entry.text, "en", entry.alternatives).correct
