"""The two linear filters of every channel, each as a sum of damped oscillations.

The passive gammachirp is defined as an FIR of up to 3,200 taps. In the time scale u = 2π·b1·W(f_k)·t its
complex envelope, u^(3 + i·c1)·exp(−u), is the same in every channel, and eight complex exponentials match
it to −86 dB. The asymmetry filter after it adds four more. So from n = 1 on, tap n of either impulse response
is the real part of Σ residue·pole^n. `resonators.py` runs filters of that form.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gesilab.auditory.scales import (
    B1,
    B2,
    C1,
    C2,
    SAMPLE_RATE_HZ,
    Floats,
    centres_hz,
    erb_width_hz,
    passive_peak_hz,
)

Complexes = NDArray[np.complexfloating[Any, Any]]

# The envelope is the sum of residue·exp(pole·u), from benchmarks/gammachirp_fit.py.
_POLES, _RESIDUES = np.array(
    [
        (-13.964747134 - 17.033466420j, 0.014259038 + 0.018458595j),
        (-6.756367232 - 6.592997397j, -0.055014180 - 0.321068523j),
        (-3.462286544 - 3.280414761j, -0.795478100 + 2.148563865j),
        (-1.922090372 - 1.849133004j, 6.815437356 - 7.374554029j),
        (-1.171817707 - 1.097517001j, -20.319042443 + 16.014799503j),
        (-0.807470542 - 0.623774957j, 25.511884583 - 22.788652065j),
        (-0.667391388 + 0.067878047j, 0.777882425 - 4.458651912j),
        (-0.655027609 - 0.262542812j, -11.949928678 + 16.761104567j),
    ]
).T[..., None]
PASSIVE_TERMS = len(_POLES)
TERMS = PASSIVE_TERMS + 4


@cache
def passive_terms(top_hz: float) -> tuple[Complexes, Complexes]:
    """The passive gammachirp's poles and residues, each as 8 × channels."""
    centre_hz = centres_hz(top_hz)
    decay_per_s = 2 * np.pi * B1 * erb_width_hz(centre_hz)
    poles = np.exp((_POLES * decay_per_s + 2j * np.pi * centre_hz) / SAMPLE_RATE_HZ)
    residues = _RESIDUES * np.exp(1j * C1 * np.log(centre_hz / 1000 / decay_per_s))

    taps = np.floor(3 * (160 / B1 + 200) * erb_width_hz(1000) / erb_width_hz(centre_hz))
    grid_hz = SAMPLE_RATE_HZ / 2 / 2 ** np.ceil(np.log2(taps))
    unit_gain_hz = grid_hz * np.round(passive_peak_hz(centre_hz) / grid_hz)
    return poles, residues / np.abs(_response(poles, residues, _on_unit_circle(unit_gain_hz)))


def asymmetric_terms(top_hz: float, health: Floats) -> tuple[Complexes, Complexes]:
    """The poles and residues of both filters in series, as 12 × channels, with the passive poles first."""
    c, q_hz, width_hz = _asymmetry_shape(centres_hz(top_hz), health)
    s = np.arange(4)[:, None]
    u = 1.7818 * (1 - 0.0791 * B2) * (1 - 0.1655 * c)
    v = 0.5689 * (1 - 0.1620 * B2) * (1 - 0.0857 * c)
    radius = np.exp(-2 * np.pi * u * (2 / 1.0724) ** s * width_hz / SAMPLE_RATE_HZ)
    shift_hz = (2 * 1.0724) ** s * v * c * width_hz
    poles = radius * _on_unit_circle(q_hz + shift_hz)
    zeros = radius * _on_unit_circle(np.maximum(q_hz - shift_hz, 0))

    def asymmetry(z: Complexes, other_poles: Complexes = poles) -> Complexes:
        return _product(zeros, z) / _product(other_poles, z)

    # Partial fractions: the residue at a pole is the value there of all the other factors.
    passive_poles, passive_residues = passive_terms(top_hz)
    residues = [
        residue * asymmetry(pole) for pole, residue in zip(passive_poles, passive_residues, strict=True)
    ]
    for index, pole in enumerate(poles):
        others = asymmetry(pole, np.delete(poles, index, axis=0)) / (1 - pole.conj() / pole)
        residues.append(2 * others * _response(passive_poles, passive_residues, pole))
    return np.vstack([passive_poles, poles]), np.array(residues) / np.abs(asymmetry(_on_unit_circle(q_hz)))


def peak_correction(top_hz: float, health: Floats) -> Floats:
    """n_k."""
    log_passive, angle = _peak_terms(top_hz)
    return np.asarray(np.exp(-(log_passive + C2 * health[:, None] * angle).max(axis=1)))


@cache
def _peak_terms(top_hz: float) -> tuple[Floats, Floats]:
    """The parts of ln A(f) that no listener changes, as channels × frequencies."""
    centre_hz = centres_hz(top_hz)[:, None]
    frequency_hz = np.arange(2048) * SAMPLE_RATE_HZ / 2 / 2048
    _, q_hz, width_hz = _asymmetry_shape(centre_hz, np.ones(1))
    z, kappa = (frequency_hz - centre_hz) / (B1 * erb_width_hz(centre_hz)), C1 / 4
    log_passive = 2 * np.log((1 + kappa**2) / (1 + z**2)) + C1 * (np.arctan(z) - np.arctan(kappa))
    return log_passive, np.arctan2(frequency_hz - q_hz, width_hz)


def _asymmetry_shape(centre_hz: Floats, health: Floats) -> tuple[Floats, Floats, Floats]:
    """c, q and B."""
    q_hz = 1.08 * passive_peak_hz(centre_hz)
    return health * C2, q_hz, B2 * erb_width_hz(q_hz)


def _on_unit_circle(frequency_hz: Floats) -> Complexes:
    return np.asarray(np.exp(2j * np.pi * frequency_hz / SAMPLE_RATE_HZ))


def _response(poles: Complexes, residues: Complexes, z: Complexes) -> Complexes:
    """The transfer function at z of the filter whose taps are the real part of Σ residue·pole^n."""
    return np.asarray((residues / (1 - poles / z) + residues.conj() / (1 - poles.conj() / z)).sum(axis=0) / 2)


def _product(roots: Complexes, z: Complexes) -> Complexes:
    """The polynomial in 1/z that has these roots and their conjugates."""
    return np.asarray(((1 - roots / z) * (1 - roots.conj() / z)).prod(axis=0))
