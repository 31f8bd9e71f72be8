"""The SVM of `svm.py` with a linear kernel, by the method that suits the table's shape.

Few samples are solved through their Gram matrix. Many are not: Newton steps on the weights come
near the optimum, and then the dual solver finishes a few hundred samples at a time.
"""

from dataclasses import dataclass

import numpy as np

from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.solvers.svm import dual_bounds, solve_in_parts, solve_svm

_FEW_SAMPLES = 400
_NEWTON_STEPS, _NEAR_ENOUGH = 200, 0.01


def is_tall(n_samples: int, width: int) -> bool:
    """Whether to do without the Gram matrix."""
    return n_samples > max(_FEW_SAMPLES, 2 * width)


def solve_linear_svm(
    values: Floats,
    signs: Floats,
    cost: float,
    duals: Floats,
    tolerance: float,
    gram: Floats | None = None,
) -> float:
    """As `solve_svm`, with samples in the rows of `values`. The weights are `duals @ values`.

    `gram` saves computing it, where the table is not tall.
    """
    if not is_tall(*values.shape):
        return solve_svm(values @ values.T if gram is None else gram, signs, cost, duals, tolerance)
    low, high = dual_bounds(signs, cost)
    gradient = signs - values @ (duals @ values)
    if gradient[duals < high].max(initial=-1) - gradient[duals > low].min(initial=1) > 1:
        duals[:] = _near_optimum(values, signs, cost)
        gradient = signs - values @ (duals @ values)
    return solve_in_parts(_InnerProducts(values), signs, cost, duals, gradient, tolerance)


@dataclass(frozen=True)
class _InnerProducts:
    values: Floats

    @property
    def most_free(self) -> int:
        # Barring ties, no more samples than the width plus one lie on their margin.
        return 2 * len(self.values.T) + 128

    def among(self, rows: Ints) -> Floats:
        part = self.values[rows]
        return np.asarray(part @ part.T)

    def times(self, rows: Ints, amounts: Floats) -> Floats:
        return np.asarray(self.values @ (amounts @ self.values[rows]))


def _near_optimum(values: Floats, signs: Floats, cost: float) -> Floats:
    """Feasible duals, by an augmented Lagrangian method (Rockafellar 1976) in the primal.

    The hinge is rounded off about the current duals, ever less as `stiffness` grows, and only the
    samples in the rounded part enter the Hessian.
    """
    (n, width), (low, high) = values.shape, dual_bounds(signs, cost)
    duals, weights, residuals, stiffness = np.zeros(n), np.zeros(width), signs.copy(), cost / 10
    for _ in range(_NEWTON_STEPS):
        unbounded = duals + stiffness * residuals
        bounded = unbounded.clip(low, high)
        descent = np.append(bounded @ values - weights, bounded.sum())
        near = values[bounded == unbounded]
        near = np.column_stack((near, np.ones(len(near))))
        hessian = stiffness * (near.T @ near)
        hessian.flat[:: width + 2] += np.append(np.ones(width), stiffness / 1000)
        step = np.linalg.solve(hessian, descent)
        turn, move, slope = step[:-1], values @ step[:-1] + step[-1], step @ descent
        for length in 0.7 ** np.arange(60):
            bounded = (unbounded - length * stiffness * move).clip(low, high)
            if bounded @ move - turn @ (weights + length * turn) >= -slope / 2:
                break
        weights += length * turn
        residuals -= length * move
        change = bounded - duals
        if stiffness * slope <= change @ change:
            duals = bounded
            if np.abs(change).max() < _NEAR_ENOUGH * stiffness:
                break
            stiffness *= 2
    return _summing_to_zero(duals, low, high, residuals)


def _summing_to_zero(duals: Floats, low: Floats, high: Floats, residuals: Floats) -> Floats:
    """The samples nearest their margin take up the excess."""
    excess, order = duals.sum(), np.abs(residuals).argsort()
    room = (duals - low if excess > 0 else high - duals)[order]
    taken = (abs(excess) - (room.cumsum() - room)).clip(0, room)
    duals[order] -= np.copysign(taken, excess)
    return np.asarray(duals.clip(low, high))
