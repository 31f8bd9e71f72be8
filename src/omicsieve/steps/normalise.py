"""Per-sample normalisation, which removes differences in overall level and spread."""

from dataclasses import dataclass

import numpy as np

from omicsieve.data.factor import Factor
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.runtime.kernels import summing_kernel
from omicsieve.steps.base import STEPS, FittedStep, Step, check_width


@dataclass(frozen=True)
class MatchMoments(FittedStep, kind="match_moments"):
    """Gives a sample the mean and spread that training samples have over the same features.

    A sample that lacks some features is therefore not shifted by which ones it lacks.
    """

    means: Floats
    variances: Floats
    spread: bool = True

    def apply(self, values: Array, batches: Factor | None) -> Array:
        check_width(values, self.means, self.variances)
        if values.shape[1]:
            _match_moments(values, self.means, self.variances, self.spread)
        return values

    def for_ratios(self) -> tuple[FittedStep, ...]:
        return ()


@STEPS.register
class Normalise(Step):
    name = "normalise"
    title = "per-sample normalisation of mean and spread"
    needs_whole_sample = removes_level = True

    def fit(self, training: Training) -> MatchMoments:
        return MatchMoments(training.summary.mean, training.summary.variance)


@STEPS.register
class RemoveLevel(Normalise):
    name = "remove_level"
    title = "per-sample normalisation of the mean"

    def fit(self, training: Training) -> MatchMoments:
        return MatchMoments(training.summary.mean, training.summary.variance, spread=False)


@summing_kernel
def _match_moments(values: Array, means: Floats, variances: Floats, spread: bool) -> None:
    origin = means[0]
    for i in range(len(values)):
        row = values[i]
        count = own = own_squares = usual = usual_squares = 0.0
        for j in range(len(row)):
            known = row[j] == row[j]
            value = row[j] - origin if known else 0.0
            mean = means[j] - origin if known else 0.0
            count += known
            own += value
            own_squares += value * value
            usual += mean
            usual_squares += mean * mean + known * variances[j]
        own, usual = own / count, usual / count
        own_variance = own_squares / count - own * own
        usual_variance = max(usual_squares / count - usual * usual, 0.0)
        gain = (
            np.sqrt(usual_variance / own_variance)
            if spread and own_variance > 1e-12 * own * own
            else 1.0
        )
        shift = origin + usual - gain * (origin + own)
        for j in range(len(row)):
            row[j] = gain * row[j] + shift
