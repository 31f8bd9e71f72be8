"""The eight rankers against WEKA's values, and against their definitions written out plainly."""

import tracemalloc
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, entropy
from sklearn.svm import SVC

import omicsieve as sv
from omicsieve.selectors import relieff
from omicsieve.selectors.consensus import EIGHT_RANKERS
from omicsieve.selectors.oner import OneR
from omicsieve.solvers import linear_svm
from omicsieve.studies.rank import as_given
from tests import support

BINNED = EIGHT_RANKERS[:4]
COHORTS = ("colon", "leukemia", "prostate", "srbct")


@cache
def weka(shared, name):
    table = pd.read_csv(shared / "data" / name / "expression.csv.gz", index_col=0)
    labels = pd.read_csv(shared / "data" / name / "samples.csv")["class"].to_numpy()
    reference = pd.read_csv(shared / "reference/rankers" / f"{name}.csv.gz")
    return np.ascontiguousarray(table, np.float64), labels, reference


def scores(method, X, y):
    return sv.Selector(method).fit(X, y).scores_


@pytest.mark.parametrize("name", COHORTS)
@pytest.mark.parametrize("method", [*BINNED, "relieff"])
def test_scores_match_weka_on_every_feature(shared, name, method):
    X, y, reference = weka(shared, name)
    np.testing.assert_allclose(scores(method, X, y), reference[method], rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", COHORTS[:3])
def test_oner_matches_weka_on_its_folds(shared, name):
    X, y, reference = weka(shared, name)
    folds = pd.read_csv(shared / "reference/rankers" / f"{name}_oner_folds.csv")["fold"]
    accuracy = OneR().accuracy(as_given(sv.Cohort(X, y)), folds.to_numpy())
    np.testing.assert_allclose(accuracy, reference["oner"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", COHORTS)
@pytest.mark.parametrize("method", ["svm_one", "svm_rfe"])
def test_the_top_50_of_an_svm_match_weka_in_order(shared, name, method):
    X, y, reference = weka(shared, name)
    expected = reference[f"{method}_rank"].to_numpy().argsort()[:50]
    assert list(sv.Selector(method).fit(X, y).order_[:50]) == list(expected)


@st.composite
def tables(draw, tied=True):
    """Unequal classes, some signal, and values so coarse that many are equal."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    classes, n = draw(st.integers(2, 4)), draw(st.integers(12, 60))
    y = rng.permutation(np.r_[np.arange(2 * classes) % classes, rng.integers(classes, size=n)])
    X = rng.standard_normal((len(y), 6)) + rng.normal(0, 1.5, (classes, 6))[y]
    return (np.round(X * draw(st.sampled_from([1, 3, 100]))) if tied else X), y


def bits(labels):
    return entropy(np.bincount(labels), base=2)


def plain_bins(values, labels):
    """The labels of each bin, from sorted values."""
    n, cuts = len(values), np.flatnonzero(np.diff(values)) + 1
    costs = [(cut * bits(labels[:cut]) + (n - cut) * bits(labels[cut:])) / n for cut in cuts]
    if not costs:
        return [labels]
    cut = cuts[np.round(costs, 11).argmin()]
    runs = labels, labels[:cut], labels[cut:]
    whole, low, high = (len(set(run)) * bits(run) for run in runs)
    price = np.log2(len(cuts)) + np.log2(3 ** len(set(labels)) - 2) - (whole - low - high)
    if n * (bits(labels) - min(costs)) <= max(price, 1e-9):
        return [labels]
    return plain_bins(values[:cut], labels[:cut]) + plain_bins(values[cut:], labels[cut:])


def scores_of_counts(counts):
    """In the order of BINNED, from a table of bins by class."""
    if len(counts) == 1:
        return [0, 0, 0, 0]
    of_class, of_bin = entropy(counts.sum(axis=0), base=2), entropy(counts.sum(axis=1), base=2)
    gain = of_class + of_bin - entropy(counts.ravel(), base=2)
    chi2 = chi2_contingency(counts, correction=False).statistic
    return [chi2, gain, 2 * gain / (of_class + of_bin), gain / of_bin]


@given(tables())
def test_binned_scores_follow_the_definition(table):
    X, y = table
    order = X[:, 0].argsort()
    bins = plain_bins(X[order, 0], y[order])
    expected = scores_of_counts(np.array([np.bincount(b, minlength=y.max() + 1) for b in bins]))
    assert [scores(method, X, y)[0] for method in BINNED] == pytest.approx(expected, abs=1e-9)


def plain_rule(values, labels, classes):
    """The cuts between OneR's buckets, and each bucket's class."""
    distinct = np.unique(values)
    blocks = [np.bincount(labels[values == value], minlength=classes) for value in distinct]
    cuts, buckets = [], [blocks[0]]
    for neighbours, block in zip(pairwise(distinct), blocks[1:], strict=True):
        if buckets[-1].max() < 6 or buckets[-1].argmax() == block.argmax():
            buckets[-1] = buckets[-1] + block
        else:
            cuts.append(np.mean(neighbours))
            buckets.append(block)
    return np.array(cuts), np.argmax(buckets, axis=1)


@given(tables())
def test_oner_follows_the_definition(table):
    X, y = table
    folds, right = np.arange(len(y)) % 5, np.zeros(X.shape[1])
    for fold, j in np.ndindex(5, X.shape[1]):
        out = folds == fold
        cuts, calls = plain_rule(X[~out, j], y[~out], y.max() + 1)
        right[j] += np.sum(calls[cuts.searchsorted(X[out, j], "right")] == y[out])
    assert OneR().accuracy(as_given(sv.Cohort(X, y)), folds) == pytest.approx(right / len(y))


def plain_relieff(differences, y):
    """From an array of samples by samples by features."""
    shares, total = np.bincount(y) / len(y), 0
    for i, own in enumerate(y):
        by_distance = [k for k in differences[i].sum(axis=1).argsort(kind="stable") if k != i]
        for label, share in enumerate(shares):
            nearest = [k for k in by_distance if y[k] == label][:10]
            weight = -1 if label == own else share / (1 - shares[own])
            total += weight * differences[i, nearest].mean(axis=0)
    return total / len(y)


@given(tables(tied=False))
def test_relieff_follows_the_definition(table):
    X, y = table
    expected = plain_relieff(np.abs(X[:, None] - X) / np.ptp(X, axis=0), y)
    np.testing.assert_allclose(scores("relieff", X, y), expected, atol=1e-6)


def test_relieff_finds_an_interaction_that_no_single_feature_shows():
    X = np.random.default_rng(0).uniform(-1, 1, (200, 12))
    y = X[:, 4] * X[:, 9] > 0
    assert set(sv.Selector("relieff").fit(X, y).order_[:2]) == {4, 9}
    assert scores("info_gain", X, y)[[4, 9]].max() == 0


def squared_weights(X, y):
    scaled = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    return SVC(kernel="linear", tol=1e-9).fit(scaled, y).coef_[0] ** 2


@pytest.mark.parametrize("seed", range(3))
def test_the_svm_rankers_agree_with_scikit_learn(seed):
    X, y = (part.to_numpy() for part in support.simulate(n=40, p=80, seed=seed))
    np.testing.assert_allclose(scores("svm_one", X, y), squared_weights(X, y), atol=1e-5)
    left, gone = np.arange(80), []
    while len(left):
        weakest = squared_weights(X[:, left], y).argsort()[: max(1, (len(left) + 1) // 10)]
        left, gone = np.delete(left, weakest), [*gone, *left[weakest]]
    assert list(sv.Selector("svm_rfe").fit(X, y).order_) == gone[::-1]


def test_with_several_classes_the_svm_lists_take_turns():
    X, y = (part.to_numpy() for part in support.simulate("multiclass", p=20))
    lists = [np.argsort(-squared_weights(X, y == label)) for label in "abc"]
    expected = dict.fromkeys(np.column_stack(lists).ravel())
    assert list(sv.Selector("svm_one").fit(X, y).order_) == list(expected)


def with_categories():
    """The class follows the middle level of `site`, which no cut of level numbers isolates."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((90, 4)), columns=list("wxyz"))
    table["site"], table["ward"] = rng.choice(list("abc"), 90), rng.choice(list("pqrs"), 90)
    return table, (4 * (table["site"] == "b") + table["w"] + table["x"] / 2 > 1.5).to_numpy(int)


@pytest.mark.parametrize("method", EIGHT_RANKERS)
def test_a_categorical_feature_ranks_as_one_whatever_its_levels_are_called(method):
    table, y = with_categories()
    renamed = table.replace({"site": {"a": "m", "b": "z", "c": "a"}})
    assert sv.Selector(method).fit(table, y).order_[0] == 4
    np.testing.assert_allclose(scores(method, renamed, y), scores(method, table, y), atol=1e-6)


def test_the_levels_of_a_categorical_feature_are_its_bins_and_are_equally_far_apart():
    table, y = with_categories()
    counts = pd.crosstab(table["site"], y).to_numpy()
    assert [scores(m, table, y)[4] for m in BINNED] == pytest.approx(scores_of_counts(counts))
    assert scores("oner", table, y)[4] == pytest.approx(counts.max(axis=1).sum() / 90)
    numbers, levels = table.iloc[:, :4].to_numpy(), table.iloc[:, 4:].to_numpy()
    apart = np.abs(numbers[:, None] - numbers) / np.ptp(numbers, axis=0), levels[:, None] != levels
    expected = plain_relieff(np.concatenate(apart, axis=2), y)
    np.testing.assert_allclose(scores("relieff", table, y), expected, atol=1e-6)


@pytest.mark.parametrize("method", EIGHT_RANKERS)
def test_units_column_order_and_the_positive_class_change_no_score(method):
    table, y = support.simulate(p=300)
    rng = np.random.default_rng(1)
    other = (table * rng.uniform(1e-3, 1e3, 300) + 1e4).iloc[:, rng.permutation(300)]
    first, second = (
        sv.rank(cohort, method).set_index("feature")["score"]
        for cohort in (sv.Cohort(table, y), sv.Cohort(other, y, positive="control"))
    )
    np.testing.assert_allclose(second[first.index], first, atol=1e-6)


def test_equal_scores_rank_in_column_order():
    table, y = support.simulate(p=30, effect=2.0)
    selector = sv.Selector("info_gain").fit(table, y)
    unscored = selector.order_[selector.scores_[selector.order_] == 0]
    assert len(unscored) > 20
    assert list(unscored) == sorted(unscored)


@pytest.mark.parametrize("kind", ["continuous", "survival"])
def test_the_rankers_refuse_an_outcome_without_classes(kind):
    with pytest.raises(sv.InputError, match=f"'relieff' does not support a {kind} outcome"):
        sv.rank(support.cohort(kind), "relieff")


def test_relieff_is_the_same_in_blocks_of_samples(monkeypatch):
    rng = np.random.default_rng(3)
    X, y = 1.0 * rng.integers(0, 3, (61, 7)), np.r_[rng.integers(0, 2, 57), [2] * 4]
    monkeypatch.setattr(relieff, "_BLOCK", 9)
    expected = plain_relieff(np.abs(X[:, None] - X) / np.ptp(X, axis=0), y)
    np.testing.assert_allclose(scores("relieff", X, y), expected, atol=1e-6)


@pytest.mark.parametrize("width", [15, 260])
def test_elimination_is_the_same_without_a_gram_matrix(monkeypatch, width):
    X, y = support.simulate("binary", 450, width, 0.3, 1)
    without = scores("svm_rfe", X, y)
    monkeypatch.setattr(linear_svm, "_FEW_SAMPLES", 10**9)
    np.testing.assert_array_equal(without, scores("svm_rfe", X, y))


@pytest.mark.parametrize("method", ["relieff", "svm_one", "svm_rfe"])
def test_no_matrix_of_samples_by_samples_is_held(method):
    X, y = support.simulate("binary", 5000, 8, 0.3, 1)
    scores(method, X[:500], y[:500])
    tracemalloc.start()
    try:
        scores(method, X, y)
        assert tracemalloc.get_traced_memory()[1] < 2 * 5000**2
    finally:
        tracemalloc.stop()
