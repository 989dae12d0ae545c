"""What the mixed model finds. Every part is plain data, which can be stored as JSON."""

from dataclasses import dataclass, field
from typing import Literal, Self

GUESSES = "left out: their answers cannot be told from guesses or nonsense"

Effect = Literal["listener", "listener_by_condition", "item", "talker", "trial"]
Between = Literal["noises", "processings"]


@dataclass(frozen=True)
class Estimate:
    """A value in dB with its standard error and 95% interval, or else the reason why there is none."""

    value_db: float | None = None
    se_db: float | None = None
    ci_low_db: float | None = None
    ci_high_db: float | None = None
    reason: str | None = None

    def negated(self) -> Self:
        if self.value_db is None or self.ci_low_db is None or self.ci_high_db is None:
            return self
        return type(self)(-self.value_db, self.se_db, -self.ci_high_db, -self.ci_low_db)


@dataclass(frozen=True)
class ConditionFit:
    """The SRT of the average listener in one condition, and the spread σ of the curve for one item.

    Attributes:
        own_lapse: Its own lapse rate, if its scores level off well below the ceiling that the others share.
    """

    condition: str
    srt: Estimate
    spread_db: float | None
    n_listeners: int
    own_lapse: float | None = None


@dataclass(frozen=True)
class Difference:
    """The SRT of `condition` minus that of `reference`. A negative value is a benefit."""

    condition: str
    reference: str
    estimate: Estimate
    p: float | None = None
    p_holm: float | None = None


@dataclass(frozen=True)
class Benefit:
    """The SRT of `reference` minus that of `condition`, in the same noise. Positive is better."""

    noise: str
    processing: str
    condition: str
    reference: str
    estimate: Estimate
    p: float | None = None
    p_holm: float | None = None


@dataclass(frozen=True)
class BenefitDifference:
    """The benefit of `condition` minus that of `other`."""

    condition: str
    other: str
    estimate: Estimate
    p: float | None = None
    p_holm: float | None = None


@dataclass(frozen=True)
class JointTest:
    """An F test of the hypothesis that several differences are all zero."""

    f: float
    numerator_df: int
    denominator_df: float
    p: float


@dataclass(frozen=True)
class BenefitComparison:
    """Whether a processing's benefit differs between noises, or a noise's benefits between processings.

    Attributes:
        test: Of all such differences that have an estimate. None if none has.
    """

    between: Between
    differences: list[BenefitDifference]
    test: JointTest | None


@dataclass(frozen=True)
class ListenerFit:
    """One listener's SRT in one condition that they heard."""

    listener: str
    condition: str
    srt: Estimate


@dataclass(frozen=True)
class ItemFit:
    """How much more SNR an item needs than the average one.

    Attributes:
        suspect: Whether nearly nobody gets it, although others are understood at the same SNRs. Its
            recording or its spelling may be wrong.
    """

    item: str
    offset_db: float
    se_db: float
    n_correct: int
    n_scored: int
    suspect: bool


@dataclass(frozen=True)
class ModelFit:
    """The mixed model of one table of trials.

    Attributes:
        reason: Why no model could be fitted, as a clause in lower case. The lists of results are then empty.
        n_listeners, n_trials: How many the model was fitted on.
        benefits, benefit_comparisons: Empty unless the conditions cross (see `analysis.crossing`).
        items: The items that were heard, hardest first. Empty if too few were heard more than once.
        sds_db: The SD of each random effect that the data can tell apart from the others.
        lapse: The share of answers that are wrong however good the SNR is. None if no condition shares it.
        left_out: The listeners whose answers look like guesses or nonsense. They enter no estimate, and their
            rows in `listeners` give the reason.
    """

    reason: str | None = None
    n_listeners: int = 0
    n_trials: int = 0
    conditions: list[ConditionFit] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    listeners: list[ListenerFit] = field(default_factory=list)
    items: list[ItemFit] = field(default_factory=list)
    sds_db: dict[Effect, float] = field(default_factory=dict)
    lapse: float | None = None
    left_out: list[str] = field(default_factory=list)
    benefits: list[Benefit] = field(default_factory=list)
    benefit_comparisons: list[BenefitComparison] = field(default_factory=list)

    def lapse_in(self, condition: ConditionFit) -> float | None:
        return condition.own_lapse or self.lapse
