"""How well the adaptive procedure measures SRTs, beside a staircase and the paper's design.

    python -m benchmarks.adaptive memory [--studies 20] [--only TEXT]
    python -m benchmarks.adaptive path   [--studies 20] [--only TEXT]

In `path`, listeners go through the services that a browser calls, with a real store. `memory` calls the
procedure's functions directly, and is several times as quick. docs/adaptive.md has the results.
"""

import argparse
import re

import numpy as np

from benchmarks.adaptive_listeners import CONDITIONS, Case, in_memory, through_the_path
from gesilab.analysis.prediction.rho import RhoLine
from gesilab.analysis.summary import fit_listener
from gesilab.analysis.task import ONE_WORD, Task

FAR_UP, FAR_DOWN = (1, 4, 15, 2), (1, 4, -15, 2)
TASKS = {"sentences": (40, Task(5)), "rhymes": (160, Task(1, 0.5)), "triplets": (80, Task(3, 0.1))}
CASES = {
    "The paper's design, 400 words": Case("fixed", 400),
    "Adaptive, 120 words": Case(),
    "Adaptive, 160 words": Case(words=160),
    "120, all at once": Case(all_at_once=True),
    "120, 10 listeners": Case(listeners=10),
    "120, one condition at +15 dB": Case(srts_db=FAR_UP),
    "120, one condition at -15 dB": Case(srts_db=FAR_DOWN),
    "120, three slips": Case(slips=3),
    "120, +15 dB and three slips": Case(srts_db=FAR_UP, slips=3),
    "120, -15 dB and three slips, all at once": Case(srts_db=FAR_DOWN, slips=3, all_at_once=True),
    "Staircase, 120 words": Case("staircase"),
    "Staircase, 120, +15 dB and three slips": Case("staircase", srts_db=FAR_UP, slips=3),
    **{
        f"{procedure}, {items} {name}": Case(method, items, task=task)
        for name, (items, task) in TASKS.items()
        for procedure, method in (("Adaptive", "tracks"), ("Fixed", "fixed"))
    },
}
HEADER = (
    "Case | RMS error of a listener's SRT | in the worst condition | fitted alone | worst bias of a condition"
    " | of a difference | fitted alone | % covered: conditions | differences | listeners | fitted alone"
    " | % missing | fitted alone"
)


def judged(case, true_db, by_listener, model):
    """By kind of estimate, its errors and whether its intervals hold the truth. NaN marks a missing one."""
    stated_db = dict(zip(CONDITIONS, case.srts_db, strict=True))
    # Bias is taken against these listeners' own mean, which needs far fewer studies than the population's.
    mean_db = dict(zip(CONDITIONS, true_db.mean(axis=0), strict=True))
    alone = [
        fit
        for rows in by_listener
        for fit in fit_listener(rows, CONDITIONS, RhoLine(0.5, 0), case.method != "fixed").srts.values()
    ]

    def gap_db(srts_db, difference):
        return srts_db[difference.condition] - srts_db[difference.reference]

    return {
        "listener": [_row(own.srt, db, db) for own, db in zip(model.listeners, true_db.flat, strict=True)],
        "alone": list(map(_row_alone, alone, true_db.flat)),
        "condition": [
            _row(each.srt, mean_db[each.condition], stated_db[each.condition]) for each in model.conditions
        ],
        "difference": [
            _row(each.estimate, gap_db(mean_db, each), gap_db(stated_db, each)) for each in model.differences
        ],
    }


def _row(estimate, aimed_at_db, covered_db):
    if estimate.reason:
        return np.nan, np.nan
    return estimate.value_db - aimed_at_db, estimate.ci_low_db <= covered_db <= estimate.ci_high_db


def _row_alone(fit, truth_db):
    error_db = np.nan if fit.value_db is None else fit.value_db - truth_db
    return error_db, fit.ci_db[0] <= truth_db <= fit.ci_db[1] if fit.ci_db else np.nan


def report(name, studies):
    found = {kind: np.array([each[kind] for each in studies], float) for kind in studies[0]}
    errors = {kind: values[..., 0] for kind, values in found.items()}
    covered = {kind: f"{100 * np.nanmean(values[..., 1]):.1f}" for kind, values in found.items()}
    by_condition = {kind: errors[kind].reshape(-1, len(CONDITIONS)) for kind in ("listener", "alone")}
    columns = [
        name,
        f"{np.sqrt(np.nanmean(errors['listener'] ** 2)):.3f}",
        f"{np.sqrt(np.nanmean(by_condition['listener'] ** 2, axis=0)).max():.3f}",
        f"{np.sqrt(np.nanmean(errors['alone'] ** 2)):.2f}",
        *(f"{np.abs(np.nanmean(errors[kind], axis=0)).max():.2f}" for kind in ("condition", "difference")),
        f"{np.abs(np.nanmean(by_condition['alone'], axis=0)).max():.2f}",
        *(covered[kind] for kind in ("condition", "difference", "listener", "alone")),
        *(f"{100 * np.isnan(errors[kind]).mean():.1f}" for kind in ("listener", "alone")),
    ]
    print(" | ".join(columns), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("through", choices=["memory", "path"])
    parser.add_argument("--studies", type=int, default=20)
    parser.add_argument("--only", default="", help="run only the cases whose names match this pattern")
    options = parser.parse_args()
    simulated = in_memory if options.through == "memory" else through_the_path
    print(HEADER)
    for name, case in CASES.items():
        # The product has no staircase, and the stored study is of words, so the others run only in memory.
        can_run = simulated is in_memory or (case.method != "staircase" and case.task == ONE_WORD)
        if re.search(options.only, name) and can_run:
            report(name, [judged(case, *simulated(case, seed)) for seed in range(options.studies)])


if __name__ == "__main__":
    main()
