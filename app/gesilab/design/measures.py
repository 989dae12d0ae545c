"""The indices that can be measured on a stimulus. Each is stored by its sound and its name."""

from dataclasses import dataclass
from typing import Literal, Self

from gesilab.auditory.metrics import METRICS
from gesilab.design.study import Study
from gesilab.sound.levels import SPEECH_DB_SPL

_LEVEL_MATTERS = ("haspi_v1", "haspi_v2")


@dataclass(frozen=True)
class Gesi:
    """GESI in one version and at one speech level. `route` puts a hearing loss in the sound or the ear."""

    version: Literal["2023", "2025"]
    speech_db_spl: float = SPEECH_DB_SPL
    route: Literal["whis", "impaired_ear"] = "whis"

    @classmethod
    def of(cls, study: Study, speech_db_spl: float = SPEECH_DB_SPL) -> Self:
        return cls(study.settings.analysis.gesi_version, speech_db_spl, study.settings.analysis.gesi_route)

    @property
    def name(self) -> str:
        return f"gesi-{self.version}{'' if self.route == 'whis' else '-ear'}@{self.speech_db_spl:g}"


@dataclass(frozen=True)
class OtherMetric:
    """Another metric than GESI. Its features are stored as float64, and a missing value as no bytes."""

    metric: str
    speech_db_spl: float = SPEECH_DB_SPL

    @property
    def n_features(self) -> int:
        return 2 if self.metric == "haspi_v1" else 1

    @property
    def name(self) -> str:
        return f"{self.metric}@{self.speech_db_spl:g}" if self.metric in _LEVEL_MATTERS else self.metric


def other_metrics(study: Study) -> list[str]:
    """The metrics that the study compares GESI with."""
    return [metric for metric in METRICS if metric in study.settings.analysis.metrics]


def names(study: Study) -> dict[str, str]:
    """By metric, the name of the study's measure at the level that is presumed for remote listeners."""
    return {"gesi": Gesi.of(study).name} | {each: OtherMetric(each).name for each in other_metrics(study)}
