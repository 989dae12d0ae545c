"""Recipes: everything that decides a sound's samples, and nothing else.

A sound is stored under the hash of its recipe, so studies that share a sound share its file. Changing a
recipe's fields renames every sound made from it, in running studies too. So a new field goes last and has a
default: while it has that value, it is left out of the hash.
"""

from typing import NamedTuple, TypeVar, cast

from gesilab.auditory.listener import Audiogram
from gesilab.design.procedures import stimuli, trials_of_word
from gesilab.design.procedures.trials import Trial
from gesilab.design.seeded import digest, fraction
from gesilab.design.study import Study
from gesilab.sound.huggins import HEADPHONE_TRIALS
from gesilab.sound.pips import CHECK_FREQUENCY_HZ, PIP_FREQUENCIES_HZ

CATCH_COUNTS = (3, 4, 5, 6)
HEADPHONE_TARGETS = (1, 2, 3)
HEADPHONE_ATTEMPTS = 2


class Sentence(NamedTuple):
    recording: str


class Mixture(NamedTuple):
    recording: str
    masker: str
    snr_db: float
    at: float
    before_s: float
    after_s: float
    speech_gain_db: float = 0.0  # the noise moves with the speech, so the SNR stays


class Processed(NamedTuple):
    """Speech as it is heard in a condition."""

    source: Sentence | Mixture
    audiogram: Audiogram | None
    compression_health: float | None
    upload: str | None  # the recording that an external algorithm made of the source
    attenuation_db: float
    lowered_db: int = 0


class Volume(NamedTuple):
    recording: str
    masker: str
    level_db: float


class Pips(NamedTuple):
    frequency_hz: int
    ascending: bool
    lowered_db: int = 0


class Catch(NamedTuple):
    frequency_hz: int
    pips: int
    lowered_db: int = 0


class Huggins(NamedTuple):
    target: int
    seed: int
    lowered_db: int = 0


class Calibration(NamedTuple):
    lowered_db: int = 0


Recipe = Sentence | Mixture | Processed | Volume | Pips | Catch | Huggins | Calibration
Signal = TypeVar("Signal", bound=Pips | Catch | Huggins | Calibration)

HEADPHONE_EXAMPLE = Huggins(target=2, seed=0)


def key(recipe: Recipe) -> str:
    return digest(type(recipe).__name__, _hashed_fields(recipe))


def lowered(study: Study, signal: Signal) -> Signal:
    """A test signal as this study plays it: lowered as far as its words are."""
    return cast(Signal, signal._replace(lowered_db=study.lowered_db))


def mixture(study: Study, trial: Trial) -> Mixture:
    """A word at one SNR has the same stretch of a masker in every condition."""
    recording, design, snr_db = stimuli.take(study, trial).recording, study.settings.design, trial.snr_db
    at = fraction(study.settings.seed, "noise", study.materials.words[trial.word].name, snr_db)
    margins_s = design.noise_before_s, design.noise_after_s + study.materials.extra_noise_s.get(recording, 0)
    speech_gain_db = snr_db if design.fixed_level == "noise" else 0.0
    masker = study.materials.masker_of(trial.condition)
    return Mixture(recording, masker, snr_db, at, *margins_s, speech_gain_db)


def stimulus(study: Study, trial: Trial) -> Processed:
    return _processed(study, mixture(study, trial), trial.condition)


def leading_sentence(study: Study, condition: str) -> Processed:
    return _processed(study, Sentence(study.materials.leading_sentence), condition)


def volume(study: Study) -> Volume:
    """If it needs noise, it has that of the first condition."""
    masker = study.materials.masker_of(study.settings.conditions[0].name)
    return Volume(study.materials.leading_sentence, masker, study.volume_db - study.lowered_db)


def common(study: Study) -> list[Recipe]:
    """Every sound of a study but its words, in the order that a listener needs them."""
    noises = range(1, HEADPHONE_TRIALS * HEADPHONE_ATTEMPTS + 1)
    signals: list[Pips | Catch | Huggins | Calibration] = [
        Calibration(),
        HEADPHONE_EXAMPLE,
        *(Huggins(target, seed) for seed in noises for target in HEADPHONE_TARGETS),
    ]
    if study.settings.design.tone_pips:
        signals += [Pips(frequency_hz, up) for up in (False, True) for frequency_hz in PIP_FREQUENCIES_HZ]
        signals += [Catch(CHECK_FREQUENCY_HZ, count) for count in CATCH_COUNTS]
    return [
        volume(study),
        *(lowered(study, signal) for signal in signals),
        *(leading_sentence(study, condition) for condition in ready_conditions(study)),
    ]


def sources_heard(study: Study, condition: str) -> list[Sentence | Mixture]:
    """What a condition processes: the leading sentence, and then the mixtures that are heard in it."""
    words = range(len(study.materials.words))
    trials = (
        trial for word in words for trial in trials_of_word(study, word) if trial.condition == condition
    )
    return [
        Sentence(study.materials.leading_sentence),
        *(mixture(study, each) for each in trials),
    ]


def sources_processed(study: Study, algorithm: str) -> list[Sentence | Mixture]:
    """What an external algorithm must process for all of its conditions, with the leading sentence first."""
    conditions = study.settings.algorithms[algorithm]
    return list(dict.fromkeys(source for each in conditions for source in sources_heard(study, each.name)))


def awaits_upload(study: Study) -> list[str]:
    """The external algorithms whose results have not all come yet."""
    return [name for name in study.settings.algorithms if not study.materials.has_all_results(name)]


def ready_conditions(study: Study) -> list[str]:
    """The conditions that await no results. The others have no sounds yet."""
    awaited = awaits_upload(study)
    return [each.name for each in study.settings.conditions if each.algorithm_name not in awaited]


def _processed(study: Study, source: Sentence | Mixture, name: str) -> Processed:
    algorithm, audiogram, compression_health, attenuation_db = study.settings.condition(name).processing
    return Processed(
        source,
        audiogram,
        compression_health,
        upload=study.materials.external[algorithm][key(source)] if algorithm else None,
        attenuation_db=attenuation_db,
        lowered_db=study.lowered_db,
    )


def _hashed_fields(recipe: Recipe) -> list[object]:
    """The values in order. One that has a default is left out at that default, and is otherwise named."""
    defaults, fields = recipe._field_defaults, list[object]()
    for name, value in zip(recipe._fields, recipe, strict=True):
        if name not in defaults:
            fields.append(_hashed_fields(value) if isinstance(value, Sentence | Mixture) else value)
        elif value != defaults[name]:
            fields.append({name: value})
    return fields
