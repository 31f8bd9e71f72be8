"""Platt scaling and linear recalibration of held-out scores. Both keep the scores' order."""

import numpy as np

from omicsieve.runtime.arrays import Floats, Ints

# Per standard deviation of the score. Above zero, so that useless scores still keep their order.
LEAST_SLOPE = 1e-3


def softmax(linear: Floats) -> Floats:
    """Of each row. SciPy's would add a quarter to the time of `predict`, for its import."""
    chances = np.exp(linear - linear.max(axis=1, keepdims=True))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def fit_softmax(scores: Floats, codes: Ints) -> tuple[float, Floats]:
    """One slope, and an intercept per class (the first is 0), by maximum likelihood.

    Labels are softened as in Platt (1999), so separable classes still give a finite slope.
    More classes are softened less, or the easy pairs would flatten the slope for the hard ones.
    """
    n, classes = scores.shape
    counts = np.bincount(codes, minlength=classes)
    prior = 1 / (classes - 1)
    own = ((counts + prior) / (counts + 2 * prior))[codes, None]
    labels = np.where(codes[:, None] == np.arange(classes), own, (1 - own) / (classes - 1))
    spread = float((scores - scores[:, :1])[:, 1:].std(axis=0).mean()) or 1.0
    design = np.empty((n, classes, classes))
    design[:] = np.eye(classes)
    design[:, :, 0] = (scores - scores.mean(axis=0)) / spread
    flat = design.reshape(n * classes, classes)
    parameters = np.zeros(classes)
    for _ in range(100):
        chances = softmax(design @ parameters)
        means = (chances[:, None, :] @ design)[:, 0]
        hessian = (flat.T * chances.ravel()) @ flat - means.T @ means + 1e-6 * np.eye(classes)
        step = np.linalg.solve(hessian, (labels - chances).ravel() @ flat)
        length = np.abs(step).max()
        parameters += step / max(length / 2, 1.0)
        if length < 1e-5:
            break
    if parameters[0] < LEAST_SLOPE:
        parameters = np.log((counts + 0.5) / (counts[0] + 0.5))
        parameters[0] = LEAST_SLOPE
    slope = float(parameters[0] / spread)
    intercepts = np.concatenate(([0.0], parameters[1:])) - slope * scores.mean(axis=0)
    return slope, intercepts - intercepts[0]


def fit_line(scores: Floats, values: Floats) -> tuple[float, float]:
    """Least-squares slope and intercept."""
    centred = scores - scores.mean()
    spread = centred @ centred
    slope = max(float(centred @ values / spread), LEAST_SLOPE) if spread > 0 else 1.0
    return slope, float(values.mean() - slope * scores.mean())
