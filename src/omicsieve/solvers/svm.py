"""The soft-margin SVM with hinge loss and a free intercept, solved in the dual.

Sequential minimal optimisation with the second-order choice of pair (Fan, Chen and Lin 2005)
finds which duals lie strictly inside their bounds. It converges slowly from there, so Newton
steps on those duals finish the work. Many samples are solved a working set at a time (Osuna, Freund
and Girosi 1997), which needs no matrix of samples by samples.
"""

from typing import Protocol

import numpy as np

from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import summing_kernel

_STEPS_BETWEEN_NEWTON = 8
_VIOLATORS = 64  # on each side, in a working set


class ImplicitGram(Protocol):
    """A Gram matrix that is never held whole."""

    @property
    def most_free(self) -> int:
        """How many samples on their margin a working set may keep."""

    def among(self, rows: Ints) -> Floats:
        """`gram[rows][:, rows]`"""

    def times(self, rows: Ints, amounts: Floats) -> Floats:
        """`gram[:, rows] @ amounts`"""


def dual_bounds(signs: Floats, cost: float) -> tuple[Floats, Floats]:
    return np.minimum(cost * signs, 0), np.maximum(cost * signs, 0)


def solve_svm(gram: Floats, signs: Floats, cost: float, duals: Floats, tolerance: float) -> float:
    """Improve `duals` (sign times alpha; zeros, or an earlier solution) in place.

    The decision value is `gram @ duals + intercept`. Returns the intercept.
    """
    return _improve(gram, signs, cost, duals, signs - gram @ duals, tolerance)


