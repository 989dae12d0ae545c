"""A study's conditions in words: their noises, their SNRs and their processing."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import PurePosixPath
from typing import TypeVar

from gesilab.design.conditions import Condition
from gesilab.design.maskers import BABBLE, SPEECH_SHAPED, Masker
from gesilab.design.settings import StudySettings
from gesilab.design.study import Study
from gesilab.report.wording import listed
from gesilab.sound.pauses import SHORTENED_S

T = TypeVar("T", bound=Hashable)


def by_snrs(settings: StudySettings) -> dict[tuple[float, ...], list[str]]:
    """The names of the conditions that have each set of SNRs."""
    return _grouped(settings, settings.snrs_db)


def summaries(settings: StudySettings) -> dict[str, str]:
    """By condition, its processing and, if the study has several, its noise."""
    if len(settings.noises) == 1:
        return {each.name: each.summary for each in settings.conditions}
    return {
        each.name: f"{each.summary}; noise: {settings.noise_of(each.name)}" for each in settings.conditions
    }


def snrs(settings: StudySettings) -> str:
    """Such as "−3, 0 and 3 dB" or "21 steps from −20 dB to 20 dB". If they differ, it says where."""
    if len(groups := by_snrs(settings)) == 1:
        return _snrs(settings, *groups)
    noises = {
        tuple(names): f"the noise {name}" for name, names in _grouped(settings, settings.noise_of).items()
    }
    return "; ".join(
        f"{_snrs(settings, each)} in {noises.get(tuple(names)) or listed(names)}"
        for each, names in groups.items()
    )


def noise(settings: StudySettings) -> str:
    """What the words were heard in, for the methods paragraph."""
    (first, *others) = settings.noises
    return f"{1 + len(others)} noises" if others else _noise(first, "")


def methods(settings: StudySettings) -> list[str]:
    """The sentences that a methods paragraph needs if conditions differ in noise or in fixed SNRs."""
    sentences = []
    if len(noises := settings.noises) > 1:
        by_masker = _grouped(settings, settings.masker_of)
        wheres = (f"{_noise(each, noises[each])} in {listed(names)}" for each, names in by_masker.items())
        sentences.append(f"The noise was {'; '.join(wheres)}.")
    if any(each.kind == SPEECH_SHAPED for each in noises):
        sentences.append("The speech-shaped noise had the long-term spectrum of the test recordings.")
    if len(by_snrs(settings)) > 1 and not settings.design.is_adaptive:
        sentences.append(f"The SNRs were {snrs(settings)}.")
    return sentences


def shortened_pauses(study: Study) -> list[str]:
    """A sentence for each noise whose pauses were shortened."""
    return [
        f"Pauses in the masker {noise} were shortened to {SHORTENED_S:g} s."
        for noise, (condition, *_) in _grouped(study.settings, study.settings.noise_of).items()
        if study.materials.masker_of(condition) in study.materials.maskers_with_pauses
    ]


def chains(settings: StudySettings) -> str:
    """Every condition's name with its processing, in order. Each audiogram is given once."""
    return listed([_chain(each, settings) for each in settings.conditions])


def block_sizes(settings: StudySettings) -> str:
    """Such as "10" or "8 or 10". In the fixed procedure, a condition with more SNRs has longer blocks."""
    design = settings.design
    if design.is_adaptive:
        return str(design.block_size)
    sizes = sorted({design.repeats * len(each) for each in by_snrs(settings)})
    return listed(list(map(str, sizes)), "or")


def _chain(condition: Condition, settings: StudySettings) -> str:
    steps = []
    if condition.external:
        is_named = condition.algorithm_name != condition.name or len(settings.algorithms[condition.name]) > 1
        which = f"the external algorithm {condition.algorithm_name}" if is_named else "an external algorithm"
        steps.append(f"processed by {which}")
    if ear := condition.ear:
        hearing = condition.processing.audiogram, condition.processing.compression_health
        first = next(
            each
            for each in settings.conditions
            if (each.processing.audiogram, each.processing.compression_health) == hearing
        )
        levels = ", ".join(f"{level:.3g}" for level in ear.levels_db_hl.values())
        frequencies = ", ".join(f"{frequency_hz:g}" for frequency_hz in ear.levels_db_hl)
        how = (
            f", with hearing levels of {levels} dB HL at {frequencies} Hz "
            f"and compression health {ear.compression_health:g}"
        )
        steps.append(
            f"{'then ' * condition.external}WHIS{how if first == condition else f' as in {first.name}'}"
        )
    if condition.attenuation_db:
        steps.append(f"attenuated by {condition.attenuation_db:g} dB")
    return f"{condition.name} ({'; '.join(steps)})" if steps else condition.name


def _noise(masker: Masker, name: str) -> str:
    """A study's download holds a noise that gesilab made as a file, which is named after its kind."""
    kind = PurePosixPath(masker.path).stem if masker.kind == "recording" else masker.kind
    if kind == SPEECH_SHAPED:
        return "speech-shaped noise"
    if kind in (BABBLE, "own-babble"):
        return "multi-talker babble" + " made for the study" * bool(name and kind != BABBLE)
    return f"the recorded masker {name}" if name else "a recorded masker"


def _snrs(settings: StudySettings, snrs_db: tuple[float, ...]) -> str:
    texts = [f"{snr_db:g}".replace("-", "−") for snr_db in snrs_db]
    if settings.design.is_adaptive:
        return f"{len(texts)} steps from {texts[0]} dB to {texts[-1]} dB"
    return f"{listed(texts)} dB"


def _grouped(settings: StudySettings, key: Callable[[str], T]) -> dict[T, list[str]]:
    groups = defaultdict(list)
    for condition in settings.conditions:
        groups[key(condition.name)].append(condition.name)
    return dict(groups)
