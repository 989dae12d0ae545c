"""How pairs of files are scored, and the columns that `gesilab gesi` gives them."""

from dataclasses import dataclass

from gesilab.auditory.listener import NORMAL, Listener
from gesilab.auditory.metrics import METRICS

CHANNELS = "left", "right"  # of a stereo file
_FEATURES = {"haspi_v1": ("haspi_v1_cepstral", "haspi_v1_coherence")}  # the others have one value


@dataclass(frozen=True)
class Settings:
    """How every pair is scored."""

    version: str = "2023"
    rho: float = 0.55
    level_db_spl: float = 65
    noise_floor: bool = True
    seed: int = 0
    listener: Listener = NORMAL
    align: bool = True
    pitch: str = "harvest"
    match_level: bool = False
    metrics: tuple[str, ...] = ()  # besides GESI

    @property
    def scores(self) -> tuple[str, ...]:
        """The columns that hold an index."""
        return "d", *(column for metric in self.metrics for column in columns_of(metric))

    @property
    def values(self) -> dict[str, object]:
        """The settings as every row of the table records them."""
        return vars(self) | vars(self.listener)

    @property
    def columns(self) -> tuple[str, ...]:
        """Programs may count on the places of the columns up to `error`, so new ones go after it."""
        model = "version", "rho", "level_db_spl", "noise_floor", "seed"
        first = "reference", "test", "d", *model, *vars(self.listener), "error"
        found = "system", "delay_s", "level_difference_db", "ear", *self.scores[1:]
        return *first, *found, "align", "pitch", "match_level"


def columns_of(metric: str) -> tuple[str, ...]:
    return _FEATURES.get(metric, (metric,))


def checked_metrics(text: str) -> tuple[str, ...]:
    """The metrics that `--metrics` adds to GESI, which is always scored."""
    names = tuple(name for name in dict.fromkeys(text.lower().replace(",", " ").split()) if name != "gesi")
    for name in names:
        if name not in METRICS:
            raise ValueError(f"--metrics has no {name!r}; choose from gesi, {', '.join(METRICS)}")
        METRICS[name].require_available()
    return names
