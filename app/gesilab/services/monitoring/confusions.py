"""The commonest wrong choices in a closed set."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import select

from gesilab.design.items import ChoiceSet
from gesilab.design.study import Study
from gesilab.scoring.choice_key import as_choices
from gesilab.services.monitoring.tally import tally
from gesilab.services.results import cohorts
from gesilab.services.results.cohorts import Cohort
from gesilab.store.store import Store
from gesilab.store.tables import listeners

SHOWN = 50


class Confusion(NamedTuple):
    spoken: str
    chosen: str
    times: int
    of: int  # how often the one was spoken while the other could be chosen


def commonest(store: Store, study: Study, cohort: Cohort) -> list[Confusion]:
    """Over all places, conditions and SNRs of the test items, from everyone who has answered any."""
    words, who = study.materials.words, select(listeners.c.id).where(cohorts.of_cohort(study, cohort))
    wrong: Counter[tuple[str, str]] = Counter()
    answered: Counter[int] = Counter()
    with store.database.reading() as connection:
        for item, answer, times in tally(connection, who, study.test_words):
            answered[item] += times
            places = words[item].places
            for place, chosen in zip(places, as_choices(answer, len(places)), strict=True):
                if chosen != place.answer:
                    wrong[place.answer, chosen] += times
    offered: Counter[ChoiceSet] = Counter()
    for item, times in answered.items():
        for place in words[item].places:
            offered[place] += times

    def chances(spoken: str, chosen: str) -> int:
        return sum(
            times for each, times in offered.items() if each.answer == spoken and chosen in each.choices
        )

    return [Confusion(*pair, times, chances(*pair)) for pair, times in wrong.most_common(SHOWN)]
