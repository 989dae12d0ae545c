"""The mixed model on many small rhyme tests of honest listeners. Prints the table of docs/closed-sets.md.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.mixed_small_studies [STUDIES]

The SNRs and the two conditions are those of the `choices` preset, which has 60 items.
"""

import sys

import numpy as np

from benchmarks.mixed_accuracy import SEED, against
from benchmarks.mixed_population import Population
from gesilab.analysis.mixed.fit import fit_model

SNRS_DB = -16, -12, -8, -4, 0
EASIER_SRT_DB = -10
# Listeners, items, and the harder condition's SRT in dB.
ROWS = [(n, 20, -6) for n in (5, 11, 30)] + [(5, 60, -6), (10, 120, -6)] + [(20, 60, x) for x in (-6, -2, 1)]


def measure(n_listeners: int, n_items: int, harder_db: float, n_studies: int) -> str:
    """The errors and the coverage are those of the studies that have both SRTs."""
    population = Population((EASIER_SRT_DB, harder_db), SNRS_DB, n_items // 10, guess_rate=0.5)
    rng, true_db = np.random.default_rng([SEED, n_listeners, n_items]), np.array(population.srts_db)
    groups, listeners, no_model, lost, left_out = [], [], 0, 0, 0
    for _ in range(n_studies):
        drawn = population.draw(n_listeners, rng)
        fit = fit_model(*drawn.table)
        left_out += len(fit.left_out)
        if fit.reason:
            no_model += 1
        elif any(each.srt.reason for each in fit.conditions):
            lost += 1
        else:
            estimates = [*(each.srt for each in fit.conditions), fit.differences[0].estimate]
            groups.append(against(estimates, np.append(true_db, np.diff(true_db))))
            own_db = [drawn.srts_db[int(x.listener[1:]), int(x.condition[1:])] for x in fit.listeners]
            listeners += against([each.srt for each in fit.listeners], np.array(own_db))
    errors_db, covered = np.mean(groups, axis=0).T
    return (
        f"| {n_listeners} × {n_items} | {harder_db} | {100 * no_model / n_studies:.0f} | "
        f"{100 * lost / n_studies:.0f} | {100 * left_out / (n_studies * n_listeners):.1f} | "
        f"{np.abs(errors_db).max():.1f} | {100 * covered[:2].mean():.0f}, {100 * covered[2]:.0f}, "
        f"{100 * np.nanmean(listeners, axis=0)[1]:.0f} |"
    )


if __name__ == "__main__":
    print("| Size | Harder SRT | No model | A condition lost | Left out | Bias | Covered |")
    for row in ROWS:
        print(measure(*row, int(sys.argv[1]) if sys.argv[1:] else 100), flush=True)
