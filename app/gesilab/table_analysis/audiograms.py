"""Matching a file of audiograms to the listeners of a table."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gesilab.analysis.psychometric import Floats
from gesilab.auditory.hearing import Hearing
from gesilab.design.audiogram_files import reader
from gesilab.design.recruitment.recruiters import fold_id
from gesilab.errors import Refusal
from gesilab.report.mixed.text import some_of
from gesilab.report.wording import counted


class Audiograms(NamedTuple):
    """`by_listener` is by the listener's number. `notes` name those who are in only one of the two files."""

    by_listener: dict[int, Hearing]
    notes: list[str]

    def average_loss_db(self, n_listeners: int) -> Floats:
        """For each listener, the better ear's average loss, or NaN."""
        found = np.full(n_listeners, np.nan)
        found[list(self.by_listener)] = [each.better_ear_average_db_hl for each in self.by_listener.values()]
        return found


def matched(path: Path | None, listeners: Sequence[str], encoding: str) -> Audiograms:
    if path is None:
        return Audiograms({}, [])
    entries = {_folded(each.participant): each for each in reader.read(path, encoding=encoding)}
    numbers = {_folded(name): number for number, name in enumerate(listeners)}
    found = {number: entries[each].hearing for each, number in numbers.items() if each in entries}
    unknown = [entry.participant for each, entry in entries.items() if each not in numbers]
    if not found:
        raise Refusal(
            f"{path.name} has no audiogram of any listener in the table. It names {some_of(unknown, 5)}, "
            f"and the table {some_of(list(listeners), 5)}."
        )
    notes = []
    if without := [name for number, name in enumerate(listeners) if number not in found]:
        notes.append(
            f"{path.name} has no audiogram for {counted(len(without), 'listener')}: {some_of(without)}. They "
            "are left out of the results against hearing loss, and any sounds get normal hearing."
        )
    if unknown:
        notes.append(f"{path.name} also names {some_of(unknown)}, of whom no trial is analysed.")
    return Audiograms(found, notes)


def _folded(name: str) -> str:
    return " ".join(fold_id(name).split())
