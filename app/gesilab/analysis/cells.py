"""The results of a group of listeners, as arrays with one entry for each cell.

A cell is one listener in one condition at one SNR, so most arrays are shaped listeners × conditions × SNRs.
The SNRs are those of all conditions together, so a condition with SNRs of its own has cells that are not
`presented`. NaN marks a missing value.
"""

import io
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from gesilab.analysis.prediction.rho import Floats

Mask = NDArray[np.bool_]
Setting = Literal["all", "laboratory", "remote"]

_BY_METRIC = ("features", "predicted_pct", "fitted", "extrapolated")
_OF_THE_STUDY = ("conditions", "snrs_db", "presented")


@dataclass(frozen=True, eq=False)
class CellCounts:
    """The answers in each cell, which is all that a sigmoid is fitted on and judged by.

    Attributes:
        guess_rate: The share of the answers that guessing alone would get right.
        dispersion: How many times more the number right varies than a binomial count (see `dependence`).
    """

    n_correct: NDArray[Any]  # whole numbers, unless lucky guesses have been taken off
    n_trials: NDArray[np.intp]
    guess_rate: Floats
    dispersion: Floats

    def __len__(self) -> int:
        return len(self.n_trials)

    @property
    def observed_pct(self) -> Floats:
        """The percentage of words right in each cell."""
        return np.asarray(100 * self.n_correct / np.where(self.n_trials, self.n_trials, np.nan))

    @property
    def heard_pct(self) -> Floats:
        """The same with lucky guesses taken off, which is what a sigmoid is fitted to."""
        return (self.observed_pct - 100 * self.guess_rate) / (1 - self.guess_rate)

    def with_guesses(self, heard_pct: Floats) -> Floats:
        """The percentage right in each cell, if this percentage is heard and the rest is guessed."""
        return 100 * self.guess_rate + (1 - self.guess_rate) * heard_pct

    @property
    def pooled_pct(self) -> Floats:
        """The percentage right in each condition at each SNR, with all listeners' words pooled."""
        n_trials = self.n_trials.sum(axis=0)
        return np.asarray(100 * self.n_correct.sum(axis=0) / np.where(n_trials, n_trials, np.nan))

    def pooled_prediction_pct(self, predicted_pct: Floats) -> Floats:
        """The group's prediction: the listeners' predictions, weighted by their words as in `pooled_pct`."""
        weights = np.where(np.isnan(predicted_pct), 0, self.n_trials)
        total = weights.sum(axis=0)
        return np.asarray(np.nansum(predicted_pct * weights, axis=0) / np.where(total, total, np.nan))


@dataclass(frozen=True, eq=False)
class Cells(CellCounts):
    """Listeners come in the order that they finished.

    Attributes:
        presented: Conditions × SNRs: those that anyone heard.
        srt_db: Listeners × conditions, with the bound in place of a censored SRT.
        censored: Listeners × conditions: −1 below the range, 1 above it, else 0.
        curves: Listeners × conditions × the `curve_parameters` of that fit.
        too_few_pips: The cells that no metric predicts, as too few pips were heard to give a ρ.
        predicted_srt_db, predicted_srt_status: Listeners × conditions, as in `prediction.srt.PredictedSrts`.
        average_loss_db: Each listener's average hearing loss in the better ear, if they have an audiogram.
        unmeasured_loss: The listeners who report hearing difficulty and have no audiogram.
        features: By metric, its mean over the words of each cell, with one more axis for its features.
        fitted: By metric, the cells that its sigmoid was fitted on.
        extrapolated: By metric, the cells outside the range of the features that it was fitted on.
    """

    conditions: NDArray[np.str_]
    snrs_db: Floats
    presented: Mask
    pseudonyms: NDArray[np.str_]
    settings: NDArray[np.str_]
    included: Mask
    pip_mean: Floats
    rho: Floats
    srt_db: Floats
    censored: NDArray[np.int8]
    curves: Floats
    too_few_pips: Mask
    predicted_srt_db: Floats
    predicted_srt_status: NDArray[np.int8]
    average_loss_db: Floats = field(default_factory=lambda: np.zeros(0))
    unmeasured_loss: Mask = field(default_factory=lambda: np.zeros(0, bool))
    features: dict[str, Floats] = field(default_factory=dict)
    predicted_pct: dict[str, Floats] = field(default_factory=dict)
    fitted: dict[str, Mask] = field(default_factory=dict)
    extrapolated: dict[str, Mask] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not len(self.average_loss_db):  # nobody has an audiogram
            vars(self)["average_loss_db"] = np.full(len(self), np.nan)
        if not len(self.unmeasured_loss):
            vars(self)["unmeasured_loss"] = np.zeros(len(self), bool)

    @property
    def has_audiogram(self) -> Mask:
        """Which listeners are predicted with their own ears."""
        return np.asarray(np.isfinite(self.average_loss_db))

    def counted(self, setting: Setting = "all") -> Mask:
        """Which listeners count in the results of a setting, because they are in it and are not excluded."""
        return np.asarray(self.included & ((self.settings == setting) | (setting == "all")))

    def of(self, listeners: Mask) -> Self:
        """The cells of the chosen listeners only."""
        chosen: dict[str, Any] = {
            name: {key: each[listeners] for key, each in value.items()}
            if name in _BY_METRIC
            else value[listeners]
            for name, value in vars(self).items()
            if name not in _OF_THE_STUDY
        }
        return replace(self, **chosen)

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {name: value for name, value in vars(self).items() if name not in _BY_METRIC}
        for name in _BY_METRIC:
            arrays |= {f"{name}.{metric}": value for metric, value in getattr(self, name).items()}
        file = io.BytesIO()
        np.savez(file, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        fields: dict[str, Any] = {name: {} for name in _BY_METRIC}
        for key, value in np.load(io.BytesIO(data)).items():
            name, _, metric = key.partition(".")
            (fields[name] if metric else fields)[metric or name] = value
        return cls(**fields)
