"""Giving typed words to keywords, so that each is used once and as many keywords as possible are right.

A keyword may be found in several spans of an answer, and the spans of different keywords may overlap. The
answer is read from left to right, keeping each set of keywords found so far that could still turn out best.
A set of keywords is a number, with one bit for each.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

Span = tuple[int, int]  # from a place in the answer up to, but without, another

# Only an answer that leaves five either-or choices open at once needs more. The limit bounds its time.
_MOST_SETS = 16


def best_match(spans: Sequence[Sequence[Span]]) -> tuple[bool, ...]:
    """Whether each keyword is right, given the spans in which each is found. Ties go to earlier keywords."""
    places = [place for each in spans for start, end in each for place in range(start, end)]
    if len(places) == len(set(places)):  # nothing overlaps, as in most answers
        return tuple(map(bool, spans))

    alike: defaultdict[frozenset[Span], int] = defaultdict(int)  # such as the two "the" of a sentence
    for index, each in enumerate(reversed(spans)):
        alike[frozenset(each)] |= 1 << index
    starting: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for same, keywords in alike.items():
        for start, end in same:
            starting[start].append((end, keywords))
    last = max(places) + 1
    to_come = [0] * (last + 1)
    for place in reversed(range(last)):
        to_come[place] = to_come[place + 1]
        for _, keywords in starting[place]:
            to_come[place] |= keywords

    reached: defaultdict[int, set[int]] = defaultdict(set, {0: {0}})
    for place in range(last):
        for found in _promising(reached.pop(place), to_come[place]):
            reached[place + 1].add(found)
            for end, keywords in starting[place]:
                if missing := keywords & ~found:
                    reached[end].add(found | 1 << missing.bit_length() - 1)
    best = max(reached[last], key=_merit)
    return tuple(bool(best >> index & 1) for index in reversed(range(len(spans))))


def _promising(sets: Iterable[int], to_come: int) -> list[int]:
    """Without each set that cannot catch up with a better one, even by finding all that only that one has."""
    kept: list[int] = []
    for found in sorted(sets, key=_merit, reverse=True)[:_MOST_SETS]:
        count, settled = found.bit_count(), found | ~to_come
        for better in kept:
            if (better & settled).bit_count() >= count:
                break
        else:
            kept.append(found)
    return kept


def _merit(found: int) -> tuple[int, int]:
    return found.bit_count(), found
