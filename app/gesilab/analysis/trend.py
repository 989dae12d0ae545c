"""Whether scores rise with SNR, as they must if an SRT is to mean anything.

A psychometric function can only rise, so it finds an SRT even in flat or falling scores. Noise also makes
some honest scores look flat, so they are refused only on strong evidence. docs/srt.md gives the rates.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln

_CLEAR_TREND_Z = 3.0
_NEAR_AN_END = 0.15  # as a share of the way from the guess rate to 1
_STRONG_BAYES_FACTOR = 20.0


def fails_to_rise(
    snr_db: NDArray[np.float64],
    correct: NDArray[np.float64],
    trials: NDArray[np.float64],
    guess_rates: NDArray[np.float64],
    log_evidence: float,
) -> bool:
    """Whether the counts at two or more SNRs are clearly flat or falling.

    `log_evidence` is the logarithm of the answers' probability under the psychometric function, averaged
    over its priors.
    """
    n_right, n_wrong = correct.sum(), (trials - correct).sum()
    if not (n_right and n_wrong):
        return False
    score, guess_rate = n_right / trials.sum(), np.average(guess_rates, weights=trials)
    centred_db = snr_db - np.average(snr_db, weights=trials)
    luckier = (guess_rates - guess_rate) / (1 - guess_rate) * (1 - score) * trials  # than at the other SNRs
    trend_se = np.sqrt(score * (1 - score) * trials @ centred_db**2)
    trend_z = (correct - luckier) @ centred_db / trend_se  # Cochran–Armitage
    if abs(trend_z) >= _CLEAR_TREND_Z:
        return bool(trend_z < 0)
    if not _NEAR_AN_END < (score - guess_rate) / (1 - guess_rate) < 1 - _NEAR_AN_END:
        return False  # a rising curve is flat at its floor and at its ceiling too
    log_evidence_if_flat = betaln(n_right + 1, n_wrong + 1) - np.log(1 - guess_rate)
    return bool(log_evidence_if_flat - log_evidence > np.log(_STRONG_BAYES_FACTOR))
