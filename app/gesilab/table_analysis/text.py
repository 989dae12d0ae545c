"""An analysis of a table in words: the answer and the notes."""

from collections.abc import Iterator

import numpy as np

from gesilab.analysis.mixed.comparisons import SIGNIFICANCE_LEVEL
from gesilab.analysis.prediction.comparison import Comparison
from gesilab.report.hearing_loss import text as loss_text
from gesilab.report.mixed import text as model_text
from gesilab.report.wording import METRIC_LABELS, counted, listed, number
from gesilab.table_analysis.findings import Findings
from gesilab.table_analysis.reader import near_twins
from gesilab.table_analysis.tables import condition_scores
from gesilab.table_analysis.values import may_be_missing

_MOST_LISTED = 6


def noun(findings: Findings) -> str:
    """What the table calls an item."""
    column = findings.table.source.columns.get("item")
    heading = column.heading.casefold() if column else ""
    return heading if heading in ("word", "sentence") else "item"


def answers(findings: Findings) -> list[str]:
    """The main answer, then the metrics' if that is another, and then that on hearing loss."""
    metrics = [comparison_answer(findings.predictions.comparison)] if findings.predictions else []
    loss = [loss_text.answer(findings.hearing_loss)] if findings.hearing_loss else []
    return list(dict.fromkeys([answer(findings), *metrics, *loss * (not findings.table.simulated)]))


def answer(findings: Findings) -> str:
    """The model's answer, or failing that the metrics', one listener's SRTs, or the plain scores."""
    names = findings.table.names
    if not findings.model.reason:
        return model_text.answer(findings.model)
    if findings.predictions and "gesi" in findings.predictions.comparison.predicting:
        return comparison_answer(findings.predictions.comparison)
    srts = {names.conditions[at]: fit.srt_db for (_, at), fit in findings.fitted_alone.items()}
    known = {condition: f"{number(srt_db)} dB" for condition, srt_db in srts.items() if srt_db is not None}
    if len(names.listeners) == 1 and known:
        return f"The SRT of {names.listeners[0]} is {_by_condition(findings, known)}."
    scores = {str(condition): f"{pct:.0f}%" for condition, *_, pct in condition_scores(findings)}
    return f"The share of right answers is {_by_condition(findings, scores)}."


def comparison_answer(comparison: Comparison) -> str:
    gesi = comparison.metrics["gesi"]
    if "gesi" not in comparison.predicting:
        return "GESI’s predictions could not be checked."
    others = [
        f"{number(each.errors.overall)} for {METRIC_LABELS[metric]}"
        + " (on fewer cells)" * (each.errors.n_cells < gesi.errors.n_cells)
        for metric, each in comparison.predicting.items()
        if metric != "gesi"
    ]
    return (
        f"GESI predicts the scores of held-out listeners with an RMS error of {number(gesi.errors.overall)} "
        f"percentage points{f', against {listed(others)}' if others else ''}.{_significance(comparison)}"
    )


def _significance(comparison: Comparison) -> str:
    """A sentence, with a space before it, on the tests of GESI against the other metrics."""
    tests = {METRIC_LABELS[metric]: each.test for metric, each in comparison.metrics.items() if each.test}
    clear = [
        f"{'better' if test.difference < 0 else 'worse'} than {label}"
        for label, test in tests.items()
        if test.p_holm < SIGNIFICANCE_LEVEL
    ]
    if clear:
        return f" It is significantly {listed(clear)}."
    return " No difference is significant." if tests else ""


def notes(findings: Findings) -> list[str]:
    """What was assumed, left out or impossible, besides what the model says of listeners and items."""
    table, found = findings.table, findings.predictions
    sentences = []
    if table.simulated:
        sentences.append("These listeners are simulated.")
    sentences += table.notes + table.audiograms.notes
    if table.audiograms.by_listener and not findings.hearing_loss:
        unused = "The audiograms are not used, as that takes sound files or several SNRs."
        sentences.append(loss_text.UNCHECKED if found else unused)
    if not table.has("condition") and len(table.names.conditions) == 1:
        sentences.append("The table has no column “condition”, so all trials count as one condition.")
    if not table.has("item") and not findings.model.reason:
        sentences.append("The table has no column “item” or “word”, so all items count as equally hard.")
    sentences += _possible_slips(findings)
    if table.adaptive:
        sentences.append(
            "The listeners heard different SNRs, as in adaptive tracks. Scores that are pooled at each SNR "
            "would be biased, so none are given."
        )
    if findings.model.reason and table.has("snr_db"):
        sentences.append(model_text.answer(findings.model))
    if found and (n_failed := len(set(table.sound[np.isnan(found.gesi_d)]))):
        sentences.append(
            f"Of {counted(len(table.sounds), 'pair')} of sound files, {n_failed:,} could not be measured. "
            "Their trials are left out of the predictions, and the table “measures” gives the reasons."
        )
    for metric, each in found.comparison.metrics.items() if found else ():
        if reason := each.calibration.reason:
            sentences.append(f"{METRIC_LABELS[metric]} has no sigmoid, because {reason}.")
    return sentences


def _possible_slips(findings: Findings) -> Iterator[str]:
    """What is taken as it stands, although it is often a mistake in putting a table together."""
    table = findings.table
    if twins := [f"“{one}” and “{other}”" for one, other in near_twins(table.names.items)]:
        yield f"These count as different {noun(findings)}s: {'; '.join(twins[:_MOST_LISTED])}."
    for role, names in zip(("listener", "condition", noun(findings)), table.names, strict=True):
        for name in filter(may_be_missing, names):
            yield f"“{name}” counts as one {role}. If it marks a missing value, leave its rows out."
    if repeated := table.entered_twice():
        yield (
            f"Every trial of {model_text.some_of(repeated)} is there twice, with the same score. "
            "Both count, so delete any copies."
        )


def what_was_read(findings: Findings) -> str:
    """Which rows and columns were used, so that a misread table is noticed."""
    table, source = findings.table, findings.table.source
    read = [
        column.heading + f" (as {role})" * (column.heading != role) for role, column in source.columns.items()
    ]
    chosen = [f"{name} is {listed(values, 'or')}" for name, values in findings.options.where.items()]
    return (
        f"The analysis used {counted(len(table.rows), 'row')}"
        + f" in which {listed(chosen)}" * bool(chosen)
        + f", and left out {table.n_set_aside:,} marked as not included or not counted"
        * bool(table.n_set_aside)
        + f". It read the columns {listed(read)}"
        + f", and not {model_text.some_of(source.unused, 20, 'or')}" * bool(source.unused)
        + "."
    )


def _by_condition(findings: Findings, values: dict[str, str]) -> str:
    if not findings.table.has("condition") and len(findings.table.names.conditions) == 1:
        return next(iter(values.values()))
    parts = [f"{value} in {condition}" for condition, value in values.items()]
    if len(parts) > _MOST_LISTED:
        parts[_MOST_LISTED - 1 :] = ["as the report shows in the others"]
    return listed(parts)
