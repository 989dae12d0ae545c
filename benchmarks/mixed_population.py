"""Simulated listeners with known SRTs in the paper's design, for the mixed model's tests and benchmarks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from gesilab.analysis.mixed.fit import Names
from gesilab.analysis.trials import TRIAL, Numbers, Rows


class Drawn(NamedTuple):
    """The arguments of `fit_model`, and the truth."""

    rows: Rows
    listener: Numbers
    names: Names
    srts_db: np.ndarray  # listeners × conditions
    offsets_db: np.ndarray  # by item

    @property
    def table(self) -> tuple[Rows, Numbers, Names]:
        return self.rows, self.listener, self.names


@dataclass(frozen=True)
class Population:
    """With `heavy_tails`, every random effect has a t distribution with 4 degrees of freedom.

    Each set of conditions in `alike`, such as those of one algorithm, shares an effect of the listener. In
    each set of `items_alike`, such as those of one noise, every item has a further offset with the same SD.
    """

    srts_db: tuple[float, ...] = (1, 4, 8, 2)
    snrs_db: tuple[float, ...] = (-3, 0, 3, 6, 9)
    words_per_cell: int = 20
    between_db: float = 2
    within_db: float | tuple[float, ...] = 1
    item_sd_db: float = 3
    trial_sd_db: float = 0
    spread_db: float | tuple[float, ...] = 3
    lapse: float | tuple[float, ...] = 0.02
    guess_rate: float = 0
    keywords: int = 1
    heavy_tails: bool = False
    alike: tuple[tuple[int, ...], ...] = ()
    alike_db: float = 1.5
    items_alike: tuple[tuple[int, ...], ...] = ()

    def draw(self, n_listeners: int, rng: np.random.Generator) -> Drawn:
        def effects(sd_db: ArrayLike, *shape: int) -> np.ndarray:
            return (rng.standard_t(4, shape) / 2**0.5 if self.heavy_tails else rng.normal(size=shape)) * sd_db

        n_conditions, n_cells = len(self.srts_db), len(self.srts_db) * len(self.snrs_db)
        n_items = n_cells * self.words_per_cell
        listener, item = np.divmod(np.arange(n_listeners * n_items), n_items)
        # A Latin square, in steps that keep a group smaller than the square balanced too.
        cell = item // self.words_per_cell + listener
        condition, snr = cell % n_conditions, cell // n_conditions % len(self.snrs_db)
        snr_db = np.take(self.snrs_db, snr)

        srts_db = self.srts_db + effects(self.between_db, n_listeners, 1)
        srts_db += effects(self.within_db, n_listeners, n_conditions)
        for conditions in self.alike:
            srts_db[:, conditions] += effects(self.alike_db, n_listeners, 1)
        offsets_db = effects(self.item_sd_db, n_items)
        offsets_db -= offsets_db.mean()
        above_db = (
            snr_db - srts_db[listener, condition] - offsets_db[item] - effects(self.trial_sd_db, len(item))
        )
        for conditions in self.items_alike:
            further_db = effects(self.item_sd_db, n_items)
            above_db -= np.isin(condition, conditions) * (further_db - further_db.mean())[item]
        span = 1 - self.guess_rate - np.broadcast_to(self.lapse, n_conditions)[condition]
        z = above_db / np.broadcast_to(self.spread_db, n_conditions)[condition]
        p = self.guess_rate + span * ndtr(z + ndtri((1 - self.guess_rate) / (2 * span)))

        rows = np.zeros(len(item), TRIAL)
        rows["item"], rows["condition"], rows["snr_db"] = item, condition, snr_db
        rows["n_correct"], rows["n_scored"] = rng.binomial(self.keywords, p), self.keywords
        rows["guess_rate"], rows["counted"] = self.guess_rate, True
        counts = {"L": n_listeners, "C": n_conditions, "W": n_items}
        names = Names(*([f"{letter}{number}" for number in range(n)] for letter, n in counts.items()))
        return Drawn(rows, listener, names, srts_db, offsets_db)
