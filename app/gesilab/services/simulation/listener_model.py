"""How a simulated listener answers. They are right as often as GESI predicts."""

import json
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import least_squares

from gesilab.analysis.prediction import sigmoid
from gesilab.analysis.prediction.rho import Floats, d_at
from gesilab.analysis.psychometric import proportion_correct
from gesilab.design.analysis_plan import group_plan
from gesilab.design.procedures.latin_square import Trial
from gesilab.design.recipes import Catch, Huggins, Pips
from gesilab.design.steps import questionnaire
from gesilab.design.steps.path import Step
from gesilab.design.study import Study
from gesilab.sound.pips import PIP_COUNT, PIP_FREQUENCIES_HZ

TYPICAL_PIPS = 11
_PIPS_BETWEEN_LISTENERS = 1.2  # standard deviations
_PIPS_BETWEEN_SOUNDS = 0.5


class Population(NamedTuple):
    """The psychometric function, in one condition, of simulated listeners who count 11 tone pips.

    Other conditions and other pip counts follow from this by GESI's predictions.
    """

    srt_db: float = 1.0
    spread_db: float = 4.0  # the σ of each listener's psychometric function
    between_db: float = 0.7  # the standard deviation of their SRTs, besides what their ρ brings
    seed: int = 0
    condition: str = ""  # the first of the study's `fit_conditions` when the simulation began

    @classmethod
    def recorded_in(cls, recruiter_details: Mapping[str, str]) -> Self | None:
        stated = recruiter_details.get("population")
        return cls(*json.loads(stated)) if stated else None


class SimulatedListener:
    def __init__(self, study: Study, series: Floats, population: Population, number: int) -> None:
        """`series` holds GESI's d as a series in ρ for each stimulus, ordered by word, condition and SNR."""
        self._study, self._random = study, np.random.default_rng([population.seed, number])
        settings = study.settings
        self._conditions = [condition.name for condition in settings.conditions]
        counts = self._random.normal(
            self._random.normal(TYPICAL_PIPS, _PIPS_BETWEEN_LISTENERS),
            _PIPS_BETWEEN_SOUNDS,
            2 * len(PIP_FREQUENCIES_HZ),
        )
        self._pips: list[int] = np.clip(counts.round(), 1, PIP_COUNT).astype(int).tolist()

        # A cell holds one group of consecutive words, and GESI predicts from their mean.
        shape = -1, settings.design.words_per_cell, len(self._conditions), len(settings.design.snrs_db)
        by_group = series.reshape(*shape, series.shape[-1]).mean(axis=1)
        plan = group_plan(study)
        line, reference = (
            plan.rho_line,
            self._conditions.index(population.condition or plan.fit_conditions[0]),
        )
        srt_db = self._random.normal(population.srt_db, population.between_db)
        target_pct = 100 * proportion_correct(settings.design.snrs_db, srt_db, population.spread_db)
        weights = _sigmoid_that_gives(target_pct, d_at(by_group[:, reference], line.at(TYPICAL_PIPS)))
        self._right_pct = sigmoid.percent(weights, d_at(by_group, line.at(fmean(self._pips)))[..., None])

    def questionnaire(self) -> dict[str, str]:
        settings = self._study.settings
        answers = {name: choices[0] for name, choices in questionnaire.CHOICES.items()}
        answers |= {f"question_{each.name}": (*each.choices, "simulated")[0] for each in settings.questions}
        return answers | {"age": str(max(30, settings.screening.minimum_age))}

    def answer(self, step: Step) -> tuple[str, int]:
        """The answer, and how many milliseconds it took."""
        value = ""
        match step.sound:
            case Pips(frequency_hz, ascending):
                value = str(self._pips[PIP_FREQUENCIES_HZ.index(frequency_hz) * 2 + ascending])
            case Catch(_, pips):
                value = str(pips)
            case Huggins(target) if step.kind == "headphones":
                value = str(target)
        if step.trial:
            value = self._typed(step.trial)
        return value, int(
            1000 * self._study.settings.design.noise_before_s + self._random.uniform(1800, 4500)
        )

    def _typed(self, trial: Trial) -> str:
        """What they type for a word. A practice word is taken to be as hard as the first test words."""
        settings, words = self._study.settings, self._study.materials.words
        group = trial.word // settings.design.words_per_cell if trial.word in self._study.test_words else 0
        cell = self._conditions.index(trial.condition), settings.design.snrs_db.index(trial.snr_db)
        word, other = words[trial.word], words[self._random.integers(len(words))].text
        if 100 * self._random.random() < self._right_pct[group, *cell]:
            return word.text
        return other * 2 if self._study.answer_key.is_right(trial.word, other) else other


def _sigmoid_that_gives(target_pct: Floats, d: Floats) -> Floats:
    """The weights with which word correct, averaged over the groups of words, is the target at each SNR."""

    def residuals(weights: Floats) -> Floats:
        return np.asarray(sigmoid.percent(weights, d[..., None]).mean(axis=0) - target_pct)

    return np.asarray(least_squares(residuals, sigmoid.fit(d.mean(axis=0)[:, None], target_pct)).x)
