"""Integrating the posterior of an SRT and a spread, on a grid that closes in on where its mass lies."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gesilab.analysis.dependence import Floats

_PRIOR_REACH_SD = 5.5  # how far the first grid extends
_NEGLIGIBLE_NATS = 10.0  # this far under its peak, a log density is left out of the next grid
_SRT_CELLS = 32


class Normal(NamedTuple):
    mean: float
    sd: float


class Surface(NamedTuple):
    """What is integrated.

    Attributes:
        log_density: Of SRTs in dB and the logarithms of spreads, which broadcast. It includes the priors,
            without their constant factor.
        half_range_db: Half the range of the tested SNRs.
    """

    log_density: Callable[[Floats, Floats], Floats]
    srt_prior_db: Normal
    log_spread_prior: Normal
    half_range_db: float


class Posterior(NamedTuple):
    srt_db: float  # the estimate
    median_srt_db: float
    interval_db: tuple[float, float]
    spread_db: float  # the median
    log_evidence: float  # the log of the marginal likelihood


def integrate(surface: Surface, n_trials: float, interval_quantiles: tuple[float, float]) -> Posterior:
    """The grid has a row for each spread.

    Shallow curves fit a wide range of SRTs, and pull the median outwards near the ends of the tested range.
    So the estimate is the median with each row weighted by its prior over σ², kept within the central 60%.
    """
    prior = surface.log_spread_prior
    # More trials can draw the posterior out into a thinner ridge, which takes more rows to follow.
    n_rows = int(np.clip(np.sqrt(n_trials), 32, 160))
    reach = _PRIOR_REACH_SD * prior.sd
    spread_edges = prior.mean + reach * np.linspace(-1, 1, n_rows + 1)[None]
    while True:
        srt_edges, log_mass = _integrate_rows(surface, _centres(spread_edges).T)
        mass = np.exp(log_mass - log_mass.max())
        closer, filled = _close_in(spread_edges, log_mass.max(axis=1)[None])
        if filled[0] > 1 / 3:
            break
        spread_edges = closer
    median, low, high, least, most = _quantiles(srt_edges, mass, (0.5, *interval_quantiles, 0.2, 0.8))
    rows = _centres(spread_edges).T
    weights = np.exp(-(((rows - prior.mean) / prior.sd) ** 2) / 2 - 2 * rows)
    (srt,) = _quantiles(srt_edges, mass * weights, (0.5,))
    (log_spread,) = _quantiles(spread_edges, mass.sum(axis=1)[None], (0.5,))
    row_width = spread_edges[0, 1] - spread_edges[0, 0]
    prior_area = 2 * np.pi * surface.srt_prior_db.sd * prior.sd
    log_evidence = float(log_mass.max() + np.log(mass.sum() * row_width / prior_area))
    return Posterior(min(max(srt, least), most), median, (low, high), float(np.exp(log_spread)), log_evidence)


def _integrate_rows(surface: Surface, log_spread: Floats) -> tuple[Floats, Floats]:
    """For a column of spreads: each row's own SRT cell edges, and the log of the mass in each cell.

    Cells are even in asinh(SRT), so that they stay narrow among the tested SNRs while a tail runs far out.
    """
    scale_db = surface.half_range_db
    reach = np.arcsinh(_PRIOR_REACH_SD * surface.srt_prior_db.sd / scale_db)
    edges = np.tile(np.linspace(-reach, reach, _SRT_CELLS + 1), (log_spread.size, 1))
    while True:
        edges_db = surface.srt_prior_db.mean + scale_db * np.sinh(edges)
        log_density = surface.log_density(_centres(edges_db), log_spread)
        edges, filled = _close_in(edges, log_density)
        if filled.min() > 3 / 4:
            return edges_db, log_density + np.log(edges_db[:, 1:] - edges_db[:, :-1])


def _centres(edges: Floats) -> Floats:
    return (edges[:, 1:] + edges[:, :-1]) / 2


def _close_in(edges: Floats, log_density: Floats) -> tuple[Floats, Floats]:
    """Each row's even cells redrawn around the part that matters, and that part's share of the row."""
    n_cells = log_density.shape[1]
    matters = log_density >= log_density.max(axis=1, keepdims=True) - _NEGLIGIBLE_NATS
    start = np.maximum(matters.argmax(axis=1) - 1, 0)
    stop = n_cells - np.maximum(matters[:, ::-1].argmax(axis=1) - 1, 0)
    filled = (stop - start) / n_cells
    cell_width = edges[:, 1:2] - edges[:, :1]
    return edges[:, :1] + cell_width * (start[:, None] + filled[:, None] * np.arange(n_cells + 1)), filled


def _quantiles(edges: Floats, mass: Floats, levels: tuple[float, ...]) -> list[float]:
    """Quantiles of the sum of histograms, one in each row, whose cells need not line up."""
    density = mass / (edges[:, 1:] - edges[:, :-1])
    jumps = np.zeros_like(edges)
    jumps[:, :-1] += density
    jumps[:, 1:] -= density
    order = edges.argsort(axis=None)
    position = edges.ravel()[order]
    cumulative = np.zeros_like(position)
    cumulative[1:] = np.cumsum(jumps.ravel()[order].cumsum()[:-1] * (position[1:] - position[:-1]))
    return [float(value) for value in np.interp(levels, cumulative / cumulative[-1], position)]
