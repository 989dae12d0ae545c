"""Who is listening: an audiogram, and what it does not show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import isnan
from numbers import Real
from types import MappingProxyType
from typing import Any, cast

import numpy as np

from gesilab.auditory.checks import number_within
from gesilab.auditory.scales import erb_number

AUDIOGRAM_HZ = (125, 250, 500, 1000, 2000, 4000, 8000)
NORMAL_TMTF_CUTOFF_HZ = 128.0
NORMAL_TMTF_DEPTH_DB = -23.0


# Seven levels in dB HL at AUDIOGRAM_HZ, or (frequency in Hz, level) pairs if there are other frequencies too.
Audiogram = tuple[float, ...] | tuple[tuple[float, float], ...]


@dataclass(frozen=True, init=False)
class Listener:
    """A listener's hearing, for `gesi` and `whis`. Immutable and hashable.

    Args:
        audiogram: Hearing levels in dB HL, from −30 to 130. Give seven, at 125, 250, 500, 1000, 2000, 4000
            and 8000 Hz, or ``{frequency_hz: level}`` (or such pairs) at any frequencies from 50 to 20,000 Hz.
            Every frequency is used. Levels below 0 count as 0. A level of None or NaN was not measured and
            is skipped; at least two must remain.
        compression_health: How much cochlear compression is left, from 0 (none) to 1 (all).
        tmtf_cutoff_hz: Cutoff of the temporal modulation transfer function. Only GESI "2025" uses it.
        tmtf_depth_db: The shallowest modulation that the listener detects, in dB re full modulation. Only
            GESI "2025" uses it.

    Example:
        >>> sloping = gesilab.Listener([10, 10, 15, 20, 35, 50, 60])
        >>> notched = gesilab.Listener({1000: 10, 2000: 10, 3000: 55, 4000: 15, 8000: None})
        >>> notched.levels_db_hl[3000]
        55.0
    """

    audiogram: Audiogram
    compression_health: float
    tmtf_cutoff_hz: float
    tmtf_depth_db: float

    def __init__(
        self,
        audiogram: Iterable[float | None] | Iterable[tuple[float, float | None]] | Mapping[Any, float | None],
        compression_health: float = 0.5,
        tmtf_cutoff_hz: float = NORMAL_TMTF_CUTOFF_HZ,
        tmtf_depth_db: float = NORMAL_TMTF_DEPTH_DB,
    ) -> None:
        vars(self).update(
            audiogram=_standard_audiogram(audiogram),
            compression_health=number_within("compression_health", compression_health, 0, 1),
            tmtf_cutoff_hz=number_within("tmtf_cutoff_hz", tmtf_cutoff_hz, 1, 1000),
            tmtf_depth_db=number_within("tmtf_depth_db", tmtf_depth_db, -60, 0),
        )

    @property
    def levels_db_hl(self) -> dict[float, float]:
        """The hearing level at each frequency in Hz, in rising order. Missing octaves are interpolated."""
        return dict(_pairs(self.audiogram))

    @staticmethod
    def preset(name: str) -> "Listener":
        """A typical listener.

        Args:
            name: "normal", "60yr", "60yr-female", "70yr", "70yr-female" or "80yr".

        Example:
            >>> gesilab.Listener.preset("70yr").audiogram
            (8.0, 8.0, 9.0, 10.0, 19.0, 43.0, 59.0)
        """
        if not isinstance(name, str) or name not in PRESETS:
            raise ValueError(f"unknown listener preset {name!r}; choose from {', '.join(PRESETS)}")
        return PRESETS[name]


def checked_listener(listener: object) -> Listener:
    """`listener` if it is one, or a ValueError that says how to make one."""
    if not isinstance(listener, Listener):
        raise ValueError(
            f"listener must be a Listener, such as Listener.preset('70yr'), not {listener!r:.40}"
        )
    return listener


def _standard_audiogram(audiogram: object) -> Audiogram:
    """The measured levels, with any octave frequency that is missing filled in from its neighbours."""
    measured = sorted(
        (number_within("an audiogram frequency in Hz", frequency, 50, 20_000), _hearing_level(level))
        for frequency, level in _pairs(audiogram)
        if not (level is None or (isinstance(level, Real) and isnan(level)))
    )
    if len(measured) < 2:
        raise ValueError("an audiogram needs measured levels at two frequencies or more")
    if len(dict(measured)) < len(measured):
        raise ValueError("an audiogram must not give a frequency twice")
    frequencies_hz, levels = zip(*measured, strict=True)
    at_octaves = np.interp(erb_number(AUDIOGRAM_HZ), erb_number(frequencies_hz), levels).tolist()
    every = dict(zip(map(float, AUDIOGRAM_HZ), at_octaves, strict=True)) | dict(measured)
    return tuple(every.values()) if len(every) == len(AUDIOGRAM_HZ) else tuple(sorted(every.items()))


def _pairs(audiogram: object) -> list[Any]:
    """An audiogram in any of its forms, as (frequency, level) pairs that are not yet checked."""
    if isinstance(audiogram, Mapping):
        return list(audiogram.items())
    is_sequence = np.iterable(audiogram) and not isinstance(audiogram, str | bytes | set)
    items = list(cast(Iterable[object], audiogram)) if is_sequence else []
    if items and all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
        return items
    if len(items) != len(AUDIOGRAM_HZ):
        raise ValueError(
            f"an audiogram is seven levels in dB HL, at {', '.join(map(str, AUDIOGRAM_HZ))} Hz, "
            f"or {{frequency_hz: level}}, not {audiogram!r:.60}"
        )
    return list(zip(AUDIOGRAM_HZ, items, strict=True))


def _hearing_level(level: object) -> float:
    return max(0.0, number_within("an audiogram level in dB HL", level, -30, 130))


# The values of the models' authors. docs/library.md says where they come from.
PRESETS: Mapping[str, Listener] = MappingProxyType(
    {
        "normal": Listener([0] * 7, compression_health=1),
        "60yr": Listener([5, 5, 6, 7, 12, 28, 39]),
        "60yr-female": Listener([5, 5, 6, 7, 11, 16, 26]),
        "70yr": Listener([8, 8, 9, 10, 19, 43, 59]),
        "70yr-female": Listener([8, 8, 9, 10, 16, 24, 41]),
        "80yr": Listener([23.5, 24.3, 26.8, 27.9, 32.9, 48.3, 68.5]),
    }
)
NORMAL = PRESETS["normal"]
