"""How a simulated listener answers: as their stated SRTs say, or as GESI predicts."""

from abc import ABC, abstractmethod
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtri

from gesilab.analysis.dependence import TYPICAL_CORRELATION
from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.prediction import sigmoid
from gesilab.analysis.prediction.rho import FEWEST_PIPS, Floats, d_at
from gesilab.analysis.psychometric import proportion_correct
from gesilab.design.analysis_plan import group_plan
from gesilab.design.procedures.trials import Trial
from gesilab.design.recipes import Calibration, Catch, Huggins, Pips
from gesilab.design.steps import questionnaire
from gesilab.design.steps.path import Step
from gesilab.design.study import Study
from gesilab.sound.levels import SPEECH_DB_SPL
from gesilab.sound.pips import PIP_COUNT, PIP_FREQUENCIES_HZ

TYPICAL_PIPS = 11
_PIPS_BETWEEN_LISTENERS = 1.2  # standard deviations
_PIPS_BETWEEN_SOUNDS = 0.5


class Population(NamedTuple):
    """Listeners who obey GESI: the psychometric function, in one condition, of those who count 11 tone pips.

    Other conditions and other pip counts follow from this by GESI's predictions.
    """

    srt_db: float = 1.0
    spread_db: float = 4.0  # the σ of each listener's psychometric function
    between_db: float = 0.7  # the standard deviation of their SRTs, besides what their ρ brings
    seed: int = 0
    condition: str = ""  # the first of the study's `fit_conditions` when the simulation began
    tone_pips: bool = True  # whether the study has them. If not, all its listeners have the same ρ
    has_audiograms: bool = False  # if so, the stated function is that of normal hearing


def usual_population(study: Study) -> Population:
    """The default SRT is that of single words. Other items get the middle of their SNRs."""
    if not study.mode.scores_parts:
        return Population()
    return Population(srt_db=study.settings.middle_snr_db(group_plan(study).fit_conditions[0]))


class SimulatedListener(ABC):
    """Answers every step of a study. The two kinds differ only in how likely they are to get a word right."""

    true_srts_db: dict[str, float | None]  # by condition
    _correlation = TYPICAL_CORRELATION  # of the keywords or places of one trial

    def __init__(self, study: Study, seed: int, number: int) -> None:
        self._study, self._random = study, np.random.default_rng([seed, number])
        counts = self._random.normal(
            self._random.normal(TYPICAL_PIPS, _PIPS_BETWEEN_LISTENERS),
            _PIPS_BETWEEN_SOUNDS,
            2 * len(PIP_FREQUENCIES_HZ),
        )
        self._pips: list[int] = np.clip(counts.round(), FEWEST_PIPS, PIP_COUNT).astype(int).tolist()

    @abstractmethod
    def chance_right(self, trial: Trial) -> float:
        """Of the word, or of each keyword or place. Lucky guesses count."""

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
            case Calibration():
                value = f"{SPEECH_DB_SPL:g}"
        if step.trial:
            value = self._reply(step.trial)
        return value, int(
            1000 * self._study.settings.design.noise_before_s + self._random.uniform(1800, 4500)
        )

    def _reply(self, trial: Trial) -> str:
        """The text has its own random numbers, so that a mode's choice of errors changes no later score."""
        mode = self._study.mode
        errors = np.random.default_rng([trial.word, int(self._random.integers(len(mode.words)))])
        right = mode.task(trial.word).draw(self.chance_right(trial), self._correlation, self._random)
        return mode.simulated_answer(trial.word, right, errors)


