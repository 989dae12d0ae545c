"""The names of metrics and figures, and the way that numbers and lists are written for readers."""

from collections.abc import Iterable

from gesilab.analysis.findings import ALL_CONDITIONS, ALL_CONDITIONS_ONE_RHO, ONE_RHO, Findings
from gesilab.analysis.prediction.rho import FEWEST_PIPS
from gesilab.analysis.task import Answering
from gesilab.auditory.metrics import METRICS

_PREDICTION_FIGURES = ("predicted", "predicted_curves")

METRIC_LABELS = {"gesi": "GESI"} | {name: metric.label for name, metric in METRICS.items()}
TOO_FEW_PIPS = (
    f"Nothing is predicted for a sitting in which fewer than {FEWEST_PIPS} tone pips were heard on average. "
    "ρ would leave the range that GESI’s authors used, and a listener who hears less would be predicted to "
    "do better."
)
AT_THE_EDGE = "An observed or predicted SRT beyond the tested SNRs counts as at their edge."
GUESSES_CENSORED = (
    "If mere guessing explained the answers better than the curve did, only a lower bound is reported, "
    "though the estimate enters means."
)
GESI_VARIANTS = {
    "gesi": "Each listener’s own ρ",
    ONE_RHO: "One ρ for everybody",
    ALL_CONDITIONS: "Own ρ, fitted on all conditions",
    ALL_CONDITIONS_ONE_RHO: "One ρ, fitted on all conditions",
}
BIASED_IF_ADAPTIVE = (
    "Adaptive tracks keep each listener near their SRT, which biases the scores at each SNR, and any "
    "curve, SRT or prediction error that is taken from them."
)
FIGURE_TITLES = {
    "curves": "{score} against SNR",
    "srt": "SRTs fitted alone, by condition",
    "pips": "SRTs fitted alone, against tone pips",
    "predicted_srts": "GESI: predicted SRT against observed",
    **{f"predicted-{name}": f"{label}: predicted against observed" for name, label in METRIC_LABELS.items()},
    **{
        f"predicted_curves-{name}": f"{label}: the group’s prediction"
        for name, label in METRIC_LABELS.items()
    },
}


def number(value: float | None, decimals: int = 1) -> str:
    """Write a number with a true minus sign. None is written as a dash."""
    return "–" if value is None else f"{value:z,.{decimals}f}".replace("-", "−")


def signed(value: float | None) -> str:
    """As `number`, with a plus sign if it is positive."""
    return "+" * (round(value or 0, 1) > 0) + number(value)


def stated_db(value: float) -> str:
    """Write a level that someone stated, with the digits that they gave, such as "−2.25 dB"."""
    return f"{value:zg} dB".replace("-", "−")


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_stated(p: float) -> str:
    """Such as "p = 0.012" or "p < 0.001"."""
    return f"p {'= ' * (p >= 0.001)}{p_value(p)}"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, such as "1 word" or "2,000 words"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: list[str], conjunction: str = "and") -> str:
    """Join items as in a sentence: "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def score_name(*answerings: Answering) -> str:
    """What the percentage right is called in these studies. "Word correct" is the field's term for words."""
    noun, *others = {each.scored_noun for each in answerings}
    return (
        "Answers correct" if others else "Word correct" if noun == "word" else f"{noun.capitalize()}s correct"
    )


def srt_level(guessing: bool) -> str:
    """The score that defines the SRT, to follow "the SNR"."""
    return "midway between the guess rate g and 100% correct" if guessing else "at 50% correct"


def likelihood(has_parts: bool) -> str:
    """The likelihood of an SRT that is fitted alone."""
    if not has_parts:
        return "a binomial likelihood and weak priors"
    return (
        "weak priors and a binomial likelihood. A trial’s n answers were weighted by 1/(1 + (n − 1)·r), "
        "where r is their correlation as estimated from the same trials"
    )


def sigmoid_formula(answering: Answering) -> str:
    return "100·(g + (1 − g)/(1 + exp(a·d + b)))" if answering.guess_rate else "100/(1 + exp(a·d + b))"


def figure_title(name: str, studies: Iterable[Findings]) -> str:
    return FIGURE_TITLES[name].format(score=score_name(*(each.answering for each in studies)))


def figure_names(findings: Findings) -> list[str]:
    """The names of the figures that can be drawn from these findings."""
    if not findings.views:
        return []
    srts = ["predicted_srts"] if findings.views["all"].srt_errors[-1].n_compared else []
    if findings.adaptive:
        return ["pips"] * findings.tone_pips + srts
    metrics = [metric for metric in findings.measures if findings.calibrations[metric].weights]
    scores = [f"{kind}-{each}" for each in metrics for kind in _PREDICTION_FIGURES]
    return ["curves", "srt", *["pips"] * findings.tone_pips, *srts, *scores]
