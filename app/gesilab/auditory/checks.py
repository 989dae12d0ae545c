"""What the models accept. Everything else gets a ValueError that names the cause."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from gesilab.auditory.scales import Floats

SHORTEST_S = 0.1
LONGEST_S = 600
_HUGE = 1e100  # up to here, and down to its inverse, squares can be summed


def number_within(name: str, value: object, lowest: float, highest: float) -> float:
    """`value` as a float, or a ValueError that names it and its range."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Real) or not lowest <= float(value) <= highest:
        shown = value if isinstance(value, Real) else f"{value!r:.40}"
        raise ValueError(f"{name} must be a number from {lowest:g} to {highest:g}, not {shown}")
    return float(value)


def checked_rate(sample_rate_hz: object) -> int:
    """A whole number of hertz from 8 to 96 kHz."""
    rate = number_within("the sampling rate in Hz", sample_rate_hz, 8_000, 96_000)
    if not rate.is_integer():
        raise ValueError(f"the sampling rate must be a whole number of Hz, not {rate}")
    return int(rate)


def checked_level(level_db_spl: object) -> float:
    """A level from the threshold of hearing to that of pain."""
    return number_within("the level in dB SPL", level_db_spl, 0, 130)


def checked_rho(rho: object) -> float:
    """GESI's ρ."""
    return number_within("rho", rho, 0, 1)


def checked_flag(name: str, value: object) -> bool:
    """True or False. Text such as "no" would otherwise count as true."""
    if not isinstance(value, int | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r:.40}")
    return bool(value)


def checked_signal(name: str, samples: ArrayLike, sample_rate_hz: int) -> Floats:
    """One channel of finite floats, of a length that the models take. Float arrays are not copied."""
    try:
        signal = np.asarray(samples)
    except ValueError as error:
        raise ValueError(f"{name} must be an array of samples: its rows differ in length") from error
    if signal.dtype.kind not in "fiu" or signal.ndim == 0:
        raise ValueError(f"{name} must be an array of real numbers, not {samples!r:.40}")
    if signal.size == 0:
        raise ValueError(f"{name} is empty")
    if signal.size != max(signal.shape):
        raise ValueError(f"{name} must have one channel (mono), but its shape is {signal.shape}")
    check_duration(name, signal.size / sample_rate_hz)
    if not -_HUGE < float(signal.min()) <= float(signal.max()) < _HUGE:
        raise ValueError(f"{name} holds NaN or infinite samples, or ones beyond {_HUGE:g}")
    zero = 128 if signal.dtype == np.uint8 else 0  # as in 8-bit WAV
    if signal.dtype not in (np.float32, np.float64):
        signal = signal.astype(np.float64) - zero
    return signal.reshape(-1)


def check_duration(name: str, duration_s: float) -> None:
    """Refuse what is too short to analyse, or too long to hold in memory."""
    if duration_s < SHORTEST_S:
        raise ValueError(
            f"{name} is too short: {duration_s:.3g} s, and the shortest allowed is {SHORTEST_S} s"
        )
    if duration_s > LONGEST_S:
        raise ValueError(f"{name} is too long: {duration_s:.1f} s, and the longest allowed is {LONGEST_S} s")


def check_not_silent(name: str, signal: Floats) -> None:
    """Refuse a signal that no gain can bring to a stated level."""
    if float(signal.max()) - float(signal.min()) < 1 / _HUGE:
        raise ValueError(f"{name} is silent, so it cannot have the stated level")
