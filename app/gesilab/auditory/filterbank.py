"""The compressive gammachirp filterbank: from a sound to each channel's level and excitation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from gesilab.auditory.compression import channel_hearing, healthy_gain_db, look_up
from gesilab.auditory.ear import LOW_PASS_REACH
from gesilab.auditory.gammachirp import peak_correction
from gesilab.auditory.kernels import compiled
from gesilab.auditory.listener import Listener
from gesilab.auditory.resonators import Resonators
from gesilab.auditory.scales import CHANNELS, HOP, NEPERS_PER_DB, Floats, centres_hz, erb_number

BLOCK_FRAMES = 1440  # a block's arrays stay in the processor's cache
_LEAD_FRAMES = LOW_PASS_REACH // HOP  # the low-passed sound begins this long before the signal does
_SILENT_POWER = np.float32(1e-18)  # what the offset in `resonators.py` leaves counts as zero


@dataclass(frozen=True)
class Block:
    """A stretch of the filterbank's output. The arrays are frames × channels."""

    frames: slice
    amplitude: Floats  # S
    level_db: Floats  # L


def frame_count(signal: Floats) -> int:
    """How many frames the filterbank makes of this signal."""
    return len(signal) // HOP + 1


class Filterbank:
    """A hundred channels from 100 Hz to `top_hz` in one listener's ear. Get one from `filterbank`."""

    def __init__(self, top_hz: float, listener: Listener) -> None:
        self.top_hz = top_hz
        self.centre_hz = centres_hz(top_hz)
        self.hearing = channel_hearing(listener, self.centre_hz)
        self._filters = Resonators(top_hz, self.hearing.health)
        self._level_shift = round(1.5 / float(np.diff(erb_number(self.centre_hz[:2]))[0]))

    def analyse(self, signal: Floats) -> Iterator[Block]:
        """Steps 1 to 4, block by block, on a single-precision signal at 48 kHz in model units."""
        filters = self._filters.at_rest()
        held = np.zeros((2, CHANNELS), np.float32)
        for start in range(-_LEAD_FRAMES, frame_count(signal), BLOCK_FRAMES):
            first, stop = max(start, 0), min(start + BLOCK_FRAMES, frame_count(signal))
            level_db, amplitude = self._filters.powers(filters, signal, start, stop)[:, first - start :]
            _to_level_and_amplitude(level_db, amplitude, self._level_shift, held)
            np.log(level_db, out=level_db)
            level_db *= 1 / NEPERS_PER_DB
            yield Block(slice(first, stop), amplitude, level_db)

    def excitation(self, signal: Floats) -> Floats:
        """10^1.5·X as frames × channels. On that scale the threshold of hearing is at 1."""
        excitation = np.empty((frame_count(signal), CHANNELS), np.float32)
        for block in self.analyse(signal):
            part = look_up(self._excitation_gain, block.level_db, excitation[block.frames])
            part *= block.amplitude
        return excitation

    @cached_property
    def _excitation_gain(self) -> Floats:
        """Step 5: 10^1.5·X/S as a table over the level."""
        gain_db = healthy_gain_db(self.top_hz) * self.hearing.health - self.hearing.offset_db + 30
        gain = peak_correction(self.top_hz, self.hearing.health) * np.exp(NEPERS_PER_DB * gain_db)
        return np.asarray(gain, np.float32)


@lru_cache(maxsize=64)
def filterbank(top_hz: float, listener: Listener) -> Filterbank:
    """The bank for this listener, designed once."""
    return Filterbank(top_hz, listener)


@compiled
def _to_level_and_amplitude(passive: Floats, asymmetric: Floats, shift: int, held: Floats) -> None:
    """Steps 2 to 4, in place: P² becomes 10^(L/20), and S² becomes S. `held` keeps the peaks, over 10."""
    half, tenth = np.float32(0.5), np.float32(0.1)
    scale, least = np.float32(5 * 10 ** (27 / 20)), np.float32(10 ** (-1.5 + 27 / 20))
    own = np.empty(CHANNELS + shift, np.float32)
    for m in range(len(passive)):
        for k in range(CHANNELS):
            asymmetric[m, k] = np.sqrt(asymmetric[m, k]) * np.float32(asymmetric[m, k] > _SILENT_POWER)
        for k in range(CHANNELS):
            u = held[0, k] = max(tenth * np.sqrt(passive[m, k]), half * held[0, k])
            v = held[1, k] = max(tenth * asymmetric[m, k], half * held[1, k])
            own[k] = max(scale * (u * np.sqrt(u) + np.sqrt(v)), least)
        for k in range(CHANNELS):
            passive[m, k] = own[np.uint64(k + shift)]
        for k in range(CHANNELS - shift, CHANNELS):
            passive[m, np.uint64(k)] = own[CHANNELS - 1]
