"""A fitted recipe. The same object is cross-validated, saved and applied."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from omicsieve.data.block import Block
from omicsieve.data.censoring import NOT_DETECTED, TOO_HIGH, are
from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features, objects
from omicsieve.data.outcomes import Calibration, Predictions
from omicsieve.learners.base import AnyPredictor
from omicsieve.learners.linear import Linear
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.runtime.stored import Stored
from omicsieve.steps.base import AnyFittedStep
from omicsieve.steps.censored import FilledEnds
from omicsieve.steps.level import PanelLevel


@dataclass(frozen=True)
class Branch:
    """From the `inputs` of one block, through fitted steps, to columns of the panel."""

    block: str
    assay: str
    outputs: Features
    whole_sample: bool  # whether an output depends on inputs other than its own
    steps: tuple[AnyFittedStep, ...]
    inputs: Features
    converts_to_log: bool = False  # its first step is for a lab that gives raw values

    @property
    def required(self) -> Bools:
        """The inputs that a new table must have. Of the others, most will do."""
        if not self.whole_sample:
            return np.ones(len(self.inputs), np.bool_)
        return self.outputs.positions(self.inputs.ids) >= 0

    @property
    def level(self) -> PanelLevel | None:
        """The step that makes its outputs ratios, if they are."""
        return next((step for step in self.steps if isinstance(step, PanelLevel)), None)

    def transform(self, block: Block, cohort: Cohort) -> tuple[Ints, Array]:
        """The samples that have the block, and their outputs."""
        rows = np.flatnonzero(block.measured)
        if len(rows) == 0:
            return rows, np.empty((0, len(self.outputs)))
        same = self.inputs is block.features
        columns = np.arange(len(self.inputs)) if same else block.features.positions(self.inputs.ids)
        values = block.take(rows).conform(self.inputs, columns)
        batches = None if cohort.batches is None else cohort.batches.take(rows)
        for step in self.steps:
            values = np.ascontiguousarray(step.apply(np.ascontiguousarray(values), batches))
        return rows, values

    def unfilled_ends(self, cohort: Cohort) -> Floats | None:
        """If new samples have censored cells and the training samples had none: -1 for each output
        that was not detected, 1 for each that was too high, and else 0."""
        block = cohort.block(self.block)
        is_filled = any(isinstance(step, FilledEnds) for step in self.steps)
        if is_filled or "censored" not in block.features.details:
            return None
        values = block.conform(self.outputs, block.features.positions(self.outputs.ids))
        return are(values, TOO_HIGH).astype(np.float64) - are(values, NOT_DETECTED)

    def values(self, cohort: Cohort) -> Floats:
        """NaN for a sample that lacks the block."""
        rows, values = self.transform(cohort.block(self.block), cohort)
        panel = np.full((len(cohort), len(self.outputs)), np.nan)
        panel[rows] = values
        return panel


@dataclass(frozen=True)
class Member:
    """A predictor on standard scores of the covariates and then the markers."""

    recipe: dict[str, Any]
    predictor: AnyPredictor
    centre: Floats
    scale: Floats
    clip: float
    order: Ints  # for each marker in order of rank, its place among the branches' outputs
    holds_samples: bool
    covariates: tuple[Branch, ...]
    branches: tuple[Branch, ...]
    n_references: int = 0  # the last of the markers, which serve to show the sample's level
    batch_reach: Floats | None = None  # how far training batches widen each column's `clip`

    def __post_init__(self) -> None:
        count = sum(len(branch.outputs) for branch in self.branches)
        if not self.centre.shape == self.scale.shape == (self.n_covariates + count,):
            raise ValueError("the centres and scales do not match the markers")
        if sorted(self.order.tolist()) != list(range(count)):
            raise ValueError("the order does not match the markers")

    @property
    def n_covariates(self) -> int:
        return sum(len(branch.outputs) for branch in self.covariates)

    @property
    def markers(self) -> Features:
        """In order of rank, with the detail `block`."""
        tables = [
            branch.outputs.with_detail("block", objects([branch.block] * len(branch.outputs)))
            for branch in self.branches
        ]
        return Features.join(tables or [Features.numbered(0)]).take(self.order)

    def panel(self, cohort: Cohort) -> Floats:
        """Covariates and markers after their steps."""
        parts = [branch.values(cohort) for branch in (*self.covariates, *self.branches)]
        places = np.concatenate((np.arange(self.n_covariates), self.n_covariates + self.order))
        cells = np.hstack([np.empty((len(cohort), 0)), *parts]).take(places, axis=1)
        for branch, own in zip(self.branches, self.places, strict=True):
            if (ends := branch.unfilled_ends(cohort)) is not None:
                at = self.n_covariates + own
                extremes = self.centre[at] + ends * self.clip * self.scale[at]
                cells[:, at] = np.where(ends == 0, cells[:, at], extremes)
        return cells

    def scores(self, cohort: Cohort) -> Floats:
        cells = self.panel(cohort)
        cells = np.where(np.isnan(cells), self.centre, cells)
        return self.predictor.scores(
            np.clip((cells - self.centre) / self.scale, -self.limits, self.limits)
        )

    @property
    def places(self) -> list[Ints]:
        """For each branch, the ranks of its outputs."""
        ends = np.cumsum([len(branch.outputs) for branch in self.branches], dtype=np.int64)
        return np.split(self.order.argsort(), ends)[:-1]

    @property
    def limits(self) -> Floats:
        """Within which each column's standard score is held."""
        return np.asarray(self.clip + (0 if self.batch_reach is None else self.batch_reach))

    @property
    def marker_weights(self) -> Floats | None:
        """A linear score's change for one standard deviation of each marker alone, its part in
        the panel's level included: targets by markers."""
        if not isinstance(self.predictor, Linear):
            return None
        scale = self.scale[self.n_covariates :]
        per_unit = self.predictor.weights[:, self.n_covariates :] / scale
        for branch, own in zip(self.branches, self.places, strict=True):
            if branch.level is not None:
                per_unit[:, own] -= per_unit[:, own].sum(axis=1)[:, None] * branch.level.weights
        return np.asarray(per_unit * scale)

    def serves(self, cohort: Cohort) -> Bools:
        """The samples that have a block with markers of this member."""
        measured = [cohort.block(branch.block).measured for branch in self.branches]
        return np.any(measured, axis=0) if measured else np.ones(len(cohort), np.bool_)


