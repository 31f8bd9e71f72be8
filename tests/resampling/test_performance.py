"""Metrics against scikit-learn and pROC, and intervals against known truths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Predictions
from omicsieve.resampling import performance as measuring
from omicsieve.resampling.performance import all_metrics, difference, performance
from omicsieve.resampling.splitters import Nested
from omicsieve.resampling.tested import on_all_rows
from omicsieve.stats.concordance import (
    case_pairs,
    chance_variance,
    chance_variance_of_folds,
    pair_counts,
)
from omicsieve.stats.intervals import delong, mean_interval, wilson


def locked(y, chances):
    cohort = Cohort(np.arange(len(y))[:, None] * 1.0, y, positive=1)
    return cohort, on_all_rows(Predictions(chances[:, None], 1 * (chances > 0.5)))


def cross_validated(y, chances):
    cohort, (whole,) = locked(y, chances)
    splits = Nested().splits(cohort, np.random.default_rng(0))
    return cohort, [measuring.Tested(split, whole.predictions.take(split.test)) for split in splits]


def draw(seed, n=80, shift=1.2):
    y = 1 * (np.arange(n) % 3 == 0)
    return y, special.expit(np.random.default_rng(seed).normal(shift * y - 0.8).round(1))


@given(st.integers(0, 1000))
def test_every_class_metric_matches_scikit_learn_and_lies_in_its_interval(seed):
    y, chances = draw(seed)
    calls, logits = 1 * (chances > 0.5), special.logit(chances)[:, None]
    found = all_metrics(*locked(y, chances), None, prevalence=0.05)
    sensitivity, specificity = metrics.recall_score(y, calls, average=None)[::-1]
    expected = {
        "auc": metrics.roc_auc_score(y, chances),
        "pr_auc": metrics.average_precision_score(y, chances),
        "accuracy": metrics.accuracy_score(y, calls),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, calls),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": metrics.precision_score(y, calls),
        "npv": metrics.precision_score(y, calls, pos_label=0),
        "ppv_at_prevalence": sensitivity / (sensitivity + (1 - specificity) * 19),
        "mcc": metrics.matthews_corrcoef(y, calls),
        "rci": metrics.homogeneity_score(y, calls),
        "brier": metrics.brier_score_loss(y, chances),
        "calibration_slope": LogisticRegression(alpha=0, tol=1e-10).fit(logits, y).coef_[0, 0],
    }
    assert {name: found[name].estimate for name in expected} == pytest.approx(expected, abs=1e-4)
    offset = found["calibration_intercept"].estimate
    assert special.expit(logits + offset).mean() == pytest.approx(y.mean(), abs=1e-5)
    assert all(one.low <= one.estimate <= one.high for one in found.values())


def test_auc_is_the_mean_over_folds_and_is_never_flipped():
    y, chances = draw(0, shift=-1.2)
    cohort, tested = cross_validated(y, chances)
    folds = [metrics.roc_auc_score(y[one.split.test], chances[one.split.test]) for one in tested]
    assert performance(cohort, tested, Nested()).estimate == pytest.approx(np.mean(folds))
    assert np.mean(folds) < 0.3


@pytest.mark.parametrize("n", [12, 60, 600])
def test_a_perfect_score_keeps_an_interval(n):
    y = np.arange(n) % 2
    for measured in (
        performance(*cross_validated(y, 0.1 + 0.8 * y), Nested()),
        performance(*locked(y, 0.1 + 0.8 * y), None),
    ):
        assert measured.estimate == measured.high == 1
        assert 0.5 < measured.low < 1 - 0.2 / n


@pytest.mark.parametrize(("each", "excludes_chance"), [(2, False), (3, False), (4, True)])
def test_a_perfect_score_on_few_samples_agrees_with_the_exact_test(each, excludes_chance):
    y = np.arange(2 * each) % 2
    assert (2 / special.comb(2 * each, each) < 0.05) == excludes_chance
    assert (performance(*locked(y, 1.0 * y), None).low > 0.5) == excludes_chance


@pytest.mark.parametrize(("n", "shift"), [(10, 1.5), (30, 0.0), (30, 2.5), (120, 1.0)])
def test_a_locked_models_interval_covers_its_true_auc(n, shift):
    truth, y, rng = stats.norm.cdf(shift / np.sqrt(2)), np.arange(n) % 2, np.random.default_rng(0)
    found = [performance(*locked(y, rng.normal(shift * y)), None) for _ in range(300)]
    assert 0.92 <= np.mean([one.low <= truth <= one.high for one in found]) <= 0.995


def test_copies_of_a_patient_do_not_narrow_the_interval():
    y, chances = draw(0, n=40)
    once = performance(*locked(y, chances), None)
    cohort, tested = locked(y.repeat(3), chances.repeat(3))
    thrice = performance(cohort.replace(units=np.arange(40).repeat(3)), tested, None)
    assert thrice.high - thrice.low == pytest.approx(once.high - once.low, rel=0.1)


def test_a_paired_difference_is_narrower_than_either_estimate():
    y, chances = draw(0, n=200)
    cohort, first = locked(y, chances)
    _, second = locked(y, chances + np.random.default_rng(1).normal(0, 0.03, 200))
    gain = difference(cohort, first, second)
    assert gain.low < 0 < gain.high
    alone = performance(cohort, first, None)
    assert gain.high - gain.low < (alone.high - alone.low) / 2


def test_simple_intervals_match_scipy():
    assert wilson(0.3, 40) == pytest.approx(stats.binomtest(12, 40).proportion_ci(method="wilson"))
    values = np.array([0.1, 0.4, 0.2, 0.9])
    assert mean_interval(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_delong_matches_proc(shared):
    table = np.log2(pd.read_csv(shared / "data/colon/expression.csv.gz", index_col=0))
    tumour = (pd.read_csv(shared / "data/colon/samples.csv")["class"] == "tumour").to_numpy()
    expected = pd.read_csv(shared / "reference/statistics/delong_colon.csv.gz")
    paired = pd.read_csv(shared / "reference/statistics/delong_colon_paired.csv.gz").iloc[0]
    signs = np.where(expected["higher_in"] == "tumour", 1, -1)
    aucs, covariance = delong(tumour, (table[expected["feature"]] * signs).to_numpy().T)
    np.testing.assert_allclose(aucs, expected["auc"], rtol=1e-9)
    np.testing.assert_allclose(np.diag(covariance), expected["variance"], rtol=1e-8)
    np.testing.assert_allclose(aucs - 1.959964 * np.sqrt(np.diag(covariance)), expected["low"])
    z = (aucs[0] - aucs[1]) / np.sqrt(covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1])
    assert (covariance[0, 1], z) == pytest.approx((paired["covariance"], paired["z"]), rel=1e-8)


@pytest.mark.parametrize("batch_size", [60, 15])
def test_the_variance_of_small_folds_is_that_of_random_scores(batch_size):
    y, batches, rng = np.arange(60) % 3 == 0, np.arange(60) // batch_size, np.random.default_rng(0)
    splits = Nested(folds=10, repeats=2).splits(Cohort(np.eye(60), y), rng)
    folds, (stages, cases) = [split.test for split in splits], case_pairs(y)
    scores, shares = rng.random((4000, 60)), []
    for rows in folds:
        right, pairs = pair_counts(stages[rows], 1.0 * cases[rows], scores[:, rows], batches[rows])
        shares += [right.sum(axis=1) / pairs.sum()] if pairs.any() else []
    variance = chance_variance_of_folds(stages, 1.0 * cases, batches, folds)
    assert variance == pytest.approx(np.mean(shares, axis=0).var(), rel=0.07)
    assert variance > 1.05 * chance_variance(stages, 1.0 * cases, batches)
