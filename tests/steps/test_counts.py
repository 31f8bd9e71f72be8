import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import rankdata

import omicsieve as sv
from omicsieve.errors import InputError
from omicsieve.stats.tmm import tmm_factor
from omicsieve.steps.counts import log_cpm
from tests.steps.fitting import apply, fit, fit_apply


@pytest.fixture(scope="module")
def pickrell(shared):
    return pd.read_csv(shared / "data/pickrell/counts.csv.gz", index_col=0).T.astype(float)


def test_tmm_factors_and_log_cpm_match_edger(shared, pickrell):
    folder, counts = shared / "reference/statistics", pickrell.loc[:, pickrell.sum() > 0]
    expected = pd.read_csv(folder / "tmm_pickrell.csv.gz", index_col=0)
    values, reference = counts.to_numpy().copy(), counts.loc["NA11840"].to_numpy()
    factors = np.array([tmm_factor(row, reference) for row in values])
    factors /= np.exp(np.log(factors).mean())
    assert_allclose(factors, expected["norm_factor"], rtol=1e-8)
    sizes = values.sum(axis=1) * factors
    for row, size in zip(values, sizes, strict=True):
        log_cpm(row, size, sizes.mean(), 2)
    logs = pd.read_csv(folder / "logcpm_pickrell.csv.gz", index_col=0)
    assert_allclose(values[:, :20], logs.T, atol=1e-7)


def test_sex_is_found_in_the_sex_chromosomes(shared, pickrell):
    folder = shared / "data/pickrell"
    cohort = sv.Cohort(pickrell, pd.read_csv(folder / "samples.csv", index_col=0)["sex"])
    symbols = pd.read_csv(folder / "probes.tsv", sep="\t", index_col=0)["symbol"]
    result = sv.discover(cohort, "quick", max_size=3, jobs=1)
    assert {"RPS4Y1", "XIST"} & set(symbols[result.signature])
    assert result.performance.estimate > 0.95


@given(st.integers(0, 10**6), st.integers(2, 60))
def test_trimming_follows_mean_ranks_where_many_counts_tie(seed, genes):
    counts, reference = np.random.default_rng(seed).integers(1, 5, (2, genes)).astype(float)
    own, other = counts / counts.sum(), reference / reference.sum()
    ratios, kept = np.log2(own / other), np.ones(genes, bool)
    for values, trim in ((ratios, 0.3), (own * other, 0.05)):
        kept &= np.abs(rankdata(values) - (genes + 1) / 2) <= (genes - 1) / 2 - int(genes * trim)
    weights = 1 / ((1 - own) / counts + (1 - other) / reference)
    expected = 2 ** np.average(ratios[kept], weights=weights[kept]) if kept.any() else 1
    assert tmm_factor(counts, reference) == pytest.approx(expected)


def libraries(n=20, genes=2000):
    rng = np.random.default_rng(0)
    return 1.0 * rng.poisson(rng.lognormal(6, 1, genes) * rng.uniform(0.5, 2, (n, 1)))


def test_a_few_huge_genes_shift_the_others_under_library_size_but_not_under_tmm():
    counts = libraries()
    swamped = counts[:1] * np.where(np.arange(2000) < 50, 100, 1)
    for name, expected in (("log_cpm", -np.log2(swamped.sum() / counts[0].sum())), ("tmm", 0)):
        step = fit(name, counts)
        shift = np.median(apply(step, swamped) - apply(step, counts[:1]))
        assert shift == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("name", ["log_cpm", "tmm"])
def test_lacking_the_most_abundant_genes_does_not_shift_the_rest(name):
    counts = libraries()
    step, lacking = fit(name, counts), counts.mean(axis=0) > np.quantile(counts.mean(axis=0), 0.6)
    partial = apply(step, np.where(lacking, np.nan, counts[:1]))
    assert_allclose(partial[:, ~lacking], apply(step, counts[:1])[:, ~lacking], atol=0.02)
    assert np.isnan(partial[:, lacking]).all()


def test_the_reference_is_the_average_sample_and_an_empty_library_is_missing():
    counts = libraries()
    counts[3] = 0
    full = np.delete(counts, 3, axis=0)
    expected = (full / full.sum(axis=1, keepdims=True)).mean(axis=0) * full.sum(axis=1).mean()
    assert_allclose(fit("tmm", counts).reference, expected)
    assert list(np.flatnonzero(np.isnan(fit_apply("tmm", counts)).any(axis=1))) == [3]


def test_the_filter_keeps_a_gene_of_a_small_class_and_drops_faint_ones():
    counts = libraries(n=40, genes=50)
    counts[:, :3] = 0
    counts[:, 0], counts[:5, 1], counts[0, 2] = 1, 100, 5000
    assert list(fit("drop_low_counts", counts).columns) == [1, *range(3, 50)]


@pytest.mark.parametrize(
    ("values", "cause"),
    [(libraries() - 500, "negative"), (libraries() * 0, "no reads"), (np.ones((9, 9)), "10 reads")],
)
def test_values_that_cannot_be_counts_are_refused(values, cause):
    with pytest.raises(InputError, match=f"{cause}.*`assay`"):
        fit("drop_low_counts", values)
