"""The tables of what listeners answered. They hold everyone who consented, finished or not."""

import math
from collections.abc import Iterator

from gesilab.analysis.quality.sittings import Response, read_sittings
from gesilab.analysis.summary import scored_trials
from gesilab.design.analysis_plan import condition_roles
from gesilab.report.table import Row
from gesilab.services.export.table import ANSWERED, CELL, LISTENER, SITTING, Export, Table, iso

_WORD = {
    **CELL,
    "word": "The word that was spoken.",
    "answer": "As typed. Text that a spreadsheet would run as a formula has an apostrophe put before it.",
    "correct": "1 if the answer is the word or one of its alternatives.",
    "partial": "From 0 to 1: one minus the share of letters or morae that are wrong.",
}
_TYPED_OR_NOTHING = f"{_WORD['answer']} Empty if the listener said that they understood nothing."
_CHOSEN = "What was chosen, with spaces between the places. The table choices has a row for each place."
_CROSSING = {
    "noise": "The condition's noise.",
    "processing": "The name that the condition shares with its counterparts in the other noises.",
    "reference_condition": "The condition that its benefit is measured from. Empty if there is none.",
}


def _crossing(export: Export) -> dict[str, str]:
    return _CROSSING if condition_roles(export.snapshot.study.settings) else {}


def _counts(export: Export) -> dict[str, str]:
    """The columns that an item needs if it has several scored parts, or its answer can be guessed."""
    mode = export.snapshot.study.mode
    if not mode.scores_parts:
        return {}
    counts = {"n_correct": f"How many {mode.scored_noun}s are right.", "n_scored": "How many there are."}
    guessing = {"guess_rate": "The share of them that a guess gets right, on average."}
    return counts | guessing if mode.average_task.guess_rate else counts


def _of_the_mode(export: Export) -> dict[str, str]:
    """Those columns, and what they change in the meaning of others."""
    if not (counts := _counts(export)):
        return {}
    mode = export.snapshot.study.mode
    return counts | {
        "word": f"The {mode.item_noun} that was spoken.",
        "answer": _CHOSEN if mode.shows_answer else _TYPED_OR_NOTHING,
        "correct": f"1 if every {mode.scored_noun} is right. Fits use n_correct and n_scored.",
        "partial": "n_correct as a share of n_scored.",
    }


def _allowance(export: Export) -> dict[str, str]:
    about = "The part of the SNR that the track added for the item's difficulty."
    return {"allowance_db": about} if export.is_adaptive else {}


def _talker(export: Export) -> dict[str, str]:
    return {"talker": "Who said it."} if export.snapshot.study.talkers else {}


def _answered(response: Response) -> Row:
    return response.response_ms, response.plays, int(response.hidden), iso(response.answered_at)


def _trials(export: Export) -> Iterator[Row]:
    snapshot, study = export.snapshot, export.snapshot.study
    names, n_counts = [word.name for word in study.materials.words], len(_counts(export))
    guess_rates = [round(study.answer_key.guess_rate(word), 6) for word in study.test_words]
    roles = condition_roles(study.settings)
    for who, listener in export.listeners():
        responses, finisher = snapshot.responses(listener), snapshot.finishers.get(listener.id)
        words = [each for each in responses if each.kind == "word"]
        trials = snapshot.trials[listener.id] if finisher else scored_trials(responses, snapshot.rules)
        line = snapshot.rules_of(listener).rho_line
        rho = {
            number: round(float(line.at(math.nan if sitting.pip_mean is None else sitting.pip_mean)), 6)
            for number, sitting in read_sittings(responses).items()
        }
        scores = trials[["n_correct", "n_scored"]].tolist(), trials["partial"].astype(float).round(4).tolist()
        for number, (each, (right, scored), partial) in enumerate(zip(words, *scores, strict=False), start=1):
            yield (
                *who,
                *(each.sitting, each.part, number, each.condition, each.snr_db),
                *(names[each.word], each.value, int(right == scored), partial),
                *(int(bool(finisher) and each.heard_once), rho[each.sitting], each.downloads),
                *_answered(each),
                snapshot.rules.conditions.index(each.condition) + 1,
                listener.setting,
                *(right, scored, guess_rates[each.word])[:n_counts],
                *[each.allowance_db] * export.is_adaptive,
                *roles.get(each.condition, ()),
                *[each.talker] * bool(study.talkers),
            )


