"""The cochlea's level-dependent gain, and how an audiogram changes it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gesilab.auditory.kernels import compiled
from gesilab.auditory.listener import AUDIOGRAM_HZ, Listener
from gesilab.auditory.scales import (
    B2,
    C2,
    CHANNELS,
    NEPERS_PER_DB,
    Floats,
    Numbers,
    centres_hz,
    erb_number,
    erb_width_hz,
    interpolate,
    passive_peak_hz,
)

_THRESHOLD_DB = (34.0, 19.6, 9.7, 4.9, 0.5, 5.4, 3.3)  # T_j: a tone at 0 dB HL, at the cochlea
_INVERSION_GRID_DB = np.linspace(-120, 150, 2701)
_TABLE_START_DB, _TABLE_STEPS_PER_DB = -10, 10
_TABLE_DB = _TABLE_START_DB + np.arange(2600) / _TABLE_STEPS_PER_DB


def gain_db(peak_hz: Numbers, health: Numbers, level_db: Numbers) -> Floats:
    """G(p, α, L)."""

    def theta(level_db: Numbers) -> Floats:
        shifted_hz = (0.466 + 0.0109 * np.asarray(level_db)) * peak_hz
        return np.asarray(np.arctan2(peak_hz - shifted_hz, B2 * erb_width_hz(shifted_hz)))

    return np.asarray((theta(level_db) - theta(100)) * health * C2 / NEPERS_PER_DB)


def output_db(peak_hz: Numbers, health: Numbers, level_db: Numbers) -> Floats:
    """IO(p, α, L)."""
    return np.asarray(gain_db(peak_hz, health, level_db) + level_db)


def input_db(peak_hz: float, health: Floats, wanted_db: Floats) -> Floats:
    """IO⁻¹(p, α, y), with a row for each α."""
    curves_db = output_db(peak_hz, health[:, None], _INVERSION_GRID_DB)
    return np.array([interpolate(wanted_db, curve_db, _INVERSION_GRID_DB) for curve_db in curves_db])


@dataclass(frozen=True)
class ChannelHearing:
    """A listener's hearing in each channel: α_k, passive_k and offset_k."""

    health: Floats
    passive_loss_db: Floats
    offset_db: Floats


def channel_hearing(listener: Listener, centre_hz: Floats) -> ChannelHearing:
    """Split each hearing level into lost compression and a passive loss, and spread both over channels."""
    frequency_hz, loss_db = np.array(list(listener.levels_db_hl.items())).T
    place, octave_place, channel_place = map(erb_number, (frequency_hz, AUDIOGRAM_HZ, centre_hz))
    peak_hz = passive_peak_hz(centre_hz)[np.abs(centre_hz[:, None] - frequency_hz).argmin(axis=0)]
    points = zip(peak_hz, np.interp(place, octave_place, _THRESHOLD_DB), loss_db, strict=True)
    split = np.array([_split_loss(*point, listener.compression_health) for point in points]).T
    # Only the line through the octaves is continued past the ends, as two close frequencies can have any
    # slope. The other frequencies add their distances from that line.
    at_octaves = split[:, np.isin(frequency_hz, AUDIOGRAM_HZ)]
    distances = split - interpolate(place, octave_place, at_octaves)
    health, passive_db, offset_db = interpolate(channel_place, octave_place, at_octaves) + np.array(
        [np.interp(channel_place, place, each) for each in distances]
    )
    return ChannelHearing(health.clip(0, 1), passive_db, offset_db)


def _split_loss(peak_hz: float, threshold_db: float, loss_db: float, health: float) -> tuple[float, ...]:
    def active_db(*healths: float) -> Floats:
        return input_db(peak_hz, np.array(healths), output_db(peak_hz, 1, threshold_db)) - threshold_db

    if active_db(health)[0] >= loss_db:
        healths = np.linspace(1, 0, 11)
        health = float(interpolate(loss_db, active_db(*healths), healths))
    return health, loss_db - active_db(health)[0], float(output_db(peak_hz, health, threshold_db + loss_db))


def healthy_gain_db(top_hz: float, level_db: Floats) -> Floats:
    """G(p_k, 1, L) for frames × channels of L. At any other health, G is α times this."""
    return _look_up(_healthy_gain_table(top_hz), level_db, np.empty_like(level_db))


def healthy_input_db(top_hz: float, wanted_db: Floats) -> Floats:
    """IO⁻¹(p_k, 1, y) for frames × channels of y."""
    return _look_up(_healthy_input_table(top_hz), wanted_db, np.empty_like(wanted_db))


@cache
def _healthy_gain_table(top_hz: float) -> Floats:
    return gain_db(passive_peak_hz(centres_hz(top_hz)), 1, _TABLE_DB[:, None]).astype(np.float32)


@cache
def _healthy_input_table(top_hz: float) -> Floats:
    columns = [input_db(peak_hz, np.ones(1), _TABLE_DB)[0] for peak_hz in passive_peak_hz(centres_hz(top_hz))]
    return np.stack(columns, axis=1, dtype=np.float32)


@compiled
def _look_up(table: Floats, level_db: Floats, values: Floats) -> Floats:
    for m in range(len(level_db)):
        for k in range(CHANNELS):
            position = (level_db[m, k] - np.float32(_TABLE_START_DB)) * np.float32(_TABLE_STEPS_PER_DB)
            row = np.uint32(min(max(position, np.float32(0)), np.float32(len(table) - 2)))
            below, above = table[row, k], table[row + np.uint32(1), k]
            values[m, k] = below + (position - np.float32(row)) * (above - below)
    return values
