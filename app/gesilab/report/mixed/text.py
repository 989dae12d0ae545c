"""The mixed model in words. `noun` is what an item is called, such as "word" or "sentence"."""

from gesilab.analysis.mixed.comparisons import SIGNIFICANCE_LEVEL
from gesilab.analysis.mixed.result import GUESSES, ConditionFit, Difference, Effect, Estimate, ModelFit
from gesilab.report.mixed import benefit_text
from gesilab.report.wording import counted, listed, number, p_stated, signed, srt_level


def answer(fit: ModelFit) -> str:
    """What leads a page of results."""
    if fit.reason:
        return f"The mixed model could not be fitted, because {fit.reason}."
    measured = [each for each in fit.conditions if each.srt.value_db is not None]
    tested = [each for each in fit.differences if each.p_holm is not None]
    if not measured:
        reasons = dict.fromkeys(each.srt.reason or "" for each in fit.conditions)
        return f"No SRT could be estimated ({'; '.join(reasons)})."
    if benefits := benefit_text.answer(fit):
        sentence = benefits.removesuffix(".")
    elif len(measured) == 1:
        (only,) = measured
        where = f" in {only.condition}" if len(fit.conditions) > 1 else ""
        sentence = f"The SRT{where} is {number(only.srt.value_db)} dB ({_interval(only.srt)})"
    elif len(measured) == 2 and len(tested) == 1:
        sentence = _one_difference(tested[0])
    else:
        sentence = _range(measured) + _count_significant(tested)
    if missing := [each.condition for each in fit.conditions if each.srt.value_db is None]:
        sentence += f"; there is no estimate for {listed(missing)}"
    return sentence + "."


def warnings(fit: ModelFit, noun: str = "word") -> list[str]:
    """What the reader should check before trusting the answer."""
    sentences = []
    if fit.left_out:
        who = counted(len(fit.left_out), "listener")
        why = "cannot be told from guesses or nonsense" if _left_out_guessers(fit) else "look like nonsense"
        sentences.append(f"The model leaves out {who} whose answers {why}: {some_of(fit.left_out)}.")
        if _left_out_guessers(fit):
            sentences[-1] += " Someone who tried, but heard little at these SNRs, can look the same."
    if suspects := [f"“{each.item}”" for each in fit.items if each.suspect]:
        these = f"this {noun}" if len(suspects) == 1 else f"these {noun}s"
        sentences.append(
            f"Nearly nobody gets {these}: {some_of(suspects)}. Check the recording and the spelling."
        )
    compared = {name for each in fit.benefits for name in (each.condition, each.reference)}
    if compared and (alone := [each.condition for each in fit.conditions if each.condition not in compared]):
        sentences.append(
            f"Nothing is compared with {some_of(alone)}, for lack of a reference in the same noise."
        )
    if low := [each.condition for each in fit.conditions if each.own_lapse and not each.srt.reason]:
        sentences.append(
            f"The scores in {some_of(low)} level off well below 100%, which an SRT does not show."
        )
    return sentences


def some_of(names: list[str], most: int = 10, conjunction: str = "and") -> str:
    """List the first few names, and count the rest."""
    rest = [f"{len(names) - most:,} more"] if len(names) > most else []
    return listed(names[:most] + rest, conjunction)


def is_significant(difference: Difference) -> bool:
    return difference.p_holm is not None and difference.p_holm < SIGNIFICANCE_LEVEL


def uses_holm(fit: ModelFit) -> bool:
    """Whether a p value was corrected. The correction also counts the differences that have no estimate."""
    return len(fit.differences) > 1 and any(each.p is not None for each in fit.differences)


def effect_label(effect: Effect, noun: str = "word") -> str:
    return {"listener_by_condition": "listener × condition", "item": noun}.get(effect, effect)


def figure_titles(fit: ModelFit, noun: str = "word") -> dict[str, str]:
    """The title of each figure that can be drawn from this fit, by the figure's name."""
    titles = {}
    if any(each.srt.value_db is not None for each in fit.conditions):
        titles["model_srts"] = "SRT by condition"
    if any(each.estimate.value_db is not None for each in fit.benefits):
        titles["model_benefits"] = "Benefit in each noise"
    elif any(each.estimate.value_db is not None for each in fit.differences):
        titles["model_differences"] = "Differences between conditions"
    if fit.items:
        titles["model_items"] = f"{noun.capitalize()}s by difficulty"
    return titles


