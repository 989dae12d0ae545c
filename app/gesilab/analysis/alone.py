"""One listener's SRT in one condition, fitted to their own trials alone."""

import numpy as np

from gesilab.analysis.psychometric import SrtFit, fit_rows, fit_totals, fit_track
from gesilab.analysis.trials import Rows


def fit_alone(rows: Rows, adaptive: bool, sentences: bool | None = True) -> SrtFit:
    """Fit the rows that count. `sentences` is as for `fit_srt`, and has no effect on single words."""
    rows = rows[rows["counted"]]
    correct, scored, rates = (
        rows[name].astype(np.float64) for name in ("n_correct", "n_scored", "guess_rate")
    )
    # A hard item that was given a higher SNR counts as an average item at the SNR without that allowance.
    snr_db = rows["snr_db"] - rows["allowance_db"]
    return fit_rows(fit_track if adaptive else fit_totals, snr_db, correct, scored, rates, sentences)
