"""Choosing a closed set's items, so that neither memory nor a liking for one choice helps a listener.

Whoever has heard “bat” can expect “pat” when the pair comes again, and then guesses better than the fits
assume. So a set comes as seldom as it can, and when it does come again, its choices are right in turn.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from gesilab.design.words.entries import Entry, some_named

_Set = tuple[int, tuple[str, ...]]  # a place's number and its choices


def chosen(ranked: list[Entry], count: int, for_practice: int) -> list[Entry]:
    """The items of one set follow each other, so that they share a cell, and none is clearer than another."""
    spared = _spared(ranked, for_practice)
    others = [entry for entry in ranked if _sets(entry) not in spared]
    taken = set(islice(_in_turn(others if len(others) >= count else ranked, new_sets_first=True), count))
    return list(_in_turn([entry for entry in ranked if entry in taken], new_sets_first=False))


def _spared(ranked: list[Entry], for_practice: int) -> set[tuple[_Set, ...]]:
    """Whole sets with enough items for the practice, which tells the right answers."""
    spared = set()
    for sets, size in reversed(Counter(map(_sets, ranked)).items()):
        if for_practice > 0:
            spared.add(sets)
            for_practice -= size
    return spared


def _in_turn(ranked: list[Entry], new_sets_first: bool) -> Iterator[Entry]:
    """Each next item is the one whose answers are furthest behind the other choices of their sets.

    Ties go to sets in which every choice can be right, then to the answers that have been used least, and
    then by rank.
    """
    answers = Counter(each for entry in ranked for each in _answers(entry))
    answer_numbers = {each: number for number, each in enumerate(answers, start=1)}  # 0 is for no place
    set_numbers = {each: number for number, each in enumerate(dict.fromkeys(s for s, _ in answers), start=1)}
    set_of = np.array([0, *(set_numbers[each] for each, _ in answers)])
    sizes = np.array([1, *(len(choices) for _, choices in set_numbers)])
    is_partial = np.bincount(set_of) < sizes
    of_item = np.zeros((len(ranked), max((len(entry.places) for entry in ranked), default=0)), int)
    for row, entry in zip(of_item, ranked, strict=True):
        row[: len(entry.places)] = [answer_numbers[each] for each in _answers(entry)]
    used, left = np.zeros(len(set_of)), np.arange(len(ranked))
    while len(left):
        of_set, own = np.bincount(set_of, used), of_item[left]
        lead = (used - (of_set / sizes)[set_of])[own].sum(1).round(9)
        repeats = of_set[set_of[own]].max(1) * new_sets_first
        best = np.lexsort((used[own].sum(1), is_partial[set_of[own]].any(1), lead, repeats))[0]
        yield ranked[left[best]]
        used[own[best][own[best] > 0]] += 1
        left = np.delete(left, best)


def remarks(tested: list[Entry], practice: list[Entry], language: str) -> list[str]:
    """On the sets in which a listener could learn to favour a choice, or to rule one out."""
    counts = Counter(each for entry in tested for each in _answers(entry))
    with_practice = counts + Counter(each for entry in practice for each in _answers(entry))
    uneven, telling = [], []
    for place, choices in dict.fromkeys(each for each, _ in counts):
        answers = [((place, choices), choice) for choice in choices]
        times, heard = [counts[each] for each in answers], [with_practice[each] for each in answers]
        if max(times) > 2 * min(times) + 1:
            uneven.append("/".join(choices))
        elif len(tested[0].places) == 1 and max(heard) == 1 and 2 * sum(heard) > len(choices):
            telling.append("/".join(choices))
    found = []
    if uneven:
        found.append(
            "In these sets some choices are right far more often than others, so a listener's preferences "
            f"move their score: {some_named(dict.fromkeys(uneven))}."
        )
    if telling:
        found.append(
            "These sets come more than once, so a listener who remembers an earlier item can rule out its "
            f"answer, and beat the guess rate: {some_named(dict.fromkeys(telling))}. To have each set once, "
            "add sets or lower `words_per_cell`."
        )
    return found


def _sets(entry: Entry) -> tuple[_Set, ...]:
    return tuple(each for each, _ in _answers(entry))


def _answers(entry: Entry) -> list[tuple[_Set, str]]:
    return [((number, place.choices), place.answer) for number, place in enumerate(entry.places)]
