"""What to expect of a study before anyone has taken it: its duration, its precision and its size on disk."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gesilab.analysis.dependence import TYPICAL_CORRELATION, chance_in_one_trial
from gesilab.analysis.psychometric import Floats, fit_srt, proportion_correct
from gesilab.analysis.task import ONE_WORD, Task
from gesilab.design import duration
from gesilab.design.procedures import adaptive
from gesilab.design.settings import PAPER_CONDITIONS, Design, StudySettings
from gesilab.design.study import Study

SIMULATED_LISTENERS = 300
_SIMULATED_TRACKS = 100
_SPREADS_DB = (2, 8)
_FLAC_BYTES_PER_S = 70_000  # the mean over the paper's four conditions
_MEASURE_BYTES = 9_000
_COMMON_BYTES = 24_000_000  # tone pips and the headphone check


class Forecast(NamedTuple):
    minutes: int
    srt_error_db: float
    stimuli: int
    disk_bytes: int  # when no other study has the same sounds


def forecast(study: Study) -> Forecast:
    settings, design = study.settings, study.settings.design
    snrs = [settings.snrs_db(condition.name) for condition in settings.conditions]
    stimuli = settings.word_count * sum(map(len, snrs))
    seconds = design.noise_before_s + study.materials.word_s + design.noise_after_s
    return Forecast(
        duration.minutes_of(study),
        float(
            np.sqrt(np.mean([_error_db(design, snrs_db, study.mode.average_task) ** 2 for snrs_db in snrs]))
        ),
        stimuli,
        round(_COMMON_BYTES + stimuli * (seconds * _FLAC_BYTES_PER_S + _MEASURE_BYTES)),
    )


def _error_db(design: Design, snrs_db: tuple[float, ...], task: Task) -> float:
    if design.is_adaptive:
        return adaptive_error_db(design.model_copy(update={"snrs_db": snrs_db}), task)
    return srt_error_db(snrs_db, design.words_per_cell, task)


@lru_cache(maxsize=64)
def srt_error_db(snrs_db: tuple[float, ...], words_per_cell: int, task: Task = ONE_WORD) -> float:
    """The RMS error of one listener's SRT in one condition.

    The simulated listeners' SRTs lie evenly over the tested SNRs, and their spreads run from 2 to 8 dB.
    """
    random = np.random.default_rng(0)
    true_db, spread_db = _listeners(snrs_db, SIMULATED_LISTENERS, random)
    chances = proportion_correct(snrs_db, true_db[:, None], spread_db[:, None], task.guess_rate)
    snr_db, scored, sentences = np.array(snrs_db), words_per_cell, round(task.n_scored) > 1
    if sentences:  # each needs a row of its own
        snr_db, scored = snr_db.repeat(words_per_cell), round(task.n_scored)
        luck = random.normal(size=(len(chances), len(snr_db)))
        chances = chance_in_one_trial(
            chances.repeat(words_per_cell, axis=1), task.guess_rate, TYPICAL_CORRELATION, luck
        )
    correct = random.binomial(scored, chances)
    fits = (fit_srt(snr_db, counts, scored, task.guess_rate, sentences=sentences) for counts in correct)
    fitted_db = np.array([fit.value_db for fit in fits], float)
    return float(np.sqrt(np.nanmean((fitted_db - true_db) ** 2)))


@lru_cache(maxsize=64)
def adaptive_error_db(design: Design, task: Task = ONE_WORD) -> float:
    """The same for a track that knows nothing of other listeners or conditions."""
    random, settings = (
        np.random.default_rng(0),
        StudySettings(name="track", design=design, conditions=PAPER_CONDITIONS[:1]),
    )
    errors_db = []
    for true_db, spread_db in zip(*_listeners(design.snrs_db, _SIMULATED_TRACKS, random), strict=True):
        tracks = adaptive.begin(settings, 0, None)
        for number in range(design.words_per_cell):
            chance = float(proportion_correct(tracks.snrs_db[number], true_db, spread_db, task.guess_rate))
            right = task.draw(chance, TYPICAL_CORRELATION, random)
            tracks = tracks.after(settings, sum(right), Task(len(right), task.guess_rate))
        errors_db.append(tracks.estimate_db(0) - true_db)
    return float(np.sqrt(np.mean(np.square(errors_db))))


def _listeners(snrs_db: tuple[float, ...], count: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Their SRTs and their spreads."""
    return np.linspace(min(snrs_db), max(snrs_db), count), random.permutation(
        np.geomspace(*_SPREADS_DB, count)
    )
