"""ComBat batch correction, without the outcome."""

from dataclasses import dataclass

import numpy as np

from omicsieve.data.factor import Factor
from omicsieve.data.training import Training
from omicsieve.errors import InputError, option
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import summarise
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Step, Unchanged

# The mean and variance of fewer samples would give their values away.
LEAST_SAMPLES = 3


@dataclass(frozen=True)
class BatchCorrection(FittedStep, kind="batch_correction"):
    """A value becomes `gain * value + shift`, with a row of each for each of `batches`."""

    batches: tuple[str, ...]
    gains: Floats
    shifts: Floats

    def apply(self, values: Array, batches: Factor | None) -> Array:
        if not self.gains.shape == self.shifts.shape == (len(self.batches), values.shape[1]):
            raise ValueError("a step's width differs from its input's")
        if batches is None:
            return values
        numbers = {name: number for number, name in enumerate(self.batches)}
        for row, name in zip(values, batches.labels, strict=True):
            if name in numbers:
                row[:] = row * self.gains[numbers[name]] + self.shifts[numbers[name]]
        return values

    def narrow(self, columns: Ints | None) -> Narrowed:
        if columns is None:
            return (self,), None
        gains, shifts = self.gains[:, columns], self.shifts[:, columns]
        return (BatchCorrection(self.batches, gains, shifts),), columns


@STEPS.register
class Combat(Step):
    """Moves each batch to the pooled mean and variance, with parametric empirical Bayes priors.
    It needs `--batch`.

    A sample whose batch is not named, or had fewer than three training samples, is left as it
    is: it counts as coming from the average batch.
    """

    name = "combat"
    uses_batches = True
    title = "ComBat batch correction"
    source = "Johnson WE, Li C, Rabinovic A (2007). Biostatistics 8:118-127."

    def fit(self, training: Training) -> FittedStep:
        if (batches := training.batches) is None:
            raise InputError(
                "The step 'combat' needs each sample's batch. Name that column with "
                f"{option('batch')}, or take the step out of the protocol.",
                about="batch",
            )
        codes = np.flatnonzero(np.bincount(batches.codes) >= LEAST_SAMPLES)
        if len(codes) < 2:
            return Unchanged()
        moments = [summarise(training.storage, training.rows[batches.codes == c]) for c in codes]
        counts, means, variances = np.array(moments).transpose(1, 0, 2)
        gains, shifts = np.ones(means.shape), np.zeros(means.shape)
        # As in sva, a feature that is constant within some batch is left alone.
        if (varies := (variances > 0).all(axis=0)).any():
            parts = counts[:, varies], means[:, varies], variances[:, varies]
            gains[:, varies], shifts[:, varies] = _corrections(*parts)
        return BatchCorrection(tuple(batches.levels[codes]), gains, shifts)


def _corrections(counts: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Gains and shifts, from the moments of each batch (rows) and feature."""
    shares = counts / counts.sum(axis=0)
    centre, spread = (shares * means).sum(axis=0), np.sqrt((shares * variances).sum(axis=0))
    offsets, scales = (means - centre) / spread, variances / spread**2 * counts / (counts - 1)
    if len(centre) > 1:
        offsets, scales = _shrink(counts, offsets, scales)
    gains = 1 / np.sqrt(scales)
    return gains, centre - gains * (centre + spread * offsets)


def _shrink(n: Floats, offsets: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Posterior means under a normal and an inverse gamma prior, both fitted by moments."""
    usual, width = offsets.mean(1, keepdims=True), offsets.var(1, ddof=1, keepdims=True)
    mean, variance = scales.mean(1, keepdims=True), scales.var(1, ddof=1, keepdims=True)
    shape = 2 + mean**2 / (variance + 1e-12)
    fixed, weight = (n - 1) * scales / 2 + mean * (shape - 1), n / 2 + shape - 1
    excess, precision = offsets - usual, n * width
    for _ in range(200):
        removed, before = excess * scales / (precision + scales), scales
        scales = (fixed + n * removed**2 / 2) / weight
        if np.abs(scales / before - 1).max() < 1e-6:
            break
    return offsets - removed, scales
