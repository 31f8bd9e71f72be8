"""Reference data: one population with a table's own correlations and shapes, and no gaps."""

from dataclasses import dataclass

import numpy as np

from omicsieve.runtime.arrays import Array, Floats
from omicsieve.stats.subspace import components

_STEPS = 200  # of a factor's range
_FURTHER = 25  # factors beyond those in which groups are looked for
_DEGREE = 5  # of the polynomial in the first component's ranks that describes a curve
_BENT = 0.5  # the share of a component's variance which that polynomial must explain
_SAMPLES_PER_ROTATED = 30  # With fewer, the rotation would find flat directions in noise.
_SLICES = 32


@dataclass(frozen=True)
class _Factor:
    """A path through one or more components, and how samples are spread along it."""

    path: Floats  # steps by components
    cumulative: Floats

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        places = rng.random(n)
        return np.column_stack([np.interp(places, self.cumulative, own) for own in self.path.T])


@dataclass(frozen=True)
class OnePopulation:
    """A table as independent factors, their loadings, and each feature's own remainder.

    A factor keeps its skew, tails and flatness, and the first its curvature, but every valley in
    its density is filled. A remainder keeps its feature's values in another order, and the noise
    of some samples stays larger than that of others.
    """

    factors: list[_Factor]
    loadings: Array
    remainders: Array
    noise_sizes: Array

    @staticmethod
    def like(
        values: Array, scores: Floats, spreads: Floats, rng: np.random.Generator
    ) -> OnePopulation:
        """`scores` are the components of `values` in which groups are looked for, and `spreads`
        their natural sizes."""
        n, centred = len(values), values - values.mean(axis=0)
        curves, on_curve, rest = _curve(scores - scores.mean(axis=0), spreads)
        few = max(2, n // _SAMPLES_PER_ROTATED)
        straight = np.hstack(
            (_independent(rest[:, :few]), rest[:, few:] / rest[:, few:].std(axis=0))
        )
        scale = centred.std(axis=0) + 1e-30
        left = _regress(centred, np.hstack((on_curve, straight)))[1] / scale
        if np.abs(left).max() > 0.01:
            further = components(left, min(_FURTHER, n // 3), left.std(axis=0), rng)
            straight = np.hstack((straight, further.scores[:, further.real] * np.sqrt(n)))
        loadings, remainders = _regress(centred, np.hstack((on_curve, straight)))
        sizes = np.sqrt(((remainders / scale) ** 2).mean(axis=1)) + 1e-6
        remainders = rng.permuted(remainders / sizes[:, None], axis=0)
        return OnePopulation([*curves, *map(_line, straight.T)], loadings, remainders, sizes)

    def draw(self, rng: np.random.Generator) -> Array:
        n, p = self.remainders.shape
        factors = np.hstack([factor.draw(n, rng) for factor in self.factors])
        # Filling a valley changes a factor's variance, which the correlations depend on.
        factors = (factors - factors.mean(axis=0)) / factors.std(axis=0)
        values = np.empty_like(self.remainders)
        # Shuffling slices of columns that were each shuffled once is as good, and far quicker.
        step = -(-p // _SLICES)
        for start in range(0, p, step):
            columns = slice(start, start + step)
            values[:, columns] = self.remainders[rng.permutation(n), columns]
        values *= rng.permutation(self.noise_sizes)[:, None]
        values += factors.astype(values.dtype) @ self.loadings
        return values


def _regress(centred: Array, factors: Floats) -> tuple[Array, Array]:
    """Loadings on the standardised factors, and remainders."""
    factors = (factors - factors.mean(axis=0)) / factors.std(axis=0)
    loadings = np.linalg.pinv(factors, rcond=1e-4).astype(centred.dtype) @ centred
    return loadings, centred - factors.astype(centred.dtype) @ loadings


def _curve(scores: Floats, spreads: Floats) -> tuple[list[_Factor], Floats, Floats]:
    """If other components follow the first along a curve, as the horseshoe of a long gradient
    does: that curve, the samples' places on it, and what it leaves of the scores."""
    first = np.linspace(-1, 1, len(scores))[scores[:, 0].argsort().argsort()]
    powers = np.vander(first, _DEGREE + 1)
    fit = np.linalg.lstsq(powers, scores)[0]
    bent = (powers @ fit).var(axis=0) > _BENT * scores.var(axis=0)
    if bent.sum() < 2 or len(scores) < 30:
        return [], scores[:, :0], scores
    grid = np.linspace(-1, 1, _STEPS)
    path = np.vander(grid, _DEGREE + 1) @ fit[:, bent]
    lengths = np.linalg.norm(
        np.diff(path, axis=0, prepend=path[:1]) * spreads[bent], axis=1
    ).cumsum()
    along = np.interp(first, grid, lengths)
    even = np.linspace(0, lengths[-1], _STEPS)
    path = np.column_stack([np.interp(even, lengths, own) for own in path.T])
    on_curve, rest = powers @ fit[:, bent], scores.copy()
    rest[:, bent] -= on_curve
    return [_Factor(path, _unimodal(along, even))], on_curve, rest[:, 1:]


def _line(values: Floats) -> _Factor:
    grid = np.linspace(values.min() - 0.3, values.max() + 0.3, _STEPS)
    return _Factor(grid[:, None], _unimodal(values, grid))


def _unimodal(values: Floats, grid: Floats) -> Floats:
    """The cumulative distribution of a kernel density, with each valley filled to its lower rim.
    The density is mirrored at the ends of the grid, so that a flat one stays flat."""
    bandwidth = 0.7 * values.std() * len(values) ** -0.2
    mirrored = np.concatenate((values, 2 * grid[0] - values, 2 * grid[-1] - values))
    density = np.exp(-0.5 * ((grid[:, None] - mirrored) / bandwidth) ** 2).sum(axis=1)
    filled = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    return np.asarray((np.cumsum(filled) - filled / 2) / filled.sum())


def _independent(scores: Floats) -> Floats:
    """The rotation of the scores that is furthest from normal (FastICA, Hyvärinen 1999). Principal
    components mix two flat gradients into two peaked ones, which would be too easy to beat."""
    left, sizes, right = np.linalg.svd(scores, full_matrices=False)
    real = sizes > 1e-6 * sizes[0]
    white = (left @ right if real.all() else left[:, real]) * np.sqrt(len(scores))
    rotation = np.eye(white.shape[1])
    for _ in range(30):
        bent = np.tanh(white @ rotation)
        step = white.T @ bent / len(white) - rotation * (1 - bent**2).mean(axis=0)
        left, _, right = np.linalg.svd(step)
        rotation = left @ right
    return np.asarray(white @ rotation)
