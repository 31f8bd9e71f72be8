"""Per-sample normalisation, which removes differences in overall level and spread."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from omicsieve.data.factor import Factor
from omicsieve.data.sampling import evenly
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.stats.columns import gather, row_blocks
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


def _match_moments(values: Array, means: Floats, variances: Floats, spread: bool) -> None:
    # Squares are taken around a typical value, so that a large offset costs no precision.
    origin = means[0] if spread else 0.0
    ones, usual = np.ones(len(means)), [means - origin]
    if spread:
        usual.append(usual[0] ** 2 + variances)
    totals = [terms.sum() for terms in usual]
    for block in row_blocks(values, 1 << 16):
        cells = np.subtract(block, origin, dtype=np.float64) if spread else np.asarray(block, float)
        sums, count, over_known = np.vecdot(cells, ones), np.array(len(means)), totals
        if np.isnan(sums).any():
            known = cells == cells
            # The same as `np.where(known, cells, 0)`, which takes longer for its branches.
            cells = (cells.view(np.int64) * known).view(np.float64)
            weights = known.astype(np.float64)
            sums, count = np.vecdot(cells, ones), np.maximum(np.vecdot(weights, ones), 1)
            over_known = [np.vecdot(weights, terms) for terms in usual]
        own, mean, gain = sums / count, over_known[0] / count, np.ones(len(block))
        if spread:
            variance = np.vecdot(cells, cells) / count - own * own
            wanted = np.maximum(over_known[1] / count - mean * mean, 0)
            gain = np.sqrt(np.divide(wanted, variance, gain, where=variance > 1e-12 * own * own))
            block *= gain.astype(block.dtype)[:, None]
        block += (origin + mean - gain * (origin + own)).astype(block.dtype)[:, None]
