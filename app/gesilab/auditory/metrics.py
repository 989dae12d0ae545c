"""The metrics that GESI is compared with, behind one interface. Their libraries load on first use."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import numpy as np
from numpy.typing import ArrayLike

from gesilab.auditory import haspi_v1
from gesilab.auditory.checks import SHORTEST_S, check_not_silent, checked_level, checked_rate, checked_signal
from gesilab.auditory.listener import NORMAL, Listener, checked_listener
from gesilab.auditory.scales import Floats

Values = tuple[float, ...]

# Without its dependencies, because they include PyTorch and these metrics use only PyYAML.
INSTALL_PYCLARITY = "pip install --no-deps pyclarity==0.9.0 PyYAML"

_PYSTOI_TOO_SHORT = 1e-5
_GLOBAL_STATE = threading.Lock()


@dataclass(frozen=True)
class Metric:
    """A measure of how intelligible a sound is. Get one from `METRICS`.

    Attributes:
        label: Its name in figures, such as "HASPI v2".
        needs_extra: Whether it needs pyclarity, which is installed separately.
        minds_hearing: Whether the level and the listener's audiogram affect it.
    """

    label: str
    _compute: Callable[[Floats, Floats, int, Listener], Values | None]
    needs_extra: bool = False
    minds_hearing: bool = False

    def available(self) -> bool:
        """Whether what it needs is installed."""
        return not self.needs_extra or all(map(find_spec, ("clarity", "yaml")))

    def require_available(self) -> None:
        """Raise a ValueError that says what to install, if anything is missing."""
        if not self.available():
            raise ValueError(f"{self.label} needs pyclarity. Install it with: {INSTALL_PYCLARITY}")

    def measure(
        self,
        clean: ArrayLike,
        heard: ArrayLike,
        rate_hz: int,
        level_db_spl: float,
        listener: Listener | None = None,
    ) -> Values | None:
        """Compute the metric. The same input always gives the same values.

        Args:
            clean: The clean speech, as one channel.
            heard: What is heard: one channel, aligned with `clean`, equally long and on the same scale.
            rate_hz: The sampling rate of both, in Hz.
            level_db_spl: The level in dB SPL that the RMS of the whole of `clean` stands for.
            listener: Whose audiogram HASPI hears `heard` with. The default has normal hearing.

        Returns:
            Two values for HASPI v1, and one for the others. None if there is too little speech for this
            metric, or if `heard` is digital silence, with which nothing has a correlation.

        Example:
            >>> from gesilab.auditory.metrics import METRICS
            >>> (estoi,) = METRICS["estoi"].measure(clean, noisy, 16_000, level_db_spl=65)
        """
        self.require_available()
        rate_hz, level_db_spl = checked_rate(rate_hz), checked_level(level_db_spl)
        listener = NORMAL if listener is None else checked_listener(listener)
        if np.size(clean) != np.size(heard):
            raise ValueError(
                f"clean and heard must be equally long, not {np.size(clean)} and {np.size(heard)} samples"
            )
        if np.ndim(clean) and np.size(clean) / rate_hz < SHORTEST_S:
            return None
        x = checked_signal("clean", clean, rate_hz).astype(np.float64)
        y = checked_signal("heard", heard, rate_hz).astype(np.float64)
        check_not_silent("clean", x)
        if _extent(x) / rate_hz < SHORTEST_S or not y.any():
            return None
        # One gain for both, so that a quieter sound stays quieter. Only HASPI minds the scale.
        gain = 10 ** ((level_db_spl - haspi_v1.UNIT_RMS_DB_SPL) / 20) / np.sqrt(np.mean(np.square(x)))
        with _repeatable():
            values = self._compute(gain * x, gain * y, rate_hz, listener)
        return None if values is None or not np.isfinite(values).all() else tuple(map(float, values))


def _extent(clean: Floats) -> int:
    """Samples from the first to the last within 60 dB of the peak: all that HASPI's ear model keeps."""
    sounding = np.flatnonzero(np.abs(clean) > 1e-3 * np.abs(clean).max())
    return int(sounding[-1] - sounding[0] + 1)


@contextmanager
def _repeatable() -> Iterator[None]:
    """Seed NumPy's global generator, from which ESTOI and HASPI draw, and put it back afterwards.

    The libraries' numerical warnings are dropped: what they warn of comes out as a missing value.
    """
    with _GLOBAL_STATE, warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found = np.random.get_state(legacy=False)
        np.random.seed(0)
        try:
            yield
        finally:
            np.random.set_state(found)


def _stoi(clean: Floats, heard: Floats, rate_hz: int, _: Listener, extended: bool = False) -> Values | None:
    from pystoi import stoi

    value = stoi(clean, heard, rate_hz, extended=extended)
    return None if value == _PYSTOI_TOO_SHORT else (value,)


def _mbstoi(clean: Floats, heard: Floats, rate_hz: int, _: Listener) -> Values | None:
    from clarity.evaluator.mbstoi import mbstoi

    try:
        return (mbstoi(clean, clean, heard, heard, rate_hz),)
    except ValueError as error:
        if "negative dimensions" in str(error):  # fewer frames of speech than one window holds
            return None
        raise


def _haspi_v2(clean: Floats, heard: Floats, rate_hz: int, listener: Listener) -> Values | None:
    from clarity.evaluator.haspi.haspi import HASPI_AUDIOGRAM_FREQUENCIES, haspi_v2
    from clarity.utils.audiogram import Audiogram

    audiogram = Audiogram(haspi_v1.hearing_levels_db(listener), HASPI_AUDIOGRAM_FREQUENCIES)
    try:
        value, _ = haspi_v2(clean, rate_hz, heard, rate_hz, audiogram, level1=haspi_v1.UNIT_RMS_DB_SPL)
    except ValueError as error:
        if "below threshold" in str(error):  # the clean speech cannot be heard
            return None
        raise
    return (value,)


METRICS: dict[str, Metric] = {
    "stoi": Metric("STOI", _stoi),
    "estoi": Metric("ESTOI", partial(_stoi, extended=True)),
    "mbstoi": Metric("MBSTOI", _mbstoi, needs_extra=True),
    "haspi_v2": Metric("HASPI v2", _haspi_v2, needs_extra=True, minds_hearing=True),
    "haspi_v1": Metric("HASPI v1", haspi_v1.features, needs_extra=True, minds_hearing=True),
}
"""Each `Metric` by its name in settings, commands and exports. `Metric.measure` describes the arguments.

Example:
    >>> {name: each.measure(clean, noisy, 16_000, 65) for name, each in METRICS.items() if each.available()}
"""