def solve_in_parts(
    gram: ImplicitGram,
    signs: Floats,
    cost: float,
    duals: Floats,
    gradient: Floats,
    tolerance: float,
) -> float:
    """As `solve_svm`. `gradient` is each sample's target less `gram @ duals`, and is used up."""
    low, high = dual_bounds(signs, cost)
    for _ in range(100 * len(signs)):
        rising = np.where(duals < high, gradient, -np.inf)
        falling = np.where(duals > low, gradient, np.inf)
        top, bottom = rising.max(), falling.min()
        if top - bottom < tolerance:
            break
        # The working set: the samples on their margin, and those that violate theirs the most.
        chosen = (low < duals) & (duals < high)
        if (free := int(chosen.sum())) > gram.most_free:
            chosen[:], free = False, gram.most_free
        rising[chosen], falling[chosen] = -np.inf, np.inf
        count = min(_VIOLATORS + free // 4, len(signs) - 1)
        chosen[np.argpartition(-rising, count)[:count]] = True
        chosen[np.argpartition(falling, count)[:count]] = True
        rows = np.flatnonzero(chosen)
        solved, roughly = duals[rows], max(tolerance / 2, (top - bottom) / 10)
        _improve(gram.among(rows), signs[rows], cost, solved, gradient[rows], roughly)
        if not len(moved := np.flatnonzero(change := solved - duals[rows])):
            break  # Rounding errors are above the tolerance.
        gradient -= gram.times(rows[moved], change[moved])
        duals[rows] = solved
    return float(np.mean([edge for edge in (top, bottom) if np.isfinite(edge)]))


@summing_kernel
def _improve(
    gram: Floats, signs: Floats, cost: float, duals: Floats, gradient: Floats, tolerance: float
) -> float:
    n = len(signs)
    low, high, diagonal = np.empty(n), np.empty(n), np.empty(n)
    gains, free = np.empty(n), np.empty(n, np.int64)
    for i in range(n):
        low[i], high[i] = min(0.0, cost * signs[i]), max(0.0, cost * signs[i])
        diagonal[i] = gram[i, i]
    top = bottom = 0.0
    last_newton = 0
    for iteration in range(max(10_000 * n, 1_000_000)):
        up, down, top, bottom, best, count = -1, -1, -np.inf, np.inf, 0.0, 0
        for i in range(n):
            rising = gradient[i] if duals[i] < high[i] else -np.inf
            bottom = min(bottom, gradient[i] if duals[i] > low[i] else np.inf)
            if rising > top:
                up, top = i, rising
        if up < 0:
            return float(signs[0])
        if top - bottom < tolerance:
            break
        for i in range(n):
            curvature = max(diagonal[up] + diagonal[i] - 2 * gram[up, i], 1e-12)
            gains[i] = max(top - gradient[i], 0.0) ** 2 / curvature * (duals[i] > low[i])
        for i in range(n):
            if gains[i] > best:
                down, best = i, gains[i]
        if down < 0:
            break
        curvature = max(diagonal[up] + diagonal[down] - 2 * gram[up, down], 1e-12)
        room_up, room_down = high[up] - duals[up], duals[down] - low[down]
        step = min((top - gradient[down]) / curvature, room_up, room_down)
        duals[up] = high[up] if step == room_up else duals[up] + step
        duals[down] = low[down] if step == room_down else duals[down] - step
        for i in range(n):
            gradient[i] -= step * (gram[up, i] - gram[down, i])
        if iteration % _STEPS_BETWEEN_NEWTON == _STEPS_BETWEEN_NEWTON - 1:
            for i in range(n):
                free[count] = i
                count += (low[i] < duals[i]) & (duals[i] < high[i])
            # Factorise only once the SMO steps since the last time have cost about as much.
            if count > 2 and 60 * n * (iteration - last_newton) > count**3:
                _newton_step(gram, free[:count], low, high, duals, gradient)
                last_newton = iteration
    return (top + bottom) / 2 if np.isfinite(bottom) else top


@summing_kernel
def _newton_step(
    gram: Floats, free: Ints, low: Floats, high: Floats, duals: Floats, gradient: Floats
) -> None:
    """Move the free duals towards their joint optimum, as far as the first bound.

    The last one moves by minus the sum of the others, so that the duals still sum to zero.
    """
    count, last = len(free) - 1, free[-1]
    factor, move = np.empty((count, count)), np.empty(count + 1)
    for a in range(count):
        i = free[a]
        for b in range(a + 1):
            entry = gram[i, free[b]] - gram[i, last] - gram[last, free[b]] + gram[last, last]
            for k in range(b):
                entry -= factor[a, k] * factor[b, k]
            # Where the Hessian is singular, this tiny pivot makes the step run to a bound.
            floor = 1e-10 * (gram[i, i] + gram[last, last]) + 1e-30
            factor[a, b] = entry * factor[b, b] if b < a else 1 / np.sqrt(max(entry, floor))
        rest = gradient[i] - gradient[last]
        for k in range(a):
            rest -= factor[a, k] * move[k]
        move[a] = rest * factor[a, a]
    move[count] = 0.0
    for a in range(count - 1, -1, -1):
        solved = move[a] * factor[a, a]
        for k in range(a):
            move[k] -= factor[a, k] * solved
        move[a] = solved
        move[count] -= solved
    change = np.zeros(len(gradient))
    for a in range(count + 1):
        row, amount = gram[free[a]], move[a]
        for i in range(len(gradient)):
            change[i] += amount * row[i]
    slope = curvature = 0.0
    for a in range(count + 1):
        slope += move[a] * (gradient[free[a]] - gradient[last])
        curvature += move[a] * change[free[a]]
    length, blocking = slope / curvature if curvature > 0 else np.inf, -1
    for a in range(count + 1):
        bound = high[free[a]] if move[a] > 0 else low[free[a]]
        if move[a] != 0 and (bound - duals[free[a]]) / move[a] < length:
            length, blocking = (bound - duals[free[a]]) / move[a], a
    if not (slope > 0 and np.isfinite(length)):
        return
    for a in range(count + 1):
        i = free[a]
        bound = high[i] if move[a] > 0 else low[i]
        duals[i] = (
            bound if a == blocking else min(max(duals[i] + length * move[a], low[i]), high[i])
        )
    for i in range(len(gradient)):
        gradient[i] -= length * change[i]
