import tracemalloc

import numpy as np

from omicsieve.stats.agreement import adjusted_rand
from omicsieve.studies.subtypes.clustering import consensus_groups


def test_a_large_cohorts_consensus_needs_no_matrix_of_all_samples():
    rng, n = np.random.default_rng(0), 12_000
    truth = rng.choice(3, n, p=[0.6, 0.35, 0.05])
    # Each subsample numbers the groups in its own way, and misplaces some samples.
    resampled = np.array([rng.permutation(3)[truth] for _ in range(30)])
    resampled = np.where(rng.random(resampled.shape) < 0.1, rng.integers(0, 3, (30, n)), resampled)
    tracemalloc.start()
    try:
        groups = consensus_groups(resampled, 3, 0)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert adjusted_rand(groups, truth) > 0.999
    assert peak < 2 * n**2
