"""Telling apart the items of a closed set, of which many may have the same answer."""

from collections import Counter, defaultdict

from gesilab.design.words import talkers
from gesilab.design.words.entries import Entry, unreadable

LONGEST_NAME = 250


def labelled(rows: list[Entry]) -> tuple[list[Entry], list[str]]:
    """One entry for each item, under a name of its own."""
    alike = defaultdict(list)
    for row in rows:
        alike[row.label, row.places, row.group, row.familiarity].append(row)
    items = sorted((item for same in alike.values() for item in _dealt(same)), key=lambda item: item.file)
    texts = Counter(item.text.casefold() for item in items)
    names = [
        item.label or (item.text if texts[item.text.casefold()] == 1 else _with_foils(item)) for item in items
    ]
    totals, seen = Counter(map(str.casefold, names)), Counter[str]()
    named, problems = [], []
    for item, name in zip(items, names, strict=True):
        seen[folded := name.casefold()] += 1
        if item.label and (totals[folded] > 1 or unreadable(name, "name", LONGEST_NAME)):
            problems.append(
                f"{item.place}: the `item_name` “{name:.60}” must be one line, and no other item's."
            )
        numbered = f"{name} #{seen[folded]}" if totals[folded] > 1 else name
        named.append(item._replace(label=None if numbered == item.text else numbered))
    return named, problems


def _dealt(rows: list[Entry]) -> list[Entry]:
    """Rows with the same answers and choices are as many items as every one of their talkers has recorded."""
    count = 1 if rows[0].label and rows[0].talker else min(Counter(row.talker for row in rows).values())
    ordered = sorted(rows, key=lambda row: (row.talker or "", row.file))
    return [talkers.joined(ordered[first::count]) for first in range(count)]


def _with_foils(item: Entry) -> str:
    """Such as "back (not bag)", which is another item than "back (not pack)"."""
    first, *others = item.places
    foils = [each for each in first.choices if each != first.answer]
    return item.text if others or len(foils) > 1 else f"{item.text} (not {foils[0]})"
