"""Coverage and false positives of the benefits and their comparisons. Prints the table of docs/benefits.md.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.benefits [POPULATION LISTENERS]

Three algorithms and the unprocessed sound are heard in two noises. All benefits are the same, so every
difference between them that is found is a false positive. Each row takes about a minute.
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.mixed_population import Population
from gesilab.analysis.crossing import Role
from gesilab.analysis.mixed.comparisons import SIGNIFICANCE_LEVEL
from gesilab.analysis.mixed.fit import fit_model
from gesilab.analysis.mixed.result import ModelFit

SEED, STUDIES, BENEFIT_DB = 20270104, 500, 2
PROCESSINGS = "unprocessed", "a", "b", "c"
ROLES = {
    f"{processing}-{noise}": Role(noise, processing, f"unprocessed-{noise}" if at else None)
    for noise in ("babble", "steady")
    for at, processing in enumerate(PROCESSINGS)
}
STANDARD = Population(srts_db=(5, 3, 3, 3, 3, 1, 1, 1), words_per_cell=5)
POPULATIONS = {
    "standard": STANDARD,
    "unequal": replace(STANDARD, within_db=(0.5, 3, 0.5, 0.5) * 2),
    "own-tastes": replace(
        STANDARD, alike=((0, 1, 2, 3), (4, 5, 6, 7), (0, 4), (1, 5), (2, 6), (3, 7)), within_db=0.5
    ),
    "items-by-noise": replace(STANDARD, items_alike=((0, 1, 2, 3), (4, 5, 6, 7))),
}


def fitted(population: Population, n_listeners: int, rng: np.random.Generator) -> ModelFit:
    rows, listener, names = population.draw(n_listeners, rng).table
    return fit_model(rows, listener, names._replace(conditions=list(ROLES)), roles=ROLES)


def row(name: str, n_listeners: int) -> None:
    rng = np.random.default_rng([SEED, n_listeners, *name.encode()])
    fits = [fitted(POPULATIONS[name], n_listeners, rng) for _ in range(STUDIES)]
    benefits = [each.estimate for fit in fits for each in fit.benefits if not each.estimate.reason]
    shares = [np.mean([each.ci_low_db <= BENEFIT_DB <= each.ci_high_db for each in benefits])]
    for kind in zip(*(fit.benefit_comparisons for fit in fits), strict=True):
        p = np.array([[(each.p, each.p_holm) for each in one.differences] for one in kind], float)
        shares += [
            np.mean(p[np.isfinite(p[..., 0]), 0] >= SIGNIFICANCE_LEVEL),
            np.mean((p[..., 1] < SIGNIFICANCE_LEVEL).any(axis=1)),
            np.mean([each.test.p < SIGNIFICANCE_LEVEL for each in kind if each.test]),
        ]
    print(f"| {name} | {n_listeners} |", " | ".join(f"{100 * each:.1f}" for each in shares), "|", flush=True)


if __name__ == "__main__":
    print("Benefits covered; then between noises and between algorithms: covered, any by Holm, joint test")
    rows = [(name, n_listeners) for name in POPULATIONS for n_listeners in (10, 40)]
    for name, n_listeners in [sys.argv[1:]] if sys.argv[1:] else rows:
        row(name, int(n_listeners))
