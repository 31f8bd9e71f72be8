import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from omicsieve.stats.saddlepoint import permutation_p_values


def centred(values, strata):
    return values - (np.bincount(strata, values) / np.bincount(strata))[strata]


@pytest.mark.parametrize("hits", [6, 8, 10])
def test_a_rare_feature_in_a_small_class_follows_fishers_exact_test(hits):
    strata, outcome, feature = np.zeros(200, int), np.arange(200) < 20, np.zeros(200)
    feature[20 - hits : 35 - hits] = 1
    (found,) = permutation_p_values(
        centred(feature, strata)[:, None], centred(outcome, strata), strata
    )
    law = stats.hypergeom(200, 15, 20)
    # A smooth curve through a stepped tail, which lies near the middle of each step.
    assert 0.2 * law.sf(hits - 1) < found < 0.7 * law.sf(hits - 1)
    assert stats.ttest_ind(feature[:20], feature[20:]).pvalue < found / 10


@pytest.mark.parametrize("kind", ["classes", "quantity"])
def test_it_agrees_with_permutations_within_strata(kind):
    rng = np.random.default_rng(0)
    strata = np.arange(80) // 40
    outcome = (
        rng.random(80) < 0.15 + 0.3 * strata if kind == "classes" else rng.exponential(size=80)
    )
    outcome = centred(outcome, strata)
    feature = centred(rng.lognormal(size=80) * (3 - 2 * strata), strata)
    shuffled = rng.permuted(np.tile(outcome.reshape(2, 40), (100_000, 1, 1)), axis=2).reshape(
        -1, 80
    )
    sums = np.abs(shuffled @ feature)
    extreme = shuffled[np.argsort(sums)[-200]]
    (found,) = permutation_p_values(feature[:, None], extreme, strata)
    assert 0.0014 < found < (0.003 if kind == "classes" else 0.006)


@given(st.integers(0, 10_000), st.integers(6, 60), st.integers(1, 3))
def test_even_a_copy_of_the_outcome_gets_a_p_value(seed, n, count):
    rng = np.random.default_rng(seed)
    strata = np.sort(np.arange(n) % count)
    outcome = centred(np.arange(n) % 2, strata)
    features = np.column_stack((outcome, -outcome, centred(rng.lognormal(0, 3, n), strata)))
    found = permutation_p_values(features, outcome, strata)
    assert ((found > 0) & (found <= 1)).all()
    assert found[0] == pytest.approx(found[1], rel=1e-3)
    assert n < 24 or 2.0**-n / 100 < found[0] < 1e-4
