"""The benefits of conditions that cross, in words."""

from gesilab.analysis.mixed.comparisons import SIGNIFICANCE_LEVEL
from gesilab.analysis.mixed.result import Benefit, BenefitComparison, Between, ModelFit
from gesilab.report.wording import counted, listed, number, p_stated

BETWEEN: dict[Between, str] = {"noises": "between noises", "processings": "within a noise"}
HEADINGS: dict[Between, str] = {
    "noises": "Does a benefit depend on the noise?",
    "processings": "Do the benefits differ within a noise?",
}


def answer(fit: ModelFit) -> str:
    """How many benefits are significant, the largest, and whether they differ. Empty if none is estimated."""
    if not (tested := [each for each in fit.benefits if each.p_holm is not None]):
        return ""
    sentences, best = [_significant(tested)], max(tested, key=lambda each: each.estimate.value_db or 0)
    if (best.estimate.value_db or 0) > 0:
        ends = f"{number(best.estimate.ci_low_db)} to {number(best.estimate.ci_high_db)}"
        sentences.append(
            f"The {'largest ' * (len(tested) > 1)}benefit is that of {best.condition}, which lowers the SRT "
            f"by {number(best.estimate.value_db)} dB (95% interval {ends} dB)."
        )
    if verdicts := [_verdict(each) for each in fit.benefit_comparisons if each.test]:
        sentences.append(f"The benefits {listed(verdicts)}.")
    return " ".join(sentences)


def joint_test(comparison: BenefitComparison) -> str:
    if not (test := comparison.test):
        return "Too few benefits have an estimate to tell."
    finding = "Yes" if test.p < SIGNIFICANCE_LEVEL else "No difference is shown, which does not rule one out"
    freedom = f"{test.numerator_df}, {number(test.denominator_df)}"
    return f"{finding}: F({freedom}) = {number(test.f, 2)}, {p_stated(test.p)}."


def methods(fit: ModelFit) -> list[str]:
    """The sentences for a methods paragraph."""
    if not fit.benefits:
        return []
    references = listed(list(dict.fromkeys(each.reference for each in fit.benefits)))
    sentences = [
        f"A condition’s benefit was the SRT of its reference in the same noise ({references}) minus its own, "
        "so that a positive benefit is better."
    ]
    for each in fit.benefit_comparisons:
        if each.test:
            count = len(each.differences)
            jointly = ", with Holm’s correction, and jointly by a Wald F test" * (count > 1)
            sentences.append(
                f"Benefits were compared {BETWEEN[each.between]} in {counted(count, 'pair')}{jointly}."
            )
    return sentences


def _significant(tested: list[Benefit]) -> str:
    clear = [each.estimate.value_db or 0 for each in tested if (each.p_holm or 0) < SIGNIFICANCE_LEVEL]
    better, worse = sum(value_db > 0 for value_db in clear), sum(value_db < 0 for value_db in clear)
    if len(tested) == 1:
        verdict = (
            "significantly better than"
            if better
            else "significantly worse than"
            if worse
            else "not significantly different from"
        )
        return f"The condition {tested[0].condition} is {verdict} {tested[0].reference}."
    and_worse = f", and {worse} {'are' if worse > 1 else 'is'} significantly worse" * bool(worse)
    return (
        f"Of {len(tested)} conditions, {better or 'none'} {'are' if better > 1 else 'is'} significantly "
        f"better than the reference in the same noise{and_worse}."
    )


def _verdict(comparison: BenefitComparison) -> str:
    assert comparison.test
    verb = "differ" if comparison.test.p < SIGNIFICANCE_LEVEL else "do not differ significantly"
    return f"{verb} {BETWEEN[comparison.between]} ({p_stated(comparison.test.p)})"
