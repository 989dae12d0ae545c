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
_WIDE_GRID_DB = np.append(_INVERSION_GRID_DB, 400)  # for levels that no sound has, but a table does
_TABLE_START_DB, _TABLE_STEPS_PER_DB = -4, 4
TABLE_LEVELS_DB = _TABLE_START_DB + np.arange(1024)[:, None] / _TABLE_STEPS_PER_DB  # the rows of a table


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


@cache
def healthy_gain_db(top_hz: float) -> Floats:
    """G(p_k, 1, L) as TABLE_LEVELS_DB × channels. At any other health, G is α times this."""
    return gain_db(passive_peak_hz(centres_hz(top_hz)), 1, TABLE_LEVELS_DB).astype(np.float32)


def healthy_input_db(top_hz: float, wanted_db: Floats) -> Floats:
    """IO⁻¹(p_k, 1, y) for rows × channels of y."""
    columns = [
        np.interp(y, curve_db, _WIDE_GRID_DB)
        for y, curve_db in zip(wanted_db.T, _healthy_output_db(top_hz), strict=True)
    ]
    return np.stack(columns, axis=1)


@cache
def _healthy_output_db(top_hz: float) -> Floats:
    return output_db(passive_peak_hz(centres_hz(top_hz))[:, None], 1, _WIDE_GRID_DB)


@compiled
def look_up(table: Floats, level_db: Floats, values: Floats) -> Floats:
    """Interpolate a table of TABLE_LEVELS_DB × channels at frames × channels of levels, into `values`."""
    cells, flat, fractions = np.empty(CHANNELS, np.uint32), table.ravel(), np.empty(CHANNELS, np.float32)
    for m in range(len(level_db)):
        for k in range(CHANNELS):
            position = (level_db[m, k] - np.float32(_TABLE_START_DB)) * np.float32(_TABLE_STEPS_PER_DB)
            position = min(max(position, np.float32(0)), np.float32(len(table) - 2))
            row = np.int32(position)
            cells[k], fractions[k] = row * CHANNELS + k, position - np.float32(row)
        for k in range(CHANNELS):
            below, above = flat[cells[k]], flat[np.uint64(cells[k] + CHANNELS)]
            values[m, k] = below + fractions[k] * (above - below)
    return values
