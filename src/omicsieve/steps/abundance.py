"""Protein and metabolite abundances, in which a value is missing because it is low."""

from dataclasses import dataclass

import numpy as np
import scipy

from omicsieve.data.factor import Factor
from omicsieve.data.sampling import looks_logged, sampled_cells
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import ColumnSummary
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Step
from omicsieve.steps.missing import Fill

# The typical feature's variance counts as this many values of each feature.
_PRIOR_VALUES = 2


@dataclass(frozen=True)
class LogDetected(FittedStep, kind="log_detected"):
    logged: bool  # already, so that only the zeros change

    def apply(self, values: Array, batches: Factor | None) -> Array:
        values[values == 0 if self.logged else values <= 0] = np.nan
        return values if self.logged else np.log2(values, out=values)

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (self,), columns


@STEPS.register
class LogAbundance(Step):
    """log2 of the positive values. The others were not detected, and become missing. In a table
    that is logged already, only the zeros change."""

    name = "log_abundance"
    title = "log2 transformation of detected values"

    def fit(self, training: Training) -> LogDetected:
        return LogDetected(looks_logged(sampled_cells(training.storage, training.rows)))


@STEPS.register
class ImputeLow(Step):
    """Left-censored imputation, for a log scale. A feature is taken to be normal, and its missing
    values get the mean of the censored tail, from the share missing and the moments of the rest."""

    name = "impute_low"
    title = "imputation below the detection limit"

    def fit(self, training: Training) -> Fill:
        return Fill(lower_tail_mean(training.summary, training.n_samples))


def lower_tail_mean(summary: ColumnSummary, n: int | Array) -> Floats:
    """Of normal features, of whose `n` values the summary has seen only the highest."""
    known, mean, variance = summary
    typical = np.median(variance[variance > 0]) if variance.any() else 1.0
    variance = (known * variance + _PRIOR_VALUES * typical) / (known + _PRIOR_VALUES)
    missing = np.clip(n - known, 0.5, n - 0.5) / n
    limit = scipy.special.ndtri(missing)
    # How far truncation at the limit raises the mean of a standard normal.
    rise = np.exp(-(limit**2) / 2) / np.sqrt(2 * np.pi) / (1 - missing)
    spread = np.sqrt(variance / (1 + limit * rise - rise**2))
    return np.asarray(mean - spread * rise / missing)
