"""Filters out uninformative features, and imputes missing values."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from omicsieve.data.factor import Factor
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import row_blocks
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Step, check_width, keep


@STEPS.register
class DropUninformative(Step):
    name = "drop_uninformative"
    title = "removal of constant and mostly missing features"

    most_missing: float = Field(0.5, ge=0, le=1)

    def fit(self, training: Training) -> FittedStep:
        count, _, variance = training.summary
        return keep((variance > 0) & (count >= (1 - self.most_missing) * training.n_samples))


@dataclass(frozen=True)
class Fill(FittedStep, kind="fill"):
    """Replaces each column's missing values with one stored value."""

    replacements: Floats

    fills_gaps = True

    def changes(self, values: Array) -> bool:
        return bool(np.isnan(values.sum()))

    def apply(self, values: Array, batches: Factor | None) -> Array:
        check_width(values, self.replacements)
        for block in row_blocks(values):
            np.copyto(block, self.replacements, where=np.isnan(block))
        return values

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (self if columns is None else Fill(self.replacements[columns]),), columns


@STEPS.register
class Impute(Step):
    """Imputes the training mean, since a median would put one sample's value in the model file."""

    name = "impute"
    title = "imputation with the training mean"

    def fit(self, training: Training) -> Fill:
        return Fill(training.summary.mean)
