"""Golub's signal-to-noise ratio."""

import numpy as np

from omicsieve.data.outcomes import CLASSES
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.selectors.base import SELECTORS, Ranking, Selector
from omicsieve.stats.columns import summarise


@SELECTORS.register
class SignalToNoise(Selector):
    """The distance between two classes' means, over the sum of their standard deviations.
    Several classes: the largest ratio of one against the rest."""

    name = "signal_to_noise"
    title = "signal-to-noise ratio"
    source = "Golub TR et al. (1999). Science 286:531-537."
    outcomes = CLASSES

    def rank(self, training: Training, size: int) -> Ranking:
        outcome, values, rows = training.outcome, training.storage, training.rows
        if training.covariates is not None:
            values, rows = training.matrix, np.arange(len(rows))
        scores = np.zeros(training.n_features)
        for members in outcome.targets.T > 0:
            if members.any() and not members.all():
                mean, spread = _moments(values, rows[members])
                other_mean, other_spread = _moments(values, rows[~members])
                signal = np.abs(mean - other_mean)
                noise = np.maximum(spread + other_spread, 1e-12 * signal + 1e-300)
                np.maximum(scores, signal / noise, out=scores)
        return Ranking.by_score(scores, training, size)


def _moments(values: Array, rows: Ints) -> tuple[Floats, Floats]:
    _, mean, variance = summarise(values, rows)
    return mean, np.sqrt(variance * len(rows) / max(len(rows) - 1, 1))
