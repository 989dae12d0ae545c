"""Reviewing wrong answers, blind to their condition, and accepting one as a spelling."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Select, select

from gesilab.design.items import Word
from gesilab.design.modes.spellings import Spellings
from gesilab.design.study import Study
from gesilab.errors import NotFound, Refusal
from gesilab.scoring.words import fold
from gesilab.services import studies
from gesilab.services.jobs import scheduling
from gesilab.services.monitoring.tally import tally
from gesilab.services.results import cohorts
from gesilab.services.results.cohorts import Cohort
from gesilab.store.store import Store
from gesilab.store.tables import listeners

SHOWN = 50


class WrongAnswer(NamedTuple):
    word: int  # the target's index
    typed: str  # the commonest of the ways of typing it that are scored alike
    times: int
    of: int  # all answers to the target


def commonest(store: Store, study: Study, cohort: Cohort, word: int | None = None) -> list[WrongAnswer]:
    """The commonest wrong answers to the test words or keywords, or to one of them.

    Folding every distinct answer of a large study takes too long. So words are first narrowed to those with
    the commonest wrong answers exactly as typed, and then all answers to these are counted. Sentences are
    seldom typed alike, so only the answers of the `latest_listeners` are read.
    """
    spellings = _spellings(study, word)
    items: Collection[int] = study.test_words if word is None else set(spellings.targets[word].items)
    who = _listeners(study, cohort, word)
    counts: Counter[tuple[int, str]] = Counter()
    totals: Counter[int] = Counter()
    shown: dict[tuple[int, str], str] = {}
    with store.database.reading() as connection:
        if word is None and not spellings.most_answers:
            wrong = (item for item, text, _ in tally(connection, who, items) if spellings.misses(item, text))
            items = set(islice(wrong, SHOWN))
        for item, text, times in tally(connection, who, items):
            totals[item] += times
            for target, typed in spellings.misses(item, text):
                if word in (None, target):
                    folded = fold(typed, study.settings.language)
                    counts[target, folded] += times
                    shown.setdefault((target, folded), typed)
    return [
        WrongAnswer(key[0], shown[key], times, sum(totals[item] for item in spellings.targets[key[0]].items))
        for key, times in counts.most_common(SHOWN)
    ]


def latest_listeners(store: Store, study: Study, cohort: Cohort, word: int | None = None) -> int | None:
    """How many listeners `commonest` reads, if that is not all."""
    if (most := _most_listeners(study, word)) is None:
        return None
    with store.database.reading() as connection:
        more = connection.execute(_listeners(study, cohort, word).offset(most)).first()
    return most if more else None


def accept(store: Store, study: Study, word: int, spelling: str) -> None:
    if reason := _spellings(study, word).objection(word, spelling):
        raise Refusal(reason)
    spelling = " ".join(spelling.replace("|", "").split())  # | parts the alternatives in a word list
    _change(store, study, word, lambda now: now.accepting(word, spelling))


def withdraw(store: Store, study: Study, word: int, spelling: str) -> None:
    """Count an accepted spelling as wrong again."""
    _change(store, study, word, lambda now: now.withdrawing(word, spelling))


def _change(store: Store, study: Study, word: int, changed: Callable[[Spellings], tuple[Word, ...]]) -> None:
    with store.database.writing() as connection:
        study = studies.for_update(connection, study.id)
        if (words := changed(_spellings(study, word))) != study.materials.words:
            study = replace(study, materials=study.materials.model_copy(update={"words": words}))
            studies.revise(connection, study)
            scheduling.request_refit(connection, study)


def _spellings(study: Study, word: int | None) -> Spellings:
    if (spellings := study.mode.spellings) is None:
        raise NotFound("This study has no spellings, as its listeners type nothing.")
    if word is not None and word not in range(len(spellings.targets)):
        raise NotFound(f"This study has no such test {study.mode.scored_noun}.")
    return spellings


def _most_listeners(study: Study, word: int | None) -> int | None:
    spellings = _spellings(study, word)
    n_items = len(study.test_words if word is None else set(spellings.targets[word].items))
    return spellings.most_answers and max(1, spellings.most_answers // n_items)


def _listeners(study: Study, cohort: Cohort, word: int | None) -> Select[int]:
    query = select(listeners.c.id).where(cohorts.of_cohort(study, cohort))
    if most := _most_listeners(study, word):
        return query.where(listeners.c.words_answered > 0).order_by(listeners.c.id.desc()).limit(most)
    return query
