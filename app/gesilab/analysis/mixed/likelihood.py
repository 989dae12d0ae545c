"""What each trial says about its own effects, and about the shape of the psychometric curve.

The fit works in probit units, which are dB divided by the typical spread. A trial's *margin* is how far its
SNR lies above its threshold. An answer is right with probability

    P = guess + (1 − guess − lapse) · Φ(margin / width),

where the width is the condition's spread relative to the typical one. The margin is known only as a Gaussian,
so everything here is averaged over that. For a single word the average has a closed form. The words of a
sentence share one margin, and are averaged over it on a grid.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from gesilab.analysis.mixed.answers import Answers
from gesilab.analysis.psychometric import Floats
from gesilab.analysis.trials import Numbers

_FARTHEST_Z = 7.0  # beyond this, a probability would round to 1
_GRID_REACH_SD = 6.0
_VALUES_AT_ONCE = 20_000  # trials × grid points, few enough to stay in the processor's cache


@dataclass(frozen=True)
class Curve:
    """The parameters that are not effects.

    Attributes:
        slope: Probit units per dB.
        widths, lapses: For each condition.
        trial_variance: Of an effect that all the words of one trial share.
    """

    slope: float
    widths: Floats
    lapses: Floats
    trial_variance: float


class Evidence(NamedTuple):
    """By trial. Both matrices have the columns: slope, log width, log lapse and trial variance.

    Attributes:
        score: The derivative of the log likelihood with respect to the margin's mean.
        information: The expected square of the score.
        dispersion: How many times more the count varies than if its words were independent.
        shifts: The change of margin that moves P as much as a unit change of each parameter does.
        other_scores: The derivatives with respect to each parameter, less what `shifts` account for.
    """

    score: Floats
    information: Floats
    dispersion: Floats
    shifts: Floats
    other_scores: Floats


def probability(answers: Answers, curve: Curve, margin: Floats, variance: Floats) -> Floats:
    """The chance that a word of each trial is right, if its margin has this mean and variance."""
    z, _ = _standardised(answers, curve, margin, variance)
    return np.asarray(answers.guess_rate + span_of(answers, curve) * ndtr(z))


def span_of(answers: Answers, curve: Curve) -> Floats:
    """For each trial, how far its curve rises from the guess rate."""
    return 1 - answers.guess_rate - curve.lapses[answers.condition.level]


def evidence(answers: Answers, curve: Curve, margin: Floats, variance: Floats) -> Evidence:
    """What the answers say, if each trial's margin has this mean and variance before its answer is seen."""
    z, spread = _standardised(answers, curve, margin, variance)
    width, lapse = curve.widths[answers.condition.level], curve.lapses[answers.condition.level]
    span, heard = span_of(answers, curve), ndtr(z)
    p = answers.guess_rate + span * heard
    rise = span * np.exp(-(z**2) / 2) / (np.sqrt(2 * np.pi) * spread)
    shifts = np.column_stack(
        [answers.centred_snr_db, -z * width**2 / spread, -lapse * heard / rise, -z / (2 * spread)]
    )
    per_word = rise / (p * (1 - p))
    score = (answers.n_correct - answers.n_scored * p) * per_word
    dispersion, other_scores = np.ones(len(answers)), np.zeros_like(shifts)

    several, grid = np.flatnonzero(answers.n_scored > 1), _grid(answers.n_scored.max())
    for first in range(0, len(several), at_once := _VALUES_AT_ONCE // len(grid)):
        some = several[first : first + at_once]
        sd = np.sqrt(variance[some] + curve.trial_variance)
        score[some], scores, shared = _on_grid(answers, some, curve, margin[some], sd, grid)
        other_scores[some, 1:] = scores - shifts[some, 1:] * score[some, None]
        dispersion[some] += (answers.n_scored[some] - 1) * shared / (p * (1 - p))[some]
    return Evidence(score, answers.n_scored * rise * per_word / dispersion, dispersion, shifts, other_scores)


def _standardised(answers: Answers, curve: Curve, margin: Floats, variance: Floats) -> tuple[Floats, Floats]:
    spread = np.sqrt(curve.widths[answers.condition.level] ** 2 + variance + curve.trial_variance)
    return np.clip(margin / spread, -_FARTHEST_Z, _FARTHEST_Z), spread


def _grid(most_words: float) -> Floats:
    """Standard normal deviates, closer together for the sharper likelihood of a longer trial."""
    each_side = int(_GRID_REACH_SD * np.sqrt(max(most_words, 4)))
    return np.linspace(-_GRID_REACH_SD, _GRID_REACH_SD, 2 * each_side + 1)


def _on_grid(
    answers: Answers, some: Numbers, curve: Curve, margin: Floats, sd: Floats, grid: Floats
) -> tuple[Floats, Floats, Floats]:
    """The score; the scores of log width, log lapse and trial variance; and the variance of P."""
    right, scored, guess = (x[some, None] for x in (answers.n_correct, answers.n_scored, answers.guess_rate))
    width, lapse = (each[answers.condition.level[some], None] for each in (curve.widths, curve.lapses))
    z = (margin[:, None] + sd[:, None] * grid) / width
    heard = ndtr(np.clip(z, -_FARTHEST_Z, _FARTHEST_Z))
    p = guess + (1 - guess - lapse) * heard
    log_density = right * np.log(p) + (scored - right) * np.log1p(-p) - grid**2 / 2
    after = np.exp(log_density - log_density.max(axis=1, keepdims=True))
    after /= after.sum(axis=1, keepdims=True)
    before = np.exp(-(grid**2) / 2) / np.exp(-(grid**2) / 2).sum()

    score, bend = after @ grid / sd, after @ (grid**2 - 1)
    lapse_score = -(lapse * after * heard * (right - scored * p) / (p * (1 - p))).sum(axis=1)
    scores = np.column_stack([-margin * score - bend, lapse_score, bend / (2 * sd**2)])
    return score, scores, (p - (p @ before)[:, None]) ** 2 @ before
