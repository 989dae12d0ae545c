"""GESI's predicted SRT: the SNR at which a listener's mean index reaches the midpoint of the sigmoid.

The SNRs may differ from trial to trial. In each condition, all the sounds that anyone heard give the shape of
the index as a function of SNR. Each listener's curve is that shape at their own ρ, raised or lowered to the
mean index of the sounds that they heard.

A hearing loss also flattens the curve. A listener's own ears are measured only on the sounds that they heard,
which are too few to give a shape. But their index follows the normal ear's index of the same sound closely,
so a straight line between the two carries the normal ear's curve over to theirs.

An adaptive track's SRT is fitted without the allowances for its words, so they come off the prediction too.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gesilab.analysis.prediction.calibration import Calibration
from gesilab.analysis.prediction.rho import Floats, d_at
from gesilab.analysis.trials import Numbers, Rows, Trials
from gesilab.sound.levels import SPEECH_DB_SPL

FARTHEST_EXTRAPOLATION_DB = 10.0
_MOST_KNOTS = 12
_FEWEST_SOUNDS_PER_KNOT = 10
# The variance of the index between the sounds of one item, over its variance between items. It matters only
# where most items were heard at a single SNR.
_VARIANCE_RATIO = 0.1


class Status(IntEnum):
    """What became of one predicted SRT. Only the first two have a value."""

    within_the_snrs = 0
    extrapolated = 1
    far_below_the_snrs = 2
    far_above_the_snrs = 3
    index_falls_with_snr = 4
    too_few_snrs = 5
    no_prediction = 6  # the listener has no ρ, or a sound that they heard has no index
    uncalibrated = 7
    too_few_pips = 8

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").replace("snr", "SNR")


class PredictedSrts(NamedTuple):
    """Both arrays are shaped listeners × conditions. NaN marks an SRT that is not predicted."""

    srt_db: Floats
    status: NDArray[np.int8]  # values of `Status`


class SrtPair(NamedTuple):
    """One listener's two SRTs in one condition. The error is predicted minus observed."""

    observed_db: float | None
    predicted_db: float | None
    error_db: float | None
    status: Status


@dataclass(frozen=True)
class SrtErrors:
    """Predicted against observed SRTs, among the listeners who have both. The means are None if none has.

    Attributes:
        n_extrapolated: How many of those predictions lie outside the measured SNRs.
        mean_error_db: The mean of predicted minus observed.
    """

    n_compared: int
    n_extrapolated: int
    observed_db: float | None = None
    predicted_db: float | None = None
    mean_error_db: float | None = None
    rms_error_db: float | None = None


def predict_srts(trials: Trials, rho: Floats, calibration: Calibration) -> PredictedSrts:
    """Predict each listener's SRT in each condition.

    Args:
        trials: Only those that are `counted` are used.
        rho: For each row of `trials`, GESI's ρ. NaN gives that listener no prediction in that condition.
        calibration: GESI's sigmoid. Placeholders predict no SRT.
    """
    shape = int(trials.listener.max()) + 1, len(trials.conditions)
    if calibration.status == "uncalibrated" or calibration.midpoint is None:
        return PredictedSrts(np.full(shape, np.nan), np.full(shape, Status.uncalibrated, np.int8))
    return srts_at(trials, rho, np.full(shape[0], calibration.midpoint))


def srts_at(trials: Trials, rho: Floats, midpoints: Floats) -> PredictedSrts:
    """The SNRs at which each listener's index reaches their own midpoint, which is NaN if they have none."""
    shape = len(midpoints), len(trials.conditions)
    found = PredictedSrts(np.full(shape, np.nan), np.full(shape, Status.too_few_snrs, np.int8))
    for condition in range(shape[1]):
        chosen = np.flatnonzero(trials.rows["counted"] & (trials.rows["condition"] == condition))
        if len(np.unique(trials.rows["snr_db"][chosen])) > 1:
            listeners, snrs_db, d = index_curves(trials, chosen, rho[chosen])
            where = listeners, condition
            found.srt_db[where], found.status[where] = _crossings(snrs_db, d - midpoints[listeners, None])
            found.srt_db[where] -= mean_allowances_db(trials, chosen)
    found.status[np.isnan(midpoints)] = Status.uncalibrated
    return found


def srt_pairs(observed_db: Floats, predicted: PredictedSrts) -> list[list[SrtPair]]:
    """For each listener, a pair for each condition. `observed_db` is NaN where it is absent or censored."""
    values_db = np.stack([observed_db, predicted.srt_db, predicted.srt_db - observed_db], axis=-1)
    known = np.where(np.isnan(values_db), None, values_db.astype(object))  # type: ignore[call-overload]
    return [
        [SrtPair._make([*values, Status(status)]) for values, status in zip(*own, strict=True)]
        for own in zip(known.tolist(), predicted.status.tolist(), strict=True)
    ]


def errors_by_condition(observed_db: Floats, predicted: PredictedSrts) -> list[SrtErrors]:
    """The errors in each condition, and then those in all of them."""
    columns = zip(observed_db.T, predicted.srt_db.T, predicted.status.T, strict=True)
    each = [srt_errors(observed, PredictedSrts(srt_db, status)) for observed, srt_db, status in columns]
    return [*each, srt_errors(observed_db, predicted)]


