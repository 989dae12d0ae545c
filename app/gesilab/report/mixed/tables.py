"""The tables of the mixed model. They have no rows if no model could be fitted."""

from collections.abc import Iterator

from gesilab.analysis.mixed.result import Estimate, ModelFit
from gesilab.report.table import Columns, ResultTable, Row, rounded

_CONDITION: Columns = {"condition": "The condition's name."}
UNCERTAINTY: Columns = {
    "se_db": "Its standard error.",
    "ci_low_db": "The lower end of its 95% interval.",
    "ci_high_db": "The upper end.",
}
REASON: Columns = {"reason": "Why there is no estimate. Empty if there is one."}


def estimate_cells(estimate: Estimate) -> Row:
    return rounded(estimate.value_db, estimate.se_db, estimate.ci_low_db, estimate.ci_high_db)


def p_cells(*p_values: float | None) -> Row:
    return [None if p is None else float(f"{p:.6g}") for p in p_values]


def _conditions(fit: ModelFit) -> Iterator[Row]:
    for each in fit.conditions:
        curve = rounded(each.spread_db, fit.lapse_in(each))
        yield each.condition, *estimate_cells(each.srt), *curve, each.n_listeners, each.srt.reason


def _differences(fit: ModelFit) -> Iterator[Row]:
    for each in fit.differences:
        p_values = p_cells(each.p, each.p_holm)
        yield each.condition, each.reference, *estimate_cells(each.estimate), *p_values, each.estimate.reason


def _listeners(fit: ModelFit) -> Iterator[Row]:
    for each in fit.listeners:
        yield each.listener, each.condition, *estimate_cells(each.srt), each.srt.reason


def _items(fit: ModelFit) -> Iterator[Row]:
    for each in fit.items:
        yield each.item, *rounded(each.offset_db, each.se_db), each.n_correct, each.n_scored, each.suspect


def _variances(fit: ModelFit) -> Iterator[Row]:
    for effect, sd_db in fit.sds_db.items():
        yield effect, *rounded(sd_db)


MODEL_TABLES: dict[str, ResultTable[ModelFit]] = {
    "model_conditions": ResultTable(
        "One row for each condition: its speech reception threshold (SRT) in the mixed model.",
        {
            **_CONDITION,
            "srt_db": "The SNR at which the average listener is midway between guessing and all correct.",
            **UNCERTAINTY,
            "spread_db": "The σ of the cumulative Gaussian for one item. A steeper curve has a smaller σ.",
            "lapse_rate": "The share of answers that are wrong however high the SNR is. Conditions share it, "
            "except one whose scores level off well below the others'.",
            "n_listeners": "How many listeners it rests on.",
            **REASON,
        },
        _conditions,
    ),
    "model_differences": ResultTable(
        "One row for each comparison of two conditions in the mixed model.",
        {
            **_CONDITION,
            "reference": "The condition that it is compared with.",
            "difference_db": "The condition's SRT minus the reference's. A negative value is a benefit.",
            **UNCERTAINTY,
            "p": "The two-sided p value for no difference.",
            "p_holm": "The same, with Holm's correction for all the comparisons in this table.",
            **REASON,
        },
        _differences,
    ),
    "model_listeners": ResultTable(
        "One row for each listener and condition that they heard: their SRT in the mixed model.",
        {
            "listener": "Who listened.",
            **_CONDITION,
            "srt_db": "Their SRT, corrected for the items that they heard and drawn towards the group's. "
            "To correlate SRTs with something else, use those that were fitted alone.",
            **UNCERTAINTY,
            **REASON,
        },
        _listeners,
    ),
    "model_items": ResultTable(
        "One row for each word or sentence that was heard, hardest first.",
        {
            "item": "The word or sentence.",
            "offset_db": "How much more SNR it needs than the average item.",
            "se_db": "Its standard error.",
            "n_correct": "How many answers to it were right.",
            "n_scored": "How many answers to it were scored.",
            "suspect": "1 if nearly nobody gets it. Check its recording and its spelling.",
        },
        _items,
    ),
    "model_variances": ResultTable(
        "One row for each random effect of the mixed model that the data can tell apart from the others.",
        {
            "effect": "listener, listener_by_condition, item, talker or trial.",
            "sd_db": "The standard deviation of the thresholds that is due to it.",
        },
        _variances,
    ),
}
