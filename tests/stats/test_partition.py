import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from omicsieve.stats.agreement import adjusted_rand
from omicsieve.stats.one_population import OnePopulation
from omicsieve.stats.partition import Points, partitions
from omicsieve.stats.subspace import components, fit_subspace


def points_of(values, least=6):
    values, zeros = values.astype(np.float32), np.zeros(len(values), np.int64)
    blocks = np.zeros(values.shape[1], np.int64)
    subspace, scores = fit_subspace(values, blocks, least, np.random.default_rng(0))
    return Points(scores, zeros, 1, subspace.spreads, subspace.ridge, least)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=1, max_size=40))
def test_the_rand_index_is_scikit_learns(pairs):
    first, second = np.array(pairs).T
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))


def test_the_groups_are_those_of_a_tied_mixture_and_not_halves_of_a_gradient():
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=240)
    values = (
        rng.normal(size=(240, 3)) * [20, 1, 1] + np.array([[0, 0, 0], [0, 7, 0], [0, 0, 7]])[groups]
    )
    (_, found) = partitions(points_of(values), range(2, 4), 0)
    means = [values[groups == group].mean(axis=0) for group in range(3)]
    mixture = GaussianMixture(3, covariance_type="tied", means_init=means, random_state=0)
    assert adjusted_rand(found.labels, mixture.fit_predict(values)) > 0.95
    assert adjusted_rand(found.labels, groups) > 0.95


@pytest.mark.parametrize("apart", [3, 5])
def test_the_density_in_the_gap_is_that_of_two_normal_groups(apart):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6000, 2)) + np.outer(np.arange(6000) % 2, [apart, 0])
    points = points_of(values)
    smoothed = stats.norm(scale=np.hypot(1, 0.15 * apart)).pdf
    expected = 2 * smoothed(apart / 2) / (smoothed(0) + smoothed(apart))
    assert partitions(points, range(2, 3), 0)[0].gap(points).density == pytest.approx(
        expected, abs=0.05
    )


@pytest.mark.parametrize("shape", [(50, 200), (200, 50), (450, 500)])
def test_components_are_those_of_the_singular_value_decomposition(shape):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape) + rng.normal(size=(shape[0], 3)) @ rng.normal(
        size=(3, shape[1])
    )
    values -= values.mean(axis=0)
    found, exact = components(values, 6, np.ones(shape[1]), rng), np.linalg.svd(values, False)
    assert found.real.tolist() == [True] * 3 + [False] * 3
    assert found.squares[:3] == pytest.approx(exact.S[:3] ** 2)
    assert np.abs(exact.U[:, :3].T @ found.scores[:, :3]) == pytest.approx(np.eye(3), abs=1e-4)


def test_a_few_markers_are_found_among_thousands_of_features():
    values, groups = np.random.default_rng(0).normal(size=(100, 3000)), np.arange(100) % 2
    values[:, :15] += 2 * groups[:, None]
    assert adjusted_rand(partitions(points_of(values), range(2, 3), 0)[0].labels, groups) > 0.95


def test_a_reference_keeps_correlations_and_skew_and_loses_the_gap():
    rng = np.random.default_rng(0)
    factors = np.column_stack((np.arange(600) % 2 * 4 - 2, rng.normal(size=600)))
    values = rng.exponential(size=(600, 200))
    values[:, 100:] += factors @ rng.normal(0, 0.5, (2, 100))
    points = points_of(values)
    drawn = OnePopulation.like(values, points.scores, points.spreads, rng).draw(rng)
    assert np.abs(np.corrcoef(drawn.T) - np.corrcoef(values.T)).mean() < 0.05
    assert drawn.std(axis=0) == pytest.approx(values.std(axis=0), rel=0.15)
    assert np.median(stats.skew(drawn[:, :100])) > 1
    own, other = (partitions(p, range(2, 3), 0)[0].gap(p) for p in (points, points_of(drawn)))
    assert own.density < 0.05
    assert other.density > 0.75
