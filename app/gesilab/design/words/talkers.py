"""Joining the rows in which several talkers say the same item."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from gesilab.design.words.entries import Entry, Items, some_named
from gesilab.scoring.words import fold

_LONGEST_NAME = 60


def joined(rows: list[Entry]) -> Entry:
    """One item, whose takes are in an order that does not depend on the list's."""
    first, *others = sorted(rows, key=lambda row: (row.talker or "", row.file))
    alternatives = dict.fromkeys(each for row in (first, *others) for each in row.alternatives)
    return first._replace(alternatives=tuple(alternatives), other_takes=tuple(others))


def one_for_each_text(rows: list[Entry], language: str) -> Items:
    """The items of a list in which no listener may hear a text twice."""
    by_text, problems = defaultdict[str, list[Entry]](list), []
    for row in rows:
        takes = by_text[fold(row.text, language) or row.place]
        if earlier := next((each for each in takes if each.talker == row.talker), None):
            problems.append(
                f"{row.place}: “{row.text}” is a duplicate of “{earlier.text}” ({earlier.place})."
            )
        else:
            takes.append(row)
    items = [joined(takes) for takes in by_text.values()]
    return Items(items, [*problems, *(each for item in items for each in _disagreements(item, language))], [])


def problems(rows: list[Entry]) -> Iterator[str]:
    if any(row.talker for row in rows):
        for row in rows:
            if not row.talker:
                yield f"{row.place}: the talker is missing."
            elif len(row.talker) > _LONGEST_NAME or not row.talker.isprintable():
                yield f"{row.place}: the talker's name must be one line of up to {_LONGEST_NAME} characters."


def with_one_spelling(rows: list[Entry]) -> list[Entry]:
    """Anna and anna are one talker."""
    names = {_folded(name): name for name in sorted({row.talker or "" for row in rows}, reverse=True)}
    return [row._replace(talker=names[_folded(row.talker)]) if row.talker else row for row in rows]


def remarks(tested: list[Entry], noun: str) -> list[str]:
    """On talkers who have not recorded every item."""
    counts = Counter(name for item in tested for name in {take.talker for take in item.takes} if name)
    if not (
        lacking := [f"{name} has {count}" for name, count in sorted(counts.items()) if count < len(tested)]
    ):
        return []
    return [
        f"Not every talker has all {len(tested)} test {noun}s: {some_named(lacking)}. "
        f"Each {noun} is heard from the talkers who have it."
    ]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _disagreements(item: Entry, language: str) -> Iterator[str]:
    def facts(row: Entry) -> dict[str, object]:
        keywords = sorted(fold(each.text, language) for each in row.keywords)
        return {"list": row.group, "familiarity": row.familiarity, "set of keywords": keywords}

    for take in item.other_takes:
        for name, value in facts(take).items():
            if value != facts(item)[name]:
                yield f"{take.place}: “{take.text}” has another {name} than in {item.place}. Make them agree."
