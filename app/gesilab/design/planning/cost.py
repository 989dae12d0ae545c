"""How long one listener takes, what they cost, and how many a budget pays for."""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from gesilab.design.duration import WORD_S, expected_seconds
from gesilab.design.settings import StudySettings
from gesilab.errors import Refusal, require_within


class Money(BaseModel):
    hourly_pay: float = 12.0
    fee_pct: float = 33.0  # what the recruiter adds to the pay
    budget: float | None = None

    def check(self) -> None:
        require_within("The hourly pay", self.hourly_pay, 0, 10**6)
        require_within("The fee in percent", self.fee_pct, 0, 1000)
        require_within("The budget", self.budget or 0, 0, 10**12)
        if self.budget is not None and self.hourly_pay < 0.01:
            raise Refusal("A budget needs an hourly pay of at least 0.01.")


class Pace(NamedTuple):
    """How long people really took over a study, and how long they were expected to."""

    study: str
    finishers: int
    median_minutes: float
    expected_minutes: float


@dataclass(frozen=True)
class Cost:
    """The time and money of one design. Without a `pace`, the minutes are the forecast's."""

    settings: StudySettings
    money: Money
    pace: Pace | None = None
    item_s: float = WORD_S  # the time to hear and answer one item

    def __post_init__(self) -> None:
        self.money.check()

    @property
    def minutes(self) -> int:
        slowness = self.pace.median_minutes / self.pace.expected_minutes if self.pace else 1
        return max(round(expected_seconds(self.settings, self.item_s) / 60 * slowness), 1)

    @property
    def each(self) -> float:
        """The pay of one listener, with the fee."""
        return self.minutes * self.money.hourly_pay * (1 + self.money.fee_pct / 100) / 60

    @property
    def listeners_in_budget(self) -> int | None:
        return None if self.money.budget is None else int(self.money.budget / self.each + 1e-9)
