"""The two features of HASPI version 1, on pyclarity's ear model.

Kates and Arehart (2014), doi:10.1016/j.specom.2014.06.002. The equations are in docs/metrics.md.
"""

import numpy as np

from gesilab.auditory.listener import NORMAL, Listener
from gesilab.auditory.scales import Floats, erb_number

UNIT_RMS_DB_SPL = 65.0  # the level that the ear model gives a signal whose RMS is 1

_AUDIOGRAM_HZ = (250, 500, 1000, 2000, 4000, 6000)
_SEGMENT_MS = 16
_SILENCE_DB_SL = 2.5


def hearing_levels_db(listener: Listener) -> Floats:
    """The audiogram at the six frequencies that the ear model of both versions takes."""
    frequencies_hz, levels_db = zip(*listener.levels_db_hl.items(), strict=True)
    return np.asarray(np.interp(erb_number(_AUDIOGRAM_HZ), erb_number(frequencies_hz), levels_db))


def features(
    clean: Floats, heard: Floats, rate_hz: int, listener: Listener = NORMAL
) -> tuple[float, float] | None:
    """The cepstral correlation and the high-level coherence, each from 0 to 1. A normal ear hears `clean`.

    None if too little of `clean` can be heard. The ear model draws noise from NumPy's global generator.
    """
    from clarity.evaluator.haspi import eb

    clean_envelope, clean_motion, heard_envelope, heard_motion, _, _, ear_rate_hz = eb.ear_model(
        clean, rate_hz, heard, rate_hz, hearing_levels_db(listener), itype=0, level1=UNIT_RMS_DB_SPL
    )
    clean_db_sl = eb.env_smooth(clean_envelope, _SEGMENT_MS, ear_rate_hz)
    heard_db_sl = eb.env_smooth(heard_envelope, _SEGMENT_MS, ear_rate_hz)
    if np.count_nonzero(_broadband(clean_db_sl) > _SILENCE_DB_SL) < 2:
        return None
    cepstral, _ = eb.mel_cepstrum_correlation(clean_db_sl, heard_db_sl, _SILENCE_DB_SL, addnoise=0.0)
    correlation, clean_mean_square, _ = eb.bm_covary(clean_motion, heard_motion, _SEGMENT_MS, ear_rate_hz)
    coherence = high_level_coherence(correlation, np.sqrt(clean_mean_square))
    return None if coherence is None else (float(cepstral), coherence)


def high_level_coherence(correlation: Floats, clean_db_sl: Floats) -> float | None:
    """The mean correlation in the most intense third of the segments that are not silent.

    Both arrays are bands × segments. The mean is over time and then over bands, and leaves out the cells
    in which the clean speech cannot be heard. None if every segment is silent.
    """
    level_db_sl = _broadband(clean_db_sl)
    speech = level_db_sl > _SILENCE_DB_SL
    if not speech.any():
        return None
    high = level_db_sl >= np.quantile(level_db_sl[speech], 2 / 3)
    counted = high & (clean_db_sl > _SILENCE_DB_SL)
    bands = counted.any(axis=1)
    return float(correlation[bands].mean(axis=1, where=counted[bands]).mean())


def _broadband(db_sl: Floats) -> Floats:
    """Each segment's level, from the mean of its bands' amplitudes."""
    return np.asarray(20 * np.log10(np.mean(10 ** (db_sl / 20), axis=0)))
