"""One listener's own results: their scored trials, SRTs and flags. No other listener affects them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from gesilab.analysis.alone import fit_alone
from gesilab.analysis.prediction.rho import Floats, RhoLine
from gesilab.analysis.psychometric import SrtFit
from gesilab.analysis.quality import flags
from gesilab.analysis.quality.choosing import Picks, choosing_flags
from gesilab.analysis.quality.flags import Flag, FlagName
from gesilab.analysis.quality.sittings import Response, analysed_level, read_sittings
from gesilab.analysis.quality.track_ends import End, track_ends
from gesilab.analysis.task import Answering
from gesilab.analysis.trials import TRIAL, Numbers, Rows
from gesilab.scoring.answer_key import AnswerKey


@dataclass(frozen=True)
class Summary:
    """What is known of one listener who has finished.

    Attributes:
        pip_mean: Their mean pip count. Sittings are weighted by the words heard in each. None if the study
            has no tone pips.
        rho: Their ρ, weighted in the same way. None if they heard too few pips in any of those sittings.
        word_correct_pct: The percentage right among the trials that count. None if none does, or if adaptive
            tracks held it near 50%.
        srts: Their SRT in each condition, by name, in the study's order.
        track_ends: By condition, the end of the study's SNRs that their adaptive track reached, if any.
    """

    pip_mean: float | None
    rho: float | None
    word_correct_pct: float | None
    srts: dict[str, SrtFit]
    flags: list[Flag] = field(default_factory=list)
    track_ends: dict[str, End] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(vars(self) | {"srts": {name: vars(fit) for name, fit in self.srts.items()}})

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields["srts"] = {name: _srt_fit(fit) for name, fit in fields["srts"].items()}
        fields["flags"] = [Flag(*flag) for flag in fields["flags"]]
        return cls(**fields)


class Finisher(NamedTuple):
    """A listener who has finished. Only those who are `included` count in the group's results."""

    pseudonym: str
    setting: str
    included: bool
    summary: Summary
    average_loss_db: float | None = None  # in the better ear, if they have an audiogram
    reports_difficulty: bool = False  # in hearing


@dataclass(frozen=True)
class Rules:
    """Everything that a listener's own results depend on, besides their answers.

    Attributes:
        conditions: The names of the study's conditions, in order.
        noise_before_s: How long the noise runs before each word.
        fewest_pips, most_pips: A mean pip count outside this range is flagged.
        exclude_flagged: The flags that exclude a listener from the group's results.
        steps_db: By condition, the SNRs that its adaptive track can take. None in the fixed procedure.
        has_audiogram: With one, the tone pips and the headphone check raise no flag, as a loss fails both.
        talkers: Their names, if the study's list gives them.
        fastest_answer_s: Many answers that come sooner than this after the item's start are flagged.
    """

    key: AnswerKey
    conditions: tuple[str, ...]
    rho_line: RhoLine
    noise_before_s: float
    fewest_pips: float
    most_pips: float
    exclude_flagged: tuple[FlagName, ...]
    steps_db: tuple[tuple[float, ...], ...] | None = None
    has_audiogram: bool = False
    talkers: tuple[str, ...] = ()
    fastest_answer_s: float = 0.5
    answering: Answering = field(default_factory=Answering)

    def exclude(self, summary: Summary) -> bool:
        """Whether these rules exclude the listener. The experimenter can overrule that."""
        return any(flag.name in self.exclude_flagged for flag in summary.flags)


def summarise(responses: Sequence[Response], rules: Rules, picks: Picks) -> tuple[Summary, Rows]:
    """The summary and the trials of a finished listener, from all their stored answers."""
    rows = scored_trials(responses, rules)
    words = [each for each in responses if each.kind == "word"]
    judged_sittings = {} if rules.has_audiogram else read_sittings(responses)
    raised = [
        *flags.sitting_flags(judged_sittings, rules.fewest_pips, rules.most_pips),
        *_effort_flags(responses, rules, picks),
        *flags.word_flags(
            words, rules.key.language, rules.noise_before_s, rules.fastest_answer_s, rules.answering
        ),
    ]
    summary = replace(
        fit_listener(rows, rules.conditions, rules.rho_line, bool(rules.steps_db)), flags=raised
    )
    if rules.steps_db:
        ends = track_ends(rows, rules.conditions, rules.steps_db)
        summary = replace(summary, word_correct_pct=None, track_ends=ends)
    return summary, rows


def _effort_flags(responses: Sequence[Response], rules: Rules, picks: Picks) -> Iterator[Flag]:
    """Whether the listener seems to have tried. That shows in other ways where a guess can be right."""
    if rules.answering.guess_rate:
        return choosing_flags(responses, picks)
    practice = (rules.key.marks(each.word, each.value) for each in responses if each.kind == "practice")
    return flags.practice_flags([right for marks in practice for right in marks], rules.answering)


def scored_trials(responses: Sequence[Response], rules: Rules) -> Rows:
    """A row of the table of trials for each test word among one listener's answers, in the order heard."""
    heard_at = {
        number: (sitting.pip_mean, analysed_level(sitting.level_db_spl))
        for number, sitting in read_sittings(responses).items()
    }
    rows = []
    for each in responses:
        if each.kind == "word":
            score = rules.key.score(each.word, each.value)
            talker = rules.talkers.index(each.talker) if each.talker else 0
            heard = each.word, rules.conditions.index(each.condition), talker, each.snr_db
            scored = score.n_correct, score.n_scored, rules.key.guess_rate(each.word), score.partial
            rows.append((*heard, *scored, each.heard_once, *heard_at[each.sitting], each.allowance_db or 0))
    return np.array(rows, TRIAL)


def fit_listener(rows: Rows, conditions: Sequence[str], rho_line: RhoLine, adaptive: bool = False) -> Summary:
    """The part of a summary that follows from one listener's trials alone, which is all but the flags."""
    right, scored = (rows[name][rows["counted"]].sum() for name in ("n_correct", "n_scored"))
    pip_means, n_words = np.unique(rows["pip_mean"].astype(np.float64), return_counts=True)
    return Summary(
        pip_mean=_mean(pip_means, n_words),
        rho=_mean(rho_line.at(pip_means), n_words),
        word_correct_pct=float(100 * right / scored) if scored else None,
        srts={
            name: fit_alone(rows[rows["condition"] == index], adaptive)
            for index, name in enumerate(conditions)
        },
    )


def _mean(values: Floats, n_words: Numbers) -> float | None:
    return None if np.isnan(values).any() else float(np.average(values, weights=n_words))


def _srt_fit(stored: dict[str, Any]) -> SrtFit:
    fields: dict[str, Any] = {name: tuple(x) if isinstance(x, list) else x for name, x in stored.items()}
    return SrtFit(**fields)
