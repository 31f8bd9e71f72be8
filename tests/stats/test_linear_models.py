import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omicsieve.stats.cox_models import cox_effects
from omicsieve.stats.linear_models import Design, fit_columns, residuals


@given(st.integers(0, 10_000), st.integers(1, 6), st.sampled_from([0, 0.3, 0.7]), st.booleans())
def test_each_column_equals_its_own_least_squares_fit(seed, strata, missing, weighted):
    rng = np.random.default_rng(seed)
    n, codes = 24, np.arange(24) % strata
    classes = np.eye(3)[rng.permutation(n) % 3, 1:]
    age = rng.normal(size=(n, 1))
    design = Design(codes, np.hstack((age, 2 * age, codes[:, None] / 3)), classes)
    values = 1e6 + rng.normal(size=(n, 5))
    values[2:][rng.random((n - 2, 5)) < missing] = np.nan
    weights = rng.uniform(0.2, 5, values.shape) if weighted else None
    contrasts = np.array([[1.0, 0], [-1, 1]])
    fit, left = fit_columns(values, design, contrasts, weights), residuals(values, design, weights)
    for j, column in enumerate(values.T - 1e6):
        rows = ~np.isnan(column)
        root = np.sqrt(weights[rows, j]) if weighted else np.ones(rows.sum())
        x = np.hstack((np.eye(strata)[codes], age, classes))[rows] * root[:, None]
        inverse = np.linalg.pinv(x, 1e-10)
        coefficients = inverse @ (column[rows] * root)
        assert fit.residual_df[j] == rows.sum() - np.linalg.matrix_rank(x)
        expected = column[rows] - x @ coefficients / root
        np.testing.assert_allclose(left[rows, j], expected, atol=1e-6)
        assert fit.residual[j] == pytest.approx(((expected * root) ** 2).sum(), abs=1e-6)
        for k, contrast in enumerate(np.hstack((np.zeros((2, strata + 1)), contrasts))):
            if np.allclose(contrast @ inverse @ x, contrast):
                assert fit.effects[k, j] == pytest.approx(contrast @ coefficients, abs=1e-6)
                assert fit.unscaled[k, j] == pytest.approx(((contrast @ inverse) ** 2).sum())
            else:
                assert np.isnan(fit.effects[k, j])


def test_a_column_that_orders_the_events_has_a_test_but_no_hazard_ratio():
    time, none = np.arange(1.0, 31), np.empty((30, 0))
    values = np.column_stack((-time, time > 20, np.full(30, 1e8 + 0.1), np.sin(time)))
    found = cox_effects(values, Design(np.zeros(30, int), none, none), time, time <= 20)
    assert np.isnan(found.estimates[0]).tolist() == [True, True, True, False]
    assert found.overall_statistic[0] > 5
    assert found.overall_statistic[1] < -4
    assert np.isnan(found.overall_p[2])
