"""Resampled intervals hold the final model's value, where that lies above the tested models'."""

import numpy as np
import pytest
from scipy.special import ndtr

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Predictions
from omicsieve.protocol.file import load_protocol
from omicsieve.resampling import performance as measuring
from omicsieve.resampling.performance import all_metrics, performance
from omicsieve.resampling.splitters import KFold, Nested
from omicsieve.resampling.tested import on_all_rows


@pytest.mark.parametrize("estimator", [Nested(), KFold()], ids=["repeated", "once"])
def test_the_interval_of_r2_holds_that_of_least_squares_on_all_samples(estimator):
    """With 50 features, 100 samples teach much more than 80. The true R² is known exactly."""
    covered, weights = [], np.full(50, 0.3)
    for rng in map(np.random.default_rng, range(60)):
        values = rng.standard_normal((100, 50))
        y = values @ weights + rng.standard_normal(100)
        cohort, tested = Cohort(values, y), []
        for split in estimator.splits(cohort, rng):
            train = values[split.train]
            fitted = np.linalg.solve(train.T @ train, train.T @ y[split.train])
            scores = values[split.test] @ fitted[:, None]
            tested.append(measuring.Tested(split, Predictions(scores, np.zeros(len(scores), int))))
        error = np.linalg.lstsq(values, y)[0] - weights
        truth = 1 - (1 + error @ error) / (1 + weights @ weights)
        found = performance(cohort, tested, estimator)
        covered.append(found.low <= truth <= found.high)
    assert np.mean(covered) >= 0.93


def test_the_interval_of_the_survival_slope_holds_that_of_a_model_calibrated_on_a_weak_signal():
    """The score's true log hazard ratio is 0.1, so a model that multiplies it by b has the slope
    0.1 / b."""
    covered, estimator = [], Nested(repeats=2)
    for rng in map(np.random.default_rng, range(60)):
        scores = rng.standard_normal((60, 1))
        y = np.column_stack((rng.exponential(np.exp(-0.1 * scores[:, 0])), np.ones(60)))
        cohort, tested = Cohort(scores, y), []
        for split in estimator.splits(cohort, rng):
            link = cohort.outcome.take(split.train).calibrate(scores[split.train])
            tested.append(measuring.Tested(split, link.apply(scores[split.test])))
        found = all_metrics(cohort, tested, estimator, None)["calibration_slope"]
        covered.append(found.low <= 0.1 / cohort.outcome.calibrate(scores).slope <= found.high)
    assert np.mean(covered) >= 0.93


def test_ten_folds_halve_the_bias_of_a_selected_panel_and_their_interval_covers():
    """Twelve of 300 features are selected by their mean difference, so the true AUC is known."""
    y, effects = np.arange(40) % 2, np.where(np.arange(300) < 8, 0.8, 0.0)
    estimators, cohort = [load_protocol("standard").resampling, Nested()], Cohort(np.eye(40), y)
    biases, covered = [], []

    def fit(values, rows):
        shift = (2 * y[rows] - 1) @ (values[rows] - values[rows].mean(axis=0))
        weights = shift * (np.abs(shift) >= np.sort(np.abs(shift))[-12])
        return weights, ndtr(weights @ effects / np.sqrt(2 * weights @ weights))

    for rng in map(np.random.default_rng, range(100)):
        values = rng.standard_normal((40, 300)) + np.outer(y, effects)
        truth = fit(values, np.arange(40))[1]
        fits = [[(s, *fit(values, s.train)) for s in e.splits(cohort, rng)] for e in estimators]
        biases.append([np.mean([auc for *_, auc in own]) - truth for own in fits])
        tested = [
            measuring.Tested(s, Predictions(values[s.test] @ weights[:, None], y[s.test] * 0))
            for s, weights, _ in fits[0]
        ]
        found = performance(cohort, tested, estimators[0])
        covered.append(found.low <= truth <= found.high)
    ten, five = np.mean(biases, axis=0)
    assert 0.6 * five < ten < 0
    assert np.mean(covered) >= 0.93


def test_the_interval_of_relative_information_reaches_zero_on_noise():
    y, reaches = np.arange(60) % 2, []
    cohort = Cohort(np.eye(60), y)
    (metric,) = (one for one in cohort.outcome.metrics() if one.name == "rci")
    for rng in map(np.random.default_rng, range(100)):
        calls = rng.integers(2, size=60)
        tested = on_all_rows(Predictions(1.0 * calls[:, None], calls))
        reaches.append(performance(cohort, tested, None, metric).low == 0)
    assert np.mean(reaches) >= 0.93
