"""Simulated cohorts for the benchmark of `subtypes`: single populations, and planted groups."""

import numpy as np

POPULATIONS = (
    "independent",
    "correlated",
    "one gradient",
    "two gradients",
    "skewed gradient",
    "curved gradient",
    "heavy tails",
    "outliers",
    "counts",
    "cell mixtures",
)
BACKGROUNDS = ("independent", "correlated", "heavy tails", "counts")
BATCH_EFFECTS = ("shift", "shift and scale", "counts", "detection limit")


def _modules(rng, scores, p, share, strength):
    """Each column of scores moves a random share of the features."""
    shape = scores.shape[1], p
    return scores @ (rng.normal(0, strength, shape) * (rng.random(shape) < share))


def _counts(rng, logs):
    means = np.exp(rng.normal(4, 1.5, logs.shape[1]) + 0.5 * logs)
    depths = rng.lognormal(0, 0.4, (len(logs), 1))
    return rng.poisson(depths * means * rng.gamma(10, 0.1, logs.shape)).astype(float)


def _size(rng):
    return int(rng.choice([60, 100, 150, 200])), int(rng.choice([200, 500, 1000, 3000]))


def one_population(kind, rng, size=None):
    n, p = size or _size(rng)
    values = rng.normal(size=(n, p))
    if kind != "independent":
        values += _modules(rng, rng.normal(size=(n, rng.integers(1, 9))), p, 0.2, 0.7)
    flat = rng.uniform(-1.73, 1.73, (n, 2))
    match kind:
        case "one gradient":
            values += _modules(rng, flat[:, :1], p, 0.3, 2)
        case "two gradients":
            values += _modules(rng, flat, p, 0.3, 2)
        case "skewed gradient":
            values += _modules(rng, rng.lognormal(0, 0.8, (n, 1)), p, 0.3, 1.5)
        case "curved gradient":  # features switch on, one after another
            switches = np.tanh(2 * (flat[:, :1] - rng.uniform(-1.73, 1.73, p // 3)))
            values[:, : p // 3] += switches * rng.normal(0, 2, p // 3)
        case "heavy tails":
            values = rng.standard_t(4, (n, p)) + values / np.sqrt(rng.chisquare(3, (n, 1)) / 3)
        case "outliers":
            values[: rng.integers(2, 6)] += rng.normal(0, 3, p)
            values[-2:] *= 4
        case "counts":
            return _counts(rng, values + _modules(rng, flat[:, :1], p, 0.3, 1))
        case "cell mixtures":
            profiles = rng.lognormal(0, 1.5, (4, p))
            values = 0.3 * values + np.log2(rng.dirichlet([2] * 4, n) @ profiles)
    return values + 8


def planted(count, background, rng, size=None):
    """Values, each sample's group, and the true features before any counting."""
    n, p = size or _size(rng)
    n = max(n, 25 * count)
    shares = rng.uniform(1, 2.5, count)
    groups = rng.permutation(np.searchsorted(np.cumsum(shares / shares.sum()), np.arange(n) / n))
    values = (
        rng.standard_t(4, (n, p)) / 1.2 if background == "heavy tails" else rng.normal(size=(n, p))
    )
    if background in ("correlated", "counts"):
        values += _modules(rng, rng.normal(size=(n, rng.integers(1, 9))), p, 0.2, 0.7)
    each, shift = rng.integers(10, 31), rng.uniform(1.2, 2.5)
    for group in range(count):
        own = slice(group * each, (group + 1) * each)
        values[groups == group, own] += shift * rng.choice([-1, 1], each)
    table = _counts(rng, values) if background == "counts" else values + 8
    true = (
        np.log2(table / table.sum(axis=1)[:, None] * 1e6 + 1) if background == "counts" else table
    )
    return table, groups, true[:, : count * each]


def batched(effect, count, rng):
    """One population measured in `count` batches, and each sample's batch."""
    values, batches = one_population("correlated", rng, (120, 500)), rng.integers(count, size=120)
    values += rng.normal(0, 1, (count, 500))[batches]
    match effect:
        case "shift and scale":
            values = 8 + (values - 8) * rng.lognormal(0, 0.4, (count, 500))[batches]
        case "counts":
            values = _counts(rng, values - 8 - 2 * batches[:, None])
        case "detection limit":
            values = np.where(values < 6 + 0.7 * batches[:, None], np.nan, 2**values)
    return values, batches
