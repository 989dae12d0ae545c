"""Verdicts on GESI and the line when SRTs lie beyond the SNRs. Prints a table of docs/hearing-loss.md.

python -m benchmarks.beyond_the_snrs
"""

import numpy as np

from gesilab.analysis.prediction.as_fitted import fitted_to
from gesilab.analysis.prediction.hearing_loss import CENSORED, HearingLoss, Observed, against_hearing_loss
from gesilab.analysis.prediction.held_out import Folds
from gesilab.analysis.prediction.snr_range import SnrRange
from gesilab.analysis.prediction.srt import PredictedSrts
from gesilab.analysis.psychometric import fit_srt, proportion_correct

SEED, STUDIES = 20270104, 100
SNRS_DB, WORDS = np.array([-3.0, 0, 3, 6, 9]), np.full(5, 4.0)
CONDITIONS_DB = np.array([0, 1])
DB_PER_DB_HL = {"None": 0.08, "Many": 0.3}


def study(
    count: int, db_per_db_hl: float, spread_db: float, obey_gesi: bool, rng: np.random.Generator
) -> HearingLoss:
    """GESI expects an effect of the audiogram's shape too, which the listeners may or may not show."""
    loss_db = rng.uniform(0, 70, count)
    by_loss_db = db_per_db_hl * loss_db[:, None] + CONDITIONS_DB - 0.5
    gesi_db = by_loss_db + rng.uniform(-1, 1, (count, 1)) * (1.5 if obey_gesi else 6)
    right = proportion_correct(SNRS_DB, (gesi_db if obey_gesi else by_loss_db)[..., None], spread_db)
    fits = [[fit_srt(SNRS_DB, n, WORDS) for n in own] for own in rng.binomial(WORDS.astype(int), right)]
    observed = Observed(
        [*map(str, range(count))],
        [*map(str, CONDITIONS_DB)],
        np.array([[fit.value_db for fit in own] for own in fits], float),
        np.array([[CENSORED.get(fit.reason or "", 0) for fit in own] for own in fits], np.int8),
        np.ones(gesi_db.shape, bool),
        SnrRange(*np.tile(SNRS_DB[[0, -1], None], len(CONDITIONS_DB))),
    )
    expected = proportion_correct(SNRS_DB, gesi_db[..., None], spread_db)
    fitted_db = [[fitted_to(SNRS_DB, each, WORDS, 0 * WORDS) for each in own] for own in expected]
    gesi = PredictedSrts(np.array(fitted_db), np.zeros(gesi_db.shape, np.int8))
    return against_hearing_loss(observed, Folds(loss_db), gesi)


def row(count: int, beyond: str, spread_db: float, obey_gesi: bool) -> None:
    rng = np.random.default_rng([SEED, count])
    found = [study(count, DB_PER_DB_HL[beyond], spread_db, obey_gesi, rng) for _ in range(STUDIES)]
    errors = [each.overall.errors for each in found]
    low_db, high_db = np.array([each["line"].gain_ci_db for each in errors]).T
    rms_db = (np.mean([each[name].rms_db for each in errors]) for name in ("gesi", "line"))
    cells = [beyond, str(spread_db), *(f"{each:.1f}" for each in rms_db)]
    cells += [f"{np.mean(low_db > 0):.0%}", f"{np.mean(high_db < 0):.0%}"]
    print(
        "|", "GESI" if obey_gesi else "The average loss", "|", count, "|", " | ".join(cells), "|", flush=True
    )


if __name__ == "__main__":
    print("Listeners follow; how many; SRTs beyond; σ; RMS of GESI and the line; GESI better; GESI worse")
    for obey_gesi in (True, False):
        for beyond in DB_PER_DB_HL:
            for count, spread_db in ((7, 15), (30, 15), (30, 6)):
                row(count, beyond, spread_db, obey_gesi)
