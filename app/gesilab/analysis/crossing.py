"""Conditions that cross several noises with several kinds of processing, such as algorithms.

An SRT depends so much on the noise that a condition is compared only with a reference in its own noise.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

UNPROCESSED = "unprocessed"

_WORD = re.compile(r"[^\W_]+")


class Role(NamedTuple):
    """Where one condition stands among the others.

    Attributes:
        processing: The name that it shares with its counterparts in the other noises, and with no other.
        reference: The condition in the same noise that its benefit is measured from, if there is one.
    """

    noise: str
    processing: str
    reference: str | None


Roles = Mapping[str, Role]  # by condition. Empty if the conditions do not cross


def processing_names(noises: Mapping[str, str]) -> dict[str, str]:
    """Each condition's name without the part that names its noise. `noises` gives each condition's noise.

    That part is the noise's own name, and any word that all of its conditions have in theirs.

    Example:
        >>> processing_names({"wiener": "babble", "ssn": "speech-shaped", "wiener-ssn": "speech-shaped"})
        {'wiener': 'wiener', 'ssn': 'unprocessed', 'wiener-ssn': 'wiener'}
    """
    found: dict[str, str] = {}
    for noise in dict.fromkeys(noises.values()):
        names = [name for name, own in noises.items() if own == noise]
        shared = set.intersection(*map(_words, names)) if len(names) > 1 else set()
        short = {name: _without(name, shared | _words(noise)) or UNPROCESSED for name in names}
        found |= short if len(set(short.values())) == len(names) else {name: name for name in names}
    return {name: found[name] for name in noises}


def _words(name: str) -> set[str]:
    return set(_WORD.findall(name.casefold()))


def _without(name: str, words: set[str]) -> str:
    if not words & _words(name):
        return name
    return "-".join(word for word in _WORD.findall(name) if word.casefold() not in words)