def srt_errors(observed_db: Floats, predicted: PredictedSrts) -> SrtErrors:
    """Compare SRTs of any shape."""
    both = np.isfinite(observed_db + predicted.srt_db)
    if not both.any():
        return SrtErrors(0, 0)
    error_db = (predicted.srt_db - observed_db)[both]
    return SrtErrors(
        n_compared=int(both.sum()),
        n_extrapolated=int((predicted.status[both] == Status.extrapolated).sum()),
        observed_db=float(observed_db[both].mean()),
        predicted_db=float(predicted.srt_db[both].mean()),
        mean_error_db=float(error_db.mean()),
        rms_error_db=float(np.sqrt(np.mean(error_db**2))),
    )


def index_curves(trials: Trials, chosen: Numbers, rho: Floats) -> tuple[Numbers, Floats, Floats]:
    """For the chosen rows of one condition: their listeners, some SNRs, and each listener's d at those."""
    stimuli, first, sound = np.unique(trials.stimulus[chosen], return_index=True, return_inverse=True)
    sounds, series = trials.rows[chosen[first]], trials.gesi_series[stimuli]
    sounds["level_db_spl"][trials.with_own_ears[chosen[first]]] = SPEECH_DB_SPL  # that of their `series`
    listeners, listener, n_heard = np.unique(trials.listener[chosen], return_inverse=True, return_counts=True)
    measured = np.isfinite(series).all(axis=1)
    if len(np.unique(sounds["snr_db"][measured])) < 2:
        return listeners, np.array([0.0, 1.0]), np.full((len(listeners), 2), np.nan)
    knots_db = _knots(sounds["snr_db"][measured])
    weights = np.column_stack([np.interp(sounds["snr_db"], knots_db, each) for each in np.eye(len(knots_db))])
    at_knots = _shape(sounds[measured], weights[measured], series[measured])
    mean_of_own = csr_array((1 / n_heard[listener], (listener, sound)), (len(listeners), len(sounds)))
    offsets = mean_of_own @ (series - weights @ at_knots)
    own_rho = np.bincount(listener, rho) / n_heard
    curves = d_at(at_knots + offsets[:, None], own_rho[:, None])
    own = trials.with_own_ears[chosen]
    normal_d = d_at(series[sound[own]], rho[own])
    own_d = trials.own.gesi_d[np.searchsorted(trials.own.rows, chosen[own])]
    for each in np.unique(listener[own]):
        theirs = listener[own] == each
        curves[each] = _along_line(normal_d[theirs], own_d[theirs], curves[each])
    return listeners, knots_db, curves


def _along_line(x: Floats, y: Floats, at: Floats) -> Floats:
    """The least-squares line of y on x, at other values of x. NaN if a value is, or if x does not vary."""
    slope = np.cov(x, y)[0, 1] / x.var(ddof=1) if np.ptp(x) > 0 else np.nan
    return np.asarray(y.mean() + slope * (at - x.mean()))


def mean_allowances_db(trials: Trials, chosen: Numbers) -> Floats:
    """For each listener of `index_curves`, how much more SNR their items need than the average item."""
    _, listener, n_heard = np.unique(trials.listener[chosen], return_inverse=True, return_counts=True)
    return np.asarray(np.bincount(listener, trials.rows["allowance_db"][chosen]) / n_heard)


def _knots(snr_db: Floats) -> Floats:
    """The SNRs between which the curve is straight. They are all of them, if they are few and well filled."""
    count = int(np.clip(len(snr_db) // _FEWEST_SOUNDS_PER_KNOT, 2, _MOST_KNOTS))
    return np.unique(np.quantile(np.unique(snr_db), np.linspace(0, 1, count), method="nearest"))


def _shape(sounds: Rows, weights: Floats, series: Floats) -> Floats:
    """The index at each knot, as a series in ρ, by least squares with a random offset for each item.

    An adaptive procedure gives hard items higher SNRs, which would flatten a curve through all sounds. With
    the offsets, the shape comes from how each item's own index changes with the SNR.
    """
    _, item, n_sounds = np.unique(sounds[["item", "level_db_spl"]], return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(item, each) for each in weights.T])
    centred = weights - (sums / (n_sounds + _VARIANCE_RATIO)[:, None])[item]
    return np.asarray(np.linalg.solve(centred.T @ weights, centred.T @ series))


def _crossings(snrs_db: Floats, margin: Floats) -> PredictedSrts:
    """Where each row of `margin` first rises through 0. Its end segments go on as straight lines."""
    is_up = margin >= 0
    end = np.where(is_up.any(axis=1), np.maximum(is_up.argmax(axis=1), 1), len(snrs_db) - 1)
    before, after = (margin[np.arange(len(end)), knot] for knot in (end - 1, end))
    slope = (after - before) / (snrs_db[end] - snrs_db[end - 1])
    never = np.where(is_up[:, 0], -np.inf, np.inf)
    srt_db = np.where(slope > 0, snrs_db[end] - after / np.where(slope > 0, slope, 1), never)
    cases = {
        Status.no_prediction: np.isnan(margin).any(axis=1),
        Status.index_falls_with_snr: is_up[:, 0] & ~is_up[:, -1],
        Status.far_below_the_snrs: srt_db < snrs_db[0] - FARTHEST_EXTRAPOLATION_DB,
        Status.far_above_the_snrs: srt_db > snrs_db[-1] + FARTHEST_EXTRAPOLATION_DB,
        Status.extrapolated: (srt_db < snrs_db[0]) | (srt_db > snrs_db[-1]),
    }
    status = np.select(list(cases.values()), list(cases), Status.within_the_snrs).astype(np.int8)
    return PredictedSrts(np.where(status <= Status.extrapolated, srt_db, np.nan), status)
