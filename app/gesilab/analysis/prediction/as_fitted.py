"""The SRT that a listener's own fit would give, if they scored just what GESI predicts.

An SRT that is fitted alone is drawn towards the middle of the SNRs, most of all with few trials and the
shallow curve of a hearing loss. A line through such SRTs learns that pull. GESI gets the same pull by having
its predicted scores go through the same fit.
"""

import numpy as np
from scipy.special import expit

from gesilab.analysis.cells import Mask
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.prediction.srt import index_curves
from gesilab.analysis.psychometric import Totals, fit_totals
from gesilab.analysis.trials import Trials


def fitted_to_predictions(trials: Trials, rho: Floats, sigmoids: Floats, wanted: Mask) -> Floats:
    """Listeners × conditions, with NaN where none is wanted or found.

    Args:
        rho: For each row of `trials`, GESI's ρ.
        sigmoids: For each listener, the midpoint and the slope a of their sigmoid.
    """
    srt_db = np.full(wanted.shape, np.nan)
    n_independent, guess_rates = trials.counts()[1] / trials.dispersions(), trials.guess_rates()
    for condition in np.flatnonzero(wanted.any(axis=0)):
        chosen = np.flatnonzero(trials.rows["counted"] & (trials.rows["condition"] == condition))
        listeners, knots_db, curves = index_curves(trials, chosen, rho[chosen])
        for who, curve in zip(listeners, curves, strict=True):
            if wanted[who, condition]:
                midpoint, slope = sigmoids[who]
                cells = who, condition, n_independent[who, condition] > 0
                snr_db, guess_rate = trials.snrs_db[cells[-1]], guess_rates[cells]
                heard = expit(slope * (midpoint - np.interp(snr_db, knots_db, curve)))
                right = guess_rate + (1 - guess_rate) * heard
                srt_db[who, condition] = fitted_to(snr_db, right, n_independent[cells], guess_rate)
    return srt_db


def fitted_to(snr_db: Floats, right: Floats, n_trials: Floats, guess_rate: Floats) -> float:
    """The SRT, or its bound, of these proportions right. NaN if they have none."""
    value_db = fit_totals(Totals(snr_db, right * n_trials, n_trials, guess_rate)).value_db
    return np.nan if value_db is None else value_db
