import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import omicsieve as sv
from omicsieve.stats.feature_tests import variance_prior
from omicsieve.studies.rank import as_given
from tests.support import simulate


def test_it_matches_limma(shared):
    values = np.log2(pd.read_csv(shared / "data/colon/expression.csv.gz", index_col=0))
    tumour = pd.read_csv(shared / "data/colon/samples.csv", index_col=0)["class"] == "tumour"
    expected = pd.read_csv(shared / "reference/statistics/limma_colon.csv.gz")
    prior = pd.read_csv(shared / "reference/statistics/limma_colon_prior.csv.gz").iloc[0]
    test = as_given(sv.Cohort(values, tumour)).test
    assert_allclose(test.statistic**0.5, expected["t"].abs(), rtol=1e-7)
    assert_allclose(test.p_values(), expected["p"], rtol=1e-7)
    assert_allclose(stats.false_discovery_control(test.p_values()), expected["p_bh"], rtol=1e-7)
    assert_allclose(variance_prior(expected["s2"].to_numpy(), 60), prior.iloc[:2], rtol=1e-7)


def test_the_prior_that_drew_the_variances_is_recovered():
    rng = np.random.default_rng(0)
    variances = 2.5 * 8 / rng.chisquare(8, 200_000) * rng.chisquare(5, 200_000) / 5
    assert_allclose(variance_prior(variances, 5), (8, 2.5), rtol=0.03)


@pytest.mark.parametrize("kind", ["binary", "multiclass", "continuous"])
def test_it_is_least_squares_with_variances_shrunk_to_the_prior(kind):
    table, y = simulate(kind, n=20, p=200)
    table *= np.random.default_rng(0).lognormal(0, 0.4, 200)
    design = np.c_[np.ones(20), y] if kind == "continuous" else pd.get_dummies(y).to_numpy(float)
    residual, df = np.linalg.lstsq(design, table)[1], 20 - design.shape[1]
    explained = (20 * table.var(ddof=0) - residual) / (design.shape[1] - 1)
    prior_df, prior = variance_prior(residual / df, df)
    expected = explained * (df + prior_df) / (residual + prior_df * prior)
    test = as_given(sv.Cohort(table, y)).test
    assert_allclose(test.statistic, expected, rtol=1e-6)
    assert_allclose(test.p_values(), stats.f.sf(expected, design.shape[1] - 1, df + prior_df))


@pytest.mark.parametrize("kind", ["binary", "multiclass", "continuous", "survival"])
def test_p_values_of_noise_are_uniform(kind):
    table, y = simulate(kind, n=120, p=2000, effect=0)
    assert stats.kstest(as_given(sv.Cohort(table, y)).test.p_values(), "uniform").pvalue > 0.01
