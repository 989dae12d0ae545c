"""Which column of a table of audiograms holds what.

A threshold has a participant, an ear and a frequency. Its column's heading gives the ear, the frequency, both
or neither, and its row gives the rest. So a row may be a person, an ear, a frequency or a single threshold.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gesilab.auditory.hearing import Side
from gesilab.design.audiogram_files.labels import Label, label
from gesilab.design.words.sheets import Row

_SUFFIXES = ("id", "", "code", "no", "number")
_HEADINGS = {  # of several that a table has, the first counts
    "participant": (
        *(who + suffix for who in ("participant", "listener", "subject", "subj") for suffix in _SUFFIXES),
        *("recruiterid", "id", "pid", "studyid", "recordid"),
        *(f"patient{suffix}" for suffix in _SUFFIXES),  # which may be the hospital's number
        *("code", "pseudonym", "name", "参加者", "被験者"),
    ),
    "ear": ("ear", "side", "earside", "testear", "lr", "rl", "耳"),
    "frequency": (
        "frequencyhz",
        "frequency",
        "freqhz",
        "freq",
        "frequencykhz",
        "freqkhz",
        "hz",
        "khz",
        "周波数",
    ),
    "level": (
        "thresholddbhl",
        "threshold",
        "thresholddb",
        "leveldbhl",
        "leveldb",
        "level",
        "dbhl",
        "hl",
        "db",
    ),
    "no_response": ("noresponse", "nr"),
}
_OF_TESTS = (
    *("conduction", "type", "test", "testtype", "thresholdtype", "conductiontype", "measure", "measurement"),
    *("transducer", "pathway", "route", "mode", "method", "condition", "acbc", "bcac", "airbone", "boneair"),
)
_ROWS_OF_GROUPS = 2


class Column(NamedTuple):
    """A column of air-conduction thresholds."""

    at: int
    heading: str
    side: Side | None
    frequency_hz: int | None


class Layout(NamedTuple):
    by_role: dict[str, int]  # the roles are the keys of _HEADINGS
    tests: list[int]  # the columns that may say that a row is of another test, such as bone conduction
    thresholds: list[Column]
    width: int
    problems: list[str]

    @property
    def likelihood(self) -> tuple[bool, bool, int]:
        """Sorts the header above titles, and above rows whose levels could be read as frequencies."""
        has_ids = "participant" in self.by_role
        return has_ids and bool(self.thresholds), has_ids, len(self.by_role) + len(self.thresholds)


def layout(header: Row, above: list[Row], side: Side | None = None) -> Layout:
    """The layout if this row is the header. `side` is that of a sheet which holds one ear.

    The rows above the header may group columns, as under "Right ear" or "500 Hz".
    """
    above = above[-_ROWS_OF_GROUPS:]
    header = [*header, *[""] * (max(map(len, above), default=0) - len(header))]
    names = [_name(cell or _last_above(above, index)) for index, cell in enumerate(header)]
    by_role = {
        role: names.index(found[0])
        for role, known in _HEADINGS.items()
        if (found := [name for name in known if name in names])
    }
    labels = [each._replace(side=each.side or side) for each in _labels(header, above)]
    problems: list[str] = []
    columns = list(_of_frequencies(header, labels, "ear" in by_role, problems))
    if not columns and "frequency" in by_role:
        columns, problems = list(_of_long_table(header, labels, by_role)), []
    if "participant" not in by_role:
        problems.append("no column is headed participant, listener, subject or ID.")
    if "ear" not in by_role and (earless := [each for each in columns if not each.side]):
        problems.append(
            f"“{earless[0].heading}” names no ear. Write it as R500 is written, or add a column ear."
        )
    places = Counter((each.side, each.frequency_hz) for each in columns)
    if twice := [
        each.heading for each in columns if places[each.side, each.frequency_hz] > 1 and not problems
    ]:
        problems.append(f"an ear has a frequency twice, among the columns {', '.join(twice[:6])}.")
    return Layout(
        by_role, [at for at, name in enumerate(names) if name in _OF_TESTS], columns, len(header), problems
    )


def _of_frequencies(
    header: Row, labels: list[Label], has_ears: bool, problems: list[str]
) -> Iterator[Column]:
    bare = [each for each in labels if each.is_in_bare_khz and each.is_understood and each.frequency_hz]
    # Without other headings in bare kHz, L1 and L2 are someone's first and second languages.
    are_languages = all(each.side == "left" and each.frequency_hz in (1000, 2000, 3000) for each in bare)
    for index, (heading, each) in enumerate(zip(header, labels, strict=True)):
        is_doubtful = each.is_in_bare_khz and (are_languages or not (each.side or has_ears))
        if each.is_other_test or each.number is None or is_doubtful:
            continue
        if each.is_understood and each.frequency_hz:
            yield Column(index, heading, each.side, each.frequency_hz)
        elif each.is_understood and (each.side or each.has_unit or (has_ears and not each.is_in_bare_khz)):
            problems.append(f"“{heading}” is not at one of an audiometer's frequencies.")
        elif each.frequency_hz and not each.is_in_bare_khz:
            problems.append(
                f"it is unclear whether “{heading}” is an air-conduction threshold. "
                "If it is, give only its ear and frequency, as in R500 or L500. If not, delete the column."
            )


def _of_long_table(header: Row, labels: list[Label], by_role: dict[str, int]) -> Iterator[Column]:
    for index, (heading, each) in enumerate(zip(header, labels, strict=True)):
        is_of_an_ear = heading and each.side and each.is_understood and each.number is None
        is_level = index == by_role.get("level") or (is_of_an_ear and index not in by_role.values())
        if is_level and not each.is_other_test:
            yield Column(index, heading, each.side, None)


def _labels(header: Row, above: list[Row]) -> list[Label]:
    """Each heading's label, with the ear, frequency and test of the groups that it stands under."""
    labels = [label(cell) for cell in header]
    for row in reversed(above):
        group, is_title = label(""), False
        for index, own in enumerate(labels):
            if index < len(row) and row[index]:  # a merged cell's text is in its first column
                group, is_title = label(row[index]), index == 0
            if own.side and own.is_understood and own.number is None and group.frequency_hz and not is_title:
                own = group._replace(side=own.side, is_other_test=own.is_other_test)
            labels[index] = own._replace(
                side=own.side or (group.side if group.is_understood and group.number is None else None),
                is_other_test=own.is_other_test or group.is_other_test,
            )
    return labels


def _last_above(above: list[Row], index: int) -> str:
    return next((row[index] for row in reversed(above) if index < len(row) and row[index]), "")


def _name(cell: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell[:60]).casefold())
