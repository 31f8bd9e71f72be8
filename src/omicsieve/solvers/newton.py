"""Ridge-penalised linear classifiers on a few columns, by Newton's method."""

import numpy as np

from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import summing_kernel

LOGISTIC, SQUARED_HINGE = range(2)


@summing_kernel
def fit_prefixes(
    values: Floats, targets: Floats, loss: int, penalties: Floats, widths: Ints
) -> Floats:
    """Minimise `sum(loss) + sum(penalties * weights**2) / 2` on the first `width` columns.

    Returns coefficients by width, target and column, with the unpenalised intercept first.
    `widths` ascend, and each fit is warm-started. Targets are 0 or 1.
    """
    n, size = values.shape[0], widths[-1] + 1
    design, ridge = np.empty((size, n)), np.empty(size)
    ridge[0] = 1e-9
    for i in range(n):
        design[0, i] = 1.0
    for j in range(1, size):
        ridge[j] = penalties[j - 1]
        for i in range(n):
            design[j, i] = values[i, j - 1]
    fits = np.zeros((len(widths), targets.shape[1], size))
    hessian, step, scaled = np.empty((size, size)), np.empty(size), np.empty(n)
    slope, curvature, move, y = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for target in range(targets.shape[1]):
        weights, fitted = np.zeros(size), np.zeros(n)
        for i in range(n):
            y[i] = targets[i, target]
        objective = _loss(loss, y, fitted, slope, curvature)
        for position in range(len(widths)):
            used = widths[position] + 1
            for _ in range(100):
                for j in range(used):
                    step[j] = _dot(design[j], slope) - ridge[j] * weights[j]
                    for i in range(n):
                        scaled[i] = design[j, i] * curvature[i]
                    for k in range(j + 1):
                        hessian[j, k] = _dot(scaled, design[k])
                    hessian[j, j] += ridge[j]
                decrease = _cholesky_solve(hessian, step, used)
                move[:] = 0.0
                for j in range(used):
                    for i in range(n):
                        move[i] += step[j] * design[j, i]
                # Backtracking line search: halve the step while the objective is worse.
                length = 1.0
                for _ in range(30):
                    for i in range(n):
                        fitted[i] += length * move[i]
                    new_objective = _loss(loss, y, fitted, slope, curvature)
                    for j in range(used):
                        weights[j] += length * step[j]
                        new_objective += ridge[j] * weights[j] ** 2 / 2
                    if new_objective <= objective + 1e-10:
                        break
                    length = -abs(length) / 2
                objective = new_objective
                if decrease < 1e-7:
                    break
            for j in range(used):
                fits[position, target, j] = weights[j]
    return fits


@summing_kernel
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@summing_kernel
def _loss(loss: int, y: Floats, fitted: Floats, slope: Floats, curvature: Floats) -> float:
    """The summed loss. Writes the negative gradient to `slope` and the Hessian to `curvature`."""
    total = 0.0
    for i in range(len(y)):
        if loss == LOGISTIC:
            tail = np.exp(-abs(fitted[i]))
            probability = (1.0 if fitted[i] > 0 else tail) / (1 + tail)
            total += max(fitted[i], 0.0) + np.log1p(tail) - y[i] * fitted[i]
            slope[i], curvature[i] = y[i] - probability, probability * (1 - probability)
        else:
            target_value = 2 * y[i] - 1
            in_margin = target_value * fitted[i] < 1
            slope[i], curvature[i] = in_margin * (target_value - fitted[i]), in_margin
            total += slope[i] ** 2 / 2
    return total


@summing_kernel
def _cholesky_solve(matrix: Floats, vector: Floats, size: int) -> float:
    """Solve in place by Cholesky's method on the lower triangle. Returns v' M^-1 v."""
    quadratic = 0.0
    for j in range(size):
        for k in range(j + 1):
            rest = matrix[j, k]
            for m in range(k):
                rest -= matrix[j, m] * matrix[k, m]
            matrix[j, k] = np.sqrt(max(rest, 1e-12)) if k == j else rest / matrix[k, k]
        for k in range(j):
            vector[j] -= matrix[j, k] * vector[k]
        vector[j] /= matrix[j, j]
        quadratic += vector[j] ** 2
    for j in range(size - 1, -1, -1):
        vector[j] /= matrix[j, j]
        for k in range(j):
            vector[k] -= matrix[j, k] * vector[j]
    return quadratic
