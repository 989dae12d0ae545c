"""The conditions of a table, in order, and each one's reference if they cross several noises."""

from typing import NamedTuple

import numpy as np

from gesilab.analysis.crossing import UNPROCESSED, Role, Roles, processing_names
from gesilab.analysis.psychometric import Floats
from gesilab.analysis.trials import Numbers
from gesilab.errors import Refusal
from gesilab.report.wording import listed
from gesilab.table_analysis import values
from gesilab.table_analysis.reader import MOST_NAMES, Reader

ONLY_CONDITION = "all"


class Condition(NamedTuple):
    """`label` is as the column `condition` has it. `noise` and `reference` are empty if none is stated."""

    name: str
    label: str
    noise: str
    processing: str
    reference: str

    def is_called(self, name: str | None) -> bool:
        return name in (self.name, self.label) or bool(self.noise and name == self.processing)


class Conditions(NamedTuple):
    """The conditions in the order in which they are shown.

    Attributes:
        of_row: For each row, the number of its condition.
        notes: What was assumed about the noises, in sentences.
    """

    each: list[Condition]
    of_row: Numbers
    roles: Roles
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.each]

    def called(self, name: str, table_name: str) -> list[str]:
        """The condition of this name, or else those with this processing in every noise."""
        if name in self.names:
            return [name]
        if found := [each.name for each in self.each if each.is_called(name)]:
            return found
        raise Refusal(f"{table_name} has no condition “{name}”, only {listed(sorted(self.names))}.")


def conditions(reader: Reader, snr_db: Floats, baseline: str | None) -> Conditions:
    """Problems are left with the reader.

    In one noise, the baseline comes first, then the table's `condition_order` decides, and then `unprocessed`
    leads. Several noises are kept apart, unless there is such an order.
    """
    found, of_row, notes = _read(reader, snr_db)
    place = np.nan_to_num(reader.numbers("condition_order", values.count))
    mean_place = np.bincount(of_row, place) / np.bincount(of_row)
    noises = list(dict.fromkeys(each.noise for each in found))
    chosen = {each.processing for each in found if each.is_called(baseline)}

    def key(at: int) -> tuple[float, ...]:
        each = found[at]
        if len(noises) == 1:
            return each.name != baseline, mean_place[at], each.name != UNPROCESSED
        follows = each.processing not in chosen, each.processing.casefold() != UNPROCESSED
        return mean_place[at], noises.index(each.noise), *follows

    order = sorted(range(len(found)), key=key)
    found = [found[at] for at in order]
    roles, assumed = _roles(found, chosen) if noises[1:] or any(x.reference for x in found) else ({}, [])
    if assumed:
        notes.append(f"Benefits are measured from {listed(assumed)}. To choose another, give --baseline.")
    return Conditions(found, np.argsort(order)[of_row], roles, notes)


def _read(reader: Reader, snr_db: Floats) -> tuple[list[Condition], Numbers, list[str]]:
    """A condition that is heard in several noises becomes one for each."""
    labels, label = reader.labels("condition", default=ONLY_CONDITION)
    noises, noise, notes = _noises(reader, label, snr_db)
    _, first, of_row = np.unique(noise * len(labels) + label, return_index=True, return_inverse=True)
    own_labels, own_noises = [labels[at] for at in label[first]], [noises[at] for at in noise[first]]
    names, processings = own_labels, own_labels
    if len(first) <= len(labels):
        processings = list(processing_names(dict(zip(names, own_noises, strict=True))).values())
    elif "condition" in reader.source.columns:
        names = list(map("{} in {}".format, own_labels, own_noises))
    else:
        names = own_noises
    stated, references = (
        _stated(reader, role, first, of_row) for role in ("processing", "reference_condition")
    )
    processings = [own or derived for own, derived in zip(stated, processings, strict=True)]
    return list(map(Condition, names, own_labels, own_noises, processings, references)), of_row, notes


def _noises(reader: Reader, label: Numbers, snr_db: Floats) -> tuple[list[str], Numbers, list[str]]:
    """The noises, each row's, and a note if the column seems to hold something else, such as a level."""
    one = [""], np.zeros_like(label)
    if not (column := reader.source.columns.get("noise")) or not len(label):
        return *one, []
    codes = column.codes[reader.wanted]
    used = np.unique(codes)
    if not all(column.texts[each] for each in used):
        why = "some of its cells are empty"
    elif len(np.unique(codes * (int(label.max()) + 1) + label)) > MOST_NAMES["condition"]:
        why = f"it would make over {MOST_NAMES['condition']} conditions"
    elif np.ptp(snr_db) and not any(np.ptp(snr_db[codes == each]) for each in used):
        why = "each of its values goes with one SNR"
    else:
        return *reader.labels("noise"), []
    return *one, [f"The column “{column.heading}” is not taken to name the noises, because {why}."]


def _stated(reader: Reader, role: str, first: Numbers, condition: Numbers) -> list[str]:
    """Each condition's text in a column, which may be empty. `first` gives each condition's first row."""
    if not (column := reader.source.columns.get(role)):
        return [""] * len(first)
    texts, text = np.unique([" ".join(each.split()) for each in column.texts], return_inverse=True)
    own = text[column.codes[reader.wanted]]
    reader.complain(
        own != own[first][condition],
        f"`{column.heading}` differs from the earlier rows of this condition. To ignore that column, give "
        f"--column {role}=.",
    )
    return list(map(str, texts[own[first]]))


def _roles(found: list[Condition], chosen: set[str]) -> tuple[Roles, list[str]]:
    """The roles, and the baselines that had to be assumed. A `chosen` one overrules the table's own."""
    roles, assumed, references = {}, [], {each.reference for each in found}
    for noise in dict.fromkeys(each.noise for each in found):
        own = {each.name: each for each in found if each.noise == noise}
        is_distinct = len({each.processing for each in own.values()}) == len(own)
        asked = [name for name, each in own.items() if each.processing in chosen]
        stated = [name for name, each in own.items() if name in references and not each.reference]
        unprocessed = [name for name, each in own.items() if each.processing.casefold() == UNPROCESSED]
        baseline, *_ = *asked, *stated, *unprocessed, *own
        if len(own) > 1 and not (asked or stated or unprocessed):
            assumed.append(baseline)
        for name, each in own.items():
            reference = each.reference if each.reference in own.keys() - {name} and not asked else baseline
            processing = each.processing if is_distinct else name
            roles[name] = Role(noise, processing, None if name == baseline else reference)
    return roles if any(each.reference for each in roles.values()) else {}, assumed
