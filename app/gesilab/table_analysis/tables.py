"""The tables that an analysis gives."""

from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from gesilab.report.hearing_loss.tables import HEARING_LOSS_TABLES
from gesilab.report.mixed.benefit_tables import BENEFIT_TABLES
from gesilab.report.mixed.tables import MODEL_TABLES
from gesilab.report.srt_columns import SRT_FIT, srt_cells
from gesilab.report.table import ResultTable, Row, rounded
from gesilab.table_analysis import metric_tables
from gesilab.table_analysis.findings import Findings

Part = TypeVar("Part")


def tables_of(findings: Findings) -> dict[str, ResultTable[Findings]]:
    """The tables that these findings give, by name. The model's are there even if they are empty."""
    tables = _of(findings.model, MODEL_TABLES | (BENEFIT_TABLES if findings.table.roles else {}))
    tables["condition_scores"] = _CONDITION_SCORES
    if findings.fitted_alone:
        tables["srt"] = _SRT
    if findings.hearing_loss:
        tables |= _of(findings.hearing_loss, HEARING_LOSS_TABLES)
    return tables | metric_tables.tables_of(findings)


def _of(part: Part, tables: dict[str, ResultTable[Part]]) -> dict[str, ResultTable[Findings]]:
    """Tables that are made from one part of the findings, and that a study has too."""

    def rows(table: ResultTable[Part], _: Findings) -> Iterator[Row]:
        return table.rows(part)

    return {name: ResultTable(each.about, each.columns, partial(rows, each)) for name, each in tables.items()}


def condition_scores(findings: Findings) -> Iterator[Row]:
    rows, listener = findings.table.rows, findings.table.listener
    for index, condition in enumerate(findings.table.names.conditions):
        chosen = rows["condition"] == index
        right, scored = (int(rows[name][chosen].sum()) for name in ("n_correct", "n_scored"))
        counts = len(np.unique(listener[chosen])), int(chosen.sum()), scored, right
        yield condition, *counts, *rounded(100 * right / scored)


def _srts(findings: Findings) -> Iterator[Row]:
    for place, fit in findings.fitted_alone.items():
        yield *findings.table.who(*place), *srt_cells(fit)


_CONDITION_SCORES = ResultTable(
    "One row for each condition: the share of right answers, over all its SNRs.",
    {
        "condition": "The condition's name.",
        "n_listeners": "How many listeners heard it.",
        "n_trials": "How many trials count.",
        "n_scored": "How many answers were scored in them.",
        "n_correct": "How many of those were right.",
        "correct_pct": "The same as a percentage.",
    },
    condition_scores,
)
_SRT = ResultTable(
    "One row for each listener and condition: their SRT, fitted to their own trials alone.",
    {**metric_tables.WHO, **SRT_FIT},
    _srts,
)
