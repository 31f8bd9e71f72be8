"""The logarithm of raw intensities."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat

from omicsieve.data.factor import Factor
from omicsieve.data.sampling import sampled_cells
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Ints
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Step


@dataclass(frozen=True)
class Log2(FittedStep, kind="log2"):
    floor: PositiveFloat

    def apply(self, values: Array, batches: Factor | None) -> Array:
        np.maximum(values, self.floor, out=values)
        return np.log2(values, out=values)

    def describe(self) -> str:
        return f" with a floor of {self.floor:g}"

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (self,), columns


@STEPS.register
class Log(Step):
    """log2, with values below `floor` raised to it.

    Negative intensities are noise around zero, so their size sets the default floor. Without
    any, it is half the lowest positive values.
    """

    name = "log"
    title = "log2 transformation"

    floor: PositiveFloat | None = None

    def fit(self, training: Training) -> Log2:
        if self.floor is not None:
            return Log2(self.floor)
        cells = sampled_cells(training.storage, training.rows).ravel()
        negative, positive = -cells[cells < 0], cells[cells > 0]
        if len(negative) > 0.01 * len(cells):
            floor = _order_statistic(negative, 0.5) / 2
        else:
            floor = _order_statistic(positive, 0.001) / 2 if len(positive) else 1.0
        return Log2(float(f"{floor:.1g}"))


def _order_statistic(values: Array, share: float) -> float:
    place = int(share * len(values))
    return float(np.partition(values, place)[place])
