"""A ridge regression on all features: the yardstick for what a short panel gives up."""

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Predictions
from omicsieve.protocol.pool import whole_branch
from omicsieve.protocol.search import Search
from omicsieve.stats.columns import centre_and_scale, column_chunks, gather, standardise

# On a kernel scaled to a mean diagonal of 1.
_PENALTY = 0.1
# The cost grows with the square of the samples, so a larger training set is thinned.
_MOST_SAMPLES = 2000


def all_features(search: Search, test: Cohort) -> Predictions:
    """With the chosen recipe's steps. Solved in the dual, so the cost is linear in the features."""
    cohort, clip = search.cohort, search.rule.clip
    n = min(len(cohort), _MOST_SAMPLES)
    rows = np.sort(np.random.default_rng(search.seed).permutation(len(cohort))[:n])
    gram = np.zeros((n + len(test), n))
    for name, chain in search.best.chains.items():
        part = search.preprocessor.prepare(name, chain)
        new_rows, new = whole_branch(part, search.preprocessor).transform(test.block(name), test)
        own = np.flatnonzero(np.isin(part.rows, rows))
        places = np.concatenate((rows.searchsorted(part.rows[own]), n + new_rows))
        products = np.zeros((len(places), len(own)))
        for columns in column_chunks(len(places), len(part.features)):
            cells = gather(part.values, own, columns)
            both = np.vstack((cells, gather(new, np.arange(len(new_rows)), columns)))
            standard = standardise(both, *centre_and_scale(cells), clip).astype(np.float32)
            products += standard @ standard[: len(own)].T
        gram[np.ix_(places, places[: len(own)])] += products / max(len(part.features), 1)
    outcome = cohort.outcome.take(rows)
    scores = gram[n:] @ np.linalg.solve(gram[:n] + _PENALTY * np.eye(n), outcome.residuals(None))
    return Predictions(scores + outcome.targets.mean(axis=0), np.zeros(len(test), np.int64))
