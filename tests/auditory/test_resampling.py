import numpy as np
import pytest
from scipy.signal import resample_poly

from gesilab.auditory.resampling import resampled


@pytest.mark.parametrize("other_hz", [8_000, 11_025, 16_000, 44_100, 47_999, 96_000])
def test_the_short_filter_is_scipy_s_in_both_directions(other_hz):
    signal = np.random.default_rng(0).standard_normal(2001, np.float32)
    for from_hz, to_hz in (other_hz, 48_000), (48_000, other_hz):
        expected = resample_poly(signal.astype(float), to_hz, from_hz)
        np.testing.assert_allclose(resampled(signal, from_hz, to_hz), expected, atol=1e-5)
