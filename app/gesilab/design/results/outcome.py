"""From one listener's answers to their scores, SRTs and flags, by the study's settings."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gesilab.analysis.prediction.rho import RhoLine
from gesilab.analysis.psychometric import fit_srt
from gesilab.analysis.quality import flags
from gesilab.analysis.quality.sittings import Response, read_sittings
from gesilab.analysis.summary import TRIAL, Listening, Summary
from gesilab.design.seeded import digest
from gesilab.design.study import Study
from gesilab.scoring.words import Score, score_answer
from gesilab.sound.levels import SPEECH_DB_SPL

_METHOD = 1  # raise this when scoring, flags or the SRT fit change, and stored results are made again


@lru_cache(maxsize=64)
def basis(study: Study) -> str:
    """A name for all that a listener's own results depend on, besides their answers."""
    analysis = study.settings.analysis
    keys = [(word.text, word.alternatives) for word in study.materials.words]
    rules = analysis.fewest_pips, analysis.most_pips, analysis.exclude_flagged
    return digest(_METHOD, study.settings.language, keys, rho_line(study), rules)


def rho_line(study: Study) -> RhoLine:
    return RhoLine(study.settings.analysis.rho_at_15_pips, study.settings.analysis.rho_per_pip)


def analysed_level(calibrated_db_spl: float | None) -> int:
    """The speech level that a sitting's stimuli are measured at."""
    return round(SPEECH_DB_SPL if calibrated_db_spl is None else calibrated_db_spl)


def score(study: Study, response: Response) -> Score:
    word = study.materials.words[response.word]
    return score_answer(response.value, word.text, study.settings.language, word.alternatives)


def scored_trials(study: Study, words: Sequence[Response]) -> NDArray[np.void]:
    conditions = {condition.name: index for index, condition in enumerate(study.settings.conditions)}
    snrs = {snr_db: index for index, snr_db in enumerate(study.settings.design.snrs_db)}
    records = []
    for each in words:
        cell, result = (conditions[each.condition], snrs[each.snr_db]), score(study, each)
        records.append((each.word, *cell, each.sitting, each.heard_once, result.correct, result.partial))
    return np.array(records, TRIAL)


def cell_counts(study: Study, trials: NDArray[np.void]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The words right and the words that count, as conditions × SNRs."""
    n_snrs, n_cells = len(study.settings.design.snrs_db), study.settings.cell_count
    cell, once = trials["condition"].astype(np.intp) * n_snrs + trials["snr"], trials["heard_once"]
    right, counted = (
        np.bincount(cell[which], minlength=n_cells) for which in (once & trials["correct"], once)
    )
    return right.reshape(-1, n_snrs), counted.reshape(-1, n_snrs)


def summarise(study: Study, responses: Sequence[Response]) -> tuple[Summary, NDArray[np.void]]:
    """The results and the scored words of a listener who has finished."""
    settings = study.settings
    words = [each for each in responses if each.kind == "word"]
    trials, sittings = scored_trials(study, words), read_sittings(responses)
    right, counted = cell_counts(study, trials)
    heard = [
        Listening(number, sitting.pip_mean, analysed_level(sitting.level_db_spl))
        for number, sitting in sittings.items()
        if sitting.n_words and sitting.pip_mean is not None
    ]
    pips, weights = [each.pip_mean for each in heard], [sittings[each.sitting].n_words for each in heard]
    summary = Summary(
        pip_mean=float(np.average(pips, weights=weights)),
        rho=float(np.average(rho_line(study).at(pips), weights=weights)),
        word_correct_pct=float(100 * right.sum() / counted.sum()) if counted.any() else None,
        srts={
            condition.name: fit_srt(settings.design.snrs_db, right[index], counted[index])
            for index, condition in enumerate(settings.conditions)
        },
        flags=[
            *flags.sitting_flags(sittings, settings.analysis.fewest_pips, settings.analysis.most_pips),
            *flags.practice_flags(
                [score(study, each).correct for each in responses if each.kind == "practice"]
            ),
            *flags.word_flags(words, settings.language, settings.design.noise_before_s),
        ],
        sittings=heard,
    )
    return summary, trials


def is_excluded_by_rule(study: Study, summary: Summary) -> bool:
    return any(flag.name in study.settings.analysis.exclude_flagged for flag in summary.flags)
