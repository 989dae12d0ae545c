"""The range of SNRs within which observed and predicted SRTs are compared.

Answers say little of how far an SRT lies beyond the tested SNRs, so its fit is drawn towards them. A right
prediction would seem to overshoot, and one that was fitted to such SRTs would not. So where predictors are
compared, an SRT beyond the tested SNRs counts as at their edge, whether it is observed or predicted.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gesilab.analysis.prediction.rho import Floats


class SnrRange(NamedTuple):
    """The lowest and highest SNR that anyone heard in each condition. NaN if nobody heard it."""

    lowest_db: Floats
    highest_db: Floats

    @classmethod
    def of(cls, rows: NDArray[np.void], n_conditions: int) -> Self:
        """From an array of `TRIAL`."""
        lowest_db, highest_db = np.full((2, n_conditions), np.nan)
        np.fmin.at(lowest_db, rows["condition"], rows["snr_db"])
        np.fmax.at(highest_db, rows["condition"], rows["snr_db"])
        return cls(lowest_db, highest_db)

    def clip(self, srt_db: Floats) -> Floats:
        """These SRTs as they count in an error. Their last axis is the condition."""
        return np.clip(srt_db, self.lowest_db, self.highest_db)
