"""SRTs against hearing loss, and whether GESI predicts them better than the average loss alone does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from gesilab.analysis.group_srt import FEWEST_LISTENERS
from gesilab.analysis.prediction.held_out import Folds, as_bounds, misses_db
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.prediction.snr_range import SnrRange
from gesilab.analysis.prediction.srt import PredictedSrts, Status
from gesilab.analysis.psychometric import INTERVAL_QUANTILES

Predictor = Literal["gesi", "line", "mean"]
PREDICTORS: tuple[Predictor, ...] = get_args(Predictor)
_N_FITTED = {"gesi": 0, "line": 2, "mean": 1}
Interval = tuple[float, float]
CENSORED = {"below range": -1, "above range": 1}  # by the reason of an `SrtFit`


class Observed(NamedTuple):
    """Everyone's SRTs, as listeners × conditions.

    Attributes:
        srt_db: With the bound in place of a censored SRT, and NaN where there is neither.
        censored: −1 below the range, 1 above it, else 0.
        heard: Whether the listener had trials in that condition.
    """

    listeners: Sequence[str]
    conditions: Sequence[str]
    srt_db: Floats
    censored: NDArray[np.int8]
    heard: NDArray[np.bool_]
    snrs: SnrRange


@dataclass(frozen=True)
class HeldOutSrt:
    """One listener's SRT in one condition, as in `Observed`, and what each predictor makes of it.

    Attributes:
        snrs_db: The condition's lowest and highest SNR. Only the errors are taken within them.
    """

    listener: str
    condition: str
    loss_db: float
    srt_db: float | None
    censored: int
    predicted_db: dict[Predictor, float | None]
    gesi_status: Status
    snrs_db: Interval

    @property
    def is_a_bound(self) -> bool:
        """Whether the observed SRT is censored, or lies beyond the tested SNRs."""
        lowest_db, highest_db = self.snrs_db
        return self.srt_db is not None and (bool(self.censored) or not lowest_db <= self.srt_db <= highest_db)


@dataclass(frozen=True)
class PredictorError:
    """A predictor's error. The 95% intervals are over listeners, and None if they are too few.

    Attributes:
        mean_db: The mean of predicted minus observed.
        gesi_gain_db: This RMS error minus GESI's, so that a positive value favours GESI.
    """

    mean_db: float
    rms_db: float
    ci_db: Interval | None
    gesi_gain_db: float | None
    gain_ci_db: Interval | None


@dataclass(frozen=True)
class Contest:
    """The errors of the predictors that can be made, on the SRTs that all of them predict.

    Attributes:
        condition: None for all conditions together.
    """

    condition: str | None
    n_listeners: int
    n_srts: int
    errors: dict[Predictor, PredictorError]


@dataclass(frozen=True)
class HearingLoss:
    """The results of the included listeners who have an audiogram.

    Attributes:
        contests: One for each condition, and then one for all.
    """

    n_listeners: int
    srts: list[HeldOutSrt]
    contests: list[Contest]

    @property
    def overall(self) -> Contest:
        return self.contests[-1]


def against_hearing_loss(observed: Observed, folds: Folds, gesi: PredictedSrts) -> HearingLoss:
    """`gesi` holds SRTs that were predicted with the same listeners held out as in `folds`."""
    snrs = observed.snrs
    bounds = as_bounds(observed.srt_db, observed.censored, snrs)
    predicted_db = np.stack([gesi.srt_db, *folds.lines_and_means(*bounds)])
    srts = [
        HeldOutSrt(
            observed.listeners[who],
            condition,
            float(folds.loss_db[who]),
            _known(observed.srt_db[who, at]),
            int(observed.censored[who, at]),
            dict(zip(PREDICTORS, map(_known, predicted_db[:, who, at]), strict=True)),
            Status(gesi.status[who, at]),
            (float(snrs.lowest_db[at]), float(snrs.highest_db[at])),
        )
        for who in folds.listeners.tolist()
        for at, condition in enumerate(observed.conditions)
        if observed.heard[who, at]
    ]
    # Where every SRT is at one edge, all predictors are right, and rounding errors must not pick a winner.
    error_db = np.moveaxis(misses_db(snrs.clip(predicted_db), *bounds).round(9), 0, -1)[folds.listeners]
    contests = [contest(name, error_db[:, [at]]) for at, name in enumerate(observed.conditions)]
    return HearingLoss(len(folds.listeners), srts, [*contests, contest(None, error_db)])


def contest(condition: str | None, error_db: Floats) -> Contest:
    """From the errors, as listeners × conditions × `PREDICTORS`, with NaN where there is none."""
    made = np.asarray(np.isfinite(error_db).any(axis=(0, 1)))
    shared = np.asarray(np.isfinite(error_db[..., made]).all(axis=-1) & made.any())
    if not shared.any():
        return Contest(condition, 0, 0, {})
    who = shared.any(axis=1)
    error_db, counts = np.where(shared[..., None], error_db, 0)[who], shared[who].sum(axis=1)
    squares = np.square(error_db).sum(axis=1)
    rms_db = np.sqrt(squares.sum(axis=0) / counts.sum())

    def reach(statistic: Callable[[Floats], Floats], n_fitted: int, least_se: float = 0) -> float | None:
        """Half the width of the interval of a function of the RMS errors, by the jackknife.

        Held-out errors are not independent, as each listener helps to predict the others. So it is widened
        for the parameters that are fitted in each condition.
        """
        if len(counts) < FEWEST_LISTENERS:
            return None
        without = statistic(np.sqrt((squares.sum(axis=0) - squares).clip(1e-12).T / (counts.sum() - counts)))
        se = max(float(np.sqrt((len(counts) - 1) * without.var())), least_se)
        return (
            se
            * len(counts)
            / (len(counts) - n_fitted)
            * float(stdtrit(len(counts) - 1, INTERVAL_QUANTILES[1]))
        )

    def error(at: int) -> PredictorError:
        own_db, n_fitted = float(rms_db[at]), _N_FITTED[PREDICTORS[at]]
        # A few listeners may by chance seem to have more even errors than even independent normal ones.
        log_reach = reach(lambda rms: np.log(rms[at]), n_fitted, least_se=(2 * counts.sum()) ** -0.5)
        gain_db = float(own_db - rms_db[0]) if at and made[0] else None
        reach_db = reach(lambda rms: rms[at] - rms[0], n_fitted)
        return PredictorError(
            float(error_db[..., at].sum() / counts.sum()),
            own_db,
            None if log_reach is None else (own_db / np.exp(log_reach), own_db * np.exp(log_reach)),
            gain_db,
            None if gain_db is None or reach_db is None else (gain_db - reach_db, gain_db + reach_db),
        )

    errors = {name: error(at) for at, name in enumerate(PREDICTORS) if made[at]}
    return Contest(condition, len(counts), int(counts.sum()), errors)


def _known(value: float) -> float | None:
    return None if isnan(value) else float(value)
