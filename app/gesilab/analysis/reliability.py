"""Split-half reliability: how well two halves of the trials agree on which listeners do better.

The halves are compared by SRT and not by word correct, which an adaptive procedure holds near 50% for
everyone. Each half's SRT rests on its own answers alone, with the same prior for all listeners, because a
prior that followed the SNRs that a listener was given would make the two halves agree by itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from gesilab.analysis.dependence import correlation_from, dispersion
from gesilab.analysis.mixed.fit import Names
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.prediction.evaluation import correlation
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.trials import Numbers, Rows

FEWEST_LISTENERS = 5
FEWEST_TRIALS_PER_HALF = 4

_NARROWEST_PRIOR_DB = 2.0
_MOST_STEPS = 40
_TOLERANCE_DB = 0.01


@dataclass(frozen=True)
class SplitHalf:
    """The reliability of a listener's SRT over all conditions, or the reason why there is none.

    Attributes:
        correlation: Pearson's, between the SRTs from the odd and from the even trials.
        reliability: That of all trials together, by the Spearman–Brown formula, and at least 0.
        interval: Its 95% interval, from Fisher's transformation of the correlation.
        reason: A clause in lower case.
    """

    n_listeners: int = 0
    correlation: float | None = None
    reliability: float | None = None
    interval: tuple[float, float] | None = None
    reason: str | None = None


def split_half(rows: Rows, listener: Numbers, names: Names, model: ModelFit) -> SplitHalf:
    """Correlate the listeners' SRTs from their odd and their even trials of each condition.

    Args:
        rows, listener, names: As for `fit_model`. The SNRs may be fixed or adaptive.
        model: What `fit_model` found in them. It gives each condition's curve and each item's difficulty.
    """
    if model.reason:
        return SplitHalf(reason="the mixed model could not be fitted")
    threshold_db, spread_db, lapse = _curves(rows, names, model)
    used = rows["counted"] & np.isfinite(threshold_db) & ~np.isin(names.listeners, model.left_out)[listener]
    rows, listener = rows[used], listener[used]
    half = 2 * listener + _is_odd(listener * len(names.conditions) + rows["condition"])
    n_trials = np.bincount(half, minlength=2 * len(names.listeners)).reshape(-1, 2)
    enough = np.flatnonzero(n_trials.min(axis=1) >= FEWEST_TRIALS_PER_HALF)
    if (count := len(enough)) < FEWEST_LISTENERS:
        needed = f"{FEWEST_LISTENERS} listeners with {2 * FEWEST_TRIALS_PER_HALF} trials each"
        return SplitHalf(count, reason=f"it takes {needed}, in conditions that have an SRT")
    shifts_db = _shifts_db(rows, half, threshold_db[used], spread_db[used], lapse[used], model)
    if (r := correlation(shifts_db[2 * enough], shifts_db[2 * enough + 1])) is None:
        return SplitHalf(count, reason="the listeners do not differ")
    z, reach = np.arctanh(np.clip(r, -0.999999, 0.999999)), ndtri(0.975) / np.sqrt(count - 3)
    low, high = (_of_the_whole(float(np.tanh(end))) for end in (z - reach, z + reach))
    return SplitHalf(count, r, _of_the_whole(r), (low, high))


def _of_the_whole(r: float) -> float:
    return 2 * r / (1 + r) if r > 0 else 0.0


def _curves(rows: Rows, names: Names, model: ModelFit) -> tuple[Floats, Floats, Floats]:
    """For each row, the average listener's SRT for that item (NaN if there is none), σ and the lapse rate."""
    fits = {
        each.condition: (each.srt.value_db, each.spread_db, model.lapse_in(each)) for each in model.conditions
    }
    by_condition = np.array([fits.get(name, (None, None, None)) for name in names.conditions], np.float64)
    srt_db, spread_db, lapse = by_condition[rows["condition"]].T
    offsets = {each.item: each.offset_db for each in model.items}
    offset_db = np.array([offsets.get(name, 0.0) for name in names.items])[rows["item"]]
    return srt_db + offset_db, np.hypot(spread_db, model.sds_db.get("trial", 0.0)), lapse


def _is_odd(group: Numbers) -> Numbers:
    """0 and 1 in turn along the rows of each group."""
    turn = np.empty_like(group)
    turn[np.argsort(group, kind="stable")] = np.arange(len(group)) % 2
    return turn


def _shifts_db(
    rows: Rows, half: Numbers, threshold_db: Floats, spread_db: Floats, lapse: Floats, model: ModelFit
) -> Floats:
    """By how much each half's SRT lies above the average listener's: its posterior's peak."""
    guess_rate, n_scored = rows["guess_rate"].astype(np.float64), rows["n_scored"]
    shared = model.sds_db.get("trial", 0.0) ** 2
    worth = 1 / dispersion(n_scored, correlation_from(shared, float(np.mean(spread_db**2)) - shared))
    height = 1 - guess_rate - lapse
    average_z = (rows["snr_db"] - threshold_db) / spread_db + ndtri((1 - guess_rate) / 2 / height)
    between_db = np.hypot(model.sds_db.get("listener", 0.0), model.sds_db.get("listener_by_condition", 0.0))
    precision = max(between_db, _NARROWEST_PRIOR_DB) ** -2
    shifts_db = np.zeros(half.max() + 1)
    for _ in range(_MOST_STEPS):  # of Fisher scoring
        z = average_z - shifts_db[half] / spread_db
        right = np.clip(guess_rate + height * ndtr(z), 1e-12, 1 - 1e-12)
        slope = height * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / spread_db
        weight = worth * slope / (right * (1 - right))
        score = np.bincount(half, weight * (n_scored * right - rows["n_correct"])) - precision * shifts_db
        step_db = score / (np.bincount(half, weight * slope * n_scored) + precision)
        shifts_db += np.clip(step_db, -spread_db.min(), spread_db.min())
        if np.abs(step_db).max() < _TOLERANCE_DB:
            break
    return shifts_db
