"""The mixed model on real listeners, beside lme4's `glmer`. It needs `Rscript` with lme4.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.mixed_real TRIALS.csv

The file has the columns listener, item, talker, condition, snr_db, n_correct and n_scored, and two
conditions. docs/mixed-model.md says where its figures' data come from. This takes about a minute.
"""

import subprocess
import sys

import numpy as np
import pandas as pd

from gesilab import fit_srt
from gesilab.analysis.mixed.fit import Names, fit_model
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.trials import TRIAL

SPLITS = 20
CELL = ["listener", "condition"]
EFFECTS = "trial", "item", "talker", "listener", "listener_by_condition"
GLMER = """
trials <- read.csv(file("stdin"), stringsAsFactors = TRUE)
trials$trial <- seq_len(nrow(trials))
fit <- suppressMessages(lme4::glmer(
  cbind(n_correct, n_scored - n_correct) ~ 0 + condition + snr_db + (1|listener) + (1|listener:condition)
  + (1|item) + (1|talker) + (1|trial), trials, binomial("probit"),
  control = lme4::glmerControl(optimizer = "bobyqa")))
fixed <- lme4::fixef(fit)
"""
PRINT_FIGURES = """
second_less_first <- c(1, -1, 0)
se <- sqrt(drop(second_less_first %*% as.matrix(vcov(fit)) %*% second_less_first))
sds <- sqrt(unlist(lme4::VarCorr(fit))[c("trial", "item", "talker", "listener", "listener:condition")])
cat(c(-fixed[1:2], sum(second_less_first * fixed), se, 1, sds) / fixed[3])
"""
PRINT_LISTENERS = """
cells <- expand.grid(condition = levels(trials$condition), listener = levels(trials$listener), snr_db = 0)
cat(-predict(fit, cells, re.form = ~ (1|listener) + (1|listener:condition)) / fixed[3])
"""


def glmer(table: pd.DataFrame, printing: str) -> list[float]:
    command, text = ["Rscript", "-e", GLMER + printing], table.to_csv(index=False)
    done = subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True)
    return list(map(float, done.stdout.split()))


def ours(table: pd.DataFrame, **options: float) -> ModelFit:
    rows, numbers, labels = np.zeros(len(table), TRIAL), {}, {}
    for name in (*CELL, "item", "talker"):
        numbers[name], labels[name] = pd.factorize(table[name], sort=True)
    for name in ("condition", "item", "talker", "snr_db", "n_correct", "n_scored"):
        rows[name] = numbers.get(name, table[name])
    rows["counted"] = True
    names = Names(*(list(labels[name]) for name in (*CELL, "item")))
    return fit_model(rows, numbers["listener"], names, **options)


def alone(table: pd.DataFrame) -> np.ndarray:
    """The SRT of each listener in each condition, from their own trials."""
    fits = (
        fit_srt(own["snr_db"], own["n_correct"], own["n_scored"], sentences=True)
        for _, own in table.groupby(CELL)
    )
    return np.array([fit.srt_db for fit in fits], float)


def agreement(table: pd.DataFrame) -> None:
    columns = [glmer(table, PRINT_FIGURES)]
    for fit in (ours(table, lapse=0, one_spread=True), ours(table)):
        difference, srts_db = fit.differences[0].estimate, [each.srt.value_db for each in fit.conditions]
        spread_db, sds_db = np.mean([each.spread_db for each in fit.conditions]), map(fit.sds_db.get, EFFECTS)
        columns.append([*srts_db, difference.value_db, difference.se_db, spread_db, *sds_db])
    names = *sorted(set(table["condition"])), "difference", "its standard error", "spread", *EFFECTS
    print("| In dB | glmer | Ours, set to its model | Ours, by default |")
    for name, *values in zip(names, *columns, strict=True):
        print(f"| {name} |", *(f"{value:.2f} |" for value in values), flush=True)


def a_quarter_against_the_rest(table: pd.DataFrame) -> None:
    """How near a quarter of each listener's trials come to the SRT that the rest give, fitted alone."""
    errors_db = []
    for seed in range(SPLITS):
        quarter = table.groupby(CELL).sample(frac=0.25, random_state=seed)
        together = [each.srt.value_db for each in ours(quarter).listeners]
        srts_db = np.array([together, glmer(quarter, PRINT_LISTENERS), alone(quarter)], float)
        errors_db.append(srts_db - alone(table.drop(quarter.index)))
    rms_db, missing = np.nanmean(np.square(errors_db), (0, 2)) ** 0.5, np.isnan(errors_db).mean((0, 2))
    for name, distance_db, share in zip(("Ours", "glmer", "Fitted alone"), rms_db, missing, strict=True):
        print(f"{name}: {distance_db:.2f} dB RMS from the rest, and no SRT for {share:.1%}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    trials = pd.read_csv(sys.argv[1])
    agreement(trials)
    a_quarter_against_the_rest(trials)
