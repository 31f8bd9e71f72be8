import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from omicsieve.stats.concordance import pair_counts


@given(st.integers(0, 999), st.integers(0, 25), st.integers(1, 4))
def test_counts_equal_those_of_a_look_at_every_pair(seed, n, n_batches):
    rng = np.random.default_rng(seed)
    stage, batches = rng.integers(-1, 6, n), rng.integers(n_batches, size=n)
    weight, scores = rng.integers(3, size=n) / 2, rng.integers(5, size=(3, n)).astype(float)
    is_pair = (stage[:, None] >= 0) & (stage[:, None] < stage) & (batches[:, None] == batches)
    counted = is_pair * weight[:, None]
    credit = counted * (np.sign(scores[:, :, None] - scores[:, None]) + 1) / 2
    right, pairs = pair_counts(stage, weight, scores, batches)
    assert_allclose(pairs, counted.sum(axis=0) + counted.sum(axis=1), atol=1e-12)
    assert_allclose(right, credit.sum(axis=1) + credit.sum(axis=2), atol=1e-12)
