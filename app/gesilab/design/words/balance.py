"""Ordering a closed set's items so that each choice is right equally often.

A listener who favours one choice then gains nothing by it, and the guess rate holds for them too.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from gesilab.design.words.entries import Entry, some_named

_Set = tuple[int, tuple[str, ...]]  # a place's number and its choices


def balanced(ranked: list[Entry]) -> Iterator[Entry]:
    """Each next item is the one whose answers are furthest behind the other choices of their sets.

    So a pair that is begun is finished at once. Ties go to sets in which every choice can be right, then to
    the answers that have been used least, and then by rank.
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
        lead, own = used - (np.bincount(set_of, used) / sizes)[set_of], of_item[left]
        best = np.lexsort((used[own].sum(1), is_partial[set_of[own]].any(1), lead[own].sum(1).round(9)))[0]
        yield ranked[left[best]]
        used[own[best][own[best] > 0]] += 1
        left = np.delete(left, best)


def remarks(tested: list[Entry], practice: list[Entry], language: str) -> list[str]:
    """On the sets in which a listener could learn to favour a choice."""
    counts = Counter(each for entry in tested for each in _answers(entry))
    uneven = []
    for place, choices in dict.fromkeys(each for each, _ in counts):
        times = [counts[(place, choices), choice] for choice in choices]
        if max(times) > 2 * min(times) + 1 or (max(times) and sum(map(bool, times)) == 1):
            uneven.append("/".join(choices))
    if not uneven:
        return []
    return [
        "In these sets some choices are right far more often than others, so a listener's preferences move "
        f"their score: {some_named(dict.fromkeys(uneven))}."
    ]


def _answers(entry: Entry) -> list[tuple[_Set, str]]:
    return [((number, place.choices), place.answer) for number, place in enumerate(entry.places)]
