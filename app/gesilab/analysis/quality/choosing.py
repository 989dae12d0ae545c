"""Flags on the answers to a closed set, where guesses are often right and the same answer comes often."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from scipy.special import betainc

from gesilab.analysis.quality.flags import FEW_WORDS, Flag
from gesilab.analysis.quality.sittings import Response
from gesilab.scoring.choice_key import Pick

Picks = Callable[[int, str], Sequence[Pick]]  # what one listener picked, from an item and their answer

_SAME_POSITION_SHARE = 0.9
_NEAR_CHANCE = 0.25  # of the way from the guess rate to all right
_EASY = 0.9  # the share that an attentive listener gets right in practice, and at the highest SNR
_UNLIKELY = 0.02


class _Answer(NamedTuple):
    """One answer, with what was picked at each place."""

    response: Response
    picks: Sequence[Pick]


class _Score(NamedTuple):
    """The places of one item are often right or wrong together, so the tests count each item once."""

    n_items: int
    right: float  # the mean share
    guess_rate: float

    @classmethod
    def of(cls, answers: Sequence[_Answer]) -> "_Score":
        right = fmean(fmean(pick.chosen == pick.spoken for pick in each.picks) for each in answers)
        guess_rate = fmean(fmean(1 / pick.n_choices for pick in each.picks) for each in answers)
        return cls(len(answers), right, guess_rate)

    @property
    def is_at_chance(self) -> bool:
        """Near the guess rate, on so many items that it is hardly an attentive listener's bad luck."""
        is_near = self.right < self.guess_rate + _NEAR_CHANCE * (1 - self.guess_rate)
        return is_near and _chance_of_as_many(self.n_items, 1 - self.right, 1 - _EASY) < _UNLIKELY

    @property
    def is_above_chance(self) -> bool:
        return _chance_of_as_many(self.n_items, self.right, self.guess_rate) < _UNLIKELY

    def __str__(self) -> str:
        return f"{self.right:.0%} right in {self.n_items} items, where guessing gives {self.guess_rate:.0%}"


def choosing_flags(responses: Sequence[Response], picks: Picks) -> Iterator[Flag]:
    practice, tests = (
        [_Answer(each, picks(each.word, each.value)) for each in responses if each.kind == kind]
        for kind in ("practice", "word")
    )
    if practice and (score := _Score.of(practice)).is_at_chance:
        yield Flag("poor_practice", f"The practice was at chance: {score}.")
    if tests:
        yield from _same_position(tests)
        yield from _at_chance(tests)


def _same_position(tests: Sequence[_Answer]) -> Iterator[Flag]:
    """Pressing the same buttons is no fault where the right choices happened to be there."""
    pressed = [tuple(pick.chosen_position for pick in each.picks) for each in tests]
    right = [tuple(pick.spoken_position for pick in each.picks) for each in tests]
    usual, count = Counter(pressed).most_common(1)[0]
    n_wrong = sum(ours == usual != theirs for ours, theirs in zip(pressed, right, strict=True))
    if count >= _SAME_POSITION_SHARE * len(tests) and n_wrong > FEW_WORDS:
        yield Flag("repeated_answers", f"{count} of {len(tests)} items were answered in the same position.")


def _at_chance(tests: Sequence[_Answer]) -> Iterator[Flag]:
    """A condition may be too hard for anyone, so doing well in any one of them clears the listener."""
    highest_db = dict(sorted((each.response.condition, each.response.snr_db) for each in tests))
    easiest = [each for each in tests if each.response.snr_db == highest_db[each.response.condition]]
    by_condition = ([each for each in easiest if each.response.condition == name] for name in highest_db)
    is_cleared = any(_Score.of(each).is_above_chance for each in by_condition)
    if len(easiest) > FEW_WORDS and (score := _Score.of(easiest)).is_at_chance and not is_cleared:
        yield Flag("at_chance", f"Stayed at chance at the highest SNR: {score}.")


def _chance_of_as_many(count: int, share: float, chance: float) -> float:
    """The binomial probability of at least this share of successes in `count` tries."""
    return float(betainc(count * share, count * (1 - share) + 1, chance)) if share else 1.0
