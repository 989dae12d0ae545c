import struct

import numpy as np
import pytest

from gesilab.auditory.result import GesiResult
from gesilab.auditory.scales import centres_hz


def sums(bands):
    return np.random.default_rng(0).uniform(0.5, 50, (3, 100, bands))


@pytest.mark.parametrize(("version", "bands", "cells"), [("2023", 10, 960), ("2025", 6, 600)])
def test_d_is_the_mean_similarity_of_the_counted_cells(version, bands, cells):
    product, reference, test = sums(bands)
    result = GesiResult.from_sums(version, 0.6, centres_hz(8000), sums(bands))
    np.testing.assert_allclose(result.similarity, product / (reference**0.6 * test**0.4), rtol=1e-6)
    assert result.counted.sum() == cells
    assert result.d == pytest.approx(result.similarity[result.counted].mean())
    assert result.at(1) == pytest.approx((product / reference)[result.counted].mean())
    assert result.curve([0.5, 0.6, 1]) == pytest.approx([result.at(0.5), result.d, result.at(1)])


@pytest.mark.parametrize(("version", "bands"), [("2023", 10), ("2025", 6)])
def test_a_stored_result_is_the_same_result(version, bands):
    result = GesiResult.from_sums(version, 0.55, centres_hz(8000), sums(bands))
    stored = GesiResult.from_bytes(result.to_bytes())
    assert (stored.version, stored.rho, stored.d) == (version, 0.55, result.d)
    assert np.array_equal(stored.similarity, result.similarity)


def test_a_stored_result_keeps_its_delay():
    result = GesiResult.from_sums("2023", 0.55, centres_hz(8000), sums(10), delay_s=-0.01)
    stored = GesiResult.from_bytes(result.to_bytes())
    assert (stored.d, stored.delay_s) == (result.d, -0.01)


def test_the_stored_format_is_fixed():
    # One channel at 100 Hz and two bands, of which the one at 128 Hz does not count.
    blob = b"GSI12023" + struct.pack("<HHd7f", 1, 2, 0.75, 100, 1, 128, 0.5, 9, np.log(16), 9)
    result = GesiResult.from_bytes(blob)
    assert result.d == pytest.approx(1)
    assert result.to_bytes() == blob
    for damaged in blob[:-4], blob + b"\0", b"RIFF" + blob[4:], b"":
        with pytest.raises(ValueError, match="stored GESI result"):
            GesiResult.from_bytes(damaged)


@pytest.mark.parametrize("rho", [-0.1, 1.1, np.nan])
def test_an_impossible_rho_is_refused(rho):
    result = GesiResult.from_sums("2025", 0.55, centres_hz(8000), sums(6))
    with pytest.raises(ValueError, match="rho"):
        result.at(rho)
    with pytest.raises(ValueError, match="rho"):
        result.curve([0.5, rho])
