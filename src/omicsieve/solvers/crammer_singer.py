"""The multiclass SVM of Crammer and Singer (2001), by dual coordinate descent."""

import numpy as np

from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import summing_kernel


@summing_kernel
def solve_crammer_singer(
    gram: Floats, codes: Ints, classes: int, cost: float, tolerance: float
) -> Floats:
    """The duals, a row per class. The scores are `gram @ duals.T`. The diagonal is positive."""
    n = len(codes)
    duals, scores = np.zeros((classes, n)), np.zeros((classes, n))
    excess, order, state = np.empty(classes), np.arange(n), 1
    for _ in range(10_000):
        violation = 0.0
        for place in range(n):
            # A fixed order converges many times more slowly than a shuffled one.
            state = state * 48271 % 2147483647
            other = place + state % (n - place)
            order[place], order[other] = order[other], order[place]
            i = order[place]
            top, bottom = -np.inf, np.inf
            for k in range(classes):
                slope, bound = scores[k, i] + (k != codes[i]), cost * (k == codes[i])
                excess[k] = bound - duals[k, i] + slope / gram[i, i]
                top = max(top, slope)
                if duals[k, i] < bound:
                    bottom = min(bottom, slope)
            violation = max(violation, top - bottom)
            if top - bottom < tolerance / 10:
                continue
            level = _simplex_threshold(excess, cost)
            for k in range(classes):
                new = cost * (k == codes[i]) - max(excess[k] - level, 0.0)
                step, duals[k, i] = new - duals[k, i], new
                for j in range(n):
                    scores[k, j] += step * gram[i, j]
        if violation < tolerance:
            break
    return duals


@summing_kernel
def _simplex_threshold(values: Floats, total: float) -> float:
    """For projection onto a simplex: the t at which `sum(max(values - t, 0))` is `total`."""
    level = -np.inf
    for _ in range(len(values)):
        above, count = 0.0, 0
        for value in values:
            if value > level:
                above, count = above + value, count + 1
        level = (above - total) / count
    return level
