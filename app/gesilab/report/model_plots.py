"""Pictures of what GESI and WHIS did to one sound, and of how systems compare on a test set."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.signal import welch

from gesilab.analysis.system_means import Estimate, SystemMean
from gesilab.auditory.listener import AUDIOGRAM_HZ, Listener
from gesilab.auditory.metrics import METRICS
from gesilab.auditory.result import GesiResult
from gesilab.auditory.scales import FRAME_RATE_HZ, Floats, erb_number
from gesilab.report.fonts import font_families

_BEFORE, _AFTER, _FAINT = "#6b7280", "#0b6e99", "#e5e7eb"
_OCTAVE_LABELS = ("125", "250", "500", "1k", "2k", "4k", "8k")
_MOST_COLUMNS = 2000
_LONGEST_NAME = 60


@contextmanager
def _with_fonts() -> Iterator[None]:
    with rc_context({"font.family": font_families()}):
        yield


@_with_fonts()
def save(figure: Figure, path: Path) -> None:
    """Write the figure in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


@_with_fonts()
def gesi_figure(
    reference: Floats, test: Floats, result: GesiResult, reference_name: str, test_name: str
) -> Figure:
    """Both excitation patterns on one scale, beside the similarity map."""
    figure = Figure(figsize=(11, 5.6), layout="constrained")
    delay = f", after removing a delay of {1000 * result.delay_s:.1f} ms" if result.delay_s else ""
    settings = f"version {result.version}, ρ = {result.rho:g}{delay}"
    figure.suptitle(f"GESI d = {result.d:.3f}  ({settings})", weight="bold")
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(3, 2), wspace=0.03)[0]
    patterns = left.subplots(2, sharex=True)
    levels_db = [_pattern_db(excitation) for excitation in (reference, test)]
    top_db = max(20, *(level_db.max() for level_db in levels_db))
    extent = (0, len(reference) / FRAME_RATE_HZ, -0.5, len(result.centre_hz) - 0.5)
    titles = f"Reference: {_shortened(reference_name)}", f"Test: {_shortened(test_name)}"
    for axes, level_db, title in zip(patterns, levels_db, titles, strict=True):
        image = axes.imshow(
            level_db.T, "magma", aspect="auto", origin="lower", extent=extent, vmin=0, vmax=top_db
        )
        _label_channels(axes, result, title)
    patterns[1].set_xlabel("Time (s)")
    left.colorbar(image, ax=patterns, label="Excitation (dB above threshold)", aspect=35, pad=0.02)

    axes = right.subplots()
    similarity = np.ma.masked_where(~result.counted, result.similarity)
    colours = colormaps["viridis"].with_extremes(bad=_FAINT)
    image = axes.imshow(
        similarity, colours, aspect="auto", origin="lower", vmin=0, vmax=1, interpolation="none"
    )
    note = "" if result.counted.all() else " (grey is not counted)"
    _label_channels(axes, result, f"Similarity, whose mean is d{note}")
    axes.set_xticks(range(len(result.band_hz)), [f"{band_hz:g}" for band_hz in result.band_hz], size="small")
    axes.set_xlabel("Modulation band (Hz)")
    right.colorbar(image, ax=axes, label="Similarity", extend="both", aspect=35, pad=0.03)
    return figure


@_with_fonts()
def whis_figure(
    before: Floats, after: Floats, rate: int, listener: Listener, level_db_spl: float, name: str
) -> Figure:
    """The audiogram, beside each ear's spectrum before and after. Sounds are frames × channels."""
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    figure.suptitle(f"WHIS on {_shortened(name)} at {level_db_spl:g} dB SPL", weight="bold", parse_math=False)
    audiogram, spectra = figure.subplots(1, 2, width_ratios=(2, 3), gridspec_kw={"wspace": 0.06})

    levels_db_hl = listener.levels_db_hl
    audiogram.semilogx(list(levels_db_hl), list(levels_db_hl.values()), "o-", color=_AFTER)
    audiogram.set(ylim=(max(100, max(levels_db_hl.values()) + 10), -10), ylabel="Hearing level (dB HL)")
    _label_frequencies(audiogram, f"Audiogram, with compression health {listener.compression_health:g}")

    power_at_0_db = np.mean(before**2, axis=0).max() / 10 ** (level_db_spl / 10)
    ears = [("", "-")] if before.shape[1] == 1 else [(", left", "-"), (", right", "--")]
    for sound, label, colour in (before, "Before", _BEFORE), (after, "After", _AFTER):
        for samples, (ear, style) in zip(sound.T, ears, strict=True):
            centre_hz, power = _third_octaves(samples, rate)
            level_db = 10 * np.log10(np.maximum(power / power_at_0_db, 1e-30))
            spectra.semilogx(centre_hz, level_db, style, color=colour, label=label + ear)
    spectra.set_ylim(max(spectra.get_ylim()[0], level_db_spl - 140), level_db_spl + 5)
    spectra.set_ylabel("Level (dB SPL)")
    spectra.legend(frameon=False, loc="lower left")
    _label_frequencies(spectra, "Spectrum in third-octave bands")
    return figure


