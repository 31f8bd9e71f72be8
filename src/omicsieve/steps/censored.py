"""Values beyond an assay's range, and qPCR's cycles."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from omicsieve.data.censoring import NOT_DETECTED, TOO_HIGH, are
from omicsieve.data.factor import Factor
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import summarise
from omicsieve.steps.abundance import lower_tail_mean
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Step, check_width

CYCLES = 40


@dataclass(frozen=True)
class FilledEnds(FittedStep, kind="filled_ends"):
    """Each column's values for a cell that was not detected, and for one that was too high."""

    not_detected: Floats
    too_high: Floats

    def apply(self, values: Array, batches: Factor | None) -> Array:
        check_width(values, self.not_detected, self.too_high)
        np.copyto(values, self.not_detected, where=are(values, NOT_DETECTED))
        np.copyto(values, self.too_high, where=are(values, TOO_HIGH))
        return values

    def narrow(self, columns: Ints | None) -> Narrowed:
        if columns is None:
            return (self,), None
        return (FilledEnds(self.not_detected[columns], self.too_high[columns]),), columns


@STEPS.register
class FillCensored(Step):
    """Cells such as `<LOD` and `>ULOQ` get the mean of that tail of a normal distribution, on a
    log scale if all values are positive, and at least lie beyond every training value. Missing
    cells stay missing. It runs first wherever a table has such cells."""

    name = "fill_censored"
    title = "imputation of values beyond the assay's range at that end"
    little_is_high: ClassVar[bool] = False

    def fit(self, training: Training) -> FilledEnds:
        values = training.storage[training.rows].astype(np.float64)
        low, high = (are(values, kind).sum(axis=0) for kind in (NOT_DETECTED, TOO_HIGH))
        if are_positive := not self.little_is_high and not (values <= 0).any():
            values = np.log2(values)
        tops = -_low_end(-values, high + low * self.little_is_high)
        if self.little_is_high:  # All targets have about one limit, that of a single copy.
            tops = np.maximum(tops, np.ceil(np.fmax.reduce(values, axis=None)) + 2)
        bottoms = tops if self.little_is_high else _low_end(values, low)
        return FilledEnds(*(np.exp2(end) if are_positive else end for end in (bottoms, tops)))


def _low_end(values: Floats, censored: Ints) -> Floats:
    summary = summarise(values, np.arange(len(values)))
    known, _, _ = summary
    tail = lower_tail_mean(summary, np.maximum(known + censored, 2))
    # In steps of the tail's distance, so that the model file holds no sample's value.
    step = np.maximum(summary.mean - tail, 1e-9) / 4
    beyond = summary.mean - step * (np.ceil((summary.mean - np.fmin.reduce(values)) / step) + 2)
    return np.asarray(np.fmin(tail, beyond))


@STEPS.register
class FillUndetermined(FillCensored):
    """Like `fill_censored`, for Ct values: a target that was not detected gets a high Ct."""

    name = "fill_undetermined"
    title = "imputation of undetermined wells above the highest Ct in training"
    little_is_high = True


@dataclass(frozen=True)
class CyclesLeft(FittedStep, kind="cycles_left"):
    def apply(self, values: Array, batches: Factor | None) -> Array:
        return np.subtract(CYCLES, values, out=values)

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (self,), columns


@STEPS.register
class CtToLog(Step):
    """Ct values become 40 - Ct, which is log2 of the amount of template, plus a constant."""

    name = "ct_to_log"
    title = "conversion to 40 - Ct, which rises with the amount"
    source = "Livak KJ, Schmittgen TD (2001). Methods 25:402-408."

    def fit(self, training: Training) -> CyclesLeft:
        return CyclesLeft()
