from math import factorial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import omicsieve as sv
from omicsieve.stats.columns import orthonormal_basis
from omicsieve.stats.genetics import (
    MISSING,
    count_genotypes,
    hardy_weinberg_p,
    trend_test,
    trend_test_of_called,
)
from omicsieve.stats.linkage import find_tags, r_squared

shapes = st.tuples(st.integers(4, 140), st.integers(1, 12))
genotypes = arrays(np.int8, shapes, elements=st.sampled_from([0, 1, 2, MISSING]))


def pairwise_r2(calls):
    return pd.DataFrame(np.where(calls < 0, np.nan, calls)).corr().fillna(0).to_numpy() ** 2


def test_counts_go_past_what_a_byte_holds():
    calls = np.repeat(np.array([[0], [1], [2], [MISSING]], np.int8), [700, 300, 256, 9], axis=0)
    assert np.ravel(count_genotypes(calls, np.arange(1, len(calls)))).tolist() == [699, 300, 256]


@given(st.integers(0, 60), st.integers(0, 60), st.integers(0, 60))
def test_hardy_weinberg_is_exact(none, one, two):
    def ways(h):
        a, b = none + (one - h) // 2, two + (one - h) // 2
        return factorial(a + h + b) * 2**h // (factorial(a) * factorial(h) * factorial(b))

    every = [ways(h) for h in range(one % 2, one + 2 * min(none, two) + 1, 2)]
    expected = sum(count for count in every if count <= ways(one)) / sum(every)
    assert hardy_weinberg_p(*np.array([[none], [one], [two]]))[0] == pytest.approx(expected)


@given(genotypes)
def test_r_squared_is_over_the_samples_called_at_both(calls):
    rows = np.arange(1, len(calls))
    r2, expected = r_squared(calls, rows, 3), pairwise_r2(calls[rows])
    for gap in range(1, min(4, calls.shape[1])):
        np.testing.assert_allclose(r2[:-gap, gap - 1], np.diag(expected, gap), atol=1e-12)


@given(genotypes, st.integers(1, 5), st.floats(0.05, 1), st.integers(0, 99))
def test_every_dropped_snp_has_a_kept_tag_nearby(calls, window, least, seed):
    rng, width = np.random.default_rng(seed), calls.shape[1]
    chromosomes = rng.integers(0, 2, width)
    order = np.lexsort((rng.permutation(width), chromosomes))
    tags, r2 = find_tags(calls, np.arange(len(calls)), order, chromosomes, window, least)
    expected, places, own = pairwise_r2(calls), np.argsort(order), np.arange(width)
    near = (np.abs(places[:, None] - places) <= window) & (chromosomes[:, None] == chromosomes)
    dropped = tags != own
    assert (tags[tags] == tags).all()
    assert near[own, tags].all()
    np.testing.assert_allclose(r2[dropped], expected[own, tags][dropped])
    assert (r2 >= least - 1e-9).all()
    linked = near & (expected > least + 1e-9) & (own[:, None] != own)
    assert not linked[np.ix_(~dropped, ~dropped)].any()


@pytest.mark.parametrize("least", [0.2, 0.5, 0.8, 1.0])
@pytest.mark.parametrize("missing", [0.0, 0.2])
def test_giving_up_early_loses_no_linked_pair(least, missing):
    rng = np.random.default_rng(0)
    calls = rng.binomial(2, rng.uniform(0.01, 0.6, 40), (900, 40)).repeat(6, axis=1)
    # All the disagreement lies in the first samples, which is where a pair is judged.
    redrawn = np.arange(900)[:, None] < rng.integers(0, 300, 240) * (rng.random(240) < 0.7)
    calls = np.where(redrawn, rng.permuted(calls, axis=0), calls).astype(np.int8)
    calls[:, ::5] = 2 - calls[:, ::5]
    calls[rng.random(calls.shape) < missing] = MISSING
    found, every = r_squared(calls, np.arange(900), 8, least), pairwise_r2(calls)
    for gap in range(1, 9):
        own, expected = found[:-gap, gap - 1], np.diag(every, gap)
        kept = (expected >= least - 1e-12) | (own > 0)
        np.testing.assert_allclose(own[kept], expected[kept], atol=1e-12)
    assert (found >= least - 1e-12).sum() > 20


def test_tags_reach_across_the_pieces_that_are_worked_on():
    calls = np.random.default_rng(0).integers(0, 3, (60, 6001), np.int8).repeat(3, axis=1)
    order = np.arange(calls.shape[1])
    tags, _ = find_tags(calls, np.arange(60), order, order * 0, 50, 0.99)
    assert (tags == order // 3 * 3).all()


@given(genotypes, st.integers(0, 99))
def test_the_trend_statistic_is_n_r_squared_over_called_samples(calls, seed):
    y = np.random.default_rng(seed).standard_normal(len(calls))
    test = trend_test_of_called(calls, orthonormal_basis(y[:, None]), np.empty((0, len(y))))
    for column, statistic in zip(calls.T, test.statistic, strict=True):
        known = column >= 0
        r = np.corrcoef(column[known], y[known])[0, 1] if len(set(column[known])) > 1 else 0
        assert statistic == pytest.approx(known.sum() * r**2, abs=1e-5)


def test_covariates_make_it_a_partial_correlation():
    rng = np.random.default_rng(0)
    calls, z = rng.integers(0, 3, (50, 4), np.int8), rng.standard_normal((50, 2))
    design = np.column_stack((np.ones(50), z))
    both = np.column_stack((z[:, 0] + calls[:, 0] + rng.standard_normal(50), calls))
    left = both - design @ np.linalg.lstsq(design, both)[0]
    bases = orthonormal_basis(left[:, :1]), orthonormal_basis(z)
    expected = 48 * np.corrcoef(left.T)[0, 1:] ** 2
    np.testing.assert_allclose(trend_test(calls, np.arange(50), *bases).statistic, expected)
    np.testing.assert_allclose(trend_test_of_called(calls, *bases).statistic, expected)


def test_statistics_match_plink_and_snpstats(shared):
    cohort = sv.read(shared / "data/genotypes/chr10.bed")
    calls, features = cohort.blocks[0].copy_values(np.arange(200)), cohort.blocks[0].features
    pairs = pd.read_csv(shared / "reference/genotypes/r2_first200.csv")
    first, second = (features.positions(pairs[name].to_numpy()) for name in ("snp1", "snp2"))
    r2 = r_squared(calls, np.arange(1000), 9)[first, second - first - 1]
    np.testing.assert_allclose(r2, pairs["r2"], atol=1e-6)

    reference = pd.read_csv(shared / "reference/genotypes/trend_first200.csv").fillna(0)
    contrasts, n = orthonormal_basis(cohort.outcome.targets), 1000 - reference["n_missing"]
    statistic = trend_test_of_called(calls, contrasts, np.empty((0, 1000))).statistic
    np.testing.assert_allclose(statistic, reference["plink_chisq"], rtol=6e-4, atol=1e-9)
    np.testing.assert_allclose(statistic * (n - 1) / n, reference["snpstats_chisq"], atol=1e-9)
    controls = count_genotypes(calls, np.flatnonzero(cohort.outcome.codes == 0))
    np.testing.assert_allclose(hardy_weinberg_p(*controls), reference["hwe_p_controls"], rtol=6e-4)
