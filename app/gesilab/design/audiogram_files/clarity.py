"""Audiograms in the `listeners.json` of the Clarity and Cadenza challenges."""

import json
from pathlib import Path
from typing import Any

from gesilab.auditory.hearing import Side, Threshold
from gesilab.design.audiogram_files.gathering import Gathered
from gesilab.design.audiogram_files.table import TABLE
from gesilab.design.audiogram_files.thresholds import threshold
from gesilab.errors import Refusal

_FREQUENCIES = "audiogram_cfs"
_LEVELS: dict[Side, str] = {"right": "audiogram_levels_r", "left": "audiogram_levels_l"}


class _Object(list[tuple[str, Any]]):
    """A JSON object as its pairs, so that a listener who is given twice is not lost unnoticed."""


def gather(path: Path, name: str) -> Gathered:
    gathered = Gathered(name)
    for number, (key, pairs) in enumerate(_listeners(path, name), start=1):
        fields, where = dict(pairs), f"Listener {number}"
        person = gathered.person(key or str(fields.get("name", "")), where)
        try:
            if str(fields.get("name", person.participant)) != person.participant:
                raise ValueError(f"{key!r:.80} has another name, {fields['name']!r:.80}.")
            gathered.add(where, person, _thresholds(fields))
        except ValueError as error:
            gathered.note(where, str(error), person)
    return gathered


def _listeners(path: Path, name: str) -> list[tuple[str, _Object]]:
    """Each listener's key and fields. In a list of listeners, the keys are empty."""
    if path.stat().st_size > TABLE.most_bytes:
        raise Refusal(f"{name} is larger than a file of audiograms may be: {TABLE.most_bytes // 10**6} MB.")
    try:
        whole = json.loads(path.read_bytes(), object_pairs_hook=_Object)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{name} is not JSON: {error}.") from None
    listeners = [("", each) for each in whole] if type(whole) is list else whole
    if not isinstance(listeners, list) or not all(isinstance(each, _Object) for _, each in listeners):
        raise Refusal(f"{name} must give each listener's {_FREQUENCIES}, {' and '.join(_LEVELS.values())}.")
    return listeners


def _thresholds(fields: dict[str, Any]) -> list[tuple[Side, int, Threshold]]:
    frequencies, found = fields.get(_FREQUENCIES), []
    if type(frequencies) is not list or not all(type(each) in (int, float) for each in frequencies):
        raise ValueError(f"{_FREQUENCIES} must be a list of frequencies in Hz.")
    for side, key in _LEVELS.items():
        if not (levels := fields.get(key)):
            continue
        if type(levels) is not list or len(levels) != len(frequencies):
            raise ValueError(f"{key} must have one level for each of the {len(frequencies)} frequencies.")
        for frequency_hz, level in zip(frequencies, levels, strict=True):
            try:
                if value := threshold("" if level is None else str(level)):
                    found.append((side, frequency_hz, value))
            except ValueError as error:
                raise ValueError(f"{key} at {frequency_hz} Hz {error}.") from None
    return found
