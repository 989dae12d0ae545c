"""What a pilot assumed, and each listener's true SRTs. Both are kept in place of a recruiter's details."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from gesilab.analysis.population import StatedPopulation
from gesilab.analysis.psychometric import LAPSE_RATE
from gesilab.design.modes import ResponseMode
from gesilab.report.wording import listed, stated_db
from gesilab.services.simulation.listener_model import TYPICAL_PIPS, Population

AnyPopulation = StatedPopulation | Population


def encoded(population: AnyPopulation) -> list[Any]:
    """The population as a list that JSON can hold."""
    return [asdict(population)] if isinstance(population, StatedPopulation) else list(population)


def decoded(values: list[Any]) -> AnyPopulation:
    return StatedPopulation(**values[0]) if isinstance(values[0], dict) else Population(*values)


def details(population: AnyPopulation, true_srts_db: Mapping[str, float | None]) -> dict[str, str]:
    return {"population": json.dumps(encoded(population)), "true_srts_db": json.dumps(true_srts_db)}


def population_in(details: Mapping[str, str]) -> AnyPopulation | None:
    return decoded(json.loads(details["population"])) if details.get("population") else None


def true_srts_in(details: Mapping[str, str]) -> dict[str, float | None]:
    """By condition. Release 0.1.0 did not keep them."""
    return dict(json.loads(details.get("true_srts_db", "{}")))


def assumptions(population: AnyPopulation | None, mode: ResponseMode) -> str:
    """The sentences that say how a pilot's listeners were made to answer."""
    if population is None:
        return ""
    if isinstance(population, StatedPopulation):
        srts = listed([f"{stated_db(srt_db)} in {name}" for name, srt_db in population.srts_db.items()])
        shared = (
            f"The {mode.scored_noun}s of one trial share an SD of {stated_db(population.trial_sd_db)}. "
        ) * mode.answering.has_parts
        return (
            f"Their SRTs were assumed to be {srts}. The SDs are {stated_db(population.between_db)} between "
            f"listeners, {stated_db(population.within_db)} between a listener’s conditions and "
            f"{stated_db(population.item_sd_db)} between {mode.item_noun}s, with a spread of "
            f"{stated_db(population.spread_db)} for one {mode.scored_noun} and {LAPSE_RATE:.0%} lapses "
            f"(seed {population.seed}). {shared}Nothing else affects their answers, not even the sounds."
        )
    condition = population.condition or "the first condition that the sigmoid was fitted on at the time"
    at_pips = f" at {TYPICAL_PIPS} pips," * population.tone_pips
    whose = " for normal hearing," if population.has_audiograms else at_pips
    decided = "the other conditions" + " and the effect of each one’s audiogram" * population.has_audiograms
    return (
        f"Their stated SRT is {stated_db(population.srt_db)} in {condition},{whose} with a spread of "
        f"{stated_db(population.spread_db)} and an SD of {stated_db(population.between_db)} between "
        f"listeners (seed {population.seed}). GESI decides {decided}, so they agree with it by "
        "construction."
    )
