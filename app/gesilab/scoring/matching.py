"""Giving typed words to keywords, so that each is used once and as many keywords as possible are right.

A keyword may be found in several spans of an answer, and the spans of different keywords may overlap. The
answer is read from left to right, keeping each set of keywords found so far that could still turn out best.
A set of keywords is a number, with one bit for each.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

Span = tuple[int, int]  # from a place in the answer up to, but without, another
Keywords = dict[frozenset[Span], int]  # the sets of keywords that are found in the same spans

# This bounds the time. Only dozens of rival keywords and spans, as in one kana typed over and over, reach it.
_MOST_SETS_TIMES_SPANS = 1000


def best_match(spans: Sequence[Sequence[Span]]) -> tuple[bool, ...]:
    """Whether each keyword is right, given the spans in which each is found. Ties go to earlier keywords."""
    if not _overlap(spans):  # as in most answers
        return tuple(map(bool, spans))
    alike: defaultdict[frozenset[Span], int] = defaultdict(int)  # such as the two "the" of a sentence
    for index, each in enumerate(reversed(spans)):
        alike[frozenset(each)] |= 1 << index
    best = sum(map(_best_of, _rivals(alike)))
    return tuple(bool(best >> index & 1) for index in reversed(range(len(spans))))


def _overlap(spans: Sequence[Sequence[Span]]) -> bool:
    covered = 0
    for start, end in chain.from_iterable(spans):
        if covered & (places := (1 << end) - (1 << start)):
            return True
        covered |= places
    return False


def _rivals(alike: Keywords) -> Iterable[Keywords]:
    """Groups of keywords that share no place with another group, so that each can be settled alone."""
    groups: dict[int, Keywords] = {}  # by the places that they cover, one bit for each
    for spans in filter(None, alike):
        covered, group = 0, {spans: alike[spans]}
        for start, end in spans:
            covered |= (1 << end) - (1 << start)
        for other in [each for each in groups if each & covered]:
            covered, group = covered | other, group | groups.pop(other)
        groups[covered] = group
    return groups.values()


def _best_of(rivals: Keywords) -> int:
    starting: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for spans, keywords in rivals.items():
        for start, end in spans:
            starting[start].append((end, keywords))
    starts = sorted(starting)
    to_come = [0] * (len(starts) + 1)
    for step in reversed(range(len(starts))):
        to_come[step] = to_come[step + 1] | sum({keywords for _, keywords in starting[starts[step]]})

    most_sets = max(2, _MOST_SETS_TIMES_SPANS // sum(map(len, rivals)))
    reached: list[set[int]] = [{0} for _ in to_come]
    for step, start in enumerate(starts):
        sets = _promising(reached[step], to_come[step], most_sets)
        reached[step + 1].update(sets)
        for end, keywords in starting[start]:
            with_one_more = [
                each | 1 << (keywords & ~each).bit_length() - 1 for each in sets if keywords & ~each
            ]
            reached[bisect_left(starts, end)].update(with_one_more)
    return max(reached[-1], key=_merit)


def _promising(sets: Iterable[int], to_come: int, most: int) -> list[int]:
    """Without each set that cannot catch up with a better one, even by finding all that only that one has."""
    kept: list[int] = []
    for found in sorted(sets, key=_merit, reverse=True)[:most]:
        count, settled = found.bit_count(), found | ~to_come
        for better in kept:
            if (better & settled).bit_count() >= count:
                break
        else:
            kept.append(found)
    return kept


def _merit(found: int) -> tuple[int, int]:
    return found.bit_count(), found
