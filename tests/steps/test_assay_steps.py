"""Abundances, beta values, quantile normalisation, and what all the assays' steps promise."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata

from omicsieve.data.cohort import Cohort
from omicsieve.data.factor import Factor
from omicsieve.errors import InputError
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.steps.base import STEPS
from omicsieve.studies.rank import as_given
from tests.steps.fitting import apply, fit, fit_apply


def prepared(values, assay=None):
    preprocessor = Preprocessor(Cohort(values, np.arange(len(values)) % 2, assay=assay), seed=0)
    return preprocessor.prepare("data", preprocessor.assays["data"].default_chain)


@pytest.mark.parametrize("missing", [0.05, 0.3, 0.7])
def test_a_gap_gets_the_mean_of_the_values_that_were_too_low(missing):
    values = np.random.default_rng(0).normal([20, 5], [2, 0.5], (20_000, 2))
    hidden = values < np.quantile(values, missing, axis=0)
    filled = fit_apply("impute_low", np.where(hidden, np.nan, values))
    for j, spread in enumerate([2, 0.5]):
        assert_allclose(filled[hidden[:, j], j], values[hidden[:, j], j].mean(), atol=0.05 * spread)
    assert_array_equal(filled[~hidden], values[~hidden])


def test_zeros_gaps_and_logged_abundances_give_the_same_values():
    values = np.random.default_rng(0).lognormal(np.linspace(12, 18, 40), 1, (30, 40))
    hidden = values < np.quantile(values, 0.3, axis=0)
    expected = prepared(np.where(hidden, np.nan, values)).values
    assert_allclose(prepared(np.where(hidden, 0, values)).values, expected)
    assert_allclose(prepared(np.where(hidden, 0, np.log2(values)), "abundance").values, expected)


def test_a_peak_that_is_mostly_zero_is_kept_and_its_zeros_stay_lowest():
    rng = np.random.default_rng(0)
    found = rng.permuted(np.arange(100)[:, None] < np.arange(1, 16).repeat(4), axis=0)
    values = prepared(found * rng.lognormal(6, 1, found.shape)).values
    assert values.shape == found.shape
    assert ((values == values.min(axis=0)) == ~found).all()


def test_m_values():
    betas = np.array([[0, 0.2, 0.5, 0.8, 1, np.nan]])
    assert_allclose(
        fit_apply("beta_to_m", betas)[0], [-np.log2(999), -2, 0, 2, np.log2(999), np.nan]
    )
    with pytest.raises(InputError, match="Divide percentages by 100"):
        fit("beta_to_m", betas * 100)


@given(st.integers(0, 10**6))
def test_quantile_normalisation_keeps_ranks_and_gives_the_training_distribution(seed):
    rng = np.random.default_rng(seed)
    training, new = rng.lognormal(size=(9, 30)), rng.normal(size=(2, 30))
    new[1] = new[1].round()
    result, reference = apply(fit("quantile", training), new), np.sort(training).mean(axis=0)
    assert_allclose(np.sort(result[0]), reference)
    assert_array_equal(rankdata(result, axis=1), rankdata(new, axis=1))
    assert result[1].sum() == pytest.approx(reference.sum())


def test_quantile_normalisation_is_not_shifted_by_which_features_are_absent():
    values = np.random.default_rng(0).normal(np.linspace(2, 14, 500), 0.3, (20, 500))
    step, lacking = fit("quantile", values), np.arange(500) < 200
    partial = apply(step, np.where(lacking, np.nan, values[:1]))[0]
    assert np.abs(partial - apply(step, values[:1])[0])[~lacking].mean() < 0.05
    assert np.isnan(partial[lacking]).all()


STEP_NAMES = ["drop_low_counts", "tmm", "log_cpm", "log_abundance", "impute_low", "beta_to_m"]
STEP_NAMES += ["quantile", "combat", "pca", "ica", "pls"]


@pytest.mark.parametrize("name", STEP_NAMES)
def test_single_precision_is_kept_with_at_most_one_extra_copy(name):
    rng = np.random.default_rng(0)
    values = (rng.random((400, 3000)) * (1 if name == "beta_to_m" else 99)).astype(np.float32)
    batches, step = Factor.of(pd.Series(np.arange(400) % 3), "batch"), STEPS.create(name)
    training = as_given(Cohort(values, np.arange(400) % 2, batches=batches))
    single = step.fit(training).apply(values.copy(), batches)
    assert single.dtype == np.float32
    tracemalloc.start()
    step.fit(training).apply(values, batches)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes + (4 << 20)
