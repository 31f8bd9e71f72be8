"""A ridge regression on all features: the yardstick for what a short panel gives up."""

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Predictions
from omicsieve.protocol.pool import whole_branch
from omicsieve.protocol.search import Search
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.kernels import summing_kernel
from omicsieve.stats.columns import column_chunks, summarise

# On a kernel scaled to a mean diagonal of 1.
_PENALTY = 0.1
# The cost grows with the square of the samples, so a larger training set is thinned.
_MOST_SAMPLES = 2000


def all_features(search: Search, test: Cohort) -> Predictions:
    """With the chosen recipe's steps. Solved in the dual, so the cost is linear in the features."""
    from scipy.linalg import cho_factor, cho_solve

    cohort, clip = search.cohort, search.rule.clip
    n = min(len(cohort), _MOST_SAMPLES)
    rows = np.sort(np.random.default_rng(search.seed).permutation(len(cohort))[:n])
    gram = np.zeros((n + len(test), n), np.float32)
    for name, chain in search.best.chains.items():
        part = search.preprocessor.prepare(name, chain)
        new_rows, new = whole_branch(part, search.preprocessor).transform(test.block(name), test)
        own = np.flatnonzero(np.isin(part.rows, rows))
        places = np.concatenate((rows.searchsorted(part.rows[own]), n + new_rows))
        cells = np.ix_(places, places[: len(own)]) if len(places) < len(gram) else ...
        gram[cells] += _mean_products(part.values, own, new, clip)
    outcome, diagonal = cohort.outcome.take(rows), np.diag_indices(n)
    gram[diagonal] += _PENALTY
    duals = cho_solve(cho_factor(gram[:n]), outcome.residuals(None).astype(np.float32))
    scores = gram[n:] @ duals
    return Predictions(scores + outcome.targets.mean(axis=0), np.zeros(len(test), np.int64))


def _mean_products(values: Array, rows: Ints, new: Array, clip: float) -> Array:
    """Of standard scores: these rows and then the `new` samples, by these rows."""
    _, means, variances = summarise(values, rows)
    gains = np.divide(1, np.sqrt(variances), np.zeros(len(means)), where=variances > 0)
    products = np.zeros((len(rows) + len(new), len(rows)), np.float32)
    for columns in column_chunks(len(products), len(means), max(1 << 17, len(products) << 10)):
        span = columns[0], means[columns], gains[columns], clip
        own = _standard_scores(values, rows, *span)
        products[: len(rows)] += own @ own.T
        products[len(rows) :] += _standard_scores(new, np.arange(len(new)), *span) @ own.T
    products /= max(len(means), 1)
    return products


@summing_kernel
def _standard_scores(
    values: Array, rows: Ints, start: int, means: Floats, gains: Floats, clip: float
) -> Array:
    """Of the columns from `start` on, in single precision, which doubles the products' speed."""
    scores = np.empty((len(rows), len(means)), np.float32)
    for i in range(len(rows)):
        cells = values[rows[i], start : start + len(means)]
        for j in range(len(means)):
            scores[i, j] = min(max((cells[j] - means[j]) * gains[j], -clip), clip)
    return scores
