import numpy as np
import pytest
from scipy.signal import butter, lfilter, sosfilt

from gesilab.auditory.modulation import modulation_sums
from gesilab.auditory.pitch import fundamental_hz, pitch_weights
from gesilab.auditory.scales import centres_hz
from gesilab.auditory.versions import VERSIONS
from tests.reference.cases import FS

CENTRE_HZ = centres_hz(8_000).astype(np.float32)


def bands(excitation, version):
    if version.envelope_cutoff_hz:
        excitation = lfilter(*butter(1, version.envelope_cutoff_hz, fs=2000), excitation, axis=0)
    yield sosfilt(butter(3, 1, fs=2000, output="sos"), excitation.astype(float), axis=0)
    for k in np.tan(np.pi * np.array(version.band_hz[1:]) / 2000):
        yield lfilter([k, 0, -k], [1 + k + k**2, 2 * k**2 - 2, 1 - k + k**2], excitation, axis=0)


@pytest.mark.parametrize("version", VERSIONS.values(), ids=VERSIONS)
def test_single_precision_sums_equal_double_precision_filters(version):
    generator = np.random.default_rng(0)
    frames = 12_345
    reference, test = np.repeat(generator.exponential(20, (2, 250, 100)), 50, 1)[:, :frames].astype(
        np.float32
    )
    test += reference
    f0_hz = generator.choice(np.float32([0, 100, 250]), frames)
    delays = generator.integers(-60, 61, 100)
    advanced = np.pad(test, ((60, 60), (0, 0)))[60 + np.arange(frames)[:, None] + delays, np.arange(100)]
    w = pitch_weights(f0_hz, CENTRE_HZ)
    expected = [
        [(w * r * t).sum(axis=0), (r * r).sum(axis=0), (t * t).sum(axis=0)]
        for r, t in zip(bands(reference, version), bands(advanced, version), strict=True)
    ]
    product, *energies = np.transpose(expected, (1, 2, 0))
    ours = modulation_sums(reference, test, delays, f0_hz, CENTRE_HZ, version)
    np.testing.assert_allclose(ours[1:], energies, rtol=2e-4)
    assert np.abs((ours[0] - product) / np.sqrt(np.prod(energies, axis=0))).max() < 2e-4


def test_pitch_weights_rise_to_the_fifth_harmonic_and_are_flat_when_unvoiced():
    unvoiced, voiced = pitch_weights(np.float32([0, 200]), CENTRE_HZ)
    assert unvoiced == pytest.approx(1)
    assert voiced.mean() == pytest.approx(1)
    assert voiced / voiced[-1] == pytest.approx(np.minimum(CENTRE_HZ / 1000, 1), rel=1e-5)


def test_pitch_is_tracked_across_the_pieces_of_a_long_sound():
    times_s = np.arange(11 * FS) / FS
    cycles = np.cumsum(150 + 30 * np.sin(2 * np.pi * 0.7 * times_s)) / FS
    buzz = sum(np.sin(2 * np.pi * harmonic * cycles) / harmonic for harmonic in range(1, 9))
    f0_hz = fundamental_hz(buzz, 22_001)
    expected_hz = 150 + 30 * np.sin(2 * np.pi * 0.7 * np.arange(22_001) / 2000)
    assert np.abs(f0_hz - expected_hz)[200:-200].max() < 0.3  # a slip of one point would make this 0.66
