"""What an analysis finds about a cohort as a whole. It is small, and stored as JSON."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Self

import numpy as np
from pydantic import TypeAdapter

from gesilab.analysis.cells import Cells, Setting
from gesilab.analysis.crossing import Roles
from gesilab.analysis.group_srt import GroupSrt, SrtDifference, group_srts, srt_difference
from gesilab.analysis.mixed.comparisons import compared_pairs
from gesilab.analysis.prediction.calibration import Calibration
from gesilab.analysis.prediction.evaluation import Errors, TTest, correlation, p_value
from gesilab.analysis.prediction.hearing_loss import HearingLoss
from gesilab.analysis.prediction.rho import Floats
from gesilab.analysis.prediction.rho_fit import FittedLine
from gesilab.analysis.prediction.srt import PredictedSrts, SrtErrors, SrtPair, srt_pairs
from gesilab.analysis.task import TYPED_WORDS, Answering

# Predictions by GESI besides the main one, which is "gesi".
ONE_RHO, ALL_CONDITIONS, ALL_CONDITIONS_ONE_RHO = "gesi_one_rho", "gesi_all", "gesi_all_one_rho"


@dataclass(frozen=True)
class MeanSrt:
    condition: str
    mean_db: float | None  # of the listeners' own SRTs, with censored ones at their bounds
    sd_db: float | None
    n_censored: int


@dataclass(frozen=True)
class ConditionSrt(MeanSrt):
    group: GroupSrt


@dataclass(frozen=True)
class Contrast:
    condition: str
    reference: str
    difference: SrtDifference


@dataclass(frozen=True)
class PipTrend:
    """The listeners' SRTs, averaged over conditions, against their mean pip counts."""

    correlation: float
    p: float
    slope_db_per_pip: float
    intercept_db: float
    n_listeners: int
    n_censored: int  # listeners with at least one SRT outside the tested range


@dataclass(frozen=True)
class View:
    """The findings among the included listeners of one setting, or of all.

    The fields with defaults come from scores at each SNR, and are empty in an adaptive study.
    """

    n_listeners: int
    n_audiograms: int  # those who are predicted with their own ears
    n_unmeasured_losses: int  # those who report hearing difficulty and have no audiogram
    n_too_few_pips: int  # those with a cell that is not predicted for that reason
    n_trials: int
    mean_srts: list[MeanSrt]
    pip_trend: PipTrend | None
    srt_errors: list[SrtErrors]  # of GESI's predicted SRTs: in each condition, and then in all
    track_ends: dict[str, int]  # by condition, the adaptive tracks that reached the end of the SNRs, if any
    srts: list[ConditionSrt] = field(default_factory=list)
    contrasts: list[Contrast] = field(default_factory=list)
    errors: dict[str, Errors] = field(default_factory=dict)  # by prediction
    binomial_errors: list[float | None] = field(default_factory=list)
    t_tests: dict[str, TTest] = field(default_factory=dict)  # by metric


@dataclass(frozen=True)
class Sigmoids:
    """The sigmoids that one study lends to another.

    A borrower stores a copy when the lender is erased. That copy cannot be computed again, so any new field
    needs a default.
    """

    measures: dict[str, str]  # as in `Findings`
    calibrations: dict[str, Calibration]  # by prediction
    answering: Answering = TYPED_WORDS


