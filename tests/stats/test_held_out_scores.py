import numpy as np
import pytest
from numpy.testing import assert_allclose

from omicsieve.stats.held_out_scores import FeatureTable, HeldOutScores

N = 40


def residuals(values, design):
    return values - design @ np.linalg.lstsq(design, values)[0]


def fitted_in_each_fold(values, outcome, folds, design, power):
    features = residuals(values, design)
    features = residuals(np.clip(features / features.std(axis=0), -2.5, 2.5), design)
    features /= np.linalg.norm(features, axis=0)
    scores = np.empty(N)
    for fold in np.unique(folds):
        train = folds != fold
        weights = (residuals(outcome[train], design[train]) @ features[train]) ** power
        scores[~train] = features[~train] @ weights / np.linalg.norm(weights)
    return scores


@pytest.mark.parametrize(("width", "power"), [(5, 1), (700, 5), (9000, 7)])
@pytest.mark.parametrize("n_covariates", [0, 2])
def test_shared_products_equal_a_fit_in_each_fold(width, power, n_covariates):
    rng = np.random.default_rng(width)
    values, outcomes = 1e6 + rng.standard_t(4, (N, width)), rng.standard_normal((3, N))
    design, folds = np.c_[np.ones(N), rng.normal(size=(N, n_covariates))], rng.integers(5, size=N)
    table = FeatureTable(values, np.arange(N), width)
    found = HeldOutScores([table], folds, np.linalg.qr(design)[0].T)(outcomes)
    expected = [fitted_in_each_fold(values, one, folds, design, power) for one in outcomes]
    assert_allclose(found, expected, atol=2e-5)


def test_features_that_are_constant_or_repeat_the_nuisance_have_no_weight():
    rng = np.random.default_rng(0)
    age, values, outcomes = rng.normal(size=N), rng.normal(size=(N, 4)), rng.normal(size=(2, N))
    nuisance = np.linalg.qr(np.c_[np.ones(N), age])[0].T

    def scores(table):
        tables = [FeatureTable(table, np.arange(N), 4)]
        return HeldOutScores(tables, np.arange(N) % 5, nuisance)(outcomes)

    more = np.c_[values, np.full(N, 1e8 + 0.1), 3 * age + 50]
    assert_allclose(scores(more), scores(values), atol=1e-6)
