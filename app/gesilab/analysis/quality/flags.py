"""Flags mark listeners whose data may be doubtful. A flag excludes them only if the study says so."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from gesilab.analysis.quality.sittings import Response, Sitting
from gesilab.analysis.task import Answering
from gesilab.scoring.words import fold
from gesilab.sound.pips import PIP_COUNT

FlagName = Literal[
    "few_pips",
    "many_pips",
    "pip_directions",
    "over_15_pips",
    "wrong_catch",
    "drift",
    "no_closing_check",
    "headphones",
    "poor_practice",
    "at_chance",
    "repeated_answers",
    "fast_answers",
    "replayed_words",
    "redownloaded_words",
    "hidden_tab",
]

_DIRECTIONS_APART = 2
_DRIFT_PIPS = 2
_MANY_SHARE = 0.1
_MOST_UNANSWERED = 2 / 3  # an honest listener may understand nothing at all the lower SNRs
# A flag needs more words than this, because a single reload of the page downloads this many again.
FEW_WORDS = 5


class Flag(NamedTuple):
    name: FlagName
    reason: str


def sitting_flags(sittings: Mapping[int, Sitting], fewest_pips: float, most_pips: float) -> Iterator[Flag]:
    """Flags on the tone pips and the headphone check, in the sittings in which words were heard."""
    used = {number: sitting for number, sitting in sittings.items() if sitting.n_words}
    for number, sitting in used.items():
        where = f" (sitting {number})" if len(sittings) > 1 else ""
        for name, reason in _of_sitting(sitting, fewest_pips, most_pips):
            yield Flag(name, f"{reason}{where}.")
    with_pips = [sitting for sitting in used.values() if sitting.opening]
    if with_pips and all(sitting.drift_pips is None for sitting in with_pips):
        yield Flag("no_closing_check", "Left before the closing tone pips, so the volume may have moved.")


def practice_flags(right: Sequence[bool], answering: Answering) -> Iterator[Flag]:
    """A flag if fewer than half the words or keywords of the practice were right."""
    if 2 * sum(right) < len(right):
        noun = answering.scored_noun
        yield Flag("poor_practice", f"Only {sum(right)} of {len(right)} practice {noun}s were right.")


def word_flags(
    words: Sequence[Response], language: str, noise_before_s: float, fastest_s: float, answering: Answering
) -> Iterator[Flag]:
    """Flags on the test items. Each needs more than a tenth of the items, and more than five."""
    fast_ms = 1000 * (noise_before_s + fastest_s)
    counts: dict[FlagName, tuple[int, str]] = {}
    if not answering.guess_rate:  # repeats are natural among a few choices; see choosing.py
        counts["repeated_answers"] = _repeats([word.value for word in words], language)
    counts |= {
        "fast_answers": (
            sum(word.response_ms < fast_ms for word in words),
            f"were answered within {fastest_s:g} s of their start",
        ),
        "replayed_words": (sum(not word.heard_once for word in words), "were played more than once"),
        "redownloaded_words": (sum(word.downloads > 1 for word in words), "were downloaded more than once"),
        "hidden_tab": (sum(word.hidden for word in words), "were answered with the tab hidden at some point"),
    }
    for name, (count, what) in counts.items():
        if count > max(FEW_WORDS, _MANY_SHARE * len(words)):
            yield Flag(name, f"{count} of {len(words)} {answering.item_noun}s {what}.")


def _repeats(answers: Sequence[str], language: str) -> tuple[int, str]:
    """The empty answer says that nothing was understood. It is doubtful only if it is nearly the only one."""
    if (unanswered := answers.count("")) > _MOST_UNANSWERED * len(answers):
        return unanswered, "were answered with “I understood nothing”"
    counts = Counter(fold(answer, language) for answer in answers if answer)
    return max(counts.values(), default=0), "got one and the same answer"


def _of_sitting(sitting: Sitting, fewest_pips: float, most_pips: float) -> Iterator[tuple[FlagName, str]]:
    mean, down, up = sitting.pip_mean, sitting.direction_mean(False), sitting.direction_mean(True)
    if mean is not None and mean < fewest_pips:
        yield (
            "few_pips",
            f"Heard {mean:g} pips on average, under {fewest_pips:g}: a low volume or a noisy room",
        )
    if mean is not None and mean > most_pips:
        yield "many_pips", f"Heard {mean:g} pips on average, over {most_pips:g}: a high volume or guessing"
    if down is not None and up is not None and abs(down - up) > _DIRECTIONS_APART:
        yield "pip_directions", f"Heard {down:g} falling pips on average, but {up:g} rising ones"
    highest = max((int(each.value) for each in sitting.opening + sitting.closing), default=0)
    if highest > PIP_COUNT:
        yield "over_15_pips", f"Reported {highest} pips, where there are only {PIP_COUNT}"
    if (catch := sitting.catch) and int(catch.value) != catch.expected:
        yield "wrong_catch", f"Counted {int(catch.value)} pips in a sequence of {catch.expected} loud ones"
    if (drift := sitting.drift_pips) is not None and abs(drift) >= _DRIFT_PIPS:
        change = f"{abs(drift):g} {'more' if drift > 0 else 'fewer'}"
        yield "drift", f"Heard {change} pips at the end than at the start, so the volume may have moved"
    if sitting.passed_headphones is False:
        scores = " and ".join(f"{sum(each)} of {len(each)}" for each in sitting.headphones.values())
        yield "headphones", f"Failed the headphone check, with {scores} right"