@_with_fonts()
def systems_figure(by_metric: Mapping[str, Sequence[SystemMean]]) -> Figure:
    """A row for each metric: the systems' means, beside their paired differences from the first system."""
    systems = [_shortened(each.system) for each in next(iter(by_metric.values()))]
    figure = Figure(figsize=(9, 0.5 + len(by_metric) * (0.9 + 0.3 * len(systems))), layout="constrained")
    figure.suptitle("Means and paired differences, with 95% confidence intervals", weight="bold")
    rows = figure.subplots(len(by_metric), 2, sharey=True, squeeze=False)
    for (left, right), (metric, means) in zip(rows, by_metric.items(), strict=True):
        label = METRICS[metric].label if metric in METRICS else metric.upper()
        _intervals(left, [each.mean for each in means], label)
        _intervals(right, [each.difference for each in means], f"{label} minus that of {systems[0]}")
        right.axvline(0, color=_BEFORE, linewidth=1)
        left.set_yticks(range(len(systems)), systems, parse_math=False)
        left.set_ylim(len(systems) - 0.5, -0.5)
    return figure


def _intervals(axes: Axes, estimates: Sequence[Estimate | None], label: str) -> None:
    for row, estimate in enumerate(estimates):
        if estimate:
            value, low, high = np.array(estimate[1:], float)
            axes.plot([low, high], [row, row], color=_AFTER)
            axes.plot(value, row, "o", color=_AFTER)
    axes.set_xlabel(label, parse_math=False)
    axes.grid(color=_FAINT)
    axes.spines[["top", "right"]].set_visible(False)


def _pattern_db(excitation: Floats) -> Floats:
    """Levels above threshold, averaged down to as many columns as a picture can show."""
    step = -(-len(excitation) // _MOST_COLUMNS)
    columns = excitation[: len(excitation) // step * step].reshape(-1, step, excitation.shape[1]).mean(axis=1)
    return np.asarray(20 * np.log10(np.maximum(columns, 1)))


def _third_octaves(samples: Floats, rate: int) -> tuple[Floats, Floats]:
    """The centres of the bands from 100 Hz to 16 kHz that the rate can hold, and the power in each."""
    frequency_hz, density = welch(samples, rate, nperseg=rate // 10, nfft=rate // 2)
    edges_hz = 1000 * 10 ** (np.arange(-10.5, 13) / 10)
    edges_hz = edges_hz[edges_hz <= rate / 2]
    power, _ = np.histogram(frequency_hz, edges_hz, weights=density * frequency_hz[1])
    return np.sqrt(edges_hz[:-1] * edges_hz[1:]), power


def _label_channels(axes: Axes, result: GesiResult, title: str) -> None:
    rows = np.interp(erb_number(AUDIOGRAM_HZ), erb_number(result.centre_hz), np.arange(len(result.centre_hz)))
    axes.set_yticks(rows, _OCTAVE_LABELS)
    axes.set_ylabel("Channel (Hz)")
    axes.set_title(title, loc="left", size="medium", parse_math=False)


def _label_frequencies(axes: Axes, title: str) -> None:
    axes.set_xticks(AUDIOGRAM_HZ, _OCTAVE_LABELS)
    axes.minorticks_off()
    axes.set_xlabel("Frequency (Hz)")
    axes.set_title(title, loc="left", size="medium")
    axes.grid(color=_FAINT)
    axes.spines[["top", "right"]].set_visible(False)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else "…" + name[-_LONGEST_NAME:]
