"""What a table's sound files add: each metric's predictions of the scores, and GESI's of the SRTs."""

from dataclasses import dataclass

import numpy as np

from gesilab.analysis.prediction import held_out
from gesilab.analysis.prediction.calibration import PLACEHOLDERS
from gesilab.analysis.prediction.comparison import Comparison, compare_metrics
from gesilab.analysis.prediction.midpoint import fit_midpoint, indices_at_srts
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.prediction.srt import PredictedSrts, predict_srts
from gesilab.analysis.trials import Numbers, OwnEars, Trials
from gesilab.auditory.metrics import METRICS
from gesilab.sound.levels import SPEECH_DB_SPL
from gesilab.table_analysis.measuring import Heard, Measures, better_ear, measure, require_some
from gesilab.table_analysis.options import Options
from gesilab.table_analysis.trial_table import TrialTable


@dataclass(frozen=True, eq=False)
class Predictions:
    """The comparison and the SRTs rest on the trials whose sounds could be measured.

    Attributes:
        heard: For each trial of the table, its row of `measures`. The first rows are those of the table's
            sounds with normal hearing.
        rho, gesi_d, ear: For each trial, GESI's ρ, its index in the better ear, and which ear that is.
        other_metrics: For each trial, the features of each other metric.
        by_snr: Whether a cell's trials share their SNR. If not, they share their sound.
        first_trial: For each cell of the comparison, the index of one of its trials in the table.
        srts: None without different SNRs, or without a sigmoid for GESI.
        held_out: The SRTs of the listeners with an audiogram, each by a calibration that leaves them out.
    """

    measures: Measures
    heard: Numbers
    rho: Floats
    gesi_d: Floats
    ear: Numbers
    other_metrics: dict[str, Floats]
    by_snr: bool
    first_trial: Numbers
    comparison: Comparison
    srts: PredictedSrts | None
    held_out: PredictedSrts | None

    @property
    def cell_shares(self) -> str:
        return "at one SNR" if self.by_snr else "with one sound"


def predict(table: TrialTable, options: Options, alone_db: Floats, jobs: int | None) -> Predictions:
    """`alone_db` holds the observed SRTs, as listeners × conditions."""
    conditions = list(table.names.conditions)
    fit_conditions = [conditions.index(name) for name in table.fit_conditions or conditions]
    to_measure, heard = _as_heard(table)
    measures = measure(to_measure, options.scoring, jobs)
    require_some(measures, heard)
    rho = np.full(len(table.rows), options.scoring.rho) if table.rho is None else table.rho
    by_ear = measures.by_ear(heard, rho)
    gesi_d = np.fmax(*by_ear.T)
    others = {
        metric: values[heard if METRICS[metric].minds_hearing else table.sound]
        for metric, values in measures.other_metrics.items()
    }

    measured = np.flatnonzero(np.isfinite(gesi_d))
    rows, listener, by_snr = table.rows[measured], table.listener[measured], table.shares_snrs
    features = {metric: values[measured] for metric, values in ({"gesi": gesi_d[:, None]} | others).items()}
    shared = rows["snr_db"] if by_snr else table.sound[measured]
    comparison = compare_metrics(rows, listener, shared, features, fit_conditions)
    first_trial = measured[comparison.first_trial]

    rows, own = table.rows.copy(), np.flatnonzero(heard != table.sound)
    rows["counted"], rows["level_db_spl"] = np.isfinite(gesi_d), SPEECH_DB_SPL  # any level, if all have it
    series = measures.better_series(options.scoring.rho)
    trials = Trials(rows, table.listener, conditions, table.sound, series, {}, OwnEars(own, gesi_d[own]))
    fitted_db = np.where(np.isin(range(len(conditions)), fit_conditions), alone_db, np.nan)
    sigmoid = comparison.metrics["gesi"].calibration
    if table.adaptive:
        sigmoid = fit_midpoint(trials, rho, fitted_db, PLACEHOLDERS[options.scoring.version])

    def held_out_sigmoids() -> Floats:
        if table.adaptive:
            return table.folds.mean_midpoints(indices_at_srts(trials, rho, fitted_db))
        fitted = np.isin(comparison.condition, fit_conditions)
        d, heard_pct = comparison.metrics["gesi"].features[fitted, 0], comparison.observed_pct[fitted]
        return table.folds.sigmoids(table.listener[first_trial[fitted]], d, heard_pct)

    has_srts = np.ptp(rows["snr_db"]) and sigmoid.status == "fitted"
    srts = predict_srts(trials, rho, sigmoid) if has_srts else None
    unseen = held_out.gesi_srts(trials, rho, held_out_sigmoids()) if has_srts and len(own) else None
    by_trial = heard, rho, gesi_d, better_ear(by_ear), others
    return Predictions(measures, *by_trial, by_snr, first_trial, comparison, srts, unseen)


def _as_heard(table: TrialTable) -> tuple[list[Heard], Numbers]:
    """What has to be measured, and each trial's index into that.

    Every sound is measured with normal hearing too, which gives the shape of its index against the SNR.
    """
    hearings = table.audiograms.by_listener
    number_of = {Heard(sound): number for number, sound in enumerate(table.sounds)}
    heard, own = table.sound.copy(), np.isin(table.listener, list(hearings))
    pairs, pair = np.unique(table.listener[own] * len(table.sounds) + table.sound[own], return_inverse=True)
    numbers = [
        number_of.setdefault(Heard(table.sounds[sound], hearings[listener]), len(number_of))
        for listener, sound in zip(*np.divmod(pairs, len(table.sounds)), strict=True)
    ]
    heard[own] = np.array(numbers, np.intp)[pair]
    return list(number_of), heard