class StatedListener(SimulatedListener):
    """One of a population with stated SRTs. Their tone pips have nothing to do with their SRTs."""

    def __init__(self, study: Study, population: StatedPopulation, number: int) -> None:
        super().__init__(study, population.seed, number)
        self._population, self._correlation = population, population.correlation
        [srts_db] = population.draw_srts_db(self._random, 1).tolist()
        self._srts_db: dict[str, float] = dict(zip(population.srts_db, srts_db, strict=True))
        self.true_srts_db = dict(self._srts_db)
        [same_for_all] = np.random.default_rng(population.seed).spawn(1)
        self._offsets_db = population.draw_offsets_db(same_for_all, len(study.test_words))

    def chance_right(self, trial: Trial) -> float:
        """A practice word is taken to be of average difficulty."""
        offset_db = self._offsets_db[trial.word] if trial.word in self._study.test_words else 0.0
        srt_db, task = self._srts_db[trial.condition], self._study.mode.task(trial.word)
        return float(self._population.chance_right(trial.snr_db, srt_db, offset_db, task))


class GesiListener(SimulatedListener):
    """One who hears as much as GESI predicts at the ρ from their tone pips, and guesses the rest."""

    def __init__(
        self,
        study: Study,
        series: Floats,
        population: Population,
        number: int,
        own_ears: dict[str, Floats] | None = None,
    ) -> None:
        """`series` holds GESI's d as a series in ρ for each stimulus, ordered by word, condition and SNR.

        With an audiogram, `own_ears` are the factors by which it lowers d, and ρ is the study's stated one.
        """
        super().__init__(study, population.seed, number)
        design = study.settings.design
        snrs_db = {each.name: study.settings.snrs_db(each.name) for each in study.settings.conditions}

        # A cell holds one group of consecutive words, and GESI predicts from their mean.
        counts = list(map(len, snrs_db.values()))
        means = series.reshape(-1, design.words_per_cell, sum(counts), series.shape[-1]).mean(axis=1)
        by_group = dict(zip(snrs_db, np.split(means, np.cumsum(counts)[:-1], axis=1), strict=True))
        plan = group_plan(study)
        line, reference = plan.rho_line, population.condition or plan.fit_conditions[0]
        srt_db = self._random.normal(population.srt_db, population.between_db)
        target_pct = 100 * proportion_correct(snrs_db[reference], srt_db, population.spread_db)
        typical_rho, rho = (
            plan.stated_rho if own_ears else line.at(pips) for pips in (TYPICAL_PIPS, fmean(self._pips))
        )
        weights = _sigmoid_that_gives(target_pct, d_at(by_group[reference], typical_rho))
        factors = own_ears or dict.fromkeys(by_group, np.ones(1))
        self._chances = {
            name: sigmoid.percent(weights, (factors[name] * d_at(its, rho))[..., None]) / 100
            for name, its in by_group.items()
        }
        self.true_srts_db = {
            name: _half_right_db(snrs_db[name], chances.mean(axis=0))
            for name, chances in self._chances.items()
        }

    def chance_right(self, trial: Trial) -> float:
        """A practice word is taken to be as hard as the first test words."""
        design = self._study.settings.design
        group = trial.word // design.words_per_cell if trial.word in self._study.test_words else 0
        snr = self._study.settings.snrs_db(trial.condition).index(trial.snr_db)
        guess_rate = self._study.mode.task(trial.word).guess_rate
        return guess_rate + (1 - guess_rate) * float(self._chances[trial.condition][group, snr])


def _half_right_db(snrs_db: tuple[float, ...], chances: Floats) -> float | None:
    """Where the chances first rise through one half, or None if they do not within these SNRs."""
    z = ndtri(np.clip(chances, 1e-6, 1 - 1e-6))
    for below in np.flatnonzero((z[:-1] < 0) & (z[1:] >= 0)):
        return float(np.interp(0, z[below : below + 2], snrs_db[below : below + 2]))
    return None


def _sigmoid_that_gives(target_pct: Floats, d: Floats) -> Floats:
    """The weights with which word correct, averaged over the groups of words, is the target at each SNR."""

    def residuals(weights: Floats) -> Floats:
        return np.asarray(sigmoid.percent(weights, d[..., None]).mean(axis=0) - target_pct)

    return np.asarray(least_squares(residuals, sigmoid.fit(d.mean(axis=0)[:, None], target_pct)).x)
