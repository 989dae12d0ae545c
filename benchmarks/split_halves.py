"""How often the 95% intervals from two random halves of a listener's sentences agree. It should be 95%.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.split_halves TRIALS.csv [--halves 100]

The file is as for `benchmarks.mixed_real`. Two SRTs agree if the interval of their difference holds 0. That
interval is the root of the summed squares, either of the two intervals' half widths or, more strictly, of
the two sides that face each other.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.mixed_real import CELL, ours
from gesilab import fit_srt


def alone(table, by, **options):
    """The SRT and the ends of its interval for each listener, or for each listener and condition."""
    columns = table[["snr_db", "n_correct", "n_scored"]].to_numpy().T
    fits = (fit_srt(*columns[:, own], **options) for own in table.groupby(by).indices.values())
    return np.array([(fit.srt_db, *(fit.ci_db or (None, None))) for fit in fits], float)


def by_model(table):
    srts = (each.srt for each in ours(table).listeners)
    return np.array([(srt.value_db, srt.ci_low_db, srt.ci_high_db) for srt in srts], float)


METHODS = {
    "Alone, all conditions, as if independent": partial(alone, by="listener", sentences=False),
    "Alone, all conditions": partial(alone, by="listener", sentences=True),
    "Alone, each condition, as if independent": partial(alone, by=CELL, sentences=False),
    "Alone, each condition": partial(alone, by=CELL, sentences=True),
    "The mixed model, each condition": by_model,
}


def halves(table, seed):
    order = table.sample(frac=1, random_state=seed)
    is_odd = order.groupby(CELL).cumcount() % 2 == 1
    return order[is_odd], order[~is_odd]


def report(name, pairs):
    """`pairs` is shaped halves × fits × (SRT, low, high)."""
    known = np.isfinite(pairs).all(axis=(0, 2))
    srts, lows, highs = pairs[:, known].transpose(2, 0, 1)
    gap, widths = srts[0] - srts[1], (highs - lows) / 2
    facing = np.where([gap > 0, gap <= 0], srts - lows, highs - srts)
    shares = *(np.mean(np.abs(gap) <= np.hypot(*reach)) for reach in (widths, facing)), 1 - known.mean()
    print(f"| {name} |", *(f"{share:.1%} |" for share in shares), f"{widths.mean():.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trials")
    parser.add_argument("--halves", type=int, default=100)
    options = parser.parse_args()
    trials = pd.read_csv(options.trials)
    splits = [halves(trials, seed) for seed in range(options.halves)]
    print("| Fit | Agree by half widths | By facing sides | Censored | Half width, dB |")
    print("|---" * 5 + "|")
    for name, method in METHODS.items():
        report(name, np.concatenate([list(map(method, split)) for split in splits], axis=1))
