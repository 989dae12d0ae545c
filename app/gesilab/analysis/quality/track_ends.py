"""Adaptive tracks that reached the end of their condition's SNRs. Their SRTs may lie beyond it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from gesilab.analysis.trials import Rows

End = Literal["lowest", "highest"]


def track_ends(rows: Rows, conditions: Sequence[str], steps_db: Sequence[Sequence[float]]) -> dict[str, End]:
    """By condition, the end that one listener's track reached, or the one that it reached more often.

    A word does not count if the allowance for its own difficulty may have taken it there.
    """
    at_lowest = (rows["snr_db"] == np.take([*map(min, steps_db)], rows["condition"])) & (
        rows["allowance_db"] >= 0
    )
    at_highest = (rows["snr_db"] == np.take([*map(max, steps_db)], rows["condition"])) & (
        rows["allowance_db"] <= 0
    )
    ends: dict[str, End] = {}
    for number, name in enumerate(conditions):
        low, high = (each[rows["condition"] == number].sum() for each in (at_lowest, at_highest))
        if low or high:
            ends[name] = "lowest" if low > high else "highest"
    return ends
