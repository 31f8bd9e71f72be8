import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from omicsieve.solvers.ridge import fit_prefixes
from tests.learners.panels import problem


@pytest.mark.parametrize("penalty", [0.1, 20.0])
@pytest.mark.parametrize("kind", ["binary", "multiclass", "continuous"])
def test_every_width_and_target_matches_scikit_learn(kind, penalty):
    values, outcome, _ = problem(kind, p=12)
    widths = np.array([1, 5, 12])
    fits = fit_prefixes(values, outcome.targets, np.full(12, penalty), widths)
    for width, by_target in zip(widths, fits, strict=True):
        for target, fit in zip(outcome.targets.T, by_target, strict=True):
            peer = Ridge(penalty).fit(values[:, :width], target)
            expected = np.r_[peer.intercept_, peer.coef_, np.zeros(12 - width)]
            assert_allclose(fit, expected, atol=1e-8)


def test_a_copied_column_a_constant_one_and_no_column_are_fitted():
    labels = np.arange(20.0)[:, None] % 2
    values = np.c_[2 * labels - 1, 2 * labels - 1, np.zeros(20)]
    none, every = fit_prefixes(values, labels, np.full(3, 1e-3), np.array([0, 3]))[:, 0]
    assert_allclose(none, [0.5, 0, 0, 0])
    assert_allclose(every, [0.5, 0.25, 0.25, 0], atol=1e-4)
