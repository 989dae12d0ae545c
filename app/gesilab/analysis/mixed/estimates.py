"""From a solution in probit units to SRTs, differences and offsets in dB, with their intervals."""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc, ndtri, stdtr, stdtrit

from gesilab.analysis.mixed.outliers import conditions_that_level_off
from gesilab.analysis.mixed.parameters import SLOPE, most_lapses
from gesilab.analysis.mixed.propagation import Solution
from gesilab.analysis.mixed.result import Estimate, JointTest
from gesilab.analysis.mixed.uncertainty import Uncertainty, unseen_listener_variance
from gesilab.analysis.psychometric import INTERVAL_QUANTILES, Floats
from gesilab.analysis.trials import Numbers

ABOVE_RANGE = "above the tested SNRs: too few answers were right to locate it"
BELOW_RANGE = "below the tested SNRs: too few answers were wrong to locate it"
NO_RISE = "the scores do not clearly rise with the SNR"
LEVELS_OFF = "the scores level off too low for the model's curve"

LEAST_SLOPE_SES = 3.0
_FLAT_WIDTH_RATIO = 2.0  # to the steepest condition's
_MOST_LAPSES_FOR_SRT = 1.7  # times `most_lapses`: typed words must level off above 57%


class Estimates:
    """The SRTs of one solution. Conditions and listeners are numbered as in its `Answers`."""

    def __init__(self, solution: Solution) -> None:
        self._solution, answers, design = solution, solution.answers, solution.posterior.design
        # A column for each condition, which picks its effect and the mean of the items' effects.
        self._picks = np.zeros((design.size, answers.condition.size))
        for term, place in design.place.items():
            if "condition" in term.patterns:
                self._picks[place] = np.eye(term.size)
            elif "item" in term.patterns:
                self._picks[place] = 1 / term.size
        self._solved = solution.posterior.solve(self._picks)
        self._srts_db, self._gradients = self._in_db(
            np.arange(answers.condition.size),
            solution.effects @ self._picks,
            self._picks.T @ solution.sensitivity,
        )
        slope, gradients = solution.curve.slope, self._gradients
        covariance = self._picks.T @ self._solved / slope**2 + gradients @ solution.covariance @ gradients.T
        self._uncertainty = Uncertainty(solution, self._solved / slope, covariance)
        self._lowest_db, self._highest_db = _tested_range(solution)
        self._reasons = self._reasons_for_no_srt()

    def conditions(self) -> list[Estimate]:
        return [
            Estimate(reason=reason) if reason else self.combined(weights)[0]
            for reason, weights in zip(self._reasons, np.eye(len(self._reasons)), strict=True)
        ]

    def difference(self, condition: int, reference: int) -> tuple[Estimate, float | None]:
        """One condition's SRT minus another's, and its p value."""
        if self._reasons[condition] or self._reasons[reference]:
            return Estimate(reason="one of the two has no SRT"), None
        unit = np.eye(len(self._srts_db))
        return self.combined(unit[condition] - unit[reference])

    def combined(self, weights: Floats) -> tuple[Estimate, float]:
        """A weighted sum of the conditions' SRTs, and its p value."""
        se_db, freedom = self._uncertainty.standard_error(weights)
        value_db = float(weights @ self._srts_db)
        return _estimate(value_db, se_db, freedom), float(2 * stdtr(freedom, -abs(value_db) / se_db))

    def joint_test(self, weights: Floats) -> JointTest:
        """Whether several weighted sums, one for each row, are all zero. With one, this is its t test."""
        sums = self._uncertainty.independent(weights)
        se_db, freedoms = np.transpose([self._uncertainty.standard_error(each) for each in sums])
        f = float(np.mean((sums @ self._srts_db / se_db) ** 2)) / self._uncertainty.overstatement(len(sums))
        freedom = float(1 / np.mean(1 / freedoms))
        return JointTest(f, len(sums), freedom, float(fdtrc(len(sums), freedom, f)))

    def cells(self) -> list[Estimate]:
        """Each listener's SRT in each condition that they heard, in the order of `Answers.cell`."""
        solution, answers, design = self._solution, self._solution.answers, self._solution.posterior.design
        term = design.term("listener")
        assert term
        listener, condition = np.divmod(answers.cell.levels, answers.condition.size)
        own = design.place[term].start + (answers.cell.levels if term.width > 1 else listener)
        srts_db, gradients = self._in_db(
            condition,
            (solution.effects @ self._picks)[condition] + solution.effects[own],
            (self._picks.T @ solution.sensitivity)[condition] + solution.sensitivity[own],
        )
        of_condition = (self._picks * self._solved).sum(axis=0)[condition]
        variance = (
            of_condition + 2 * self._solved[own, condition] + solution.posterior.effect_variances()[own]
        )
        freedom = answers.cell.size - answers.condition.size
        variance += unseen_listener_variance(solution, freedom)
        se_db = np.sqrt(variance / solution.curve.slope**2 + self._curve_variance(gradients))

        heard, at_chance = answers.share_heard(answers.cell), answers.at_chance(answers.cell)
        reasons = np.array(self._reasons)[condition]
        reasons = np.where(at_chance & (srts_db > self._highest_db[condition]), ABOVE_RANGE, reasons)
        reasons = np.where((heard == 1) & (srts_db < self._lowest_db[condition]), BELOW_RANGE, reasons)
        return [
            Estimate(reason=reason) if reason else _estimate(srt_db, error_db, freedom)
            for srt_db, error_db, reason in zip(
                srts_db.tolist(), se_db.tolist(), reasons.tolist(), strict=True
            )
        ]

    def _in_db(self, condition: Numbers, advantage: Floats, sensitivity: Floats) -> tuple[Floats, Floats]:
        """The SRTs that these sums of effects give, and their derivatives by the curve's parameters."""
        answers, curve = self._solution.answers, self._solution.curve
        guess, width = answers.condition.means(answers.guess_rate)[condition], curve.widths[condition]
        parameters, lapse = self._solution.parameters, curve.lapses[condition]
        span = 1 - guess - lapse
        midway = (1 - guess) / (2 * span)
        z = ndtri(midway)  # lapses put the SRT a little above the threshold
        above_centre_db = (width * z - advantage) / curve.slope
        gradients = -sensitivity
        gradients[:, SLOPE] -= above_centre_db
        by_log_lapse = width * np.sqrt(2 * np.pi) * np.exp(z**2 / 2) * midway * lapse / span
        gradients[np.arange(len(condition)), parameters.log_lapse[condition]] += by_log_lapse
        gradients[:, parameters.widths] += (width * z)[:, None] * parameters.contrasts[condition]
        return answers.centre_db[condition] + above_centre_db, gradients / curve.slope

    def _curve_variance(self, gradients: Floats) -> Floats:
        return np.asarray((gradients @ self._solution.covariance * gradients).sum(axis=-1))

    def _reasons_for_no_srt(self) -> list[str | None]:
        """For each condition, why it has no SRT, or None if it has one.

        It has none if the group's curve stays under 16% or over 84% at its SNRs. Nor has it one if its curve
        is nearly flat, since the model then lends it a rise that only the other conditions show. Nor if it
        levels off too near the SRT's level, or lower than the model has it.
        """
        answers, curve = self._solution.answers, self._solution.curve
        variances = self._solution.posterior.variances
        between = sum(variance for name, variance in variances.items() if name != "condition")
        margin_db = np.sqrt(curve.widths**2 + curve.trial_variance + between) / curve.slope
        heard = answers.share_heard(answers.condition)
        applies = {
            ABOVE_RANGE: answers.at_chance(answers.condition)
            | (self._srts_db > self._highest_db + margin_db),
            BELOW_RANGE: (heard == 1) | (self._srts_db < self._lowest_db - margin_db),
            NO_RISE: (curve.widths > _FLAT_WIDTH_RATIO * curve.widths.min())
            & ~answers.rises_by(LEAST_SLOPE_SES),
            LEVELS_OFF: conditions_that_level_off(self._solution)
            | (curve.lapses > _MOST_LAPSES_FOR_SRT * most_lapses(answers)),
        }
        return [next((why for why in applies if applies[why][at]), None) for at in range(len(heard))]


def holm(p_values: list[float]) -> list[float]:
    """The p values with Holm's correction for making all these tests."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(map(float, np.minimum(corrected, 1)[np.argsort(order)]))


def holm_of_tested(p_values: Sequence[float | None]) -> list[float | None]:
    """The same where some tests could not be made. They have no p value, but they count."""
    corrected = holm([1.0 if p is None else p for p in p_values])
    return [None if p is None else p_holm for p, p_holm in zip(p_values, corrected, strict=True)]


def _tested_range(solution: Solution) -> tuple[Floats, Floats]:
    answers = solution.answers
    lowest, highest = answers.centre_db.copy(), answers.centre_db.copy()
    np.minimum.at(lowest, answers.condition.level, answers.snr_db)
    np.maximum.at(highest, answers.condition.level, answers.snr_db)
    return lowest, highest


def _estimate(value_db: float, se_db: float, freedom: float) -> Estimate:
    reach_db = se_db * float(stdtrit(freedom, INTERVAL_QUANTILES[1]))
    return Estimate(value_db, se_db, value_db - reach_db, value_db + reach_db)
