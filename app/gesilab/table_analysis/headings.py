"""Finding which column of a table of trials plays which role, by the headings."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gesilab.design.words.columns import heading
from gesilab.design.words.sheets import tidy
from gesilab.errors import Problems, Refusal
from gesilab.report.wording import listed

# The headings of each role. Of several that a table has, the first counts.
HEADINGS = {
    "listener": ("listener", "participant", "subject"),
    "item": ("item", "word", "sentence"),
    "condition": ("condition",),
    "noise": ("noise", "masker"),
    "processing": ("processing",),
    "reference_condition": ("reference_condition",),
    "snr_db": ("snr_db", "snr"),
    "correct": ("correct",),
    "n_correct": ("n_correct",),
    "n_scored": ("n_scored", "n_trials"),
    "talker": ("talker", "speaker"),
    "guess_rate": ("guess_rate",),
    "rho": ("rho", "ρ"),
    "reference": ("reference",),
    "test": ("test",),
    "included": ("included",),
    "counted": ("counted",),
    "allowance_db": ("allowance_db",),
    "cohort": ("cohort",),
    "condition_order": ("condition_order",),
}
_SOUND_ROLES = {"reference", "test"}
_WITH_NOISES = {"processing", "reference_condition"}

Mapped = Mapping[str, str | None]  # by role, the user's own heading, or None to read no column in that role


class Layout(NamedTuple):
    """The numbers of the columns that are read: by role, and by the name under which one selects rows."""

    header: Sequence[str]
    by_role: dict[str, int]
    selecting: dict[str, int]

    @property
    def used(self) -> set[int]:
        return {*self.by_role.values(), *self.selecting.values()}


def checked_mapping(mapped: Mapped) -> dict[str, str | None]:
    if unknown := [role for role in mapped if role not in HEADINGS]:
        raise Refusal(
            f"“{unknown[0]}” is not a column that is read. Give one of these names, and then your own "
            f"heading for it: {', '.join(HEADINGS)}."
        )
    return {role: tidy(own) or None for role, own in mapped.items()}


def candidates(header: Sequence[str], mapped: Mapped) -> dict[str, list[int]]:
    """For each role that a row has a heading for, the columns with that heading."""
    folded = [heading(cell) for cell in header]
    found = {role: _named(header, own) for role, own in mapped.items() if own}
    taken = {at for columns in found.values() for at in columns}
    for role, names in HEADINGS.items():
        if role not in mapped:
            barred = () if role in _SOUND_ROLES else taken  # a file's name may also label an item
            free = (
                [at for at, each in enumerate(folded) if each == name and at not in barred]
                for name in map(heading, names)
            )
            found[role] = next(filter(None, free), [])
    return {role: columns for role, columns in found.items() if columns}


def layout(name: str, header: Sequence[str], mapped: Mapped, selecting: Collection[str]) -> Layout:
    """Which columns are read. A table that lacks one that is needed is refused."""
    found = candidates(header, mapped)
    selectors = {own: _named(header, own) or found.get(own, []) for own in selecting}
    lacking = [own for role, own in mapped.items() if own and role not in found]
    lacking += [own for own, columns in selectors.items() if not columns]
    problems = [f"There is no column “{own}”." for own in lacking]
    if "n_correct" in found and not mapped.get("correct"):
        found.pop("correct", None)
    elif mapped.get("correct"):
        found = {role: at for role, at in found.items() if role not in ("n_correct", "n_scored")}
    if "noise" not in found:
        found = {role: at for role, at in found.items() if role not in _WITH_NOISES}
    elif "condition" not in found and "processing" in found:
        found["condition"] = found.pop("processing")
    if not found.keys() >= _SOUND_ROLES:  # alone, either heading is likely to mean something else
        if mapped.get("reference") or mapped.get("test"):
            problems.append("Measuring sounds takes both of the columns `reference` and `test`.")
        found = {role: at for role, at in found.items() if role not in (*_SOUND_ROLES, "rho")}
    elif "item" not in found and "item" not in mapped:
        found["item"] = found["reference"]
    problems += [
        f"Several columns could be `{role}`: {listed([f'“{header[at]}”' for at in columns])}. Keep one."
        for role, columns in (selectors | found).items()
        if len(columns) > 1
    ]
    problems += _missing(set(found))
    if problems:
        advice = (
            f"Its columns are {', '.join(filter(None, header[:40])) or 'missing'}. To read one under another "
            'name, give --column listener=ID, or in Python columns={"listener": "ID"}.'
        )
        raise Problems([f"{name} cannot be analysed.", *problems, advice])
    return Layout(header, *({key: at for key, (at,) in each.items()} for each in (found, selectors)))


def _named(header: Sequence[str], name: str) -> list[int]:
    """The columns with exactly this heading, or else those that differ only in case and punctuation."""
    exact = [at for at, cell in enumerate(header) if cell == name]
    return exact or [at for at, cell in enumerate(header) if heading(name) and heading(cell) == heading(name)]


def _missing(roles: set[str]) -> list[str]:
    problems = []
    if "listener" not in roles:
        problems.append("It needs a column `listener`.")
    scores = roles & {"correct", "n_correct", "n_scored"}
    if scores == {"correct", "n_scored"}:
        problems.append(
            "It has a column of how many answers were scored, but `correct` is for a single answer. "
            "Read it as a count with --column n_correct=correct, or ignore the other with --column n_scored=."
        )
    elif scores not in ({"correct"}, {"n_correct", "n_scored"}):
        problems.append("It needs either a column `correct`, or the two columns `n_correct` and `n_scored`.")
    if not roles & {"snr_db", "test"}:
        problems.append("It needs a column `snr_db`, or sound files in the columns `reference` and `test`.")
    return problems
