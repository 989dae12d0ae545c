"""Designs to start from."""

from typing import NamedTuple

from gesilab.design.conditions import Condition
from gesilab.design.settings import PAPER_CONDITIONS, Design, StudySettings


class Preset(NamedTuple):
    title: str
    summary: str
    design: Design
    conditions: tuple[Condition, ...] = PAPER_CONDITIONS

    def settings(self, name: str, language: str = "en") -> StudySettings:
        return StudySettings(name=name, language=language, design=self.design, conditions=self.conditions)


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
}