def methods(
    fit: ModelFit,
    noun: str = "word",
    *,
    guessing: bool = False,
    fixed_lapse: bool = False,
    one_spread: bool = False,
) -> str:
    """The sentences on the model for a methods paragraph, or none if it could not be fitted.

    `guessing` says whether any trial has a guess rate. The other options say how the model was restricted.
    """
    if fit.reason:
        return ""
    curve = "g + (1 − g − λ)" if guessing else "(1 − λ)"
    effects = listed([effect_label(effect, noun) for effect in fit.sds_db])
    rates = [f"{each.own_lapse:.1%} in {each.condition}" for each in fit.conditions if each.own_lapse]
    rates += [] if fit.lapse is None else [f"{fit.lapse:.1%}{' elsewhere' if rates else ''}"]
    lapse = f"{'fixed' if fixed_lapse else 'estimated'} at {listed(rates)}"
    sentences = [
        f"A mixed model was fitted to {counted(fit.n_trials, 'trial')} of "
        f"{counted(fit.n_listeners, 'listener')} by expectation propagation.",
        f"The probability of a right answer was {curve}·Φ((SNR − threshold)/σ), where the threshold was the "
        f"condition’s{f' plus random effects of {effects}' if effects else ''}.",
        f"The lapse rate λ was {lapse}"
        + ("." if len(fit.conditions) == 1 else f", and {_spreads(one_spread)}."),
        f"The SRT is the SNR {srt_level(guessing)}, for the average of the {noun}s that were heard.",
    ]
    if uses_holm(fit):
        sentences.append(f"Holm’s method corrected the p values for {len(fit.differences)} differences.")
    sentences += benefit_text.methods(fit)
    if fit.left_out:
        who = counted(len(fit.left_out), "listener")
        like = "guesses or nonsense" if _left_out_guessers(fit) else "nonsense"
        sentences.append(f"The model left out {who} whose answers looked like {like}.")
    return " ".join(sentences)


def _left_out_guessers(fit: ModelFit) -> bool:
    return any(each.srt.reason == GUESSES for each in fit.listeners)


def _spreads(one_spread: bool) -> str:
    return "all conditions shared one spread σ" if one_spread else "each condition had its own spread σ"


def _interval(estimate: Estimate) -> str:
    return f"95% interval {number(estimate.ci_low_db)} to {number(estimate.ci_high_db)} dB"


def _one_difference(difference: Difference) -> str:
    assert difference.p_holm is not None and difference.estimate.value_db is not None
    value_db = difference.estimate.value_db
    evidence, stated = (
        f"{_interval(difference.estimate)}, {p_stated(difference.p_holm)}",
        f"{signed(value_db)} dB",
    )
    if not is_significant(difference):
        return (
            f"The SRT in {difference.condition} does not differ significantly from that in "
            f"{difference.reference}: the difference is {stated} ({evidence})"
        )
    return (
        f"The SRT is {'higher (worse)' if value_db > 0 else 'lower (better)'} in {difference.condition} than "
        f"in {difference.reference}: the difference is {stated} ({evidence})"
    )


def _range(conditions: list[ConditionFit]) -> str:
    best, *_, worst = sorted(conditions, key=lambda each: each.srt.value_db or 0)
    return (
        f"The SRT ranges from {number(best.srt.value_db)} dB in {best.condition} (the best) to "
        f"{number(worst.srt.value_db)} dB in {worst.condition} (the worst)"
    )


def _count_significant(tested: list[Difference]) -> str:
    if not tested:
        return ""
    count = sum(map(is_significant, tested))
    if len(tested) == 1:
        return f", and the one difference that could be tested is {'' if count else 'not '}significant"
    if count == len(tested):
        return f", and {'both' if count == 2 else f'all {count}'} differences are significant"
    return (
        f", and {count or 'none'} of the {len(tested)} differences {'are' if count > 1 else 'is'} significant"
    )
