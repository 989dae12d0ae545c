"""The methods of a report, filled in from a study's settings and what its analysis did."""

from collections.abc import Iterator
from importlib.metadata import version

from gesilab.analysis.findings import Findings, View
from gesilab.analysis.mixed.result import ModelFit
from gesilab.analysis.prediction.rho import FEWEST_PIPS
from gesilab.analysis.psychometric import CENSORING_MARGIN_DB, LAPSE_RATE
from gesilab.design import measures, procedures
from gesilab.design.procedures import stimuli
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study
from gesilab.report import adaptive, conditions, own_ears
from gesilab.report.hearing_loss import text as loss_text
from gesilab.report.mixed import text as model_text
from gesilab.report.wording import (
    GUESSES_CENSORED,
    METRIC_LABELS,
    counted,
    likelihood,
    listed,
    number,
    score_name,
    sigmoid_formula,
    srt_level,
)
from gesilab.sound.levels import SPEECH_DB_SPL
from gesilab.sound.pips import PIP_COUNT, PIP_FREQUENCIES_HZ, PIP_STEP_DB


def methods(
    study: Study,
    findings: Findings,
    cohort: str,
    laboratory: bool,
    fit: ModelFit | None = None,
    past_headphones: int = 0,
) -> str:
    """Write three paragraphs: the experiment, the SRTs and the predictions.

    `laboratory` says whether any listener's level was calibrated with a meter.
    `past_headphones` counts the included listeners who failed the headphone check and have no audiogram.
    """
    settings = study.settings
    experiment = [
        f"The experiment was run and analysed with gesilab {version('gesilab')}.",
        *["The listeners were simulated, and no person took part."] * (cohort != "real"),
        _stimuli(study),
        *conditions.methods(settings),
        *conditions.shortened_pauses(study),
        *_talkers(study),
        *study.mode.how_scored,
        *_levels(study),
        *_screening(settings, findings.views.get("all"), past_headphones),
    ]
    predictions = []
    if findings.views:
        predictions += [_prediction(study, findings, laboratory), *own_ears.methods(study, findings)]
    if cohort == "real":
        predictions += [*_t_tests(findings), *loss_text.methods(findings.hearing_loss)]
    return "\n\n".join(" ".join(each) for each in (experiment, _srts(findings, fit), predictions) if each)


def _stimuli(study: Study) -> str:
    settings, design, noun = study.settings, study.settings.design, study.mode.item_noun
    masker = conditions.noise(settings)
    snrs = f"({conditions.snrs(settings)}) " * (len(conditions.by_snrs(settings)) == 1)
    practice = design.practice_words
    opening = (
        f"After {counted(practice, f'practice {noun}')}, {noun}s" if practice else f"{noun.capitalize()}s"
    )
    is_single = len(settings.conditions) == 1
    at_each, size, placement = f"at each SNR {snrs}", conditions.block_sizes(settings), ""
    if design.is_adaptive:
        at_each, placement = "", f" {adaptive.placement(settings, noun)}"
        size = "up to " * bool(design.words_per_cell % design.block_size) + size
    split = f": {design.words_per_cell} {at_each}in {'one' if is_single else 'each'} condition"
    order = f"They rotated through the {design.cell_noun}s in a Latin square"
    if settings.cell_count == 1:
        split, order = ", in one condition", "Everyone heard them in the same order"
    blocks = "one block" if len(procedures.of(settings).blocks(settings, 0)) == 1 else f"blocks of {size}"
    return (
        f"Each listener heard {settings.word_count} {noun}s in {masker} and {study.mode.how_answered}"
        f"{split}, namely {conditions.chains(settings)}. "
        f"The noise began {design.noise_before_s:g} s before the {noun} and "
        f"ended {design.noise_after_s:g} s after it. {opening} came in {blocks}"
        f"{'' if is_single else ' in one condition'}. {order}, and nobody was given the same {noun} twice."
        f"{placement}"
    )


