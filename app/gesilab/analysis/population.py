"""A population of listeners with stated SRTs, which pilots and plans assume.

It is the mixed model, run forwards. A listener's SRT in a condition is the condition's own, plus a part that
the listener has in every condition, plus a part for this condition alone. Each item then needs more or less
SNR than the average one. All three parts are normally distributed. The keywords of a sentence, or the
places of a closed-set item, share one more such part, which is drawn anew in each trial.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from gesilab.analysis.dependence import correlation_from, dispersion
from gesilab.analysis.psychometric import LAPSE_RATE, proportion_correct
from gesilab.analysis.task import ONE_WORD, Task
from gesilab.errors import require_within


@dataclass(frozen=True)
class StatedPopulation:
    """The SRT of each condition, and how much listeners and items differ.

    Attributes:
        srts_db: By condition, the SNR at which the average listener is midway between guessing and all
            correct on the average item.
        between_db: The SD of listeners.
        within_db: The SD of one listener's conditions. A difference between two conditions varies √2 times
            as much from listener to listener.
        item_sd_db: The SD of the items' offsets.
        spread_db: The σ of the psychometric function for one item in one trial.
        seed: Decides which listeners and items a pilot draws.
        trial_sd_db: The SD of what the keywords or places of one trial share. Single words have none.
    """

    srts_db: Mapping[str, float]
    between_db: float = 2.0
    within_db: float = 1.0
    item_sd_db: float = 3.0
    spread_db: float = 3.0
    seed: int = 0
    trial_sd_db: float = 2.0

    def __post_init__(self) -> None:
        for condition, srt_db in self.srts_db.items():
            require_within(f"The SRT of {condition} in dB", srt_db, -30, 50)
        require_within("The SD between listeners in dB", self.between_db, 0, 10)
        require_within("The SD of a listener's conditions in dB", self.within_db, 0, 10)
        require_within("The SD of the words in dB", self.item_sd_db, 0, 10)
        require_within("The SD of the trials in dB", self.trial_sd_db, 0, 10)
        require_within("The spread in dB", self.spread_db, 0.5, 30)
        require_within("The seed", self.seed, 0, 2**31)

    def draw_srts_db(self, random: np.random.Generator, listeners: int) -> NDArray[np.float64]:
        """The true SRTs of new listeners, with a row for each listener and a column for each condition."""
        shared = random.normal(0, self.between_db, (listeners, 1))
        own = random.normal(0, self.within_db, (listeners, len(self.srts_db)))
        return np.asarray(shared + own + list(self.srts_db.values()))

    def draw_offsets_db(self, random: np.random.Generator, items: int) -> NDArray[np.float64]:
        """How much more SNR each item needs than the average one. The offsets average to zero."""
        offsets_db = random.normal(0, self.item_sd_db, items)
        return np.asarray(offsets_db - offsets_db.mean())

    @property
    def correlation(self) -> float:
        """Of the keywords or places of one trial, given the listener and the item."""
        return correlation_from(self.trial_sd_db**2, self.spread_db**2)

    def total_spread_db(self, task: Task) -> float:
        """The σ of one item's curve, averaged over trials."""
        return float(np.hypot(self.spread_db, self.trial_sd_db)) if task.n_scored > 1 else self.spread_db

    def chance_right(
        self, snr_db: ArrayLike, srt_db: ArrayLike, offset_db: ArrayLike, task: Task = ONE_WORD
    ) -> NDArray[np.float64]:
        """The probability that a listener with this SRT gets a word of an item with this offset right."""
        above_db = np.asarray(snr_db, float) - np.asarray(srt_db) - np.asarray(offset_db)
        return np.asarray(proportion_correct(above_db, 0, self.total_spread_db(task), task.guess_rate))

    def information(
        self, snr_db: ArrayLike, srt_db: ArrayLike, offset_db: ArrayLike, task: Task = ONE_WORD
    ) -> NDArray[np.float64]:
        """What one such trial tells of the SRT: its Fisher information, per dB²."""
        span = 1 - task.guess_rate - LAPSE_RATE
        chance = np.maximum(self.chance_right(snr_db, srt_db, offset_db, task), task.guess_rate + 1e-12)
        heard, variance = (chance - task.guess_rate) / span, chance * (1 - chance)
        slope = span * np.exp(-(ndtri(heard) ** 2) / 2) / np.sqrt(2 * np.pi) / self.total_spread_db(task)
        # The covariance of two words is a quarter of the correlation at the SRT, and falls with the slope.
        covariance = self.correlation / 4 * 2 * np.pi * (slope * self.total_spread_db(task)) ** 2
        return np.asarray(
            task.n_scored * slope**2 / variance / dispersion(task.n_scored, covariance / variance)
        )
