"""Every table by name, and its CSV."""

from collections.abc import Iterator

from gesilab.design.analysis_plan import condition_roles
from gesilab.design.modes import MODES
from gesilab.design.study import Study
from gesilab.errors import NotFound
from gesilab.report.csv_text import csv_file
from gesilab.report.mixed.benefit_tables import BENEFIT_TABLES
from gesilab.report.table import Row
from gesilab.report.wording import BIASED_IF_ADAPTIVE
from gesilab.services.export import (
    answers,
    audiograms,
    choices,
    estimates,
    group,
    hearing_loss,
    keywords,
    mixed,
    own_indices,
    people,
    stimuli,
    truth,
)
from gesilab.services.export.table import Export, Table

_OF_AUDIOGRAMS = ("audiograms", "own_indices", *hearing_loss.TABLES)
_FROM_SCORES_AT_EACH_SNR = (
    *("predictions", "metric_predictions", "group_srt", "srt_differences"),
    *("group_predictions", "sigmoids", "prediction_errors", "t_tests"),
)


def _codebook(export: Export) -> Iterator[Row]:
    yield from ((name, None, f"Left out. {BIASED_IF_ADAPTIVE}") for name in left_out(export.snapshot.study))
    for name, table in tables_of(export.snapshot.study, bool(export.snapshot.audiograms)).items():
        yield name, None, table.about
        yield from ((name, *column) for column in table.columns_of(export).items())


TABLES: dict[str, Table] = {
    "trials": answers.TRIALS,
    "keywords": keywords.KEYWORDS,
    "listeners": people.LISTENERS,
    **choices.TABLES,
    "audiograms": audiograms.AUDIOGRAMS,
    "pips": answers.PIPS,
    **mixed.TABLES,
    "srt": estimates.SRT,
    "predicted_srt": estimates.PREDICTED_SRT,
    "predictions": estimates.PREDICTIONS,
    "sittings": people.SITTINGS,
    "headphones": answers.HEADPHONES,
    "practice": answers.PRACTICE,
    "flags": people.FLAGS,
    "playback_errors": people.PLAYBACK_ERRORS,
    "metric_predictions": estimates.METRIC_PREDICTIONS,
    "group_srt": group.GROUP_SRT,
    "srt_differences": group.SRT_DIFFERENCES,
    "group_predictions": group.GROUP_PREDICTIONS,
    "sigmoids": group.SIGMOIDS,
    "prediction_errors": group.PREDICTION_ERRORS,
    "t_tests": group.T_TESTS,
    **hearing_loss.TABLES,
    "words": stimuli.WORDS,
    "stimuli": stimuli.STIMULI,
    "own_indices": own_indices.OWN_INDICES,
    "simulated_truth": truth.SIMULATED_TRUTH,
    "codebook": Table(
        "What every column of every table means.",
        {
            "table": "Its name.",
            "column": "Empty in the row on the table itself.",
            "meaning": "In plain words.",
        },
        _codebook,
    ),
}


def left_out(study: Study) -> tuple[str, ...]:
    """The tables that would be biased in this study."""
    return _FROM_SCORES_AT_EACH_SNR if study.settings.design.is_adaptive else ()


def tables_of(study: Study, has_audiograms: bool = False) -> dict[str, Table]:
    """Those that are listed and zipped. The tables of audiograms can be asked for by name in any study."""
    absent = {
        *left_out(study),
        *_of_other_modes(study),
        *_of_other_designs(study),
        *(() if has_audiograms else _OF_AUDIOGRAMS),
    }
    return {name: table for name, table in TABLES.items() if name not in absent}


def _of_other_modes(study: Study) -> set[str]:
    return {name for mode in MODES.values() for name in mode.own_tables}.difference(study.mode.own_tables)


def _of_other_designs(study: Study) -> set[str]:
    return set() if condition_roles(study.settings) else set(BENEFIT_TABLES)


def require_table(study: Study, name: str) -> None:
    if name in _of_other_designs(study):
        why = "its conditions do not cross several noises. Use model_differences"
        raise NotFound(f"This study has no table {name}, as {why}.", "no_table")
    if name in _of_other_modes(study):
        raise NotFound(f"This study has no table {name}, as its listeners answer in another way.", "no_table")
    if name in left_out(study):
        instead = "Use model_conditions, model_differences and predicted_srt."
        raise NotFound(f"An adaptive study has no table {name}. {BIASED_IF_ADAPTIVE} {instead}", "no_table")


def table_named(name: str) -> Table:
    if name not in TABLES:
        raise NotFound(f"There is no table named {name!r}. The tables are {', '.join(TABLES)}.", "no_table")
    return TABLES[name]


def csv(export: Export, name: str) -> Iterator[bytes]:
    table = table_named(name)
    return csv_file(list(table.columns_of(export)), table.rows(export))