def _talkers(study: Study) -> list[str]:
    if not study.talkers:
        return []
    tested = study.materials.words[: study.settings.word_count]
    heard = {stimuli.take(study, trial).talker for trial in stimuli.every(study.settings)}
    if len(heard) < 2:
        return []
    if not any(word.other_takes for word in tested):
        return [f"There were {len(heard)} talkers, and each {study.mode.item_noun} was said by one of them."]
    return [
        f"There were {len(heard)} talkers, who took turns among the {study.mode.item_noun}s. A given "
        f"{study.mode.item_noun}'s talker changed from one SNR to the next, "
        "in the same order in every condition."
    ]


def _levels(study: Study) -> list[str]:
    """A sentence for each way in which the levels differ from the paper's."""
    sentences, has_pips = [], study.settings.design.tone_pips
    if study.settings.design.fixed_level == "noise":
        sentences.append(
            f"The noise kept its level{', at which the tone pips began' * has_pips}, and the speech varied "
            "with the SNR."
        )
    if study.lowered_db:
        sentences.append(
            f"To avoid clipping, all sounds were lowered by {study.lowered_db} dB, including "
            f"{'the tone pips and ' * has_pips}the sound by which the volume was set."
        )
    return sentences


def _screening(settings: StudySettings, view: View | None, past_headphones: int) -> Iterator[str]:
    screening = settings.screening
    gates = {
        f"were under {screening.minimum_age}": screening.minimum_age > 0,
        "reported hearing difficulty": screening.normal_hearing,
        "had another first language": screening.first_language,
        "failed a Huggins-pitch headphone check twice": screening.headphones == "require",
    }
    if closed := [gate for gate, is_used in gates.items() if is_used]:
        yield f"Those who {listed(closed, 'or')} were screened out."
    if view and view.n_audiograms and (screening.normal_hearing or screening.headphones == "require"):
        yield "Those with an audiogram were exempt from the screening of hearing and headphones."
    exceptions = {
        "reporting hearing difficulty": view.n_unmeasured_losses if view and screening.normal_hearing else 0,
        "failing the headphone check": past_headphones if screening.headphones == "require" else 0,
    }
    for reason, count in exceptions.items():
        if count:
            some = counted(count, "listener")
            yield f"The results include {some} with no audiogram who went on after {reason}."
    if screening.headphones == "record":
        yield "A Huggins-pitch headphone check was recorded, but screened nobody out."
    if settings.design.tone_pips:
        yield (
            f"In each sitting, listeners counted {PIP_COUNT} tone pips, {PIP_STEP_DB:g} dB apart, at "
            f"{listed([str(hz) for hz in PIP_FREQUENCIES_HZ])} Hz, both "
            "descending and ascending; N̄pip is the mean of the eight counts."
        )


def _srts(findings: Findings, fit: ModelFit | None) -> Iterator[str]:
    answering = findings.answering
    noun, guessing = answering.item_noun, bool(answering.guess_rate)
    yield f"{noun.capitalize()}s that were played more than once were left out."
    if guessing:
        yield f"The guess rate g followed from the choices, and averaged {answering.guess_rate:.3g}."
    if model := model_text.methods(fit, noun, guessing=guessing) if fit else "":
        yield model
    yield (
        f"Each listener’s SRT in each condition was {'also ' * bool(model)}fitted alone, as the SNR "
        f"{srt_level(guessing)} on a cumulative Gaussian with {LAPSE_RATE:.0%} lapses, estimated from its "
        f"posterior under {likelihood(answering.has_parts)}. Such an SRT more than {CENSORING_MARGIN_DB:g} "
        "dB outside the tested range was censored, and enters means at that bound."
    )
    if guessing:
        yield GUESSES_CENSORED
    if findings.adaptive:
        yield f"In those fits, each {noun}’s allowance was taken off its SNR."
    else:
        yield "Scores that clearly did not rise with the SNR gave no SRT."
    if groups := [each.group.fit for view in findings.views.values() for each in view.srts]:
        intervals = ", with 95% intervals from a bootstrap over listeners" * any(x.ci_db for x in groups)
        yield f"Group SRTs by this method come from pooled counts{intervals}."
    if model and findings.views["all"].pip_trend:
        yield "N̄pip was correlated with the SRTs that were fitted alone."


