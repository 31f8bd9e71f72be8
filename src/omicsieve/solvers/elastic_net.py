"""The elastic-net path, by coordinate descent (Friedman, Hastie and Tibshirani 2010)."""

from collections.abc import Callable

import numpy as np

from omicsieve.runtime.arrays import Floats
from omicsieve.runtime.kernels import summing_kernel

# Maps fitted values to each sample's negative gradient and Hessian of the loss.
Derivatives = Callable[[Floats], tuple[Floats, Floats]]


def squared_loss_path(
    features: Floats, targets: Floats, penalties: Floats, l1_ratio: float, enough: int
) -> Floats:
    """Coefficients by penalty, feature and target, until `enough` features have entered the model.

    `features` and `targets` have one centred variable per row. A feature enters for all targets
    at once (the group lasso).
    """
    start = np.zeros((len(features), len(targets)))
    weights = np.ones(features.shape[1])
    return _coordinate_descent(
        features, targets.copy(), weights, start, penalties, l1_ratio, enough, 1e-5
    )


def likelihood_path(
    features: Floats,
    derivatives: Derivatives,
    penalties: Floats,
    l1_ratio: float,
    enough: int,
    tolerance: float = 1e-6,
) -> tuple[Floats, Floats]:
    """Like `squared_loss_path` for one target and any smooth loss. Also returns the intercepts."""
    coefficients, intercept = np.zeros((len(features), 1)), 0.0
    path, intercepts = [], []
    for penalty in penalties:
        for _ in range(200):
            before = coefficients[:, 0] @ features + intercept
            slope, weights = derivatives(before)
            weights = np.maximum(weights, 1e-5)
            # Centring on the weighted means takes the intercept out of the descent.
            means, shift = features @ weights / weights.sum(), slope.sum() / weights.sum()
            level = intercept + shift + means @ coefficients[:, 0]
            centred, residuals = features - means[:, None], (slope - weights * shift)[None]
            stage = np.array([penalty])
            _coordinate_descent(
                centred, residuals, weights, coefficients, stage, l1_ratio, enough, tolerance
            )
            intercept = float(level - means @ coefficients[:, 0])
            moved = coefficients[:, 0] @ features + intercept - before
            if weights @ moved**2 / len(moved) < tolerance:
                break
        path.append(coefficients.copy())
        intercepts.append(intercept)
        if np.count_nonzero(coefficients) >= enough:
            break
    return np.array(path), np.array(intercepts)


@summing_kernel
def _coordinate_descent(
    features: Floats,
    residuals: Floats,
    weights: Floats,
    coefficients: Floats,
    penalties: Floats,
    l1_ratio: float,
    enough: int,
    tolerance: float,
) -> Floats:
    """Weighted least squares at each penalty in turn. `residuals` are already weighted."""
    width, n = features.shape
    targets = len(residuals)
    path, gradient = np.empty((len(penalties), width, targets)), np.empty(targets)
    variance, active, used = np.zeros(width), np.zeros(width, np.bool_), 0
    for j in range(width):
        for i in range(n):
            variance[j] += weights[i] * features[j, i] ** 2 / n
    for stage in range(len(penalties)):
        lasso, ridge = penalties[stage] * l1_ratio, penalties[stage] * (1 - l1_ratio)
        check_all = True
        for _ in range(100_000):
            largest = 0.0
            for j in range(width):
                if variance[j] == 0 or not (check_all or active[j]):
                    continue
                squared_norm = 0.0
                for k in range(targets):
                    product = 0.0
                    for i in range(n):
                        product += features[j, i] * residuals[k, i]
                    gradient[k] = product / n + variance[j] * coefficients[j, k]
                    squared_norm += gradient[k] ** 2
                shrink = 0.0
                if squared_norm > lasso**2:
                    shrink = (1 - lasso / np.sqrt(squared_norm)) / (variance[j] + ridge)
                    used += not active[j]
                    active[j] = True
                for k in range(targets):
                    change = shrink * gradient[k] - coefficients[j, k]
                    if change != 0:
                        coefficients[j, k] = shrink * gradient[k]
                        largest = max(largest, variance[j] * change**2)
                        for i in range(n):
                            residuals[k, i] -= change * weights[i] * features[j, i]
            if check_all and largest < tolerance:
                break
            check_all = largest < tolerance
        for j in range(width):
            for k in range(targets):
                path[stage, j, k] = coefficients[j, k]
        if used >= enough:
            return path[: stage + 1]
    return path
