"""Calibrating GESI on adaptive trials.

A track keeps every listener near 50% correct, whatever the index is. A sigmoid fitted to those scores would
be too flat. An SRT needs only the sigmoid's midpoint, which is the mean index at the listeners' own SRTs.
"""

import numpy as np

from gesilab.analysis.prediction.calibration import FEWEST_LISTENERS, Calibration
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.prediction.srt import index_curves, mean_allowances_db
from gesilab.analysis.trials import Trials


def indices_at_srts(trials: Trials, rho: Floats, srt_db: Floats) -> Floats:
    """GESI's index at each of these SRTs.

    Args:
        rho: For each row of `trials`, GESI's ρ.
        srt_db: Listeners × conditions: the observed SRTs to fit on, and NaN for the others.
    """
    at_srt = np.full(srt_db.shape, np.nan)
    for condition in np.flatnonzero(np.isfinite(srt_db).any(axis=0)):
        chosen = np.flatnonzero(trials.rows["counted"] & (trials.rows["condition"] == condition))
        listeners, snrs_db, curves = index_curves(trials, chosen, rho[chosen])
        of_own_items_db = srt_db[listeners, condition] + mean_allowances_db(trials, chosen)
        for listener, own_db, d in zip(listeners, of_own_items_db, curves, strict=True):
            at_srt[listener, condition] = np.interp(own_db, snrs_db, d)
    return at_srt


def fit_midpoint(trials: Trials, rho: Floats, srt_db: Floats, placeholders: tuple[float, ...]) -> Calibration:
    """A sigmoid with a fitted midpoint. Its slope is the placeholder's, and has no effect on any SRT."""
    at_srt = indices_at_srts(trials, rho, srt_db)
    used = np.isfinite(at_srt)
    n_listeners = int(used.any(axis=1).sum())
    fitted = used[trials.listener, trials.rows["condition"]] & trials.rows["counted"]
    n_trials = int(trials.rows["n_scored"][fitted].sum())
    if n_listeners < FEWEST_LISTENERS:
        reason = (
            f"fitting it takes {FEWEST_LISTENERS} listeners with an SRT and an index, "
            f"and its subset has {n_listeners}"
        )
        return Calibration("uncalibrated", placeholders, reason, n_listeners, n_trials)
    slope = placeholders[0]
    return Calibration("fitted", (slope, -slope * float(at_srt[used].mean())), "", n_listeners, n_trials)
