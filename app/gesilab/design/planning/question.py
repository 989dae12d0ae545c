"""What a plan assumes: what the experimenter states, then what a finished study found, then the defaults."""

import math
from dataclasses import dataclass
from statistics import fmean

from pydantic import Field

from gesilab.analysis.mixed.comparisons import compared_pairs
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.task import TYPED_WORDS, Answering
from gesilab.design.analysis_plan import condition_roles
from gesilab.design.planning.cost import Money, Pace
from gesilab.design.settings import StudySettings
from gesilab.errors import Refusal, require_within


class Stated(Money):
    """What the experimenter states, by the command's options or the dashboard's form."""

    effect_db: float = 1.0
    effect_sd_db: float | None = None
    srts_db: dict[str, float] = Field(default={})
    condition: str | None = None  # the one that differs from its reference by the effect
    between_db: float | None = None
    item_sd_db: float | None = None
    trial_sd_db: float | None = None
    spread_db: float | None = None
    source: str | None = None  # the name of the study that supplies the SDs


@dataclass(frozen=True)
class Question:
    """Everything that a plan assumes.

    Attributes:
        population: Its SRTs hold the difference that is to be detected, between `condition` and `reference`.
        guessed: The conditions whose SRT is neither stated, supplied nor set by the difference.
        model: The mixed model of the study `stated.source`.
        supplied: The names of the population's values that were taken from that model.
    """

    settings: StudySettings
    stated: Stated
    population: StatedPopulation
    condition: str
    guessed: list[str]
    model: ModelFit | None
    supplied: frozenset[str]
    pace: Pace | None
    answering: Answering

    @property
    def reference(self) -> str:
        return references(self.settings)[self.condition]

    @property
    def difference_db(self) -> float:
        return self.population.srts_db[self.condition] - self.population.srts_db[self.reference]

    @property
    def effect_sd_db(self) -> float:
        """How much a difference between two conditions varies from listener to listener."""
        return self.population.within_db * math.sqrt(2)


def references(settings: StudySettings) -> dict[str, str]:
    """The conditions that a plan can be for, each with the one that it is compared with."""
    names, found = [each.name for each in settings.conditions], dict[str, str]()
    for reference, at in compared_pairs(names, condition_roles(settings)):
        found.setdefault(names[at], names[reference])
    return found


def ask(
    settings: StudySettings,
    stated: Stated,
    model: ModelFit | None = None,
    pace: Pace | None = None,
    answering: Answering = TYPED_WORDS,
) -> Question:
    """Check what was stated, and fill in the rest. The study has at least two conditions."""
    _check(settings, stated)
    within_db = None if stated.effect_sd_db is None else stated.effect_sd_db / math.sqrt(2)
    sds_db = stated.model_dump(include={"between_db", "item_sd_db", "trial_sd_db", "spread_db"})
    sds_db["within_db"] = within_db
    own = {name: value for name, value in sds_db.items() if value is not None}
    supplied = {name: value for name, value in _variation_in(model).items() if name not in own}

    known_db = _srts_in(model, settings) | stated.srts_db
    reference_of = references(settings)

    def expected_db(name: str) -> float:
        """An unknown SRT is taken to be its reference's, or the middle of the SNRs if it has its own."""
        if name in known_db:
            return known_db[name]
        if name in reference_of and settings.snrs_db(name) == settings.snrs_db(reference_of[name]):
            return expected_db(reference_of[name])
        return settings.middle_snr_db(name)

    srts_db = {each.name: expected_db(each.name) for each in settings.conditions}
    gaps_db = {name: srts_db[name] - srts_db[reference] for name, reference in reference_of.items()}
    condition = stated.condition or min(gaps_db, key=lambda name: abs(gaps_db[name]))
    sign = -1 if stated.effect_db < 0 or gaps_db[condition] < 0 else 1
    srts_db[condition] = srts_db[reference_of[condition]] + math.copysign(stated.effect_db, sign)

    population = StatedPopulation(srts_db, seed=0, **supplied, **own)
    guessed = [name for name in srts_db if name not in (*known_db, condition)]
    return Question(
        settings, stated, population, condition, guessed, model, frozenset(supplied), pace, answering
    )


def _check(settings: StudySettings, stated: Stated) -> None:
    if stated.condition not in (None, *(compared := references(settings))):
        first, *others = set(compared.values())
        reference = "its reference" if others else first
        raise Refusal(
            f"The condition that is compared with {reference} must be one of: {', '.join(compared)}."
        )
    if unknown := set(stated.srts_db) - {each.name for each in settings.conditions}:
        raise Refusal(f"The study has no condition named {min(unknown)!r}.")
    for name, srt_db in stated.srts_db.items():
        require_within(f"The SRT of {name} in dB", srt_db, -30, 50)
    require_within("The size of the difference in dB", abs(stated.effect_db), 0.01, 20)
    require_within("The SD of the difference in dB", stated.effect_sd_db or 0, 0, 14)
    stated.check()


def _variation_in(model: ModelFit | None) -> dict[str, float]:
    """The population's values that this model has estimated."""
    if model is None:
        return {}
    names = {
        "listener": "between_db",
        "listener_by_condition": "within_db",
        "item": "item_sd_db",
        "trial": "trial_sd_db",
    }
    found = {names[effect]: sd_db for effect, sd_db in model.sds_db.items() if effect in names}
    spreads_db = [each.spread_db for each in model.conditions if each.spread_db]
    return found | ({"spread_db": fmean(spreads_db)} if spreads_db else {})


def _srts_in(model: ModelFit | None, settings: StudySettings) -> dict[str, float]:
    """The model's SRTs of the conditions that have the same name here."""
    names = {each.name for each in settings.conditions}
    return {
        each.condition: round(each.srt.value_db, 1)
        for each in (model.conditions if model else ())
        if each.condition in names and each.srt.value_db is not None
    }
