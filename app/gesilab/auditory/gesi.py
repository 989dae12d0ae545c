"""GESI, the Gammachirp Envelope Similarity Index. The step numbers are those of docs/models.md."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gesilab.auditory.alignment import channel_delays, delay, faded, outside_long_pauses
from gesilab.auditory.checks import (
    check_not_silent,
    checked_flag,
    checked_level,
    checked_rate,
    checked_rho,
    checked_signal,
)
from gesilab.auditory.filterbank import filterbank
from gesilab.auditory.latency import DelayFinder
from gesilab.auditory.listener import NORMAL, Listener, checked_listener
from gesilab.auditory.modulation import modulation_sums
from gesilab.auditory.noise_floor import add_noise_floor
from gesilab.auditory.pitch import fundamental_hz
from gesilab.auditory.resampling import resampled
from gesilab.auditory.result import GesiResult
from gesilab.auditory.scales import CHANNELS, FRAME_RATE_HZ, SAMPLE_RATE_HZ, Floats, centres_hz
from gesilab.auditory.signals import centred, excerpt, model_rms, rms, scaled
from gesilab.auditory.versions import checked_pitch, checked_version

TOP_HZ = 8_000
_CENTRE_HZ = centres_hz(TOP_HZ)
_REFERENCE_STREAM, _TEST_STREAM = 0, 1
_LOUDEST_TEST_DB_SPL = 140
_PITCH_DB_SPL = 65  # the pitch is found at this level, so that rounding leaves it the same at every other
_SHORTEST_DELAY_S = 0.001  # a filter, such as WHIS, delays a sound by less
# 16-bit integers stand 90 dB above the same sound in floats, and 8-bit integers 42 dB.
_TOO_WEAK_DB, _TOO_WEAK_FOR_8_BITS_DB, _TOO_STRONG_DB = 70, 30, 30


def gesi(
    reference: ArrayLike,
    test: ArrayLike,
    fs: float,
    rho: float = 0.55,
    listener: Listener | None = None,
    level_db_spl: float = 65,
    version: str = "2023",
    noise_floor: bool = True,
    seed: int = 0,
    align: bool = True,
    pitch: str = "harvest",
) -> GesiResult:
    """Predict how intelligible a test signal is, by comparing it with the clean speech.

    To score several tests of the same speech, a `Reference` is much faster.

    Args:
        reference: The clean speech: one channel, 0.1 to 600 s long, on any scale.
        test: What is heard: one channel on the reference's scale, so that a quieter test is heard as quieter.
        fs: The sampling rate of both signals in Hz, from 8,000 to 96,000.
        rho: From 0 to 1. The higher it is, the more a quiet test loses.
        listener: Who hears the test. The default has normal hearing.
        level_db_spl: The level in dB SPL that the reference's RMS stands for, from 0 to 130.
        version: "2023" or "2025". Their indices are on different scales.
        noise_floor: Whether to add the noise that models the threshold of hearing, as published.
        seed: The seed of that noise. The same input and seed always give the same index.
        align: Whether to remove a delay that the signals show clearly. With False, as in the authors'
            program, a test of the reference's length is left as it is and any other is always shifted.
        pitch: "harvest", as in the authors' program, or "dio", which is much faster.

    Returns:
        The index as `d`, and the delay that was removed as `delay_s`.

    Raises:
        ValueError: If a signal or a setting is outside these limits.

    Example:
        >>> clean, fs = soundfile.read("clean.wav")
        >>> enhanced, _ = soundfile.read("enhanced.wav")
        >>> result = gesilab.gesi(clean, enhanced, fs, listener=gesilab.Listener.preset("70yr"))
        >>> print(result.d, result.delay_s)

    Reference:
        Yamamoto, Irino, Miyazaki and Tamaru (2023), arXiv:2310.15399.
    """
    prepared = Reference(reference, fs, level_db_spl, version, noise_floor, seed, pitch)
    return prepared.compare(test, rho, listener, align)


@dataclass(frozen=True)
class _Analysis:
    excitation: Floats
    f0_hz: Floats


class Reference:
    """Clean speech, analysed once for any number of comparisons. The first comparison does the analysis.

    Args:
        reference: The clean speech: one channel, 0.1 to 600 s long, on any scale.
        fs: The sampling rate of the reference and of every test, in Hz, from 8,000 to 96,000.
        level_db_spl: The level in dB SPL that the reference's RMS stands for, from 0 to 130.
        version: "2023" or "2025". Their indices are on different scales.
        noise_floor: Whether to add the noise that models the threshold of hearing, as published.
        seed: The seed of that noise. The same input and seed always give the same index.
        pitch: "harvest", as in the authors' program, or "dio", which is much faster.
        f0_hz: The `f0_hz` of an earlier `Reference` of the same speech, at any level. It saves finding the
            pitch again, which takes most of the time.

    Example:
        >>> reference = gesilab.Reference(clean, 16_000)
        >>> scores = [reference.compare(test).d for test in (noisy, enhanced)]
    """

    def __init__(
        self,
        reference: ArrayLike,
        fs: float,
        level_db_spl: float = 65,
        version: str = "2023",
        noise_floor: bool = True,
        seed: int = 0,
        pitch: str = "harvest",
        f0_hz: ArrayLike | None = None,
    ) -> None:
        self._rate = checked_rate(fs)
        self._level_db_spl = checked_level(level_db_spl)
        self._version = checked_version(version)
        self._pitch = checked_pitch(pitch)
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise ValueError(f"seed must be a whole number, 0 or more, not {seed!r:.40}")
        self._seed: int | None = int(seed) if noise_floor else None
        signal = checked_signal("the reference", reference, self._rate)
        check_not_silent("the reference", signal)
        self._sample_type = np.asarray(reference).dtype
        signal = centred(signal)
        self._kept = outside_long_pauses(signal, self._rate)
        speech_rms = rms(signal[self._kept])
        self._gain = model_rms(self._level_db_spl) / speech_rms  # step 1
        self._signal = self._for_pitch = scaled(signal, self._gain)
        if self._level_db_spl != _PITCH_DB_SPL:
            self._for_pitch = scaled(signal, model_rms(_PITCH_DB_SPL) / speech_rms)
        self._analyses: dict[bool, _Analysis] = {}  # as it is, and faded for tests of another length
        self._known_f0_hz = None if f0_hz is None else np.array(f0_hz, np.float32)

    @property
    def f0_hz(self) -> Floats:
        """The speech's fundamental frequency, 2,000 times a second. It is 0 where there is no voice."""
        return self._analysis(fade=False).f0_hz.copy()

    def compare(
        self, test: ArrayLike, rho: float = 0.55, listener: Listener | None = None, align: bool = True
    ) -> GesiResult:
        """Predict how intelligible a test signal is.

        Args:
            test: One channel at the reference's sampling rate and on its scale, so that a quieter test is
                heard as quieter. It must be at least half as long as the reference.
            rho: From 0 to 1. The higher it is, the more a quiet test loses.
            listener: Who hears the test. The default has normal hearing.
            align: Whether to remove a delay that the signals show clearly. With False, as in the authors'
                program, a test of the reference's length is left as it is and any other is always shifted.

        Returns:
            The index as `d`, and the delay that was removed as `delay_s`.

        Example:
            >>> gesilab.Reference(clean, 16_000).compare(noisy, rho=0.6).d
        """
        rho, version = checked_rho(rho), self._version
        listener = NORMAL if listener is None else checked_listener(listener)
        clean, heard, lag = self._analyse(test, listener, align)
        delays = channel_delays(clean.excitation, heard, version.largest_lag_frames)
        # Steps 5 to 7. The band gains and audibility are constant in time, so they can scale the sums.
        sums = modulation_sums(clean.excitation, heard, delays, clean.f0_hz, _CENTRE_HZ, version)
        if version.uses_tmtf:
            r, t = (_tmtf_gains(ear, version.band_hz) for ear in (NORMAL, listener))
            sums *= np.array([r * t, r * r, t * t])[:, None]
        if version.uses_audibility:
            audible = _channel_means(heard) >= 1
            sums[0] *= audible[:, None] * (CHANNELS / max(audible.sum(), 1)) ** 0.7
        return GesiResult.from_sums(version.name, rho, _CENTRE_HZ, sums, lag / self._rate)

    def excitation_patterns(
        self, test: ArrayLike, listener: Listener | None = None, align: bool = True
    ) -> tuple[Floats, Floats]:
        """The two excitation patterns that `compare` compares. The arguments are the same as there.

        Returns:
            The reference's pattern and the test's, each as frames × 100 channels, with 2,000 frames a
            second. The values are amplitudes, and the threshold of hearing is at 1.

        Example:
            >>> clean_pattern, noisy_pattern = gesilab.Reference(clean, 16_000).excitation_patterns(noisy)
        """
        clean, heard, _ = self._analyse(
            test, NORMAL if listener is None else checked_listener(listener), align
        )
        return clean.excitation.copy(), heard

    def _analyse(self, test: ArrayLike, listener: Listener, align: bool) -> tuple[_Analysis, Floats, int]:
        """Steps 2 to 4: the reference's analysis, the test's excitation, and the test's delay in samples."""
        signal = self._in_model_units(test)
        fade = len(signal) != len(self._signal)
        lag = self._delay(signal, checked_flag("align", align))
        if lag or fade:
            signal = excerpt(signal, lag, lag + len(self._signal))
        clean = self._analysis(fade)
        return clean, self._excitation(self._as_heard(signal, fade), listener, _TEST_STREAM), lag

    def _analysis(self, fade: bool) -> _Analysis:
        if fade not in self._analyses:
            sound = self._as_heard(self._signal, fade)
            excitation = self._excitation(sound, NORMAL, _REFERENCE_STREAM)
            f0_hz = self._known_f0_hz
            if f0_hz is None or fade:
                if self._for_pitch is not self._signal:
                    sound = self._as_heard(self._for_pitch, fade)
                f0_hz = fundamental_hz(sound, len(excitation), self._pitch)
            elif f0_hz.shape != (len(excitation),) or not np.isfinite(f0_hz).all():
                raise ValueError("f0_hz must come from a Reference of the same speech")
            self._analyses[fade] = _Analysis(excitation, f0_hz)
        return self._analyses[fade]

    def _delay(self, signal: Floats, align: bool) -> int:
        same_length = len(signal) == len(self._signal)
        if not align:
            return 0 if same_length else delay(self._signal, signal)
        return self._finder.clear_delay(signal, int(_SHORTEST_DELAY_S * self._rate) if same_length else 0)

    @cached_property
    def _finder(self) -> DelayFinder:
        return DelayFinder(self._signal, self._rate)

    def _as_heard(self, signal: Floats, fade: bool) -> Floats:
        signal = signal[self._kept]
        return resampled(faded(signal, self._rate) if fade else signal, self._rate, SAMPLE_RATE_HZ)

    def _excitation(self, sound: Floats, listener: Listener, stream: int) -> Floats:
        """Steps 3 and 4."""
        excitation = filterbank(TOP_HZ, listener).excitation(sound)
        if self._seed is not None:
            add_noise_floor(excitation, self._seed, stream)
        return excitation

    def _in_model_units(self, test: ArrayLike) -> Floats:
        signal = centred(checked_signal("the test signal", test, self._rate))
        if 2 * len(signal) < len(self._signal):
            raise ValueError(
                f"the test signal ({len(signal) / self._rate:.2f} s) has less than half the length of the "
                f"reference ({len(self._signal) / self._rate:.2f} s). Are they swapped?"
            )
        if test_rms := rms(signal) * self._gain:
            self._check_scale(np.asarray(test).dtype, 20 * np.log10(test_rms / model_rms(self._level_db_spl)))
        return scaled(signal, self._gain)

    def _check_scale(self, test_type: np.dtype, difference_db: float) -> None:
        """Refuse a test whose level, `difference_db` above the reference's, suggests another scale."""
        own_type = self._sample_type
        too_weak_db = _TOO_WEAK_FOR_8_BITS_DB if own_type.itemsize == 1 else _TOO_WEAK_DB
        too_weak = own_type.kind in "iu" and difference_db < -too_weak_db
        too_strong = test_type.kind in "iu" and difference_db > _TOO_STRONG_DB
        if test_type != own_type and (too_weak or too_strong):
            raise ValueError(
                f"the reference is {own_type} and the test signal is {test_type}, and they seem to be on "
                "different scales. Convert both to floats on one scale"
            )
        if self._level_db_spl + difference_db > _LOUDEST_TEST_DB_SPL:
            raise ValueError(
                f"the test signal's level would be above {_LOUDEST_TEST_DB_SPL} dB SPL. "
                "It must be on the same scale as the reference"
            )


def _channel_means(excitation: Floats) -> Floats:
    """Summed a second at a time, as single precision is fast but would lose a long sum to rounding."""
    seconds = range(0, len(excitation), FRAME_RATE_HZ)
    sums = [np.einsum("mk->k", excitation[first : first + FRAME_RATE_HZ]) for first in seconds]
    return np.asarray(np.sum(sums, axis=0, dtype=np.float64) / len(excitation))


def _tmtf_gains(listener: Listener, band_hz: tuple[int, ...]) -> Floats:
    """How strongly the listener senses each modulation band. The lowest band is left as it is."""
    sensitivity = 10 ** ((NORMAL.tmtf_depth_db - listener.tmtf_depth_db) / 20)
    gains = sensitivity / np.hypot(1, np.array(band_hz) / listener.tmtf_cutoff_hz)
    gains[0] = 1
    return np.asarray(gains)
