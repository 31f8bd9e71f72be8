"""The contract of a step."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from omicsieve.data.block import Block, Storage
from omicsieve.data.factor import Factor
from omicsieve.data.features import Features
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Ints
from omicsieve.runtime.methods import Method, Registry
from omicsieve.runtime.stored import Stored
from omicsieve.stats.columns import row_blocks

# A step that yields only the wanted columns (none if it has nothing to do), and the columns of
# its input that it then takes. None stands for all columns.
Narrowed = tuple[tuple["FittedStep", ...], Ints | None]


class FittedStep(Stored, ABC):
    """What a step learnt: a frozen dataclass of plain data, which holds no sample's values."""

    fills_gaps: ClassVar[bool] = False

    @abstractmethod
    def apply(self, values: Array, batches: Factor | None) -> Array:
        """Transform each row on its own. May overwrite `values`."""

    def changes(self, values: Array) -> bool:
        """Whether it would change the training values. If not, the search need not copy them."""
        return True

    def features(self, inputs: Features) -> Features:
        return inputs

    def describe(self) -> str:
        """What it learnt, to follow the step's title in a report."""
        return ""

    def for_ratios(self) -> tuple[FittedStep, ...]:
        """What stands for this step once a panel's own level has been taken out of each sample."""
        return (self,)

    def narrow(self, columns: Ints | None) -> Narrowed:
        """Cut the step down to `columns` of its output. By default it needs its whole input."""
        return ((self,) if columns is None else (self, Pick(columns))), None


class Step(Method, ABC):
    # Whether a marker's value depends on the sample's other features.
    needs_whole_sample: ClassVar[bool] = False
    # It needs them only for the sample's overall level, which a panel of ratios cancels itself.
    removes_level: ClassVar[bool] = False
    uses_batches: ClassVar[bool] = False
    # A step that reads `training.outcome` must say so: it is then refitted in every inner fold.
    uses_outcome: ClassVar[bool] = False
    takes: ClassVar[tuple[Storage, ...]] = (Storage.NUMBERS,)

    @abstractmethod
    def fit(self, training: Training) -> FittedStep: ...


STEPS: Registry[Step] = Registry("step", "omicsieve.steps")

Chain = tuple[Step, ...]


@dataclass(frozen=True)
class Prepared:
    """A block after some steps, on the cohort's `rows` that have it."""

    block: Block
    rows: Ints
    values: Array
    features: Features
    steps: tuple[FittedStep, ...] = ()


def _load(data: object) -> FittedStep:
    if not Stored.is_known(data):
        STEPS.classes()
    return FittedStep.load(data)  # type: ignore[no-any-return]


AnyFittedStep = Annotated[FittedStep, PlainValidator(_load), PlainSerializer(Stored.dump)]


@dataclass(frozen=True)
class Unchanged(FittedStep, kind="unchanged"):
    def apply(self, values: Array, batches: Factor | None) -> Array:
        return values

    def changes(self, values: Array) -> bool:
        return False

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (), columns


@dataclass(frozen=True)
class Pick(FittedStep, kind="pick"):
    """Keeps some columns."""

    columns: Ints

    def apply(self, values: Array, batches: Factor | None) -> Array:
        if ((self.columns < 0) | (self.columns >= values.shape[1])).any():
            raise ValueError("a step picks a column that its input lacks")
        if 4 * len(self.columns) < values.shape[1] or (np.diff(self.columns) <= 0).any():
            return values.take(self.columns, axis=1)
        # The columns move to the front in place: a second copy might not fit in memory.
        shape, done = (len(values), len(self.columns)), 0
        picked = values.reshape(-1)[: shape[0] * shape[1]].reshape(shape)
        for block in row_blocks(values):
            picked[done : done + len(block)] = block.take(self.columns, axis=1, mode="clip")
            done += len(block)
        return picked

    def features(self, inputs: Features) -> Features:
        return inputs.take(self.columns)

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (), self.columns if columns is None else self.columns[columns]


def keep(wanted: Array) -> FittedStep:
    """The fitted step of a filter, from its mask of columns."""
    return Unchanged() if wanted.all() else Pick(np.flatnonzero(wanted))


def check_width(values: Array, *per_column: Array) -> None:
    """A stored step must have an entry for each column, since kernels check no bounds."""
    if any(entries.shape != values.shape[1:] for entries in per_column):
        raise ValueError("a step's width differs from its input's")
