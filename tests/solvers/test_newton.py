import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from omicsieve.solvers import newton
from tests.learners.panels import problem

PEERS = {
    newton.LOGISTIC: lambda penalty: LogisticRegression(
        alpha=penalty, solver="newton-cholesky", tol=1e-12
    ),
    # liblinear penalises the intercept, which a large scaling all but undoes.
    newton.SQUARED_HINGE: lambda penalty: LinearSVC(
        C=0.5 / penalty, dual=False, intercept_scaling=1e3, tol=1e-12
    ),
}


@pytest.mark.parametrize("penalty", [0.1, 20.0])
@pytest.mark.parametrize("kind", ["binary", "multiclass"])
@pytest.mark.parametrize("loss", PEERS)
def test_every_width_and_target_matches_scikit_learn(loss, kind, penalty):
    values, outcome, _ = problem(kind, p=12)
    targets, widths = np.ascontiguousarray(outcome.targets), np.array([1, 5, 12])
    fits = newton.fit_prefixes(values, targets, loss, np.full(12, penalty), widths)
    for width, by_target in zip(widths, fits, strict=True):
        for target, fit in zip(targets.T, by_target, strict=True):
            peer = PEERS[loss](penalty).fit(values[:, :width], target)
            expected = np.r_[peer.intercept_, peer.coef_.ravel(), np.zeros(12 - width)]
            assert_allclose(fit, expected, atol=1e-5)


@pytest.mark.parametrize("loss", PEERS)
def test_separable_classes_a_copied_column_and_a_constant_one_are_fitted(loss):
    labels = np.arange(20.0)[:, None] % 2
    values = np.c_[2 * labels - 1, 2 * labels - 1, np.zeros(20)]
    fit = newton.fit_prefixes(values, labels, loss, np.full(3, 1e-3), np.array([3]))[0, 0]
    assert 0.2 < fit[1] < 10
    assert_allclose(fit[2:], [fit[1], 0], atol=1e-6)
