"""One candidate analysis, and how it becomes a fitted member of a model."""

from dataclasses import dataclass

import numpy as np

from omicsieve.assays.base import assay_of
from omicsieve.data.block import COVARIATES
from omicsieve.data.training import Training
from omicsieve.learners.base import Learner, ModelMatrix
from omicsieve.learners.linear import Ridge
from omicsieve.protocol.model import Branch, Member
from omicsieve.protocol.prepare import Preparation, Preprocessor
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.methods import Method
from omicsieve.selectors.base import Selector
from omicsieve.stats.columns import centre_and_scale, standardise
from omicsieve.steps.base import FittedStep, Prepared


@dataclass(frozen=True)
class Recipe:
    """Without a selector, the model has the covariates alone."""

    preparation: Preparation
    selector: Selector | None
    size: int
    learner: Learner

    @property
    def blocks(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.preparation)

    @property
    def methods(self) -> list[Method]:
        steps = [step for _, chain in self.preparation for step in chain]
        return [*steps, *([self.selector] if self.selector else []), self.learner]

    def spec(self) -> dict[str, object]:
        return {
            "steps": {name: [step.spec() for step in chain] for name, chain in self.preparation},
            "selector": self.selector.spec() if self.selector else None,
            "size": self.size,
            "learner": self.learner.spec(),
        }


@dataclass(frozen=True)
class Selection:
    """A selector's best columns in one training set, as a panel for learners."""

    columns: Ints
    panel: ModelMatrix
    centre: Floats
    scale: Floats
    clip: float

    @staticmethod
    def of(training: Training, columns: Ints, parts: list[Prepared], clip: float) -> Selection:
        cells = training.beside_covariates(columns)
        centre, scale = centre_and_scale(cells)
        n_covariates = cells.shape[1] - len(columns)
        blocks = np.full(cells.shape[1], -1)
        blocks[n_covariates:] = _owners(parts, columns) if len(parts) > 1 else 0
        panel = ModelMatrix(
            standardise(cells, centre, scale, clip), n_covariates, blocks, training.seed
        )
        return Selection(columns, panel, centre, scale, clip)

    def values_of(self, others: Training) -> Floats:
        cells = others.beside_covariates(self.columns)
        return standardise(cells, self.centre, self.scale, self.clip)

    def learner_or_intercept(self, learner: Learner) -> Learner:
        """With nothing selected the model is an intercept, which any ridge regression fits."""
        return learner if self.panel.values.shape[1] else Ridge()


def select(training: Training, selector: Selector | None, size: int) -> Ints:
    if selector is None or training.n_features == 0:
        return np.empty(0, np.int64)
    order = selector.rank(training, min(size, training.n_features)).order
    return order[~training.constant[order]]


def _starts(parts: list[Prepared]) -> Ints:
    return np.cumsum([0, *(len(part.features) for part in parts)])


def _owners(parts: list[Prepared], columns: Ints) -> Ints:
    """The part that each column of the parts, side by side, comes from."""
    return _starts(parts).searchsorted(columns, "right") - 1


def fit_member(recipe: Recipe, preprocessor: Preprocessor, clip: float) -> Member:
    parts = [preprocessor.prepare(name, chain) for name, chain in recipe.preparation]
    training, _ = preprocessor.training(parts)
    columns, starts = select(training, recipe.selector, recipe.size), _starts(parts)
    selection = Selection.of(training, columns, parts, clip)
    owners = _owners(parts, columns)
    covariates = [whole_branch(part, preprocessor) for part in preprocessor.covariates]
    markers = [
        _branch(part, columns[owners == number] - starts[number], preprocessor)
        for number, part in enumerate(parts)
        if number in owners
    ]
    return Member(
        recipe=recipe.spec(),
        predictor=selection.learner_or_intercept(recipe.learner).fit(
            selection.panel, training.outcome
        ),
        centre=selection.centre,
        scale=selection.scale,
        clip=clip,
        order=owners.argsort(kind="stable").argsort(),
        holds_samples=recipe.learner.holds_samples,
        covariates=tuple(covariates),
        branches=tuple(markers),
    )


def whole_branch(part: Prepared, preprocessor: Preprocessor) -> Branch:
    return _branch(part, None, preprocessor)


def _branch(part: Prepared, columns: Ints | None, preprocessor: Preprocessor) -> Branch:
    """The steps of a block, cut down to what these columns of their output depend on."""
    steps: tuple[FittedStep, ...] = ()
    needed, whole_sample = columns, False
    for step in reversed(part.steps):
        narrowed, needed = step.narrow(needed)
        steps, whole_sample = narrowed + steps, whole_sample or needed is None
    inputs = part.block.features if needed is None else part.block.features.take(needed)
    return Branch(
        block=part.block.name,
        assay=(preprocessor.assays.get(part.block.name) or assay_of(part.block)).name,
        outputs=part.features if columns is None else part.features.take(columns),
        whole_sample=whole_sample and part.block.name != COVARIATES,
        steps=steps,
        inputs=inputs,
    )
