"""A study's test stimuli: every test word in every condition, at each of that condition's SNRs."""

import numpy as np

from gesilab.analysis.trials import Numbers, Rows
from gesilab.design.items import Take
from gesilab.design.procedures.trials import Trial
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study


def of_word(settings: StudySettings, word: int) -> list[Trial]:
    """By condition, and then by SNR."""
    names = (condition.name for condition in settings.conditions)
    return [Trial(word, name, snr_db) for name in names for snr_db in settings.snrs_db(name)]


def every(settings: StudySettings) -> list[Trial]:
    """Word by word. A stimulus's number is its index here."""
    return [trial for word in range(settings.word_count) for trial in of_word(settings, word)]


def take(study: Study, trial: Trial) -> Take:
    """The recording that is heard, if the word was said by several talkers.

    It follows from the word and its SNR, as the noise does. So conditions are compared on the same
    recordings, and more talkers make no more sounds. The words of a cell take the talkers in turn. From one
    SNR to the next the talkers move on by one word, which leaves each one's share of the cell as it was.
    """
    takes, size = study.materials.words[trial.word].takes, study.settings.design.words_per_cell
    if len(takes) == 1:
        return takes[0]
    group, place = divmod(trial.word, size)
    shift = study.settings.snrs_db(trial.condition).index(trial.snr_db)
    return takes[(group * size + (place + shift) % size) % len(takes)]


def numbers(settings: StudySettings, rows: Rows) -> Numbers:
    """The number of the stimulus that was heard in each row of the table of trials."""
    within_word, before = np.zeros(len(rows), np.intp), 0
    for number, condition in enumerate(settings.conditions):
        snrs_db, heard = settings.snrs_db(condition.name), rows["condition"] == number
        within_word[heard] = before + np.searchsorted(snrs_db, rows["snr_db"][heard])
        before += len(snrs_db)
    return rows["item"].astype(np.intp) * before + within_word