def _prediction(study: Study, findings: Findings, laboratory: bool) -> str:
    settings = study.settings.analysis
    route = {
        "whis": "the stimulus as heard, for a normal ear",
        "impaired_ear": "the stimulus before WHIS, for the ear that its condition simulates",
    }[settings.gesi_route]
    level = f"{SPEECH_DB_SPL:g} dB SPL{', or at the level calibrated in the laboratory' * laboratory}"
    clean = f"the clean {findings.answering.item_noun}"
    fixed = {"speech": "speech", "noise": f"{clean} and the noise"}[study.settings.design.fixed_level]
    rho = f"{settings.rho_without_pips:g} for every listener"
    if study.settings.design.tone_pips:
        rho = f"{settings.rho_at_15_pips:g} + {_exact(settings.rho_per_pip)}·(15 − N̄pip)"
    text = (
        f"GESI (version {settings.gesi_version}) compared {clean} with {route}, with {fixed} at "
        f"{level}, at ρ = {rho}. {(_midpoint if findings.adaptive else _sigmoids)(study, findings)}"
    )
    if study.settings.design.tone_pips:
        text += f" No prediction was made for a sitting with N̄pip under {FEWEST_PIPS}."
    return text


def _midpoint(study: Study, findings: Findings) -> str:
    calibration = findings.calibrations["gesi"]
    if calibration.status == "uncalibrated":
        return f"It predicted no SRT, as it is uncalibrated: {calibration.reason}."
    origin = (
        f"the midpoint of the sigmoid of the study {calibration.lender}"
        if calibration.status == "borrowed"
        else f"the mean of d at the SRTs that were fitted alone in {_subset(study, findings)}"
    )
    return (
        "A listener’s predicted SRT is the SNR at which their mean index d reaches "
        f"{number(calibration.midpoint, 3)}, which is {origin}. It was compared with their SRT as fitted "
        "alone."
    )


def _subset(study: Study, findings: Findings) -> str:
    """The data that GESI was calibrated on."""
    setting, calibration = study.settings.analysis.fit_setting, findings.calibrations["gesi"]
    listeners = counted(calibration.n_listeners, "listener" if setting == "all" else f"{setting} listener")
    scored = counted(calibration.n_trials, findings.answering.scored_noun)
    together = ", with one calibration for all noises" * (len(study.settings.noises) > 1)
    return f"{listed(findings.fit_conditions)} ({listeners}, {scored}){together}"


def _sigmoids(study: Study, findings: Findings) -> str:
    calibration = findings.calibrations["gesi"]
    origin = {
        "fitted": f"were fitted by least squares on {_subset(study, findings)}",
        "borrowed": f"were taken from the study {study.settings.analysis.sigmoid_from}",
        "uncalibrated": f"are uncalibrated placeholders, because {calibration.reason}",
    }[calibration.status]
    a, b = calibration.weights or (None, None)
    answering = findings.answering
    text = (
        f"Its index d was averaged over the {answering.item_noun}s that a listener heard in a cell. "
        f"{score_name(answering)} was predicted as {sigmoid_formula(answering)}, where a = {number(a, 2)} "
        f"and b = {number(b, 2)} {origin}."
    )
    others = [each for each in measures.other_metrics(study) if findings.calibrations[each].weights]
    if others:
        text += f" The same was done with {listed([METRIC_LABELS[each] for each in others])}."
    if findings.views["all"].srt_errors[-1].n_compared:
        level = "the midpoint of that sigmoid" if answering.guess_rate else "50%"
        text += (
            f" A listener’s predicted SRT is the SNR at which GESI’s prediction reaches {level}, and was "
            "compared with their SRT as fitted alone."
        )
    return text


def _t_tests(findings: Findings) -> list[str]:
    """A sentence on the t-tests, or none if no metric was tested."""
    tested = {METRIC_LABELS[metric]: None for view in findings.views.values() for metric in view.t_tests}
    if not tested:
        return []
    how = "paired t-tests, with Holm’s correction" if len(tested) > 1 else "a paired t-test"
    return [f"The per-listener RMS errors of {listed(list(tested))} were compared with GESI’s by {how}."]


def _exact(value: float) -> str:
    return f"{value:g}".replace("-", "−")
