"""GESI's result, from which the index follows at any ρ. Needs NumPy alone."""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gesilab.auditory.checks import checked_rho
from gesilab.auditory.scales import Floats
from gesilab.auditory.versions import checked_version

# Stored results depend on these layouts, so a different one must take a different magic. After the magic come
# the version, the numbers of channels and bands, ρ and, only if there is one, the delay.
_UNDELAYED, _DELAYED = b"GSI1", b"GSI2"
_HEADERS = {_UNDELAYED: struct.Struct("<4s4sHHd"), _DELAYED: struct.Struct("<4s4sHHdd")}
_STORED = np.dtype("<f4")


@dataclass(frozen=True, eq=False)
class GesiResult:
    """What `gesi` and `Reference.compare` return: the index `d`, and the similarities that it is the mean of.

    A cell is one channel in one modulation band. Its three sums, Σwrt, Σr² and Σt², reach its similarity only
    through two numbers, so the index at any other ρ needs no new analysis:

        S = Σwrt / ((Σr²)^ρ·(Σt²)^(1−ρ)) = correlation · exp((ρ − ½)·log_energy_ratio)

    Attributes:
        version: "2023" or "2025".
        rho: The ρ at which `d` and `similarity` are given.
        centre_hz: The channels' centre frequencies in Hz.
        band_hz: The modulation bands' frequencies in Hz.
        correlation: Σwrt / sqrt(Σr²·Σt²), as channels × bands.
        log_energy_ratio: ln(Σt² / Σr²), likewise.
        delay_s: The delay in seconds that was removed from the test. It is negative if the test was early.

    Example:
        >>> result = gesilab.gesi(clean, noisy, 16_000)
        >>> print(result.d, result.at(0.6), result.curve([0.5, 0.6, 0.7]), result.delay_s)
        >>> same = gesilab.GesiResult.from_bytes(result.to_bytes())
    """

    version: str
    rho: float
    centre_hz: Floats
    band_hz: Floats
    correlation: Floats
    log_energy_ratio: Floats
    delay_s: float = 0.0

    @classmethod
    def from_sums(
        cls, version: str, rho: float, centre_hz: Floats, sums: Floats, delay_s: float = 0.0
    ) -> "GesiResult":
        """From Σwrt, Σr² and Σt² as 3 × channels × bands. A cell without energy has similarity 0."""
        product, reference, test = np.where((sums[1:] > 0).all(axis=0), sums, [[[0]], [[1]], [[1]]])
        band_hz = checked_version(version).band_hz
        cells = product / np.sqrt(reference * test), np.log(test / reference)
        # Rounded as they are stored, so that a stored result gives the very same index.
        centres, bands, correlation, ratio = (np.asarray(a, _STORED) for a in (centre_hz, band_hz, *cells))
        return cls(version, rho, centres, bands, correlation, ratio, delay_s)

    @property
    def d(self) -> float:
        """The index at `rho`. It can fall just outside 0 to 1."""
        return self.at(self.rho)

    def at(self, rho: float) -> float:
        """The index at another ρ, from 0 to 1."""
        return float(self.curve(checked_rho(rho)))

    def curve(self, rhos: ArrayLike) -> Floats:
        """The index at each of many ρ, in an array of their shape."""
        rhos = np.asarray(rhos, np.float64)
        for extreme in rhos.min(initial=0.5), rhos.max(initial=0.5):
            checked_rho(extreme)
        return np.asarray(self._similarity(rhos[..., None], self.counted).mean(axis=-1))

    @property
    def similarity(self) -> Floats:
        """S at `rho`, as channels × bands."""
        return self._similarity(np.asarray(self.rho), slice(None))

    @property
    def counted(self) -> NDArray[np.bool_]:
        """The cells of `similarity` whose mean is `d`."""
        return (self.centre_hz[:, None] >= self.band_hz) | checked_version(self.version).counts_every_cell

    def to_bytes(self) -> bytes:
        """The whole result, in 8.5 kB for "2023" and 5.2 kB for "2025"."""
        magic, delay = (_DELAYED, [self.delay_s]) if self.delay_s else (_UNDELAYED, [])
        shape = len(self.centre_hz), len(self.band_hz)
        header = _HEADERS[magic].pack(magic, self.version.encode(), *shape, self.rho, *delay)
        arrays = self.centre_hz, self.band_hz, self.correlation, self.log_energy_ratio
        return header + b"".join(array.astype(_STORED).tobytes() for array in arrays)

    @classmethod
    def from_bytes(cls, blob: bytes) -> "GesiResult":
        """The result that `to_bytes` wrote."""
        header = _HEADERS.get(bytes(blob[:4]))
        if header is None or len(blob) < header.size:
            raise ValueError("these bytes are not a stored GESI result")
        _, version, channels, bands, rho, *delay = header.unpack_from(blob)
        if len(blob) != header.size + _STORED.itemsize * (channels + bands + 2 * channels * bands):
            raise ValueError("this stored GESI result is damaged: its length does not match its header")
        values = np.frombuffer(blob, _STORED, offset=header.size)
        correlation, ratio = values[channels + bands :].reshape(2, channels, bands)
        return cls(
            version.decode(), rho, values[:channels], values[channels:][:bands], correlation, ratio, *delay
        )

    def __repr__(self) -> str:
        delay = f", delay_s={self.delay_s:.5f}" if self.delay_s else ""
        return f"GesiResult(d={self.d:.4f}, rho={self.rho}, version={self.version!r}{delay})"

    def _similarity(self, rho: Floats, cells: NDArray[np.bool_] | slice) -> Floats:
        exponent = (rho - 0.5) * self.log_energy_ratio[cells].astype(np.float64)
        return np.asarray(self.correlation[cells] * np.exp(exponent))
