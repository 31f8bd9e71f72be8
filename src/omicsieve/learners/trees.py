"""A decision tree, a random forest and gradient boosting.

They grow their own trees: on a short panel, scikit-learn spends nearly all its time setting up
each tree, and holds the interpreter's lock meanwhile.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat

from omicsieve.data.outcomes import Outcome
from omicsieve.learners.base import LEARNERS, Learner, ModelMatrix, Predictor
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.solvers.trees import grow, sum_leaves, to_bins, to_grid
from omicsieve.stats.calibration import softmax

Count = Annotated[int, Field(ge=1, le=10_000)]
Nodes = tuple[Ints, Ints, Floats, Ints, Floats]


@dataclass(frozen=True)
class Trees(Predictor, kind="trees"):
    """The score is `intercepts` plus one leaf of each tree.

    A sample goes on to the next node if its value in the node's column is at most the threshold,
    and else to the node's link. Where the column is -1, the link is a row of `leaves`.
    """

    intercepts: Floats
    roots: Ints
    columns: Ints
    thresholds: Floats
    links: Ints
    leaves: Floats

    def __post_init__(self) -> None:
        if not self._sound():
            raise ValueError("its trees are damaged")

    def _sound(self) -> bool:
        """Every path runs forward within its own tree, and ends in a leaf that exists."""
        if not (
            self.roots.ndim == self.columns.ndim == self.intercepts.ndim == 1
            and self.columns.shape == self.thresholds.shape == self.links.shape
            and self.leaves.shape[1:] == self.intercepts.shape
            and np.isfinite(self.leaves).all()
            and np.isfinite(self.thresholds).all()
        ):
            return False
        edges, is_leaf = np.append(self.roots, len(self.columns)), self.columns < 0
        if edges[0] != 0 or (edges[1:] <= edges[:-1]).any():
            return False
        least = np.where(is_leaf, 0, np.arange(edges[-1]) + 2)
        beyond = np.where(is_leaf, len(self.leaves), np.repeat(edges[1:], np.diff(edges)))
        return bool(((least <= self.links) & (self.links < beyond)).all())

    def scores(self, values: Floats) -> Floats:
        if self.columns.max() >= values.shape[1]:
            raise ValueError("a tree splits on a column that the panel lacks")
        nodes = self.roots, self.columns, self.thresholds, self.links, self.leaves
        return np.asarray(self.intercepts + sum_leaves(to_grid(values), *nodes))


class TreeLearner(Learner):
    min_leaf: Count = 3

    @property
    def holds_samples(self) -> bool:
        """A leaf of one sample is that sample's outcome, and a box around its values."""
        return self.min_leaf == 1

    def _average(
        self, panel: ModelMatrix, outcome: Outcome, counts: Ints, depth: int, tried: int
    ) -> Trees:
        targets, ones = np.ascontiguousarray(outcome.targets), np.ones(len(outcome))
        roots, columns, thresholds, links, leaves = grow(
            to_bins(panel.values),
            targets,
            ones,
            counts,
            depth,
            self.min_leaf,
            tried,
            0.0,
            panel.seed,
        )
        intercepts = np.zeros(targets.shape[1])
        return Trees(intercepts, roots, columns, thresholds, links, leaves / len(roots))


@LEARNERS.register
class DecisionTree(TreeLearner):
    """Splits by Gini impurity or squared error; survival, by that of martingale residuals.

    A leaf has at least `min_leaf` samples. With 1, the model counts as holding samples.
    """

    name = "decision_tree"
    title = "decision tree"
    source = "Breiman L et al. (1984). Classification and Regression Trees. Wadsworth."

    depth: Count = 3

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Trees:
        counts = np.ones((1, len(outcome)), np.int64)
        return self._average(panel, outcome, counts, self.depth, panel.values.shape[1])


@LEARNERS.register
class RandomForest(TreeLearner):
    """The mean of decision trees on bootstrap samples. Each split tries `tried` markers, by
    default the square root of their number."""

    name = "random_forest"
    title = "random forest"
    source = "Breiman L (2001). Mach Learn 45:5-32."

    trees: Count = 200
    depth: Count = 30
    tried: Count | None = None

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Trees:
        counts = bootstrap_counts(len(outcome), self.trees, panel.seed)
        tried = self.tried or math.isqrt(panel.values.shape[1])
        return self._average(panel, outcome, counts, self.depth, tried)


def bootstrap_counts(n: int, repeats: int, seed: int) -> Ints:
    draws = np.random.default_rng(seed).integers(n, size=(repeats, n))
    draws += n * np.arange(repeats)[:, None]
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(repeats, n)


@LEARNERS.register
class GradientBoosting(TreeLearner):
    """On the outcome's own loss: logistic, multinomial, squared or Cox's. `rate` shrinks each
    round, and `penalty` is a ridge on the leaves' values."""

    name = "gradient_boosting"
    title = "gradient boosting"
    source = "Friedman JH (2001). Ann Stat 29:1189-1232."

    rounds: Count = 100
    depth: Count = 2
    rate: float = Field(0.1, gt=0, le=1)
    penalty: NonNegativeFloat = 1.0

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Trees:
        bins, grid, start = to_bins(panel.values), to_grid(panel.values), outcome.baseline_scores
        counts, fitted = np.ones((1, len(outcome)), np.int64), np.tile(start, (len(outcome), 1))
        rate = self.rate * (1 - 1 / len(start) if len(start) > 1 else 1)
        settings = self.depth, self.min_leaf, len(bins), self.penalty, 0
        trees: list[Nodes] = []
        for _ in range(self.rounds):
            for k, (slope, curvature) in enumerate(_derivatives(outcome, fitted)):
                trees.append(grow(bins, slope.reshape(-1, 1), curvature, counts, *settings))
                fitted[:, k] += rate * sum_leaves(grid, *trees[-1])[:, 0]
        return _joined(start, trees, rate)


def _derivatives(outcome: Outcome, fitted: Floats) -> list[tuple[Floats, Floats]]:
    if fitted.shape[1] == 1:
        return [outcome.derivatives(fitted[:, 0])]
    pairs = zip(outcome.targets.T, softmax(fitted).T, strict=True)
    return [(member - chance, chance * (1 - chance)) for member, chance in pairs]


def _joined(start: Floats, trees: list[Nodes], rate: float) -> Trees:
    """From trees of one output each, which take the columns of the scores in turn."""
    _, columns, thresholds, links, values = map(np.concatenate, zip(*trees, strict=True))
    sizes, n_leaves = np.array([(len(tree[1]), len(tree[4])) for tree in trees]).T
    roots, first_leaves = sizes.cumsum() - sizes, n_leaves.cumsum() - n_leaves
    links += np.where(columns < 0, first_leaves.repeat(sizes), roots.repeat(sizes))
    outputs = (np.arange(len(trees)) % len(start)).repeat(n_leaves)
    leaves = np.where(outputs[:, None] == np.arange(len(start)), rate * values, 0.0)
    return Trees(start, roots, columns, thresholds, links, leaves)
