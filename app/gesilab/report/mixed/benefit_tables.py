"""The mixed model's tables of benefits, which it has if the conditions cross."""

from collections.abc import Iterator

from gesilab.analysis.mixed.result import ModelFit
from gesilab.report.mixed.tables import REASON, UNCERTAINTY, estimate_cells, p_cells
from gesilab.report.table import Columns, ResultTable, Row, rounded

_BETWEEN: Columns = {
    "between": "noises, for the same processing in different noises, which is their interaction; or "
    "processings, for different ones in the same noise."
}


def _benefits(fit: ModelFit) -> Iterator[Row]:
    for each in fit.benefits:
        names = each.noise, each.processing, each.condition, each.reference
        yield *names, *estimate_cells(each.estimate), *p_cells(each.p, each.p_holm), each.estimate.reason


def _differences(fit: ModelFit) -> Iterator[Row]:
    for comparison in fit.benefit_comparisons:
        for each in comparison.differences:
            values = *estimate_cells(each.estimate), *p_cells(each.p, each.p_holm)
            yield comparison.between, each.condition, each.other, *values, each.estimate.reason


def _tests(fit: ModelFit) -> Iterator[Row]:
    for each in fit.benefit_comparisons:
        if test := each.test:
            yield each.between, *rounded(test.f, test.numerator_df, test.denominator_df), *p_cells(test.p)


BENEFIT_TABLES: dict[str, ResultTable[ModelFit]] = {
    "model_benefits": ResultTable(
        "One row for each condition that has a reference in its own noise: its benefit in the mixed model.",
        {
            "noise": "The noise of both conditions.",
            "processing": "The name that the condition shares with its counterparts in the other noises.",
            "condition": "The condition's name.",
            "reference": "The condition that the benefit is measured from.",
            "benefit_db": "The reference's SRT minus the condition's. Positive is better, and negative is "
            "worse. It is difference_db of model_differences with the opposite sign.",
            **UNCERTAINTY,
            "p": "The two-sided p value for no benefit.",
            "p_holm": "The same, with Holm's correction for all the benefits in this table.",
            **REASON,
        },
        _benefits,
    ),
    "model_benefit_differences": ResultTable(
        "One row for each comparison of two benefits in the mixed model.",
        {
            **_BETWEEN,
            "condition": "The condition of the first benefit.",
            "other": "That of the second.",
            "extra_benefit_db": "The first benefit minus the second. Positive if the first is the larger.",
            **UNCERTAINTY,
            "p": "The two-sided p value for equal benefits.",
            "p_holm": "The same, with Holm's correction for all the rows with this value of between.",
            **REASON,
        },
        _differences,
    ),
    "model_benefit_tests": ResultTable(
        "One row for each joint test of whether any benefits differ.",
        {
            **_BETWEEN,
            "f": "Wald's F.",
            "numerator_df": "How many independent differences are tested. Those with no estimate are not.",
            "denominator_df": "The degrees of freedom of their standard errors.",
            "p": "The p value for no difference at all.",
        },
        _tests,
    ),
}
