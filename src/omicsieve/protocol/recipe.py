"""One candidate analysis, and how it becomes a fitted member of a model."""

from dataclasses import dataclass

import numpy as np

from omicsieve.data.training import Training
from omicsieve.learners.base import Learner, ModelMatrix, Predictor
from omicsieve.learners.linear import Linear, Ridge
from omicsieve.protocol.model import Member
from omicsieve.protocol.pool import FeaturePool, Panel, PanelValues, whole_branch
from omicsieve.protocol.prepare import Preparation
from omicsieve.protocol.spec import Rule
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.methods import Method
from omicsieve.selectors.base import Selector
from omicsieve.stats.columns import centre_and_scale, standardise

_BATCH_PENALTY = 0.5
_PRUNING_ROUNDS = 4


@dataclass(frozen=True)
class Recipe:
    """Without a selector, the model has the covariates alone."""

    preparation: Preparation
    selector: Selector | None
    size: int
    learner: Learner
    ratios: tuple[str, ...] = ()  # the blocks whose level cancels within the panel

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
            "ratios": list(self.ratios),
        }


@dataclass(frozen=True)
class Selection:
    """Covariates and a panel's columns in one training set, as learners take them."""

    training: Training
    panel: ModelMatrix
    centre: Floats
    scale: Floats
    clip: float
    batch_effects: Floats  # in standard scores

    @staticmethod
    def of(training: Training, values: PanelValues, owners: Ints, clip: float) -> Selection:
        """`owners` number the block of each column that is no covariate."""
        cells = values.cells
        centre, scale = centre_and_scale(cells)
        n_covariates = cells.shape[1] - len(owners)
        blocks = np.append(np.full(n_covariates, -1), owners)
        matrix = standardise(cells, centre, scale, clip)
        panel = ModelMatrix(matrix, n_covariates, blocks, training.seed)
        effects = training.batch_effects(cells, values.batch_offsets) / scale
        return Selection(training, panel, centre, scale, clip, effects)

    def standardised(self, cells: Floats) -> Floats:
        return standardise(cells, self.centre, self.scale, self.clip)

    def learner_or_intercept(self, learner: Learner) -> Learner:
        """With nothing selected the model is an intercept, which any ridge regression fits."""
        return learner if self.panel.values.shape[1] else Ridge()

    def fit(self, learner: Learner) -> Predictor:
        """Linear weights are then shrunk where they would pass batch effects on to the score."""
        predictor = self.learner_or_intercept(learner).fit(self.panel, self.training.outcome)
        if not (len(self.batch_effects) and isinstance(predictor, Linear)):
            return predictor
        penalty = _BATCH_PENALTY * self.batch_effects.T @ self.batch_effects
        weights = np.linalg.solve(np.eye(len(penalty)) + penalty, predictor.weights.T).T
        return Linear(predictor.intercepts, weights)


def fit_member(recipe: Recipe, pool: FeaturePool, rule: Rule) -> Member:
    """Fit the recipe on all rows. Markers that turn out to weigh next to nothing leave."""
    ranking = pool.ranking(pool.training, recipe.selector, recipe.size)
    for _ in range(_PRUNING_ROUNDS):
        panel = pool.panel(pool.training, ranking, recipe.size)
        member = _fitted(recipe, pool, panel, rule.clip)
        ranking = panel.columns[: len(panel.columns) - panel.n_references]
        if not rule.least_weight or (weights := member.marker_weights) is None:
            break
        sizes = np.abs(weights[:, : len(ranking)]).max(axis=0, initial=0)
        if (kept := sizes >= rule.least_weight * sizes.max(initial=0)).all():
            break
        ranking = ranking[kept]
    return member


def _fitted(recipe: Recipe, pool: FeaturePool, panel: Panel, clip: float) -> Member:
    values, owners = pool.values(panel.columns), pool.owners(panel.columns)
    selection, offsets = Selection.of(pool.training, values, owners, clip), values.batch_offsets
    preprocessor = pool.preprocessor
    return Member(
        recipe=recipe.spec(),
        predictor=selection.fit(recipe.learner),
        centre=selection.centre,
        scale=selection.scale,
        clip=clip,
        order=owners.argsort(kind="stable").argsort(),
        holds_samples=recipe.learner.holds_samples,
        covariates=tuple(whole_branch(part, preprocessor) for part in preprocessor.covariates),
        branches=pool.branches(panel.columns),
        n_references=panel.n_references,
        batch_reach=None if offsets is None else np.abs(offsets).max(axis=0) / selection.scale,
    )
