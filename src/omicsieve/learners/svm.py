"""Support vector machines with a choice of kernel, for classes and for regression."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from omicsieve.data.outcomes import CLASSES, Outcome
from omicsieve.learners.base import LEARNERS, AnyPredictor, Learner, ModelMatrix, Predictor
from omicsieve.learners.linear import Linear
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.solvers.crammer_singer import solve_crammer_singer
from omicsieve.solvers.linear_svm import solve_linear_svm
from omicsieve.solvers.svm import solve_in_parts, solve_svm

KernelName = Literal["linear", "polynomial", "rbf"]
Degree = Annotated[int, Field(ge=1, le=10)]

_TOLERANCE = 1e-3
# The most similarities between samples that are held at once: 128 MB.
_CELLS = 4096**2


@dataclass(frozen=True)
class Kernel:
    """The mean of one kernel on each group of columns. `gamma` is divided by a group's width."""

    name: KernelName
    gamma: PositiveFloat
    degree: Degree
    groups: Ints

    def between(self, left: Floats, right: Floats) -> Floats:
        if self.name == "linear":
            return np.asarray((left * self.linear_weights()) @ right.T)
        members = [self.groups == group for group in set(self.groups.tolist())]
        parts = (self._of_group(left[:, columns], right[:, columns]) for columns in members)
        return np.asarray(sum(parts) / len(members)) if members[1:] else self._of_group(left, right)

    def sums(self, left: Floats, right: Floats, amounts: Floats) -> Floats:
        """`between(left, right) @ amounts`, a block of rows at a time."""
        blocks = np.array_split(left, len(left) * len(right) // _CELLS + 1)
        return np.concatenate([self.between(block, right) @ amounts for block in blocks])

    def linear_weights(self) -> Floats:
        """Every group gets the same total weight, and a single group the plain inner product."""
        _, group, widths = np.unique(self.groups, return_inverse=True, return_counts=True)
        return np.asarray(widths.mean() / widths[group])

    def _of_group(self, left: Floats, right: Floats) -> Floats:
        gamma = self.gamma / left.shape[1]
        if self.name == "polynomial":
            return np.asarray((gamma * left @ right.T + 1) ** self.degree)
        products = 2 * gamma * left @ right.T
        products -= gamma * np.einsum("ij,ij->i", left, left)[:, None]
        products -= gamma * np.einsum("ij,ij->i", right, right)
        return np.asarray(np.exp(products, out=products))


@dataclass(frozen=True)
class KernelMachine(Predictor, kind="kernel_machine"):
    kernel: Kernel
    intercepts: Floats
    duals: Floats  # a row per machine
    support: Floats  # training samples' standard scores

    def scores(self, values: Floats) -> Floats:
        return np.asarray(self.kernel.sums(values, self.support, self.duals.T) + self.intercepts)


@dataclass(frozen=True)
class _Similarities:
    kernel: Kernel
    values: Floats
    most_free = 1024

    def among(self, rows: Ints) -> Floats:
        return self.kernel.between(self.values[rows], self.values[rows])

    def times(self, rows: Ints, amounts: Floats) -> Floats:
        return self.kernel.sums(self.values, self.values[rows], amounts)


@dataclass(frozen=True)
class Pairwise(Predictor, kind="pairwise"):
    """`machines` scores the pairs of classes (0, 1), (0, 2) and so on, rising with the second.

    A class's score is its wins, plus a fraction that breaks ties by the sum of its margins.
    """

    machines: AnyPredictor

    def scores(self, values: Floats) -> Floats:
        margins = self.machines.scores(values)
        classes = math.isqrt(2 * margins.shape[1]) + 1
        first, second = np.triu_indices(classes, 1)
        wins, sums = np.zeros((2, len(values), classes))
        for side, sign in ((first, -1), (second, 1)):
            np.add.at(wins.T, side, (margins.T > 0) == (sign > 0))
            np.add.at(sums.T, side, sign * margins.T)
        return np.asarray(wins + sums / (3 * (np.abs(sums) + 1)))


@LEARNERS.register
class Svm(Learner):
    """With m markers, the kernels are x·y, (1 + `gamma` x·y / m) to the power `degree`, and
    exp(-`gamma` |x - y|² / m). All but the linear one store their support vectors.

    `per_block` sums one such kernel for each block, and one for the covariates, with equal
    weights. A continuous outcome is standardised, so `epsilon` is in standard deviations.
    """

    name = "svm"
    title = "support vector machine"
    source = "Cortes C, Vapnik V (1995). Mach Learn 20:273-297."
    outcomes = (*CLASSES, "continuous")

    kernel: KernelName = "rbf"
    c: PositiveFloat = 1.0
    gamma: PositiveFloat = 1.0
    degree: Degree = 2
    multiclass: Literal["one_vs_rest", "one_vs_one", "crammer_singer"] = "one_vs_rest"
    epsilon: NonNegativeFloat = 0.1
    per_block: bool = False

    @property
    def holds_samples(self) -> bool:
        return self.kernel != "linear"

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Predictor:
        values = panel.values
        groups = panel.blocks if self.per_block else np.zeros_like(panel.blocks)
        kernel = Kernel(self.kernel, self.gamma, self.degree, groups)
        several = len(outcome.levels) > 2
        if outcome.squared_loss:
            intercepts, duals = self._regression(kernel, values, outcome.targets[:, 0])
        elif several and self.multiclass == "crammer_singer":
            # A constant added to the kernel stands for the intercepts.
            gram, classes = kernel.between(values, values) + 1, len(outcome.levels)
            duals = solve_crammer_singer(gram, outcome.y, classes, self.c, _TOLERANCE)
            intercepts = duals.sum(axis=1)
        elif several and self.multiclass == "one_vs_one":
            first, second = np.triu_indices(len(outcome.levels), 1)
            members = outcome.targets.T
            intercepts, duals = self._separate(kernel, values, members[second] - members[first])
            return Pairwise(_machine(kernel, intercepts, duals, values))
        else:
            intercepts, duals = self._separate(kernel, values, 2 * outcome.targets.T - 1)
        return _machine(kernel, intercepts, duals, values)

    def _separate(self, kernel: Kernel, values: Floats, signs: Floats) -> tuple[Floats, Floats]:
        """A machine for each row of `signs`, in which 0 leaves a sample out."""
        intercepts, duals = np.zeros(len(signs)), np.zeros(signs.shape)
        for machine, sides in enumerate(signs):
            if len(rows := np.flatnonzero(sides)):
                solved = np.zeros(len(rows))
                intercepts[machine] = self._solve(kernel, values[rows], sides[rows], solved)
                duals[machine, rows] = solved
        return intercepts, duals

    def _solve(self, kernel: Kernel, values: Floats, signs: Floats, duals: Floats) -> float:
        if kernel.name == "linear":
            weighted = values * np.sqrt(kernel.linear_weights())
            return solve_linear_svm(weighted, signs, self.c, duals, _TOLERANCE)
        if len(values) ** 2 <= _CELLS:
            return solve_svm(kernel.between(values, values), signs, self.c, duals, _TOLERANCE)
        gram = _Similarities(kernel, values)
        return solve_in_parts(gram, signs, self.c, duals, signs.copy(), _TOLERANCE)

    def _regression(self, kernel: Kernel, values: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Each sample enters twice: for the lower edge of its tube, and for the upper."""
        centre, spread = y.mean(), y.std() or 1.0
        signs, duals = np.repeat([1.0, -1.0], len(y)), np.zeros(2 * len(y))
        edges = np.tile((y - centre) / spread, 2) - self.epsilon * signs
        gram = _Similarities(kernel, np.tile(values, (2, 1)))
        intercept = solve_in_parts(gram, signs, self.c, duals, edges, _TOLERANCE)
        return np.array([centre + spread * intercept]), spread * duals.reshape(1, 2, -1).sum(axis=1)


def _machine(kernel: Kernel, intercepts: Floats, duals: Floats, values: Floats) -> Predictor:
    used = duals.any(axis=0)
    if kernel.name == "linear" or not used.any():
        return Linear(intercepts, duals @ values * kernel.linear_weights())
    return KernelMachine(kernel, intercepts, duals[:, used], values[used])