@dataclass(frozen=True)
class Blend:
    """A weighted mean of the members' standardised scores, over those that serve a sample."""

    rule: str
    weights: Floats
    centres: Floats
    spreads: Floats

    def combine(self, scores: Floats) -> Floats:
        """`scores` are members by samples by columns, and NaN where a member does not serve."""
        standard = (scores - self.centres[:, None]) / self.spreads[:, None, None]
        weights = self.weights[:, None, None] * ~np.isnan(standard)
        return np.asarray(
            np.nansum(weights * standard, axis=0) / np.maximum(weights.sum(axis=0), 1e-300)
        )


def blended_scores(members: tuple[Member, ...], blend: Blend | None, cohort: Cohort) -> Floats:
    """A model's scores before calibration."""
    if blend is None:
        return members[0].scores(cohort)
    scores = [np.where(m.serves(cohort)[:, None], m.scores(cohort), np.nan) for m in members]
    return blend.combine(np.array(scores))


@dataclass(frozen=True)
class Model:
    link: Annotated[Calibration, PlainValidator(Calibration.load), PlainSerializer(Stored.dump)]
    blend: Blend | None
    members: tuple[Member, ...]

    def predict(self, cohort: Cohort) -> Predictions:
        """For a cohort with the model's block names. `matching` checks any other first."""
        return self.link.apply(blended_scores(self.members, self.blend, cohort))

    @property
    def branches(self) -> list[Branch]:
        """Those that yield markers."""
        return [branch for member in self.members for branch in member.branches]

    @property
    def markers(self) -> Features:
        return Features.join([member.markers for member in self.members])

    @property
    def is_linear(self) -> bool:
        return all(isinstance(member.predictor, Linear) for member in self.members)

    @property
    def holds_samples(self) -> bool:
        return any(member.holds_samples for member in self.members)
