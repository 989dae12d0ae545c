"""Parsing a table column by column, with every problem listed by its row."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gesilab.analysis.psychometric import Floats
from gesilab.analysis.trials import Numbers
from gesilab.errors import Problems, Refusal
from gesilab.report.mixed.text import some_of
from gesilab.report.wording import counted
from gesilab.table_analysis import values
from gesilab.table_analysis.sources import Source

MOST_NAMES = {"listener": 20_000, "condition": 100, "noise": 100, "item": 60_000, "talker": 60_000}
_MOST_PROBLEMS = 20
_Mask = NDArray[np.bool_]


class Reader:
    """Parses the rows that are `wanted`, column by column, and gathers their problems."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._problems = [(number, 1, fault) for number, fault in source.faults.items()]
        blank = header = np.ones(len(source.row_numbers), bool)
        for heading, texts, codes in source.columns.values():
            blank = blank & np.array([not text for text in texts], bool)[codes]
            header = header & np.array([text == heading for text in texts], bool)[codes]
        self.wanted = ~(blank | header)  # the header is repeated where tables were joined

    def keep(self, which: _Mask) -> None:
        self.wanted[self.wanted] = which

    def select(self, name: str, allowed: list[str]) -> None:
        """Keep the rows in which the selecting column of this name holds one of these texts."""
        heading, texts, codes = self.source.selecting[name]
        if absent := [text for text in allowed if text not in texts]:
            present = some_of([f"“{text}”" for text in dict.fromkeys(texts)])
            raise Refusal(f"No row has “{absent[0]}” in `{heading}`, which holds {present}.")
        self.wanted &= np.array([text in allowed for text in texts], bool)[codes]

    def parsed(self, role: str, parse: Callable[[str], Any], stand_in: Any) -> tuple[list[Any], Numbers]:
        """The value of each distinct text, and each row's index into them. A bad cell gets `stand_in`."""
        if role not in self.source.columns:
            return [stand_in], np.zeros(self.wanted.sum(), np.intp)
        heading, texts, codes = self.source.columns[role]
        used, first, index, counts = np.unique(
            codes[self.wanted], return_index=True, return_inverse=True, return_counts=True
        )
        found = [stand_in] * len(used)
        for at, (code, number) in enumerate(
            zip(used, self.source.row_numbers[self.wanted][first], strict=True)
        ):
            try:
                if text := texts[code]:
                    found[at] = parse(text)
                else:
                    self._problems.append((number, counts[at], f"`{heading}` is empty."))
            except ValueError as error:
                self._problems.append((number, counts[at], f"`{heading}` is “{text[:200]}”, but {error}."))
        return found, index

    def numbers(self, role: str, parse: Callable[[str], float], default: float = 0) -> Floats:
        """Each row's value: NaN for a bad cell, and `default` if there is no such column."""
        found, index = self.parsed(role, parse, np.nan if role in self.source.columns else default)
        return np.array(found, np.float64)[index]

    def labels(self, role: str, default: str = "") -> tuple[list[str], Numbers]:
        """The distinct names in their natural order, and each row's index into them."""
        found, index = self.parsed(role, values.name, default)
        names = sorted(set(found), key=_natural)
        if len(names) > MOST_NAMES[role]:
            raise Refusal(
                f"{self.source.name} has {len(names):,} {role}s. The limit is {MOST_NAMES[role]:,}."
            )
        number_of = {name: number for number, name in enumerate(names)}
        label = np.array([number_of[name] for name in found], np.intp)[index]
        for other, name in near_twins(names) if role != "item" else ():  # "Polish" is not the word "polish"
            problem = f"the {role} “{name}” is “{other}” elsewhere. Spell them alike."
            self.complain(label == number_of[name], problem)
        return names, label

    def complain(self, which: _Mask, problem: str) -> None:
        if len(numbers := self.source.row_numbers[self.wanted][which]):
            self._problems.append((numbers[0], len(numbers), problem))

    def raise_problems(self) -> None:
        if self._problems:
            raise Problems(list(self._described()))

    def _described(self) -> Iterator[str]:
        for number, count, problem in sorted(self._problems)[:_MOST_PROBLEMS]:
            others = f" and {counted(count - 1, 'later row')}" if count > 1 else ""
            yield f"{self.source.name}, row {number}{others}: {problem}"
        if (more := len(self._problems) - _MOST_PROBLEMS) > 0:
            yield f"The list goes on, with {counted(more, 'more problem')}."
        yield "To leave a row out, delete it or give it a 0 in a column `counted`."


def near_twins(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The pairs of names that may be two spellings of one."""
    first: dict[str, str] = {}
    for name in names:
        if (other := first.setdefault(values.loosely(name), name)) != name:
            yield other, name


def _natural(name: str) -> tuple[list[str | int], str]:
    """Sorts L2 before L10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name
