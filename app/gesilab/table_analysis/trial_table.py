"""From a table's text to the trials that are analysed."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gesilab.analysis.crossing import Roles
from gesilab.analysis.mixed.fit import Names
from gesilab.analysis.own_snrs import has_own_snrs
from gesilab.analysis.prediction.held_out import Folds
from gesilab.analysis.psychometric import Floats
from gesilab.analysis.trials import TRIAL, Numbers, Rows
from gesilab.errors import Refusal
from gesilab.table_analysis import noises, values
from gesilab.table_analysis.audiograms import Audiograms, matched
from gesilab.table_analysis.options import Options
from gesilab.table_analysis.reader import Reader
from gesilab.table_analysis.sources import Source

_FEWEST_TO_TELL_COPIES = 20  # right answers, and wrong ones: with fewer, a retest may agree by chance


class Sound(NamedTuple):
    """Everything that decides the measures of what was heard in a trial, besides ρ."""

    reference: Path
    test: Path


@dataclass(frozen=True, eq=False)
class TrialTable:
    """The trials that count. Without a column of SNRs, every SNR in `rows` is 0.

    Attributes:
        listener: For each row, the number of its listener.
        sounds: The distinct pairs of files, if the table names any.
        sound: For each row, the number of its sound.
        rho: Each row's ρ, if the table gives it.
        n_set_aside: How many rows are not `included` or not `counted`.
        fit_conditions: Those that were chosen for the sigmoids to be fitted on, if any.
        notes: What was assumed about the noises.
    """

    source: Source
    rows: Rows
    listener: Numbers
    names: Names
    sounds: list[Sound]
    sound: Numbers
    rho: Floats | None
    n_set_aside: int
    simulated: bool
    roles: Roles
    fit_conditions: list[str]
    audiograms: Audiograms
    notes: list[str]

    def has(self, role: str) -> bool:
        return role in self.source.columns

    @cached_property
    def adaptive(self) -> bool:
        return self.has("allowance_db") or has_own_snrs(self.rows, self.listener)

    @property
    def shares_snrs(self) -> bool:
        """Whether there are several SNRs, at which scores can be pooled."""
        return bool(np.ptp(self.rows["snr_db"])) and not self.adaptive

    @cached_property
    def folds(self) -> Folds:
        """The listeners with an audiogram, who are held out in turn."""
        return Folds(self.audiograms.average_loss_db(len(self.names.listeners)))

    def who(self, listener: int, condition: int) -> tuple[str, str]:
        return self.names.listeners[listener], self.names.conditions[condition]

    def entered_twice(self) -> list[str]:
        """The listeners whose trials all have a copy, as when a file was joined in twice."""
        by_listener = self.rows[np.argsort(self.listener, kind="stable")]
        own_rows = np.split(by_listener, np.cumsum(np.bincount(self.listener))[:-1])
        return [name for name, rows in zip(self.names.listeners, own_rows, strict=True) if _is_doubled(rows)]

    @cached_property
    def file_names(self) -> list[list[str]]:
        """For each sound, the paths of its two files: from the table's folder, if they lie within that."""
        folder = self.source.folder.resolve()
        return [
            [(path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix() for path in sound]
            for sound in self.sounds
        ]


def trial_table(source: Source, options: Options) -> TrialTable:
    """A table with any problem is refused."""
    if options.guess_rate is not None and "guess_rate" in source.columns:
        raise Refusal(f"{source.name} has a column of guess rates, so no other guess rate can be given.")
    reader = Reader(source)
    for name, allowed in options.where.items():
        reader.select(name, allowed)
    n_rows = int(reader.wanted.sum())
    for role in ("included", "counted"):
        reader.keep(reader.numbers(role, values.truth, default=1) == 1)

    rows = np.zeros(int(reader.wanted.sum()), TRIAL)
    listeners, listener = reader.labels("listener")
    (items, item), (_, talker) = reader.labels("item"), reader.labels("talker")
    rows["snr_db"] = reader.numbers("snr_db", values.snr_db)
    rows["guess_rate"] = reader.numbers("guess_rate", values.guess_rate, default=options.guess_rate or 0)
    n_correct, n_scored = _scores(reader)
    rho = reader.numbers("rho", values.rho) if "rho" in source.columns else None
    allowance_db = reader.numbers("allowance_db", values.allowance_db)
    conditions = noises.conditions(reader, rows["snr_db"], options.baseline)
    sounds, sound = _sounds(reader, source.folder)
    simulated = _is_simulated(reader)
    reader.raise_problems()
    if not len(rows):
        raise Refusal(
            f"{source.name} has no trials {'that are included and counted' if n_rows else 'to analyse'}."
        )

    if options.baseline:
        conditions.called(options.baseline, source.name)  # which refuses an unknown one
    fitted = [each for name in options.fit_conditions for each in conditions.called(name, source.name)]
    rows["item"], rows["condition"], rows["talker"] = item, conditions.of_row, talker
    rows["n_correct"], rows["n_scored"], rows["counted"] = n_correct, n_scored, True
    rows["allowance_db"] = allowance_db
    return TrialTable(
        source,
        rows,
        listener,
        Names(listeners, conditions.names, items),
        sounds,
        sound,
        rho,
        n_set_aside=n_rows - len(rows),
        simulated=simulated,
        roles=conditions.roles,
        fit_conditions=list(dict.fromkeys(fitted)),
        audiograms=matched(options.audiograms, listeners, options.encoding),
        notes=conditions.notes,
    )


def _is_doubled(rows: Rows) -> bool:
    """Whether the second half repeats the first, or every second row repeats the one before."""
    right, scored, half = int(rows["n_correct"].sum()), int(rows["n_scored"].sum()), len(rows) // 2
    return min(right, scored - right) >= _FEWEST_TO_TELL_COPIES and (
        np.array_equal(rows[:half], rows[half:]) or np.array_equal(rows[::2], rows[1::2])
    )


def _scores(reader: Reader) -> tuple[Floats, Floats]:
    if "correct" in reader.source.columns:
        n_correct = reader.numbers("correct", values.truth)
        return n_correct, np.ones_like(n_correct)
    n_correct, n_scored = (reader.numbers(role, values.count) for role in ("n_correct", "n_scored"))
    reader.complain(n_scored == 0, "no answer is scored.")
    reader.complain((n_correct > n_scored) & (n_scored > 0), "more answers are right than are scored.")
    return n_correct, n_scored


def _sounds(reader: Reader, folder: Path) -> tuple[list[Sound], Numbers]:
    """The distinct pairs of files, and each row's index into them."""

    def file(text: str) -> Path:
        path = folder / text.replace("\\", "/")  # a table that was written on Windows has backslashes
        if not os.path.isfile(path):  # noqa: PTH113, as Path.is_file raises an error for too long a name
            raise ValueError(f"there is no such file in {folder.resolve()}")
        return path.resolve()

    (references, reference), (tests, test) = (reader.parsed(role, file, folder) for role in Sound._fields)
    if "test" not in reader.source.columns:
        return [], test
    pairs, pair = np.unique(reference * len(tests) + test, return_inverse=True)
    named = [Sound(references[each // len(tests)], tests[each % len(tests)]) for each in pairs]
    distinct = sorted(set(named))  # as one path has many spellings
    number_of = {sound: number for number, sound in enumerate(distinct)}
    return distinct, np.array([number_of[sound] for sound in named], np.intp)[pair]


def _is_simulated(reader: Reader) -> bool:
    """Whether a study's export holds simulated listeners. Any other cohort is the user's own business."""
    if "cohort" not in reader.source.columns:
        return False
    _, texts, codes = reader.source.columns["cohort"]
    simulated = np.array([text == "simulated" for text in texts], bool)[codes[reader.wanted]]
    if not simulated.all():
        reader.complain(
            simulated,
            "a simulated listener is among real ones. Choose one cohort, as in --where cohort=real.",
        )
    return bool(simulated.any())
