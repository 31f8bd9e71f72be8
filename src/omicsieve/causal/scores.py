"""BDeu and BIC scores of a variable given its parents. Equivalent networks have equal sums."""

from collections.abc import Callable
from functools import partial

import numpy as np

from omicsieve.causal.independence import DataTests
from omicsieve.causal.kernels import DETERMINED
from omicsieve.causal.linear import LinearTests
from omicsieve.runtime.arrays import Ints

Score = Callable[[int, Ints], float]


def family_score(tests: DataTests) -> Score:
    return tests.counts.bdeu if tests.all_counts else partial(_linear_bic, tests.linear)


def _linear_bic(linear: LinearTests, child: int, parents: Ints) -> float:
    """Of a Gaussian regression, in which a categorical variable is its indicators."""
    products, edges = linear.products(np.append(child, parents), len(parents) + 1)
    own, n = edges[1], linear.sample_df + 1
    shared = products[own:, :own]
    ridge = DETERMINED * np.eye(len(products))
    slopes = np.linalg.solve((products + ridge)[own:, own:], shared)
    left = np.linalg.slogdet((products + ridge)[:own, :own] - shared.T @ slopes)[1]
    return float(-n * left - shared.size * np.log(n)) / 2
