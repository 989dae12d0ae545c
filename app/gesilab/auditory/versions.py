"""What sets GESI's two published versions apart, and the pitch trackers that either can use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Version:
    """One version of GESI. Everything not named here is common to both."""

    name: str
    band_hz: tuple[int, ...]  # the modulation bands
    envelope_cutoff_hz: float | None  # of the low-pass before them
    largest_lag_frames: int  # by which a channel of the test may be shifted
    uses_tmtf: bool
    uses_audibility: bool
    counts_every_cell: bool  # or only those whose band is no faster than the channel's centre


_OCTAVES_HZ = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512)
VERSIONS = {
    "2023": Version(
        "2023", _OCTAVES_HZ, 150, 0, uses_tmtf=False, uses_audibility=False, counts_every_cell=False
    ),
    "2025": Version(
        "2025", _OCTAVES_HZ[:6], None, 60, uses_tmtf=True, uses_audibility=True, counts_every_cell=True
    ),
}
PITCH_TRACKERS = ("harvest", "dio")


def checked_pitch(name: object) -> str:
    """The name of a pitch tracker, or a ValueError that lists them."""
    if not isinstance(name, str) or name not in PITCH_TRACKERS:
        raise ValueError(f"pitch must be {' or '.join(map(repr, PITCH_TRACKERS))}, not {name!r:.40}")
    return name


def checked_version(name: object) -> Version:
    """The version of this name, or a ValueError that lists them."""
    if not isinstance(name, str) or name not in VERSIONS:
        raise ValueError(f"version must be {' or '.join(map(repr, VERSIONS))}, not {name!r:.40}")
    return VERSIONS[name]
