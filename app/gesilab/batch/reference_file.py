"""Scoring test files against one reference file. A stereo file is two ears, of which the better counts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gesilab.auditory.checks import check_not_silent
from gesilab.auditory.gesi import Reference
from gesilab.auditory.hearing import Hearing
from gesilab.auditory.listener import Listener
from gesilab.auditory.metrics import METRICS, Values
from gesilab.auditory.result import GesiResult
from gesilab.auditory.scales import Floats
from gesilab.auditory.signals import centred, excerpt, resample, rms
from gesilab.batch.files import naming, read_ears
from gesilab.batch.gesi_settings import CHANNELS, Settings


@dataclass(frozen=True)
class Scores:
    """What is found for one test file.

    Attributes:
        metrics: The values of each other metric, or None where there is too little speech for it.
        level_difference_db: The aligned test's level above the reference's. None if it is silent.
        ear: The better ear, if either file is stereo or the ears have audiograms.
        by_side: GESI's result for each ear that was compared, by its place in `CHANNELS`.
    """

    gesi: GesiResult
    metrics: dict[str, Values | None]
    level_difference_db: float | None
    ear: str | None
    by_side: dict[int, GesiResult]


@dataclass(frozen=True)
class _Ear:
    """One channel of the reference, at the rate at which it is compared."""

    clean: Floats
    level_db_spl: float
    analysis: Reference


@dataclass(frozen=True)
class _Comparison:
    side: int
    ear: _Ear
    listener: Listener
    test: Floats
    result: GesiResult
    aligned: Floats  # the test without its delay, at the reference's length


class ReferenceFile:
    """A reference that is read once and analysed once, however many tests it has."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._settings = path, settings
        samples, self._rate = read_ears(path)
        self._samples = centred(samples)
        self._ears_by_rate: dict[int, list[_Ear | None]] = {}

    def score(self, path: Path, picture: Path | None = None, hearing: Hearing | None = None) -> Scores:
        """Score a test file, and draw it if asked. Files at two sampling rates are compared at the higher.

        With `hearing`, each measured ear listens with its own audiogram, and of the other metrics only those
        that an audiogram affects are given.
        """
        samples, test_rate = read_ears(path)
        rate = max(self._rate, test_rate)
        ears, test = self._ears(rate), resample(centred(samples), test_rate, rate)
        with naming(path):
            gain, comparisons = self._compared(ears, test, rate, hearing)
        best = max(comparisons, key=lambda each: each.result.d)
        if picture:
            self._draw(best, path, picture)
        ratio = rms(best.aligned) / gain / rms(best.ear.clean)
        return Scores(
            gesi=best.result,
            metrics=self._own_metrics(comparisons, rate) if hearing else self._metrics(best, rate),
            level_difference_db=20 * float(np.log10(ratio)) if ratio else None,
            ear=CHANNELS[best.side] if hearing or max(len(ears), test.shape[1]) == 2 else None,
            by_side={each.side: each.result for each in comparisons},
        )

    def _metrics(self, best: _Comparison, rate: int) -> dict[str, Values | None]:
        heard = best.ear.clean, best.aligned, rate, best.ear.level_db_spl
        return {metric: METRICS[metric].measure(*heard) for metric in self._settings.metrics}

    def _own_metrics(self, comparisons: list[_Comparison], rate: int) -> dict[str, Values | None]:
        """Each takes the ear that is the better by its own values."""
        ears = [
            (each.ear.clean, each.aligned, rate, each.ear.level_db_spl, each.listener) for each in comparisons
        ]
        return {
            metric: max(filter(None, (METRICS[metric].measure(*each) for each in ears)), default=None)
            for metric in self._settings.metrics
            if METRICS[metric].minds_hearing
        }

    def _ears(self, rate: int) -> list[_Ear | None]:
        """The reference's channels, with the louder at the stated level. One below 0 dB SPL is None."""
        if rate not in self._ears_by_rate:
            channels = resample(self._samples, self._rate, rate).T
            with naming(self._path):
                loudest = max(channels, key=rms)
                check_not_silent("the reference", loudest)
                self._ears_by_rate[rate] = [
                    self._ear(each, rms(each) / rms(loudest), rate) for each in channels
                ]
        return self._ears_by_rate[rate]

    def _ear(self, clean: Floats, share_of_loudest: float, rate: int) -> _Ear | None:
        given = self._settings
        level_db_spl = given.level_db_spl + 20 * float(np.log10(max(share_of_loudest, 1e-10)))
        if level_db_spl < 0:
            return None
        analysis = Reference(
            clean, rate, level_db_spl, given.version, given.noise_floor, given.seed, given.pitch
        )
        return _Ear(clean, level_db_spl, analysis)

    def _compared(
        self, ears: list[_Ear | None], test: Floats, rate: int, hearing: Hearing | None
    ) -> tuple[float, list[_Comparison]]:
        """The gain that `--match-level` gives the test, and each ear's comparison at that gain."""
        if not (self._settings.match_level and test.any()):
            return 1, self._each_ear(ears, test, rate, hearing)
        wanted_rms = max(rms(ear.clean) for ear in ears if ear)
        gain = wanted_rms / max(map(rms, test.T))
        comparisons = self._each_ear(ears, gain * test, rate)
        # Only now is it known which stretch of the test is compared, and that is what has to match.
        found_rms = max(rms(each.aligned) for each in comparisons)
        if is_off := found_rms and not np.isclose(found_rms, wanted_rms, rtol=1e-3, atol=0):
            gain *= wanted_rms / found_rms
        if is_off or hearing:  # the gain is the file's, whichever of its channels this listener hears
            comparisons = self._each_ear(ears, gain * test, rate, hearing)
        return gain, comparisons

    def _each_ear(
        self, ears: list[_Ear | None], test: Floats, rate: int, hearing: Hearing | None = None
    ) -> list[_Comparison]:
        """Both ears get a file's one channel, if the other file is stereo or the ears have audiograms."""
        given, comparisons = self._settings, []
        listeners = dict.fromkeys(range(max(len(ears), test.shape[1])), given.listener)
        if hearing:
            listeners = {CHANNELS.index(side): listener for side, listener in hearing.listeners.items()}
        for side, listener in sorted(listeners.items()):
            if ear := ears[side % len(ears)]:
                heard = test[:, side % test.shape[1]]
                result = ear.analysis.compare(heard, given.rho, listener, given.align)
                lag = round(result.delay_s * rate)
                aligned = excerpt(heard, lag, lag + len(ear.clean))
                comparisons.append(_Comparison(side, ear, listener, heard, result, aligned))
        if not comparisons:
            raise ValueError("the reference is silent in the only ear that has an audiogram")
        return comparisons

    def _draw(self, comparison: _Comparison, test: Path, picture: Path) -> None:
        from gesilab.report.model_plots import gesi_figure, save

        given = self._settings
        patterns = comparison.ear.analysis.excitation_patterns(
            comparison.test, comparison.listener, given.align
        )
        save(gesi_figure(*patterns, comparison.result, self._path.name, test.name), picture)
