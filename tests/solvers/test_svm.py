import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from omicsieve.solvers.linear_svm import is_tall, solve_linear_svm
from omicsieve.solvers.svm import solve_svm
from tests.learners.panels import problem


@pytest.mark.parametrize("cost", [0.01, 1.0, 100.0])
@pytest.mark.parametrize("width", [6, 300])
def test_decision_values_match_libsvm_from_a_cold_and_a_warm_start(width, cost):
    values, outcome, new = problem("binary", p=width, effect=0.4)
    signs, duals = 2.0 * outcome.codes - 1, np.zeros(len(values))
    for columns in (slice(None), slice(width // 2)):
        gram, against = values[:, columns] @ values[:, columns].T, new[:, columns]
        intercept = solve_svm(gram, signs, cost, duals, 1e-8)
        peer = SVC(kernel="linear", C=cost, tol=1e-8).fit(values[:, columns], signs)
        # libsvm keeps its kernel in single precision.
        found = against @ (duals @ values[:, columns]) + intercept
        assert_allclose(found, peer.decision_function(against), atol=1e-4 * max(cost, 1))


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(1, 8), st.sampled_from([0.1, 10.0]))
def test_the_duality_gap_closes_despite_repeated_rows(seed, n, width, cost):
    rng = np.random.default_rng(seed)
    values, signs = (
        1.0 * rng.integers(-1, 2, (n, width)),
        np.r_[1, -1, rng.choice([-1.0, 1], n - 2)],
    )
    gram, duals = values @ values.T, np.zeros(n)
    intercept = solve_svm(gram, signs, cost, duals, 1e-8)
    norm, margins = duals @ gram @ duals, signs * (gram @ duals + intercept)
    assert duals.sum() == pytest.approx(0, abs=1e-8)
    assert ((duals * signs >= 0) & (duals * signs <= cost)).all()
    primal = norm / 2 + cost * np.maximum(1 - margins, 0).sum()
    assert primal == pytest.approx(duals @ signs - norm / 2, abs=1e-5)


def tall(kind, n=900, width=12):
    rng = np.random.default_rng(5)
    signs = np.where(np.arange(n) % (7 if kind == "useless" else 2), 1.0, -1.0)
    effect = {"useless": 0, "separable": 5}.get(kind, 0.3)
    values = rng.normal(size=(n, width)) + effect * signs[:, None] * (np.arange(width) < 4)
    return (values.round().clip(-1, 1) if kind == "tied" else values), signs


@pytest.mark.parametrize("cost", [0.01, 1.0, 100.0])
@pytest.mark.parametrize("kind", ["overlapping", "separable", "tied", "useless"])
def test_the_duality_gap_closes_on_a_tall_table_from_a_cold_and_a_warm_start(kind, cost):
    whole, signs = tall(kind)
    duals = np.zeros(len(signs))
    for width in (12, 11, 2):
        values = whole[:, :width]
        assert is_tall(*values.shape)
        intercept = solve_linear_svm(values, signs, cost, duals, 1e-8)
        weights = duals @ values
        assert duals.sum() == pytest.approx(0, abs=1e-8 * cost)
        assert ((duals * signs >= 0) & (duals * signs <= cost)).all()
        hinge = np.maximum(1 - signs * (values @ weights + intercept), 0).sum()
        gap = weights @ weights + cost * hinge - duals @ signs
        assert abs(gap) < 1e-8 * cost * np.count_nonzero(duals)


@pytest.mark.parametrize("sign", [-1.0, 1.0])
def test_a_tall_table_of_one_class_gets_that_class(sign):
    values, duals = tall("overlapping")[0], np.zeros(900)
    assert solve_linear_svm(values, np.full(900, sign), 1.0, duals, 1e-3) == sign
    assert not duals.any()
