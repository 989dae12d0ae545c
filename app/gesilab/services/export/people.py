"""The tables of listeners, their sittings, their flags and what went wrong for them."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

import sqlalchemy

from gesilab.analysis.quality.sittings import Sitting, analysed_level, read_sittings
from gesilab.design.steps import questionnaire
from gesilab.report.table import Columns, Row, rounded
from gesilab.services.export.table import LISTENER, SITTING, Export, Table, iso
from gesilab.services.results import cohorts
from gesilab.store import tables
from gesilab.store.tables import Record

_PIP_MEANS = {
    "pip_mean": "N̄pip: the mean of the eight opening counts. Empty in a study without tone pips.",
    "pip_mean_descending": "The mean of the four descending counts alone.",
    "rho": "GESI's ρ, from N̄pip and empty under 7 pips; or as stated, without pips or with an audiogram.",
}


def _by_listener(export: Export, time: sqlalchemy.Column[float]) -> dict[int, list[Record]]:
    """The rows of the table that has this column of times, as far as the snapshot reaches."""
    snapshot, table, found = export.snapshot, time.table, defaultdict(list)
    query = table.select().join(tables.listeners).where(cohorts.of_cohort(snapshot.study, snapshot.cohort))
    with snapshot.store.database.reading() as connection:
        for row in connection.execute(query.where(time <= snapshot.until).order_by(*table.primary_key)):
            found[row.listener_id].append(row)
    return found


def _pip_means(export: Export, listener: Record, sittings: list[Sitting]) -> Row:
    """Weighted by the sittings' words, if there are any yet."""
    line = export.snapshot.rules_of(listener).rho_line
    counted = [(each, each.pip_mean) for each in sittings if each.pip_mean is not None]
    if not counted:
        return None, None, None if export.snapshot.study.settings.design.tone_pips else line.at_15_pips
    counted = [(each, mean) for each, mean in counted if each.n_words] or counted
    weights = [each.n_words for each, _ in counted]
    values = [(mean, each.direction_mean(ascending=False), float(line.at(mean))) for each, mean in counted]
    return rounded(
        *(fmean(column, weights if any(weights) else None) for column in zip(*values, strict=True))
    )


def _listeners(export: Export) -> Iterator[Row]:
    snapshot, settings = export.snapshot, export.snapshot.study.settings
    browsers, errors = (
        _by_listener(export, tables.sittings.c.started_at),
        _by_listener(export, tables.events.c.at),
    )
    for who, listener in export.listeners():
        sittings = list(read_sittings(snapshot.responses(listener)).values())
        finisher = snapshot.finishers.get(listener.id)
        excluded = not finisher.included if finisher else listener.excluded
        last = browsers[listener.id][-1] if browsers[listener.id] else None
        yield (
            *who,
            *(listener.setting, listener.outcome or "unfinished", listener.gate),
            ("experimenter" if listener.excluded else "rule") if excluded else None,
            *(iso(listener.consented_at), iso(listener.finished_at), listener.slot, listener.sitting),
            listener.words_answered,
            *rounded(finisher.summary.word_correct_pct if finisher else None),
            *_pip_means(export, listener, sittings),
            "|".join(dict.fromkeys(flag.name for flag in finisher.summary.flags)) if finisher else None,
            *((last.browser, last.sample_rate_hz) if last else (None, None)),
            len(errors[listener.id]),
            *((listener.questionnaire or {}).get(name) for name in questionnaire.field_names(settings)),
            *([listener.recruiter_id] if export.recruiter_ids else []),
        )


def _more_about_listeners(export: Export) -> Columns:
    columns = {f"question_{each.name}": each.text for each in export.snapshot.study.settings.questions}
    return columns | ({"recruiter_id": "The ID that the listener came with."} if export.recruiter_ids else {})


def _sittings(export: Export) -> Iterator[Row]:
    browsers = _by_listener(export, tables.sittings.c.started_at)
    for who, listener in export.listeners():
        answered = read_sittings(export.snapshot.responses(listener))
        for row in browsers[listener.id]:
            sitting = answered.get(row.sitting, Sitting())
            yield (
                *who,
                *(row.sitting, iso(row.started_at), row.browser, row.sample_rate_hz),
                *(sitting.level_db_spl, analysed_level(sitting.level_db_spl)),
                *(len(sitting.headphones), sitting.passed_headphones),
                *_pip_means(export, listener, [sitting]),
                *(sitting.direction_mean(ascending=True), sitting.drift_pips, sitting.n_words),
            )


def _flags(export: Export) -> Iterator[Row]:
    for who, listener in export.listeners():
        if finisher := export.snapshot.finishers.get(listener.id):
            yield from ((*who, *flag) for flag in finisher.summary.flags)


def _playback_errors(export: Export) -> Iterator[Row]:
    errors = _by_listener(export, tables.events.c.at)
    for who, listener in export.listeners():
        for error in errors[listener.id]:
            yield *who, iso(error.at), error.detail


LISTENERS = Table(
    "One row for each listener who consented.",
    {
        **LISTENER,
        "setting": "remote or laboratory.",
        "outcome": "completed, screened_out or unfinished.",
        "gate": "What screened them out: age, hearing, language or headphones.",
        "excluded_by": "experimenter or rule. Empty if they are not excluded.",
        "consented_at_utc": "When they agreed to take part.",
        "finished_at_utc": "When they finished or were screened out.",
        "slot": "Their row of the Latin square, from 0.",
        "n_sittings": "How many sittings they began.",
        "n_words": "How many test items they answered.",
        "word_correct_pct": "A finisher's score on the test items that were played once. Empty if adaptive.",
        **{name: f"{about} Sittings weigh by their items." for name, about in _PIP_MEANS.items()},
        "flags": "A finisher's flags, parted by |. The table flags gives the reasons.",
        "browser": "The user agent of their last sitting.",
        "sample_rate_hz": "The audio sample rate of their last sitting.",
        "n_playback_errors": "How many playback errors their browser reported.",
        "age_years": "As they gave it.",
        "first_language": "study if it is the study's language, else other.",
        "hearing_difficulty": "yes or no.",
        "headphone_type": "As they gave it.",
    },
    _listeners,
    more_columns=_more_about_listeners,
)
SITTINGS = Table(
    "One row for each sitting.",
    {
        **LISTENER,
        **SITTING,
        "started_at_utc": "When it began.",
        "browser": "The user agent.",
        "sample_rate_hz": "The browser's audio sample rate.",
        "calibrated_db_spl": "The level of the speech, or of fixed noise, as measured in a laboratory.",
        "analysed_db_spl": "The level of GESI's clean speech: that level in whole dB, or else 65.",
        "headphone_attempts": "How many attempts at the headphone check were begun.",
        "headphones_passed": "Whether the last attempt was passed. Empty if not taken, or broken off.",
        **_PIP_MEANS,
        "pip_mean_ascending": "The mean of the four ascending counts alone.",
        "drift_pips": "The closing counts' mean minus that of the opening counts at 1 kHz.",
        "n_words": "How many test items were answered in it.",
    },
    _sittings,
)
FLAGS = Table(
    "One row for each flag on a finisher.",
    {**LISTENER, "flag": "Its name, as exclusion rules use it.", "reason": "The same in plain words."},
    _flags,
)
PLAYBACK_ERRORS = Table(
    "One row for each time that a sound would not play.",
    {**LISTENER, "reported_at_utc": "When the browser reported it.", "detail": "In the browser's words."},
    _playback_errors,
)
