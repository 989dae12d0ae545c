"""Reviewing wrong answers, blind to their condition, and accepting one as a spelling of its word."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from gesilab.design.items import Word
from gesilab.design.modes.word import WordMode
from gesilab.design.study import Study
from gesilab.errors import NotFound, Refusal
from gesilab.scoring.words import fold, is_kana
from gesilab.services import studies
from gesilab.services.jobs import scheduling
from gesilab.services.results import cohorts
from gesilab.services.results.cohorts import Cohort
from gesilab.store.store import Store
from gesilab.store.tables import listeners, responses

SHOWN = 50


class WrongAnswer(NamedTuple):
    word: int
    typed: str  # the commonest of the ways of typing it that are scored alike
    times: int
    of: int  # all answers to the word


def commonest(store: Store, study: Study, cohort: Cohort, word: int | None = None) -> list[WrongAnswer]:
    """The commonest wrong answers to the test words, or to one of them.

    Folding every distinct answer of a large study takes too long. So the words are first narrowed to those
    with the commonest wrong answers exactly as typed, and then all answers to these are counted.
    """
    language, answer_key = study.settings.language, study.answer_key
    with store.database.reading() as connection:
        if word is None:
            typed = _typed(connection, study, cohort, study.test_words)
            wrong = (index for index, text, _ in typed if not answer_key.is_right(index, text))
            words = set(islice(wrong, SHOWN))
        else:
            words = {word} & set(study.test_words)
        counts: Counter[tuple[int, str]] = Counter()
        totals: Counter[int] = Counter()
        shown: dict[tuple[int, str], str] = {}
        for index, text, times in _typed(connection, study, cohort, words):
            totals[index] += times
            if not answer_key.is_right(index, text):
                folded = fold(text, language)
                counts[index, folded] += times
                shown.setdefault((index, folded), text.strip())
    return [
        WrongAnswer(key[0], shown[key], times, totals[key[0]]) for key, times in counts.most_common(SHOWN)
    ]


def objection(study: Study, word: int, spelling: str) -> str | None:
    """Why this cannot be a spelling of the word, if it cannot."""
    language = study.settings.language
    fits = len(spelling) <= WordMode.longest_answer and "\0" not in spelling
    if not (fits and fold(spelling, language) and (language != "ja" or is_kana(spelling))):
        return "A spelling needs letters or digits, and in a Japanese study must be kana."
    if (
        other := WordMode(study.settings, study.materials.words).key.item_named(spelling)
    ) is not None and other != word:
        return f"“{study.materials.words[other].text}” is another of the study's words, so it is no spelling."
    return None


def accept(store: Store, study: Study, word: int, spelling: str) -> None:
    if reason := objection(study, word, spelling):
        raise Refusal(reason)
    spelling = " ".join(spelling.replace("|", "").split())  # | parts the alternatives in a word list

    def with_it(now: Study) -> tuple[str, ...]:
        accepted = _word(now, word).alternatives
        return accepted if now.answer_key.is_right(word, spelling) else (*accepted, spelling)

    _change(store, study, word, with_it)


def withdraw(store: Store, study: Study, word: int, spelling: str) -> None:
    """Count an accepted spelling as wrong again."""

    def without_it(now: Study) -> tuple[str, ...]:
        return tuple(each for each in _word(now, word).alternatives if each != spelling)

    _change(store, study, word, without_it)


def _change(store: Store, study: Study, index: int, alternatives: Callable[[Study], tuple[str, ...]]) -> None:
    with store.database.writing() as connection:
        study = studies.for_update(connection, study.id)
        key, words = _word(study, index), list(study.materials.words)
        words[index] = key.model_copy(update={"alternatives": alternatives(study)})
        if words[index] != key:
            study = replace(study, materials=study.materials.model_copy(update={"words": tuple(words)}))
            studies.revise(connection, study)
            scheduling.request_refit(connection, study)


def _word(study: Study, index: int) -> Word:
    if index not in study.test_words:
        raise NotFound("This study has no such test word.")
    return study.materials.words[index]


def _typed(
    connection: Connection, study: Study, cohort: Cohort, words: Collection[int]
) -> Iterator[tuple[int, str, int]]:
    """Each word and answer exactly as typed, with its count, the commonest first."""
    answer = responses.c["word", "value"]
    listener_id = responses.c.listener_id + 0  # or SQLite goes listener by listener, and must then sort
    theirs = listener_id.in_(select(listeners.c.id).where(cohorts.of_cohort(study, cohort)))
    query = select(*answer, func.count().label("times")).where(responses.c.word.in_(list(words)), theirs)
    with connection.execute(query.group_by(*answer).order_by(func.count().desc(), *answer)) as rows:
        yield from ((row.word, row.value, row.times) for row in rows)
