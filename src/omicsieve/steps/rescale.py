"""Steps that bring another lab's values to a model's scale. No protocol lists them."""

from dataclasses import dataclass

import numpy as np

from omicsieve.data.factor import Factor
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.steps.base import FittedStep, check_width


@dataclass(frozen=True)
class Rescale(FittedStep, kind="rescale"):
    gains: Floats
    shifts: Floats

    def apply(self, values: Array, batches: Factor | None) -> Array:
        check_width(values, self.gains, self.shifts)
        return np.asarray(values * self.gains + self.shifts)


@dataclass(frozen=True)
class Antilog(FittedStep, kind="antilog"):
    def apply(self, values: Array, batches: Factor | None) -> Array:
        return np.asarray(np.exp2(np.minimum(values, 100)))
