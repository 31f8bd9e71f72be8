import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.svm import SVC, SVR, LinearSVC

from omicsieve.learners import svm
from omicsieve.learners.base import LEARNERS
from tests.learners.panels import fitted, problem

every_kernel = pytest.mark.parametrize("kernel", ["linear", "polynomial", "rbf"])


def settings(kernel):
    ours = {"method": "svm", "kernel": kernel, "c": 0.7, "gamma": 1.5, "degree": 3}
    name = kernel.removesuffix("nomial")
    return ours, {"kernel": name, "C": 0.7, "gamma": 1.5 / 6, "degree": 3, "coef0": 1, "tol": 1e-6}


@every_kernel
@pytest.mark.parametrize(
    ("kind", "way", "wrapper"),
    [
        ("binary", "one_vs_one", OneVsRestClassifier),
        ("multiclass", "one_vs_rest", OneVsRestClassifier),
        ("multiclass", "one_vs_one", OneVsOneClassifier),
    ],
)
def test_classes_match_scikit_learn(kernel, kind, way, wrapper):
    values, outcome, new = problem(kind)
    ours, theirs = settings(kernel)
    expected = wrapper(SVC(**theirs)).fit(values, outcome.codes).decision_function(new)
    scores = fitted({**ours, "multiclass": way}, values, outcome).scores(new)
    assert_allclose(scores.squeeze(), expected, atol=0.01, rtol=0.01)


def test_crammer_singer_matches_liblinear():
    values, outcome, new = problem("multiclass")
    peer = LinearSVC(C=0.5, multi_class="crammer_singer", tol=1e-7, max_iter=10**5)
    spec = {"method": "svm", "kernel": "linear", "c": 0.5, "multiclass": "crammer_singer"}
    expected = peer.fit(values, outcome.codes).decision_function(new)
    assert_allclose(fitted(spec, values, outcome).scores(new), expected, atol=0.01)


@every_kernel
def test_regression_matches_scikit_learn_in_the_outcomes_units(kernel):
    values, outcome, new = problem("continuous")
    (ours, theirs), y = settings(kernel), outcome.values
    expected = SVR(**theirs).fit(values, (y - y.mean()) / y.std()).predict(new) * y.std() + y.mean()
    assert_allclose(fitted(ours, values, outcome).scores(new)[:, 0], expected, atol=0.03)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_sum_of_block_kernels_weighs_blocks_alike(kernel):
    values, outcome, new = problem("binary")
    blocks = np.array([-1, 1, 0, 1, 1, 0])

    def gram(rows):
        parts = [(rows[:, blocks == block], values[:, blocks == block]) for block in (-1, 0, 1)]
        if kernel == "rbf":
            return sum(rbf_kernel(*part) for part in parts) / 3
        return sum(2 * linear_kernel(*part) / part[0].shape[1] for part in parts)

    peer = SVC(kernel="precomputed", tol=1e-6).fit(gram(values), outcome.codes)
    ours = fitted({"method": "svm", "kernel": kernel, "per_block": True}, values, outcome, blocks)
    assert_allclose(ours.scores(new)[:, 0], peer.decision_function(gram(new)), atol=0.01)


@every_kernel
def test_only_a_linear_kernel_stores_no_samples(kernel):
    values, outcome, _ = problem("binary")
    spec = {"method": "svm", "kernel": kernel}
    stored = "support" in fitted(spec, values, outcome).dump()
    assert stored == LEARNERS.create(spec).holds_samples == (kernel != "linear")


@pytest.mark.parametrize("way", ["one_vs_rest", "one_vs_one", "crammer_singer"])
def test_a_class_without_samples_is_never_called(way):
    values, outcome, new = problem("multiclass")
    rows = np.flatnonzero(outcome.codes != 1)
    predictor = fitted({"method": "svm", "multiclass": way}, values[rows], outcome.take(rows))
    assert set(predictor.scores(new).argmax(axis=1)) == {0, 2}


@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_blocks_of_similarities_give_the_scores_of_the_whole_matrix(monkeypatch, kind):
    values, outcome, new = problem(kind, n=500)
    whole = fitted({"method": "svm"}, values, outcome).scores(new)
    monkeypatch.setattr(svm, "_CELLS", 5000)
    assert_allclose(fitted({"method": "svm"}, values, outcome).scores(new), whole, atol=0.01)
