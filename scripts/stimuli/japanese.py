"""Make stimuli/ja with Open JTalk and the voice Mei, keeping only speech that the recogniser gets right."""

import argparse
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import bundle
from open_jtalk import Utterance, Voice
from recogniser import Recogniser
from selection import Judge, choose

from gesilab.scoring.words import score_answer
from gesilab.sound.levels import Samples

WORDS = 210
LEADING = "音声はこの音量で流れます。"
LEADING_KANA = "おんせいわこのおんりょうでながれます"
WORD_TRIES = (0.75, 0.68, 0.6)  # speeds: at her own, Mei says half the words in under 0.5 s
SENTENCE_TRIES = (0.9, 0.85, 0.8)
BABBLERS = (  # semitones and all-pass constant, from a low man's voice to a high woman's
    (-19, 0.62),
    (-16, 0.60),
    (-13, 0.59),
    (-8, 0.57),
    (-5, 0.56),
    (-2, 0.54),
)


def say_as(voice: Voice, written: str, key: str) -> Utterance:
    """The written form gives the accent, but may have other readings than the key."""
    utterance = voice.say(written)
    if not score_answer(utterance.kana, key, "ja").correct:
        raise SystemExit(f"Open JTalk reads {written} as {utterance.kana}, not as {key}.")
    return utterance


def main(talker: Voice) -> None:
    recogniser = Recogniser("ja")

    def transcribe(speech: Samples) -> str:
        """The recogniser writes kanji, so Open JTalk gives the reading of what it wrote."""
        try:
            return talker.say(recogniser.transcribe(speech)).kana
        except subprocess.CalledProcessError:  # it wrote nothing that can be read aloud
            return ""

    def takes(written: str, key: str, speeds: tuple[float, ...]) -> Iterator[Samples]:
        return (say_as(replace(talker, speed=speed), written, key).speech for speed in speeds)

    def record(row: dict[str, str]) -> bundle.Word | None:
        written, key = row["written"], row["word"]
        name = talker.say(written).phonemes.replace("cl", "q").lower()
        take = judge.clear_take(takes(written, key, WORD_TRIES), key)
        return None if take is None else bundle.Word(name, key, (), take)

    judge = Judge("ja", transcribe)
    leading = judge.sentence(takes(LEADING, LEADING_KANA, SENTENCE_TRIES), LEADING_KANA)
    words = choose(WORDS, "japanese_words.csv", record)
    voices = [replace(talker, semitones=semitones, all_pass=all_pass) for semitones, all_pass in BABBLERS]
    others = bundle.read_words("japanese_babble.txt")
    chatter = [say_as(voice, word, word).speech for voice in voices for word in others]
    bundle.write("ja", words, leading, chatter)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voice", type=Path, help="mei_normal.htsvoice")
    parser.add_argument("--dictionary", type=Path, default=Path("/var/lib/mecab/dic/open-jtalk/naist-jdic"))
    arguments = parser.parse_args()
    main(Voice(arguments.dictionary, arguments.voice))
