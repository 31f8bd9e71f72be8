"""Greedy forward selection, which passes over features that repeat those already chosen."""

from dataclasses import replace

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import summing_kernel
from omicsieve.selectors.base import SELECTORS, Ranking, Selector
from omicsieve.stats.columns import centre_and_scale, gather

# How far a sample's level is taken to vary, in standard deviations of a typical feature.
_LEVEL_SPREAD = 0.45
# A feature stands out if no more noise features than this are expected to be as strong.
_FALSE_POSITIVES = 5


@SELECTORS.register
class Forward(Selector):
    """Adds the feature that most lowers a ridge regression's penalised error.

    `penalty` is per sample, on standardised features. A larger one tolerates more redundancy,
    and gives steadier lists. The score is the share of the outcome's variance gained.

    In a search, it prefers sets of features in which batch effects cancel, and for a panel of
    ratios those in which the sample's level does. There, `fudge` times the typical variance is
    added to each feature's, which holds back features that barely vary.

    With `least_share`, the list may be shorter than asked. It omits features that are no stronger
    than noise, and whose statistic is under that share of the strongest one's.
    """

    name = "forward"
    title = "ridge-penalised forward selection"

    screen: PositiveInt = 300
    penalty: PositiveFloat = 0.5
    fudge: NonNegativeFloat = 0
    least_share: float = Field(0, ge=0, le=1)

    def rank(self, training: Training, size: int) -> Ranking:
        columns, features = training.shortlist(self.screen)
        residuals = training.residuals
        ridge = self.penalty * training.n_samples
        products, weights = features @ residuals, training.shared(_agreement, self.screen)
        disturbances = np.empty((0, len(columns)))
        if training.ratio_blocks is not None and len(columns):
            relative, disturbances = training.shared(_disturbances, self.screen)
            fudges = (training.ratio_blocks[columns] >= 0) * self.fudge
            weights = weights / (1 + fudges / relative**2)
        steps = min(size, len(columns))
        chosen, gains = _select(features, disturbances, products, weights, ridge, steps)
        total = float(np.vdot(residuals, residuals)) or 1.0
        ranking = Ranking.completed(columns[chosen], gains / total, training, size)
        if not self.least_share or len(columns) == 0:
            return ranking
        test = replace(training.test, statistic=training.test.statistic[ranking.order])
        kept = test.p_values() * training.n_features < _FALSE_POSITIVES
        kept |= test.statistic >= self.least_share * training.test.statistic[columns[0]]
        kept[0] = True
        return Ranking(ranking.order[kept], ranking.scores[kept])


def _agreement(training: Training, screen: int) -> Floats:
    return training.agreement(training.shortlist(screen)[0])


def _disturbances(training: Training, screen: int) -> tuple[Floats, Floats]:
    """Each shortlisted feature's spread over the typical one's, and how a sample's level and the
    batches move its standard score. Each such row counts as a further sample, which should score 0.
    """
    assert training.ratio_blocks is not None
    columns, _ = training.shortlist(screen)
    cells = gather(training.storage, training.rows, columns)
    spread, blocks = centre_and_scale(cells)[1], training.ratio_blocks[columns]
    relative = spread / np.sort(spread)[[(len(spread) - 1) // 2, len(spread) // 2]].mean()
    levels = (np.unique(blocks[blocks >= 0])[:, None] == blocks) * _LEVEL_SPREAD / relative
    offsets = None if training.batch_offsets is None else training.batch_offsets[:, columns]
    rows = np.vstack((levels, training.batch_effects(cells, offsets) / spread))
    return relative, np.sqrt(training.n_samples) * rows


@summing_kernel
def _select(
    features: Floats, further: Floats, products: Floats, weights: Floats, ridge: float, size: int
) -> tuple[Ints, Floats]:
    """A Cholesky factorisation of the penalised Gram matrix that pivots on the gain. `features`
    has a row for each feature, and `further` a row for each further sample."""
    width, n = features.shape
    factor, norms = np.empty((size, width)), np.empty(width)
    free = np.empty(width, np.bool_)
    for j in range(width):
        norms[j], free[j] = ridge, True
        for i in range(n):
            norms[j] += features[j, i] ** 2
        for i in range(len(further)):
            norms[j] += further[i, j] ** 2
    chosen, gains = np.empty(size, np.int64), np.empty(size)
    for step in range(size):
        best, best_gain = 0, -1.0
        for j in range(width):
            gain = 0.0
            for k in range(products.shape[1]):
                gain += weights[j] * products[j, k] ** 2
            if free[j] and gain > best_gain * norms[j]:
                best, best_gain = j, gain / norms[j]
        chosen[step], gains[step], free[best] = best, best_gain, False
        row, pivot = factor[step], np.sqrt(norms[best])
        np.dot(features, features[best], row)
        for i in range(len(further)):
            for j in range(width):
                row[j] += further[i, best] * further[i, j]
        for earlier in range(step):
            weight = factor[earlier, best]
            for j in range(width):
                row[j] -= weight * factor[earlier, j]
        for j in range(width):
            row[j] /= pivot
            if free[j]:
                norms[j] -= row[j] ** 2
                for k in range(products.shape[1]):
                    products[j, k] -= row[j] * products[best, k] / pivot
    return chosen, gains
