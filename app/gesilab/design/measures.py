"""The indices that can be measured on a stimulus. Each is stored by its sound, its name and whose it is."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from gesilab.auditory.hearing import Hearing
from gesilab.auditory.listener import NORMAL, Listener
from gesilab.auditory.metrics import METRICS
from gesilab.design.study import Study
from gesilab.sound.levels import SPEECH_DB_SPL


class Listening(NamedTuple):
    """How a sound is heard: at what level of the speech, and with whose ears.

    Without an audiogram the ears are normal, and a measure serves everyone. With one, the measure belongs
    to that stored audiogram, and is deleted with it.
    """

    speech_db_spl: float = SPEECH_DB_SPL
    audiogram_id: int | None = None
    hearing: Hearing | None = None

    @property
    def ears(self) -> list[Listener]:
        return list(self.hearing.listeners.values()) if self.hearing else [NORMAL]


PRESUMED = Listening()
"""How remote listeners are taken to hear. Only in this way is every stimulus measured, heard or not."""


@dataclass(frozen=True)
class Gesi:
    """GESI in one version. `route` puts a condition's hearing loss in the sound or in the ear.

    It is stored as a `GesiResult`. With an audiogram it is stored as each ear's series in ρ, in float64.
    """

    version: Literal["2023", "2025"]
    listening: Listening = PRESUMED
    route: Literal["whis", "impaired_ear"] = "whis"

    @classmethod
    def of(cls, study: Study, listening: Listening = PRESUMED) -> Self:
        """An ear cannot have two audiograms, so a listener's own ears always get the sound as it was sent."""
        analysis = study.settings.analysis
        return cls(analysis.gesi_version, listening, "whis" if listening.hearing else analysis.gesi_route)

    @property
    def name(self) -> str:
        return f"gesi-{self.version}{'' if self.route == 'whis' else '-ear'}@{self.listening.speech_db_spl:g}"


@dataclass(frozen=True)
class OtherMetric:
    """Another metric than GESI. The better ear's features are stored as float64, and no value as no bytes."""

    metric: str
    listening: Listening = PRESUMED

    @classmethod
    def of(cls, metric: str, listening: Listening) -> Self:
        """A metric that minds neither level nor ears has one measure for everyone."""
        return cls(metric, listening if METRICS[metric].minds_hearing else PRESUMED)

    @property
    def n_features(self) -> int:
        return 2 if self.metric == "haspi_v1" else 1

    @property
    def name(self) -> str:
        has_level = METRICS[self.metric].minds_hearing
        return f"{self.metric}@{self.listening.speech_db_spl:g}" if has_level else self.metric


Measure = Gesi | OtherMetric


def other_metrics(study: Study) -> list[str]:
    """The metrics that the study compares GESI with."""
    return [metric for metric in METRICS if metric in study.settings.analysis.metrics]


def metrics_of_hearing(study: Study) -> list[str]:
    """Those of them that depend on the level and the ears."""
    return [metric for metric in other_metrics(study) if METRICS[metric].minds_hearing]


def names(study: Study) -> dict[str, str]:
    """By metric, the name of the study's measure at the level that is presumed for remote listeners."""
    return {"gesi": Gesi.of(study).name} | {each: OtherMetric(each).name for each in other_metrics(study)}
