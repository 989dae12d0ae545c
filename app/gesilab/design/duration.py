"""How long a study takes a listener, from an allowance for each step and not from measurements."""

from gesilab.design.modes import ResponseMode
from gesilab.design.modes.word import WordMode
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study

WORD_S = WordMode.trial_s
_READING_S = 115  # consent, questions, volume and the instructions for the words
_HEADPHONE_CHECK_S = 65
_PIPS_S = 60 + 11 * 13  # learning the task; then nine opening and two closing sequences, at 13 s each
_FEEDBACK_S = 2  # after a practice item
_BLOCK_S = 10


def item_seconds(mode: ResponseMode) -> float:
    """The time to hear and answer an average item."""
    return mode.trial_s + mode.part_s * mode.average_task.n_scored


def expected_seconds(settings: StudySettings, item_s: float = WORD_S) -> float:
    return (
        _READING_S
        + _HEADPHONE_CHECK_S * (settings.screening.headphones != "off")
        + _PIPS_S * settings.design.tone_pips
        + (item_s + _FEEDBACK_S) * settings.design.practice_words
        + settings.word_count * (item_s + _BLOCK_S / settings.design.block_size)
    )


def expected_minutes(settings: StudySettings, item_s: float = WORD_S) -> int:
    return round(expected_seconds(settings, item_s) / 60)


def minutes_of(study: Study) -> int:
    return expected_minutes(study.settings, item_seconds(study.mode))
