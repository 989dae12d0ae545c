"""The trials that one fit uses, as columns, with their listeners, conditions and items numbered afresh."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gesilab.analysis.psychometric import Floats
from gesilab.analysis.trials import Numbers, Rows

Mask = NDArray[np.bool_]

_LUCK_SES = 1.645  # one guesser in twenty is luckier than this


class Factor(NamedTuple):
    """A column of labels, such as the listeners. Only those that occur are its levels."""

    levels: Numbers  # each level's number in the table of trials
    level: Numbers  # for each trial, an index into `levels`

    @property
    def size(self) -> int:
        return len(self.levels)

    def sums(self, values: Floats) -> Floats:
        """For each level, the sum of its trials' values."""
        return np.asarray(np.bincount(self.level, values, self.size), np.float64)

    def means(self, values: Floats) -> Floats:
        return self.sums(values) / np.bincount(self.level)


def factor(labels: Numbers) -> Factor:
    return Factor(*np.unique(labels, return_inverse=True))


@dataclass(frozen=True, eq=False)
class Answers:
    listener: Factor
    condition: Factor
    item: Factor
    talker: Factor
    snr_db: Floats
    n_correct: Floats
    n_scored: Floats
    guess_rate: Floats

    @classmethod
    def of(cls, rows: Rows, listener: Numbers) -> Self:
        labels = listener, rows["condition"], rows["item"], rows["talker"]
        numbers = (
            rows[name].astype(np.float64) for name in ("snr_db", "n_correct", "n_scored", "guess_rate")
        )
        return cls(*map(factor, labels), *numbers)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.snr_db)

    @cached_property
    def cell(self) -> Factor:
        """Each listener in each condition that they heard. A level is listener × conditions + condition."""
        return factor(self.listener.level * self.condition.size + self.condition.level)

    @cached_property
    def centre_db(self) -> Floats:
        """Each condition's mean SNR."""
        return self.condition.means(self.snr_db)

    @cached_property
    def centred_snr_db(self) -> Floats:
        return self.snr_db - self.centre_db[self.condition.level]

    def share_heard(self, by: Factor) -> Floats:
        """For each level, the share of answers that were right and not by guessing, from 0 to 1."""
        by_chance = self.n_scored * self.guess_rate
        return np.clip(by.sums(self.n_correct - by_chance) / by.sums(self.n_scored - by_chance), 0, 1)

    def at_chance(self, by: Factor) -> Mask:
        """For each level, whether guessing explains its score. If nothing can be guessed, none is right."""
        by_chance = self.n_scored * self.guess_rate
        luck = _LUCK_SES * np.sqrt(by.sums(by_chance * (1 - self.guess_rate)))
        return by.sums(self.n_correct - by_chance) <= luck

    def rises_by(self, standard_errors: float, *, together: bool = False) -> Mask:
        """Whether scores rise with the SNR so clearly, with no model: in each condition, or `together`."""
        by = self.condition
        share = by.sums(self.n_correct) / by.sums(self.n_scored)
        products = self.centred_snr_db * (self.n_correct - self.n_scored * share[by.level])
        if together:
            by = factor(np.zeros_like(by.level))
        return by.sums(products) > standard_errors * np.sqrt(by.sums(products**2))

    def varies_within_a_condition(self, by: Factor) -> bool:
        """Whether some condition has several levels. If none has, their effects cannot be told from its."""
        return len(np.unique(by.level * self.condition.size + self.condition.level)) > self.condition.size
