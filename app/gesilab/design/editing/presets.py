"""Designs to start from."""

from typing import NamedTuple

from gesilab.design.conditions import Condition
from gesilab.design.items import ModeName
from gesilab.design.settings import PAPER_CONDITIONS, Design, Speech, StudySettings


class Preset(NamedTuple):
    title: str
    summary: str
    design: Design
    conditions: tuple[Condition, ...] = PAPER_CONDITIONS
    response: ModeName | None = None

    def settings(self, name: str, language: str = "en") -> StudySettings:
        speech = Speech(response=self.response)
        return StudySettings(
            name=name, language=language, speech=speech, design=self.design, conditions=self.conditions
        )


PRESETS = {
    "short": Preset("Short", "Half the words of the paper's design.", Design(words_per_cell=10)),
    "paper": Preset(
        "The paper's design",
        "Yamamoto et al. (2023) exactly: the noise starts and ends with the word.",
        Design(noise_before_s=0, noise_after_s=0),
    ),
    "full": Preset(
        "Full", "The paper's design, with noise around each word for wireless headsets.", Design()
    ),
    "adaptive": Preset(
        "Adaptive",
        "Each SNR follows the listener's answers. It measures SRTs, but not the paper's curves.",
        Design(procedure="adaptive"),
    ),
    "quick": Preset(
        "Quick",
        "One adaptive SRT for each listener: a single condition, and no tone pips.",
        Design(
            procedure="adaptive",
            snrs_db=tuple(range(-18, 15, 2)),  # the loudest word stays under 80 dB SPL
            words_per_cell=25,
            block_size=25,
            practice_words=2,
            tone_pips=False,
        ),
        PAPER_CONDITIONS[:1],
    ),
    "tour": Preset("Tour", "To try things out. Too few words to measure anything.", Design(words_per_cell=2)),
    "sentences": Preset(
        "Sentences",
        "Typed sentences, scored by keyword, in two noises, with and without a simulated hearing loss.",
        Design(snrs_db=(-9, -6, -3, 0, 3), words_per_cell=4, practice_words=4),
        (
            Condition(name="unprocessed"),
            Condition(name="70yr", preset="70yr"),
            Condition(name="unprocessed-ssn", masker="speech-shaped"),
            Condition(name="70yr-ssn", preset="70yr", masker="speech-shaped"),
        ),
        "sentence",
    ),
    "choices": Preset(
        "Rhyme test",
        "Listeners pick one of two similar words, with and without a simulated hearing loss.",
        Design(snrs_db=(-16, -12, -8, -4, 0), words_per_cell=6, practice_words=4, fixed_level="noise"),
        PAPER_CONDITIONS[:2],
        "choices",
    ),
}
