"""Saving a form that was opened before someone else's change.

A form carries a fingerprint of each value that it showed. When it comes back, only the values that its user
changed are saved. If someone else has changed one of those as well, that is a clash, and the user decides.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gesilab.design.seeded import digest
from gesilab.errors import Conflict


class Clash(NamedTuple):
    name: str
    yours: Any
    theirs: Any


class EditConflict(Conflict):
    def __init__(self, clashes: list[Clash], seen: str) -> None:
        names = " and ".join(clash.name for clash in clashes)
        super().__init__(f"Someone else changed {names} after you opened the page.", "edit_conflict")
        self.clashes = clashes
        theirs = {clash.name: clash.theirs for clash in clashes}
        others = (each for each in seen.split() if each.partition(":")[0] not in theirs)
        self.overruling = " ".join([*others, fingerprints(theirs)])  # as `seen`, lets the same form through


def fingerprints(values: Mapping[str, object]) -> str:
    """What a form sends back in its field `seen`."""
    return " ".join(_fingerprint(name, value) for name, value in values.items())


def edited(seen: str, typed: Mapping[str, Any]) -> dict[str, Any]:
    """The typed values that differ from what the form showed. Without fingerprints, that is all of them."""
    shown = seen.split()
    return {name: value for name, value in typed.items() if _fingerprint(name, value) not in shown}


def clashes(seen: str, typed: Mapping[str, Any], present: Mapping[str, Any]) -> list[Clash]:
    """The values that both the user and someone else have changed, and not in the same way."""
    shown = {each.partition(":")[0] for each in seen.split()}
    theirs = edited(seen, present)
    return [
        Clash(name, value, theirs[name])
        for name, value in edited(seen, typed).items()
        if name in shown and theirs.get(name, value) != value
    ]


def merged(seen: str, typed: Mapping[str, Any], present: Mapping[str, Any]) -> dict[str, Any]:
    """The values to store. Read `present` in the transaction that stores them, with its row locked."""
    if found := clashes(seen, typed, present):
        raise EditConflict(found, seen)
    return {**present, **edited(seen, typed)}


def _fingerprint(name: str, value: object) -> str:
    return f"{name}:{digest(value)[:12]}"
