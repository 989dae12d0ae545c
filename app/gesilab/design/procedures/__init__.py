"""Procedures decide which word a listener hears next, and in which condition and at which SNR.

Each procedure is a module that has the functions of `Procedure`. The rest of gesilab reaches it through `of`.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import Protocol

from gesilab.design.procedures import adaptive, latin_square, stimuli
from gesilab.design.procedures.tracks import Crowd, Tracks
from gesilab.design.procedures.trials import OpenTrial, Trial
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study


class Procedure(Protocol):
    SNR_FOLLOWS_ANSWERS: bool

    def blocks(self, settings: StudySettings, slot: int) -> Sequence[Sequence[Trial | OpenTrial]]:
        """The blocks of test words that a listener in this slot hears, in order."""

    def practice_snr_db(self, settings: StudySettings, condition: str) -> float:
        """The SNR of a condition's practice words, which is one of that condition's."""

    def begin(self, settings: StudySettings, slot: int, crowd: Crowd | None) -> Tracks | None:
        """The tracks that will give each open trial its SNR. None if no trial is open."""


_BY_NAME: dict[str, Procedure] = {"fixed": latin_square, "adaptive": adaptive}


def of(settings: StudySettings) -> Procedure:
    return _BY_NAME[settings.design.procedure]


def practice(study: Study) -> list[Trial]:
    """The practice trials. Everyone hears the same ones, in each condition in turn, at one of its SNRs."""
    settings = study.settings
    return [
        Trial(word, name, of(settings).practice_snr_db(settings, name))
        for word, name in zip(study.practice_words, cycle(_with_noises_in_turn(settings)))
    ]


def _with_noises_in_turn(settings: StudySettings) -> list[str]:
    """The conditions' names in an order that lets a few practice words bring every noise."""
    maskers = [settings.masker_of(each.name) for each in settings.conditions]
    order = sorted(range(len(maskers)), key=lambda number: maskers[:number].count(maskers[number]))
    return [settings.conditions[number].name for number in order]


def trials_of_word(study: Study, word: int) -> list[Trial]:
    """Every condition and SNR in which any listener can hear this word, from the lowest SNR up."""
    if word in study.practice_words:
        return [trial for trial in practice(study) if trial.word == word]
    return sorted(stimuli.of_word(study.settings, word), key=lambda trial: trial.snr_db)
