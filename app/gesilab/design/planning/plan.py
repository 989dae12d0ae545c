"""The answer to a question about the size of a study, for both procedures."""

import math
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.task import TYPED_WORDS, Answering
from gesilab.design.duration import WORD_S
from gesilab.design.editing.presets import PRESETS
from gesilab.design.planning.cost import Cost, Pace
from gesilab.design.planning.power import FEWEST_LISTENERS, MOST_LISTENERS, Power
from gesilab.design.planning.question import Question, Stated, ask
from gesilab.design.settings import StudySettings

POWERS = (0.8, 0.9)
# Between these, all the SNRs of the preset `full` are allowed.
_LOWEST_CENTRE_DB, _HIGHEST_CENTRE_DB = -14, 34


class Affordable(NamedTuple):
    """What the budget pays for. With too few listeners, the other two are None."""

    listeners: int
    power: float | None
    detectable_db: float | None  # the smallest difference that has the first of `POWERS`, if any has


class Option(NamedTuple):
    """One design's answer."""

    settings: StudySettings
    cost: Cost
    is_in_range: bool
    needed: dict[float, int | None]  # for each of `POWERS`: the listeners, or None if too many
    affordable: Affordable | None
    curve: dict[int, float]  # the power by the number of listeners


class Plan(NamedTuple):
    question: Question
    own: Option
    other: Option  # the other procedure, as its preset has it

    @property
    def options(self) -> tuple[Option, Option]:
        return self.own, self.other


def answer(
    settings: StudySettings,
    stated: Stated,
    model: ModelFit | None = None,
    pace: Pace | None = None,
    answering: Answering = TYPED_WORDS,
    item_s: float = WORD_S,
) -> Plan | Cost:
    """A study of one condition has no difference to plan for, but it has a cost."""
    if len(settings.conditions) == 1:
        return Cost(settings, stated, pace, item_s)
    return plan(ask(settings, stated, model, pace, answering), item_s)


def plan(question: Question, item_s: float = WORD_S) -> Plan:
    designs = question.settings, _with_other_procedure(question)
    powers = [
        Power(each, question.population, question.condition, question.answering.task) for each in designs
    ]
    needed = [{target: power.listeners_for(target) for target in POWERS} for power in powers]
    sizes = _curve_sizes(
        max((size for each in needed for size in each.values() if size), default=MOST_LISTENERS)
    )
    options = []
    for settings, power, listeners in zip(designs, powers, needed, strict=True):
        cost = Cost(settings, question.stated, question.pace, item_s)
        affordable = _affordable(question, power, cost)
        curve = {size: power.of(size) for size in sizes}
        options.append(Option(settings, cost, power.is_in_range, listeners, affordable, curve))
    return Plan(question, *options)


def _with_other_procedure(question: Question) -> StudySettings:
    """The study with the other procedure's preset.

    Fixed SNRs are centred on the two compared SRTs, and in any other noise on the mean of its SRTs. The
    presets' lengths are for single words, so other items stay about as many as they are.
    """
    settings, srts_db = question.settings, question.population.srts_db
    preset = PRESETS["full" if settings.design.is_adaptive else "adaptive"].design
    changes = preset.model_dump(include={"procedure", "snrs_db", "words_per_cell", "block_size"})
    if question.answering != TYPED_WORDS:
        n_cells = len(settings.conditions) * (1 if preset.is_adaptive else len(preset.snrs_db))
        changes["words_per_cell"] = max(round(settings.word_count / n_cells), 1)

    def snrs_db(condition: str) -> tuple[float, ...]:
        if preset.is_adaptive:
            return preset.snrs_db
        alike = [name for name in srts_db if settings.noise_of(name) == settings.noise_of(condition)]
        central = [question.reference, question.condition] if question.condition in alike else alike
        centre_db = min(max(fmean(srts_db[name] for name in central), _LOWEST_CENTRE_DB), _HIGHEST_CENTRE_DB)
        return tuple(each + round(centre_db - preset.middle_snr_db) for each in preset.snrs_db)

    design = settings.design.model_copy(update=changes | {"snrs_db": snrs_db(question.condition)})
    conditions = tuple(
        each.model_copy(update={"snrs_db": snrs_db(each.name)}) for each in settings.conditions
    )
    return settings.model_copy(update={"design": design, "conditions": conditions})


def _curve_sizes(largest_needed: int) -> list[int]:
    """Up to 20 round numbers of listeners, which reach the largest that is needed."""
    step = next(each for each in (1, 2, 5, 10, 20, 50, 100) if 20 * each >= largest_needed)
    last = 4 * step * math.ceil(max(largest_needed, 12) / (4 * step))
    return sorted({max(size, FEWEST_LISTENERS) for size in range(0, last + 1, step)})


def _affordable(question: Question, power: Power, cost: Cost) -> Affordable | None:
    if cost.listeners_in_budget is None:
        return None
    listeners = min(cost.listeners_in_budget, MOST_LISTENERS)
    if listeners < FEWEST_LISTENERS:
        return Affordable(listeners, None, None)
    return Affordable(listeners, power.of(listeners), _detectable_db(question, cost.settings, listeners))


def _detectable_db(question: Question, settings: StudySettings, listeners: int) -> float | None:
    """The precision depends a little on the difference, so the search is repeated from what it found."""
    srts_db, found_db = dict(question.population.srts_db), 0.0
    for _ in range(3):
        srts_db[question.condition] = min(max(srts_db[question.reference] + found_db, -30), 50)
        population = replace(question.population, srts_db=srts_db)
        power = Power(settings, population, question.condition, question.answering.task)
        if (better_db := power.difference_for(POWERS[0], listeners, question.difference_db)) is None:
            return None
        found_db, change_db = better_db, abs(better_db - found_db)
        if change_db < 0.5:
            break
    return abs(found_db)
