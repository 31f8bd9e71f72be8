"""Nearest neighbours."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from omicsieve.data.outcomes import Outcome
from omicsieve.learners.base import LEARNERS, Learner, ModelMatrix, Predictor
from omicsieve.runtime.arrays import Floats
from omicsieve.stats.columns import column_chunks


@dataclass(frozen=True)
class Neighbourhood(Predictor, kind="neighbours"):
    k: PositiveInt
    samples: Floats
    targets: Floats

    def scores(self, values: Floats) -> Floats:
        lengths, last = (self.samples**2).sum(axis=1), min(self.k, len(self.samples)) - 1
        scores = np.empty((len(values), self.targets.shape[1]))
        for rows in column_chunks(len(self.samples), len(values), 1 << 16):
            # Squared distances, minus a constant for each row.
            distances = -2 * values[rows] @ self.samples.T
            distances += lengths
            near = distances <= np.partition(distances, last)[:, [last]] + 1e-9
            scores[rows] = near @ self.targets / np.count_nonzero(near, axis=1, keepdims=True)
        return scores


@LEARNERS.register
class NearestNeighbours(Learner):
    """The class shares, mean value or mean martingale residual of the `k` nearest training
    samples, by Euclidean distance. All that tie for the last place count."""

    name = "nearest_neighbours"
    title = "nearest neighbours"
    source = "Cover T, Hart P (1967). IEEE Trans Inf Theory 13:21-27."

    k: PositiveInt = 5

    @property
    def holds_samples(self) -> bool:
        return True

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Neighbourhood:
        return Neighbourhood(self.k, panel.values, outcome.targets)
