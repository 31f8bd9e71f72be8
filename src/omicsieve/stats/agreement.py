"""How far two groupings of the same samples agree."""

import numpy as np

from omicsieve.runtime.arrays import Array, Ints


def adjusted_rand(first: Ints, second: Ints) -> float:
    """Hubert and Arabie's index: 1 for the same groups, and 0 by chance. Importing scikit-learn
    for it would take longer than the rest of a small study's resampling."""

    def pairs(labels: Array) -> float:
        sizes = np.unique(labels, return_counts=True)[1]
        return float((sizes * (sizes - 1)).sum() / 2)

    both, one, other = pairs(first * (second.max() + 1) + second), pairs(first), pairs(second)
    chance = one * other / max(pairs(first * 0), 1)
    most = (one + other) / 2
    return 1.0 if most == chance else (both - chance) / (most - chance)
