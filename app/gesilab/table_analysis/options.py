"""The choices that an analysis of a table follows. `gesilab.analyse` explains them."""

import codecs
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

from gesilab.analysis.psychometric import HIGHEST_GUESS_RATE
from gesilab.auditory.checks import checked_level
from gesilab.auditory.versions import checked_version
from gesilab.batch.gesi_settings import Settings, checked_metrics
from gesilab.errors import Refusal
from gesilab.table_analysis.sources import cell_text

HIGHEST_LAPSE = 0.2


@dataclass(frozen=True)
class Options:
    where: dict[str, list[str]]
    baseline: str | None
    guess_rate: float | None
    lapse: float | None
    one_spread: bool
    fit_conditions: list[str]
    scoring: Settings
    audiograms: Path | None
    encoding: str

    def __post_init__(self) -> None:
        for name, value, highest in (
            ("guess rate", self.guess_rate, HIGHEST_GUESS_RATE),
            ("lapse rate", self.lapse, HIGHEST_LAPSE),
        ):
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= highest):
                raise Refusal(f"The {name} must be a number from 0 to {highest}, not {value!r}.")

    @property
    def recorded(self) -> dict[str, object]:
        """The options by the names that `gesilab.analyse` gives them."""
        plain = {name: value for name, value in vars(self).items() if name not in ("scoring", "encoding")}
        return plain | {
            "audiograms": self.audiograms and self.audiograms.name,
            "metrics": self.scoring.metrics,
            "gesi_version": self.scoring.version,
            "level_db_spl": self.scoring.level_db_spl,
            "match_level": self.scoring.match_level,
        }


def labels(given: object) -> list[str]:
    """One label or several, as a table's cells would give them."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(map(cell_text, given))
    return [cell_text(given)]


def scoring(
    metrics: str | Sequence[str], version: str, level_db_spl: float | None, match_level: bool
) -> Settings:
    """How the sound files are measured."""
    return Settings(
        version=checked_version(version).name,
        level_db_spl=checked_level(Settings.level_db_spl if level_db_spl is None else level_db_spl),
        match_level=match_level,
        metrics=checked_metrics(metrics if isinstance(metrics, str) else ",".join(metrics)),
    )


def path_of_audiograms(given: object) -> Path | None:
    if given is None:
        return None
    if not isinstance(given, str | os.PathLike):
        raise Refusal(f"audiograms must be the path of a file, not a {type(given).__name__}.")
    return Path(given).expanduser().absolute()


def checked_encoding(encoding: str) -> str:
    try:
        "".encode(codecs.lookup(encoding).name)
    except LookupError:
        raise Refusal(f"“{encoding}” is not an encoding. Try utf-8, cp1252, shift_jis or utf-16.") from None
    return encoding
