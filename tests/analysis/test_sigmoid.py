"""The sigmoid, ρ and the errors, on listeners whose true parameters are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from gesilab.analysis import findings
from gesilab.analysis.cells import Cells
from gesilab.analysis.prediction import evaluation, rho, sigmoid
from gesilab.analysis.prediction.calibration import fit_and_predict
from gesilab.analysis.prediction.rho import RhoLine
from gesilab.analysis.prediction.rho_fit import GesiCells, fit_line
from gesilab.auditory.result import GesiResult

SNRS_DB = np.array([-3.0, 0, 3, 6, 9])
WEIGHTS, LINE = (-18.0, 5.0), RhoLine(0.48, 0.03)


def result(correlation, log_energy_ratio):
    return GesiResult(
        "2025", 0.5, np.ones(1), np.ones(1), np.atleast_2d(correlation), np.atleast_2d(log_energy_ratio)
    )


def crowd(count, words=20, seed=0):
    """Two conditions, of which the second is quieter."""
    random, shape = np.random.default_rng(seed), (count, 2, 5)
    pips = random.uniform(7, 14, count)
    series = [
        rho.series_of(result(0.27 + 0.015 * snr_db, ratio)) for ratio in (0.0, -3.0) for snr_db in SNRS_DB
    ]
    gesi = GesiCells(shape, np.arange(10 * count), np.repeat(pips, 10), np.tile(series, (count, 1)))
    right = random.binomial(words, sigmoid.percent(WEIGHTS, gesi.d(LINE)) / 100)
    who = np.arange(count).astype(str), np.full(count, "remote"), np.ones(count, bool), pips, LINE.at(pips)
    srts = random.normal(-0.3 * pips[:, None], 1, (count, 2)), np.zeros((count, 2), np.int8)
    counts = right, np.full(shape, words), np.zeros(shape), np.ones(shape)
    unpredicted = np.zeros(shape, bool), np.full((count, 2), np.nan), np.zeros((count, 2), np.int8)
    return Cells(
        *counts,
        np.array(["loud", "quiet"]),
        SNRS_DB,
        np.ones(shape[1:], bool),
        *who,
        *srts,
        np.zeros((count, 2, 3)),
        *unpredicted,
    ), gesi


def fit_all(cells, features):
    return fit_and_predict(cells, features, np.ones(cells.n_trials.shape, bool), (-20.0, 6.0))


@pytest.mark.parametrize("log_energy_ratio", [-14.0, -4.6, 0.0, 5.0])
def test_the_series_gives_d_at_any_rho(log_energy_ratio):
    stimulus, rhos = result(0.3, log_energy_ratio), np.linspace(0, 1, 101)
    assert np.allclose(rho.d_at(rho.series_of(stimulus), rhos), stimulus.curve(rhos), rtol=0, atol=1e-6)


def test_the_fit_recovers_its_weights_and_errs_as_binomial_noise_does():
    cells, gesi = crowd(300)
    prediction = fit_all(cells, gesi.d(LINE))
    assert prediction.calibration.weights == pytest.approx(WEIGHTS, rel=0.02)
    errors = evaluation.errors(cells, prediction.predicted_pct, prediction.fitted, prediction.left_out_pct)
    assert [*errors.by_condition, errors.overall] == pytest.approx(
        evaluation.binomial_errors(cells), rel=0.05
    )
    assert errors.unfitted is None and errors.group < 1
    one_rho = fit_all(cells, gesi.d(RhoLine(cells.rho.mean(), 0)))
    assert evaluation.rms(one_rho.left_out_pct - cells.observed_pct) > errors.left_out + 1


def test_two_features_and_a_bias_are_all_fitted():
    features = np.random.default_rng(0).uniform(0, 1, (50, 2))
    weights = (-14.0, -4.0, 9.0)
    assert sigmoid.fit(features, sigmoid.percent(weights, features)) == pytest.approx(weights)


@pytest.mark.parametrize(("count", "points"), [(8, 1e-4), (31, 0.02)])
def test_leaving_a_listener_out_equals_fitting_without_them(count, points):
    cells, gesi = crowd(count)
    d = gesi.d(LINE)
    left_out_pct = fit_all(cells, d).left_out_pct
    for listener in range(count):
        others = np.arange(count) != listener
        weights = sigmoid.fit(d[others].reshape(-1, 1), cells.observed_pct[others].ravel())
        assert np.abs(left_out_pct[listener] - sigmoid.percent(weights, d[listener])).max() < points


@pytest.mark.parametrize(
    ("count", "words", "status"), [(4, 20, "uncalibrated"), (5, 3, "uncalibrated"), (5, 4, "fitted")]
)
def test_a_fit_takes_five_listeners_and_200_trials(count, words, status):
    cells, gesi = crowd(count, words)
    calibration = fit_all(cells, gesi.d(LINE)).calibration
    assert calibration.status == status and (calibration.weights == (-20, 6)) == (status == "uncalibrated")


def test_answers_that_fall_with_d_or_never_vary_leave_it_uncalibrated():
    cells, gesi = crowd(10)
    for n_correct in (cells.n_trials - cells.n_correct, cells.n_trials, 0 * cells.n_trials):
        calibration = fit_all(replace(cells, n_correct=n_correct), gesi.d(LINE)).calibration
        assert calibration.weights == (-20, 6) and "does not rise" in calibration.reason


def test_the_line_from_pips_to_rho_is_recovered_and_cross_validates_better():
    cells, gesi = crowd(150)
    line = fit_line(cells, gesi, RhoLine(0.5, 0.01))
    assert line.at_15_pips == pytest.approx(0.48, abs=0.01) and line.per_pip == pytest.approx(0.03, abs=0.002)
    assert line.error < line.error_of_settings - 1
    assert fit_line(*crowd(4), LINE) is None


def test_t_tests_and_the_pip_correlation_are_scipys_with_holms_correction():
    cells, _ = crowd(12)
    random, observed = np.random.default_rng(1), cells.observed_pct
    gesi, *others = (observed + random.normal(0, sd, observed.shape) for sd in (5, 5.5, 9, 6.5))
    tests = evaluation.t_tests(observed, gesi, dict(zip("abc", others, strict=True)))
    errors = [np.sqrt(((each - observed) ** 2).mean(axis=(1, 2))) for each in (gesi, *others)]
    expected = dict(zip("abc", (stats.ttest_rel(errors[0], each) for each in errors[1:]), strict=True))
    for name, test in tests.items():
        assert (test.t, test.p) == pytest.approx((expected[name].statistic, expected[name].pvalue))
    ranked = sorted(tests.values(), key=lambda test: test.p)
    holm = np.minimum(
        np.maximum.accumulate([test.p * n for test, n in zip(ranked, (3, 2, 1), strict=True)]), 1
    )
    assert [test.p_holm for test in ranked] == pytest.approx(holm)

    trend, line = findings.pip_trend(cells), stats.linregress(cells.pip_mean, cells.srt_db.mean(axis=1))
    assert (trend.correlation, trend.p, trend.slope_db_per_pip) == pytest.approx(
        (line.rvalue, line.pvalue, line.slope)
    )
