"""The CPU time of the statistics for sentences and closed sets, beside that for as many single words.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.analysis_modes [LISTENERS]

Each listener has 80 trials in four conditions. Scoring the answers and reading the database are not counted.
"""

import sys
import time
from itertools import pairwise

import numpy as np

from benchmarks.mixed_population import Population
from gesilab.analysis.mixed.fit import fit_model
from gesilab.analysis.pipeline import analyse
from gesilab.analysis.plan import Plan
from gesilab.analysis.prediction.rho import TERMS, RhoLine
from gesilab.analysis.summary import Finisher, fit_listener
from gesilab.analysis.trials import Trials

LINE = RhoLine(0.5, 0.02)
KINDS = {
    "Words": {},
    "Sentences": {"keywords": 5, "trial_sd_db": 2},
    "Rhymes": {"guess_rate": 0.5},
    "Digit triplets": {"keywords": 3, "trial_sd_db": 2, "guess_rate": 0.1},
}


def seconds(rows, listener, names):
    """Those of the SRTs that are fitted alone, of the group's results, and of the mixed model."""
    rows["pip_mean"] = 11
    snrs_db, sound = np.unique(rows["snr_db"], return_inverse=True)
    series = np.pad(0.3 + 0.02 * snrs_db[:, None], ((0, 0), (0, TERMS - 1)))
    times = [time.process_time()]
    finishers = [
        Finisher(name, "remote", True, fit_listener(own, names.conditions, LINE))
        for name, own in zip(names.listeners, np.split(rows, len(names.listeners)), strict=True)
    ]
    times.append(time.process_time())
    trials = Trials(rows, listener, names.conditions, sound, series, {})
    analyse(trials, finishers, Plan(LINE, "2023", {"gesi": "gesi"}, names.conditions[:1]))
    times.append(time.process_time())
    fit_model(rows, listener, names)
    return [end - start for start, end in pairwise([*times, time.process_time()])]


if __name__ == "__main__":
    n_listeners = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    print("| Seconds | Fitted alone | Group | Mixed model | All |")
    print("|---" * 5 + "|")
    for name, kind in KINDS.items():
        parts = seconds(
            *Population(words_per_cell=4, **kind).draw(n_listeners, np.random.default_rng(0)).table
        )
        print(f"| {name} |", *(f"{each:.2f} |" for each in (*parts, sum(parts))), flush=True)
