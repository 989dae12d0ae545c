"""Recipes: everything that decides a sound's samples, and nothing else.

A sound is stored under the hash of its recipe, so studies that share a sound share its file. Changing a
recipe's fields renames every sound made from it, in running studies too.
"""

from typing import NamedTuple

from gesilab.auditory.listener import Audiogram
from gesilab.design.procedures.latin_square import Trial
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


class Processed(NamedTuple):
    """Speech as it is heard in a condition."""

    source: Sentence | Mixture
    audiogram: Audiogram | None
    compression_health: float | None
    upload: str | None  # the recording that an external algorithm made of the source
    attenuation_db: float


class Volume(NamedTuple):
    recording: str
    masker: str
    level_db: float


class Pips(NamedTuple):
    frequency_hz: int
    ascending: bool


class Catch(NamedTuple):
    frequency_hz: int
    pips: int


class Huggins(NamedTuple):
    target: int
    seed: int


class Calibration(NamedTuple):
    pass


Recipe = Sentence | Mixture | Processed | Volume | Pips | Catch | Huggins | Calibration

HEADPHONE_EXAMPLE = Huggins(target=2, seed=0)


def key(recipe: Recipe) -> str:
    return digest(type(recipe).__name__, recipe)


def mixture(study: Study, word: int, snr_db: float) -> Mixture:
    """A word at one SNR has the same noise in every condition."""
    recording, design = study.materials.words[word].recording, study.settings.design
    at = fraction(study.settings.seed, "noise", study.materials.words[word].text, snr_db)
    return Mixture(recording, study.materials.masker, snr_db, at, design.noise_before_s, design.noise_after_s)


def stimulus(study: Study, trial: Trial) -> Processed:
    return _processed(study, mixture(study, trial.word, trial.snr_db), trial.condition)


def leading_sentence(study: Study, condition: str) -> Processed:
    return _processed(study, Sentence(study.materials.leading_sentence), condition)


def volume(study: Study) -> Volume:
    return Volume(study.materials.leading_sentence, study.materials.masker, study.materials.loudest_db)


def common(study: Study) -> list[Recipe]:
    """Every sound of a study but its words, in the order that a listener needs them."""
    noises = range(1, HEADPHONE_TRIALS * HEADPHONE_ATTEMPTS + 1)
    return [
        volume(study),
        Calibration(),
        HEADPHONE_EXAMPLE,
        *(Huggins(target, seed) for seed in noises for target in HEADPHONE_TARGETS),
        *(Pips(frequency_hz, up) for up in (False, True) for frequency_hz in PIP_FREQUENCIES_HZ),
        *(Catch(CHECK_FREQUENCY_HZ, count) for count in CATCH_COUNTS),
        *(leading_sentence(study, condition.name) for condition in study.settings.conditions),
    ]


def awaits_upload(study: Study) -> list[str]:
    """The external conditions whose sounds have not come yet."""
    uploaded = study.materials.external
    return [each.name for each in study.settings.conditions if each.external and each.name not in uploaded]


def _processed(study: Study, source: Sentence | Mixture, name: str) -> Processed:
    condition = study.settings.condition(name)
    ear = condition.ear
    return Processed(
        source,
        audiogram=ear.audiogram if ear else None,
        compression_health=float(ear.compression_health) if ear else None,
        upload=study.materials.external[name][key(source)] if condition.external else None,
        attenuation_db=condition.attenuation_db,
    )