def _practice(export: Export) -> Iterator[Row]:
    study, n_counts = export.snapshot.study, len(_counts(export))
    key, words = study.answer_key, study.materials.words
    for who, listener in export.listeners():
        for each in export.snapshot.responses(listener):
            if each.kind == "practice":
                score = key.score(each.word, each.value)
                yield (
                    *who,
                    *(each.sitting, each.number, each.condition, each.snr_db, words[each.word].name),
                    *(each.value, score.correct, round(score.partial, 4), *_answered(each)),
                    *(score.n_correct, score.n_scored, round(key.guess_rate(each.word), 6))[:n_counts],
                    *[each.talker] * bool(study.talkers),
                )


def _pips(export: Export) -> Iterator[Row]:
    for who, listener in export.listeners():
        for each in export.snapshot.responses(listener):
            if each.kind in ("pips", "closing_pips"):
                check = "catch" if each.expected else "opening" if each.kind == "pips" else "closing"
                direction = None if each.expected else "ascending" if each.ascending else "descending"
                counts = int(each.value), each.pips, each.expected
                yield *who, each.sitting, check, each.frequency_hz, direction, *counts, *_answered(each)


def _headphones(export: Export) -> Iterator[Row]:
    for who, listener in export.listeners():
        for each in export.snapshot.responses(listener):
            if each.kind == "headphones":
                choice = each.expected, int(each.value), int(each.value) == each.expected
                yield *who, each.sitting, each.part, each.number, *choice, *_answered(each)


TRIALS = Table(
    "One row for each test item that a listener answered.",
    {
        **LISTENER,
        **SITTING,
        "block": "Counts from 1.",
        "trial": "The item's place among all the listener's test items, from 1.",
        **_WORD,
        "counted": "1 if the item enters the listener's own fits: they finished, and it was played once.",
        "rho": "GESI's ρ in this sitting. Empty under 7 pips, unless the listener has an audiogram.",
        "downloads": "How often the browser fetched the sound. A reload fetches the next few again.",
        **ANSWERED,
        "condition_order": "The condition's place in the study, from 1.",
        "setting": "Where the listener was: remote or laboratory.",
    },
    _trials,
    more_columns=lambda export: (
        _of_the_mode(export) | _allowance(export) | _crossing(export) | _talker(export)
    ),
)
PRACTICE = Table(
    "One row for each practice item. None enters a fit.",
    {**LISTENER, **SITTING, "trial": "Its place among the practice items, from 1.", **_WORD, **ANSWERED},
    _practice,
    more_columns=lambda export: _of_the_mode(export) | _talker(export),
)
PIPS = Table(
    "One row for each tone-pip sequence.",
    {
        **LISTENER,
        **SITTING,
        "check": "opening (the eight whose mean is N̄pip), catch or closing.",
        "frequency_hz": "Of the tone.",
        "direction": "descending or ascending. Empty for the catch sequence.",
        "pips_reported": "The count as given.",
        "pips": "The count as used: at most 15.",
        "pips_expected": "How many loud pips the catch sequence held.",
        **ANSWERED,
    },
    _pips,
)
HEADPHONES = Table(
    "One row for each trial of each attempt at the headphone check.",
    {
        **LISTENER,
        **SITTING,
        "attempt": "1 or 2.",
        "trial": "1 to 6.",
        "target": "Which of the three noises hid the tone.",
        "answer": "Which one the listener chose.",
        "correct": "1 if they are the same.",
        **ANSWERED,
    },
    _headphones,
)
