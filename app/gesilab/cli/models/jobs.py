"""What a model command does to one file. The models load here, in the process that runs them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gesilab.auditory.checks import checked_rate
from gesilab.auditory.listener import Listener
from gesilab.auditory.scales import Floats
from gesilab.cli.models.files import Task
from gesilab.sound.files import read_audio, write_audio

if TYPE_CHECKING:
    from gesilab.auditory.gesi import Reference


@dataclass(frozen=True)
class GesiSettings:
    version: str
    rho: float
    level_db_spl: float
    noise_floor: bool
    seed: int


def score(settings: GesiSettings, listener: Listener, task: Task) -> float:
    """GESI's d for one pair. Files at two rates are compared at the higher."""
    from gesilab.auditory.signals import resample

    (clean, clean_rate), (test, test_rate) = _read(task.first, ears=1), _read(task.second, ears=1)
    rate = max(clean_rate, test_rate)
    with _about(task.first):
        reference = _prepared(resample(clean, clean_rate, rate).tobytes(), rate, settings)
    test = resample(test, test_rate, rate)
    with _about(task.second):
        result = reference.compare(test, settings.rho, listener)
    if task.picture:
        from gesilab.report.model_plots import gesi_figure, save

        patterns = reference.excitation_patterns(test, listener)
        save(gesi_figure(*patterns, result, task.first.name, task.second.name), task.picture)
    return round(result.d, 6)


def simulate(level_db_spl: float, listener: Listener, task: Task) -> float:
    """Write what the listener hears of one file, and return its level in the louder ear."""
    from gesilab.auditory.signals import rms
    from gesilab.auditory.whis import whis_ears

    sound, rate = _read(task.first, ears=2)
    with _about(task.first):
        heard = np.column_stack(whis_ears(sound.T, rate, listener, level_db_spl))
    task.second.parent.mkdir(parents=True, exist_ok=True)
    write_audio(task.second, heard, rate)
    if task.picture:
        from gesilab.report.model_plots import save, whis_figure

        save(whis_figure(sound, heard, rate, listener, level_db_spl, task.first.name), task.picture)
    return round(level_db_spl + 20 * float(np.log10(max(map(rms, heard.T)) / max(map(rms, sound.T)))), 2)


@lru_cache(maxsize=1)
def _prepared(samples: bytes, rate: int, settings: GesiSettings) -> "Reference":
    """One reference often serves a whole folder."""
    from gesilab.auditory.gesi import Reference

    return Reference(
        np.frombuffer(samples),
        rate,
        settings.level_db_spl,
        settings.version,
        settings.noise_floor,
        settings.seed,
    )


def _read(path: Path, ears: int) -> tuple[Floats, int]:
    samples, rate = read_audio(path)
    if samples.shape[1] > ears:
        allowed = "mono" if ears == 1 else "mono or stereo"
        raise ValueError(f"{path} has {samples.shape[1]} channels, and must be {allowed}")
    with _about(path):
        return samples, checked_rate(rate)


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Name the file in what the models say of its samples."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
