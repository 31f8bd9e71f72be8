"""Per-sample normalisation, which removes differences in overall level and spread."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from omicsieve.data.factor import Factor
from omicsieve.data.sampling import evenly
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.runtime.kernels import summing_kernel
from omicsieve.stats.columns import gather
from omicsieve.steps.base import STEPS, FittedStep, Step, Unchanged, check_width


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

    def fit(self, training: Training) -> FittedStep:
        return MatchMoments(training.summary.mean, training.summary.variance)


@STEPS.register
class RemoveLevel(Normalise):
    """Shifts each sample to the training mean, if the samples' levels vary by at least `share` of
    a typical feature's variance. Smaller differences are as likely to be biology as loading."""

    name = "remove_level"
    title = "per-sample normalisation of the mean"

    share: float = Field(0.3, ge=0)

    def fit(self, training: Training) -> FittedStep:
        _, means, variances = training.summary
        columns = evenly(training.n_features, 256)
        deviations = gather(training.storage, training.rows, columns) - means[columns]
        if len(columns) == 0 or np.nan_to_num(deviations).mean(
            axis=1
        ).var() < self.share * np.median(variances[columns]):
            return Unchanged()
        return MatchMoments(means, variances, spread=False)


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
