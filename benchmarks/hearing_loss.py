"""Coverage of the intervals of held-out errors. Prints the table of docs/hearing-loss.md, in a minute.

    python -m benchmarks.hearing_loss

The truth is each predictor's RMS error over all the studies of that size.
"""

import numpy as np

from gesilab.analysis.prediction.hearing_loss import PREDICTORS, Contest, Observed, against_hearing_loss
from gesilab.analysis.prediction.held_out import Folds
from gesilab.analysis.prediction.snr_range import SnrRange
from gesilab.analysis.prediction.srt import PredictedSrts

SEED, STUDIES, CONDITIONS = 20270104, 1000, ["a", "b"]
WIDE = SnrRange(*np.tile([[-100.0], [100.0]], len(CONDITIONS)))


def study(count: int, rng: np.random.Generator) -> Contest:
    """GESI knows the effects of the average loss and of the audiogram's shape, but for a constant."""
    loss_db = rng.uniform(10, 70, count)
    known_db = 0.15 * loss_db + rng.normal(0, 1.5, count)
    rest_db = rng.normal(0, 1.5, (count, 1)) + rng.normal(0, 1, (count, len(CONDITIONS)))
    others_db = (rest_db[:, 0].sum() - rest_db[:, 0]) / (count - 1)
    gesi_db, none = (
        np.tile((known_db + others_db)[:, None], len(CONDITIONS)),
        np.zeros(rest_db.shape, np.int8),
    )
    observed = Observed(
        [*map(str, range(count))], CONDITIONS, known_db[:, None] + rest_db, none, none == 0, WIDE
    )
    return against_hearing_loss(observed, Folds(loss_db), PredictedSrts(gesi_db, none)).overall


def row(count: int) -> None:
    rng = np.random.default_rng([SEED, count])
    found = [study(count, rng).errors for _ in range(STUDIES)]
    true_db = {name: np.sqrt(np.mean([each[name].rms_db ** 2 for each in found])) for name in PREDICTORS}
    columns = [([each[name].ci_db for each in found], true_db[name]) for name in PREDICTORS]
    columns += [
        ([each[name].gain_ci_db for each in found], true_db[name] - true_db["gesi"])
        for name in PREDICTORS[1:]
    ]
    covered = (np.mean([low <= truth <= high for low, high in ends]) for ends, truth in columns)
    print(f"| {count} |", " | ".join(f"{100 * each:.1f}" for each in covered), "|", flush=True)


if __name__ == "__main__":
    print("Listeners; the RMS errors of", *PREDICTORS, "covered; and GESI's two gains")
    for count in (5, 10, 20, 40):
        row(count)
