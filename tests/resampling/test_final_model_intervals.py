"""Resampled intervals hold the final model's value, where that lies above the tested models'."""

import numpy as np
import pytest

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Predictions
from omicsieve.resampling import performance as measuring
from omicsieve.resampling.performance import all_metrics, performance
from omicsieve.resampling.splitters import KFold, Nested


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
