"""Procedures decide which word a listener hears next, and in which condition and at which SNR.

Each procedure is a module that has the functions of `Procedure`. The rest of gesilab reaches it through `of`.
"""

from collections.abc import Sequence
from typing import Protocol

from gesilab.design.procedures import adaptive, latin_square, stimuli
from gesilab.design.procedures.tracks import Crowd, Tracks
from gesilab.design.procedures.trials import OpenTrial, Trial
from gesilab.design.settings import Design, StudySettings
from gesilab.design.study import Study


class Procedure(Protocol):
    def blocks(self, settings: StudySettings, slot: int) -> Sequence[Sequence[Trial | OpenTrial]]:
        """The blocks of test words that a listener in this slot hears, in order."""

    def practice_snr_db(self, design: Design) -> float:
        """The SNR of the practice words, which is one of the design's."""

    def begin(self, settings: StudySettings, slot: int, crowd: Crowd | None) -> Tracks | None:
        """The tracks that will give each open trial its SNR. None if no trial is open."""


_BY_NAME: dict[str, Procedure] = {"fixed": latin_square, "adaptive": adaptive}


def of(settings: StudySettings) -> Procedure:
    return _BY_NAME[settings.design.procedure]


def practice(study: Study) -> list[Trial]:
    """The practice trials. Everyone hears the same ones, at one SNR, in each condition in turn."""
    conditions, snr_db = study.settings.conditions, of(study.settings).practice_snr_db(study.settings.design)
    return [
        Trial(word, conditions[number % len(conditions)].name, snr_db)
        for number, word in enumerate(study.practice_words)
    ]


def trials_of_word(study: Study, word: int) -> list[Trial]:
    """Every condition and SNR in which any listener can hear this word, from the lowest SNR up."""
    if word in study.practice_words:
        return [trial for trial in practice(study) if trial.word == word]
    return sorted(stimuli.of_word(study.settings, word), key=lambda trial: trial.snr_db)