@dataclass(frozen=True)
class Findings:
    """Everything that is reported about a cohort as a whole.

    Attributes:
        measures: By metric, the name of what was measured. Another study can borrow a sigmoid only if it
            measures the same thing.
        calibrations: By prediction, the sigmoid that was used, whether fitted here or borrowed.
        own_calibrations: The sigmoids as fitted on this study, which other studies can borrow.
        adaptive: Whether the SNRs followed the answers. Only GESI then predicts, and only SRTs.
        tone_pips: Whether the listeners counted any.
        one_rho: The mean ρ of the included listeners who have one and no audiogram.
        views: The results for all listeners, and for each setting if the study has both.
        hearing_loss: None unless an included listener has an audiogram.
    """

    n_finishers: int
    fit_conditions: list[str]
    measures: dict[str, str]
    calibrations: dict[str, Calibration]
    own_calibrations: dict[str, Calibration]
    adaptive: bool
    tone_pips: bool
    one_rho: float
    rho_line: FittedLine | None
    views: dict[Setting, View]
    hearing_loss: HearingLoss | None = None
    answering: Answering = TYPED_WORDS

    def has_score_errors(self, predictions: Iterable[str]) -> bool:
        """Whether any of these predicts word correct with a real sigmoid, and so has errors to report."""
        statuses = (self.calibrations[name].status for name in predictions)
        return not self.adaptive and any(status != "uncalibrated" for status in statuses)

    @property
    def own_sigmoids(self) -> Sigmoids:
        return Sigmoids(self.measures, self.own_calibrations, self.answering)

    def to_json(self) -> str:
        return json.dumps(asdict(self), allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return _ADAPTER.validate_json(text)  # type: ignore[return-value]


_ADAPTER = TypeAdapter(Findings)


def mean_srts(cells: Cells) -> list[MeanSrt]:
    """In each condition, the mean and SD of the listeners' own SRTs."""
    found = []
    for index, condition in enumerate(cells.conditions.tolist()):
        own_db = cells.srt_db[np.isfinite(cells.srt_db[:, index]), index]
        mean_db = float(own_db.mean()) if len(own_db) else None
        sd_db = float(own_db.std(ddof=1)) if len(own_db) > 1 else None
        found.append(MeanSrt(condition, mean_db, sd_db, int(np.count_nonzero(cells.censored[:, index]))))
    return found


def condition_srts(cells: Cells) -> list[ConditionSrt]:
    """The same, with each condition's group SRT from pooled counts."""
    groups = group_srts(
        cells.snrs_db, cells.n_correct, cells.n_trials, cells.guess_rate, dispersion=cells.dispersion
    )
    pairs = zip(mean_srts(cells), groups, strict=True)
    return [ConditionSrt(**vars(mean), group=group) for mean, group in pairs]


def contrasts(cells: Cells, roles: Roles) -> list[Contrast]:
    """The differences between the conditions' group SRTs, for the pairs that the mixed model compares."""
    names, counts = cells.conditions.tolist(), (cells.snrs_db, cells.n_correct, cells.n_trials)
    return [
        Contrast(
            names[second],
            names[first],
            srt_difference(*counts, second, first, cells.guess_rate, dispersion=cells.dispersion),
        )
        for first, second in compared_pairs(names, roles)
    ]


def predicted_srts(cells: Cells) -> dict[str, list[SrtPair]]:
    """By pseudonym, the listener's observed and predicted SRT in each condition."""
    return dict(zip(cells.pseudonyms.tolist(), srt_pairs(*both_srts(cells)), strict=True))


def both_srts(cells: Cells) -> tuple[Floats, PredictedSrts]:
    """The observed SRTs, with NaN for the censored ones, and GESI's predictions of them."""
    observed_db = np.where(cells.censored, np.nan, cells.srt_db)
    return observed_db, PredictedSrts(cells.predicted_srt_db, cells.predicted_srt_status)


def pip_trend(cells: Cells) -> PipTrend | None:
    """The line through listeners' mean SRTs against their pip counts. None if no correlation is defined."""
    complete = cells.of(np.isfinite(cells.srt_db.mean(axis=1)))
    mean_db, count = complete.srt_db.mean(axis=1), len(complete)
    if (r := correlation(complete.pip_mean, mean_db)) is None:
        return None
    p = p_value(r * np.sqrt((count - 2) / max(1 - r**2, 1e-300)), count - 2)
    slope, intercept = np.polyfit(complete.pip_mean, mean_db, 1).tolist()
    return PipTrend(r, p, slope, intercept, count, int(complete.censored.any(axis=1).sum()))
