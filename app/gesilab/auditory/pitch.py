"""GESI's pitch weight, which discounts channels that resolve the talker's low harmonics."""

import warnings

import numpy as np

from gesilab.auditory.kernels import compiled_sum
from gesilab.auditory.resampling import resampled
from gesilab.auditory.scales import CHANNELS, FRAME_RATE_HZ, SAMPLE_RATE_HZ, Floats, interpolate

with warnings.catch_warnings(action="ignore"):  # about pyworld's use of pkg_resources
    import pyworld

_TRACK_RATE_HZ = 200
_SAMPLES_PER_POINT = SAMPLE_RATE_HZ // _TRACK_RATE_HZ
# Harvest's memory grows faster than its input, so it gets long signals in pieces with margins.
_PIECE_POINTS, _MARGIN_POINTS = 7 * _TRACK_RATE_HZ, _TRACK_RATE_HZ // 2
_DIO_RATE_HZ = 8_000  # DIO and StoneMask look only at the lowest harmonics


def fundamental_hz(sound: Floats, frames: int, tracker: str = "harvest") -> Floats:
    """F0 in each frame of a 48 kHz sound, by one of WORLD's trackers; 0 where it is unvoiced."""
    track = {"harvest": _harvest, "dio": _dio}[tracker]
    pieces = []
    for first in range(0, len(sound) // _SAMPLES_PER_POINT + 1, _PIECE_POINTS):
        start, stop = max(first - _MARGIN_POINTS, 0), first + _PIECE_POINTS + _MARGIN_POINTS
        piece = sound[start * _SAMPLES_PER_POINT : stop * _SAMPLES_PER_POINT]
        pieces.append(track(piece)[first - start :][:_PIECE_POINTS])
    track_hz = np.concatenate(pieces)
    times_s = np.arange(len(track_hz)) / _TRACK_RATE_HZ
    f0_hz = interpolate(np.arange(frames) / FRAME_RATE_HZ, times_s, track_hz)
    return np.asarray(f0_hz.clip(min=0), np.float32)


def _harvest(sound: Floats) -> Floats:
    track_hz, _ = pyworld.harvest(
        sound.astype(np.float64), SAMPLE_RATE_HZ, frame_period=1000 / _TRACK_RATE_HZ
    )
    return np.asarray(track_hz)


def _dio(sound: Floats) -> Floats:
    """DIO's estimate, refined by StoneMask."""
    low = resampled(sound, SAMPLE_RATE_HZ, _DIO_RATE_HZ).astype(np.float64)
    rough_hz, times_s = pyworld.dio(low, _DIO_RATE_HZ, frame_period=1000 / _TRACK_RATE_HZ)
    return np.asarray(pyworld.stonemask(low, rough_hz, times_s, _DIO_RATE_HZ))


@compiled_sum
def pitch_weights(f0_hz: Floats, centre_hz: Floats) -> Floats:
    """w as frames × channels, with a mean of 1 in every frame. All three are in single precision."""
    weights, one = np.empty((len(f0_hz), CHANNELS), np.float32), np.float32(1)
    for m in range(len(f0_hz)):
        # Any F0 up to 20 Hz gives every channel the weight 1, as an unvoiced frame should.
        per_hz, total = one / (np.float32(5) * max(f0_hz[m], one)), np.float32(0)
        for k in range(CHANNELS):
            total += min(centre_hz[k] * per_hz, one)
        scale = np.float32(CHANNELS) / total
        for k in range(CHANNELS):
            weights[m, k] = scale * min(centre_hz[k] * per_hz, one)
    return weights
