"""The few directions in which samples differ most, with little weight on noise and outliers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from omicsieve.runtime.arrays import Array, Bools, Floats, Ints

MOST_FEATURES = 2000  # of each block
_CLIP = 3.0  # standard deviations, of a feature and of a component
_LONGEST = 1.5  # times the median sample's distance from the centre
_MOST_COMPONENTS = 15
_FEW_FEATURES = 100
_EXACT_UP_TO = 400  # rows of a Gram matrix


@dataclass(frozen=True)
class Scaling:
    """Picks each block's most variable features, and gives all blocks the same total variance."""

    columns: Ints
    centre: Array
    spread: Array
    weights: Array
    longest: float = np.inf

    def __call__(self, values: Array) -> Array:
        cells = values.take(self.columns, axis=1)
        cells -= self.centre
        cells /= self.spread
        np.clip(cells, -_CLIP, _CLIP, out=cells)
        cells *= self.weights
        return _shortened(cells, self.longest)


@dataclass(frozen=True)
class Subspace:
    scaling: Scaling
    axes: Array  # chosen features by components
    origin: Floats
    spreads: Floats  # the components' standard deviations before scaling, relative to the first
    # Added to the variance within groups. It grows with the first real component that was left
    # out, so that a gap in one of many minor components does not outweigh the major ones.
    ridge: Floats
    is_real: bool  # whether any component stands out from noise

    def scores(self, values: Array) -> Floats:
        """Samples by components, which have unit variance in the rows that were fitted."""
        return self.project(self.scaling(values))

    def project(self, cells: Array) -> Floats:
        return np.asarray(np.clip(cells @ self.axes - self.origin, -_CLIP, _CLIP))


class Components(NamedTuple):
    squares: Floats
    scores: Floats  # of unit length
    excess: Floats  # each sum of squares over the most that noise would give

    @property
    def real(self) -> Bools:
        return np.logical_and.accumulate(self.excess > 1.02)


def fit_subspace(
    values: Array, blocks: Ints, least: int, rng: np.random.Generator, width: int = MOST_FEATURES
) -> tuple[Subspace, Floats]:
    """The subspace of `values`, and their scores in it. `blocks` numbers each column's block,
    and `width` features of each are used. A component that rests on fewer than `least` samples is
    left out."""
    scaling, cells = _fit_scaling(values, blocks, width)
    n, mean = len(cells), cells.mean(axis=0)
    centred = cells - mean
    most = min(int(np.clip(1.2 * np.sqrt(n), 2, _MOST_COMPONENTS)), n - 2, cells.shape[1])
    found = components(centred, most + 4, scaling.weights, rng)
    widespread = _widespread(found.scores, least)
    # A few features have no bulk of noise to tell from signal, so all their components count.
    real = found.real | (cells.shape[1] <= _MOST_COMPONENTS)
    chosen = np.flatnonzero(widespread & real)[:most]
    scores, own = found.scores[:, chosen], found.squares[chosen]
    unused = np.append(found.squares * np.clip(3 * (found.excess - 1), 0, 1), 0)
    ridge = 0.02 + 1.75 * unused[chosen.max(initial=-1) + 1] / own
    if len(chosen) < most and cells.shape[1] > 2 * _FEW_FEATURES:
        faint = _faint(centred, found.scores[:, real], scaling, blocks[scaling.columns], rng)
        scores = np.hstack((scores, faint[:, _widespread(faint, least)]))[:, :most]
    is_real = scores.shape[1] > 0
    # A map needs two components, real or not.
    spare = np.setdiff1d(np.arange(len(real)), chosen)[: max(2 - scores.shape[1], 0)]
    scores = np.hstack((scores, found.scores[:, spare]))
    added = (0, scores.shape[1] - len(chosen))
    own = np.pad(own, added, constant_values=found.squares[-1])
    axes = _sharpened(centred, scores, scaling.weights)
    origin, ridge = (mean @ axes).astype(float), np.pad(ridge, added, constant_values=0.02)
    subspace = Subspace(scaling, axes, origin, np.sqrt(own / own[0]), ridge, is_real)
    return subspace, subspace.project(cells)


def components(centred: Array, count: int, weights: Array, rng: np.random.Generator) -> Components:
    """The leading principal components of columns whose standard deviations are `weights`."""
    squares, scores = _leading(centred, min(count, len(centred) - 1, centred.shape[1]), rng)
    return Components(squares, scores, squares / _noise_edges(squares, centred, weights))


def most_variable(variances: Array, blocks: Ints, count: int) -> Ints:
    """The `count` columns of each block that vary most, in their own order."""
    chosen = []
    for block in np.unique(blocks):
        own = np.flatnonzero((blocks == block) & (variances > 0))
        chosen.append(
            own if len(own) <= count else own[np.argpartition(-variances[own], count)[:count]]
        )
    return np.sort(np.concatenate(chosen))


def _widespread(scores: Floats, least: int) -> Bools:
    """One over the sum of fourth powers is the number of samples that a component rests on."""
    return np.asarray((scores**4).sum(axis=0) * min(least, len(scores) / 6) < 1)


def _faint(
    centred: Array, known: Floats, scaling: Scaling, blocks: Ints, rng: np.random.Generator
) -> Floats:
    """Components that are lost in the noise of all features, but show in the few which vary most
    beyond the `known` ones."""
    basis = known.astype(centred.dtype)
    loadings = basis.T @ centred
    left = np.einsum("ij,ij->j", centred, centred) - np.einsum("ij,ij->j", loadings, loadings)
    few = most_variable(left * (scaling.spread / scaling.weights) ** 2, blocks, _FEW_FEATURES)
    if not len(few):
        return known[:, :0]
    cells = (centred[:, few] - basis @ loadings[:, few]) / np.sqrt(left[few])
    found = components(cells, 6, np.ones(len(few)), rng)
    return found.scores[:, found.real]


def _fit_scaling(values: Array, blocks: Ints, width: int) -> tuple[Scaling, Array]:
    centre = values.mean(axis=0)
    deviations = values - centre
    variances = np.einsum("ij,ij->j", deviations, deviations) / len(values)
    columns = most_variable(variances, blocks, width)
    spread, owners = np.sqrt(variances[columns]), blocks[columns]
    weights = np.sqrt(spread)  # Pareto scaling, halfway between raw values and standard scores
    weights /= np.sqrt(np.bincount(owners, weights**2)[owners]).astype(values.dtype)
    parts = columns, centre[columns], spread, weights
    cells = Scaling(*parts)(values)
    longest = _LONGEST * float(np.median(_lengths(cells)))
    return Scaling(*parts, longest), _shortened(cells, longest)


def _lengths(cells: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", cells, cells)))


def _shortened(cells: Array, longest: float) -> Array:
    if np.isfinite(longest):
        lengths = _lengths(cells)
        far = lengths > longest
        cells[far] *= (longest / lengths[far])[:, None]
    return cells


def _leading(centred: Array, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Sums of squares of the leading principal components, and their scores at unit length."""
    from scipy.linalg import eigh

    n, p = centred.shape
    if min(n, p) > _EXACT_UP_TO:
        # Randomised subspace iteration (Halko, Martinsson and Tropp 2011).
        basis = rng.standard_normal((n, count + 10), centred.dtype)
        for _ in range(4):
            basis = np.linalg.qr(centred @ (basis.T @ centred).T).Q
        squares, scores = _leading(basis.T @ centred, count, rng)
        return squares, basis @ scores
    gram = centred @ centred.T if n <= p else centred.T @ centred
    squares, vectors = eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))
    real = np.flatnonzero(squares > 1e-5 * squares[-1])[::-1]
    squares, vectors = squares[real].astype(float), vectors[:, real]
    return squares, vectors.astype(float) if n <= p else centred @ vectors / np.sqrt(squares)


def _noise_edges(squares: Floats, centred: Array, weights: Array) -> Floats:
    """For each component, the Marchenko-Pastur edge of what the earlier ones leave."""
    earlier = np.arange(len(squares))
    left = float(np.einsum("ij,ij->", centred, centred)) - np.cumsum(squares) + squares
    rows = len(centred) - 1 - earlier
    columns = np.maximum((weights**2).sum() ** 2 / (weights**4).sum() - earlier, 1)
    return np.asarray(np.maximum(left, squares) * (rows**-0.5 + columns**-0.5) ** 2)


def _sharpened(centred: Array, scores: Floats, weights: Array) -> Array:
    """Axes after power iterations that shrink the loadings which do not stand out, so that a few
    informative features are not drowned by thousands of others. Scores on them are uncorrelated
    and have unit variance."""
    for _ in range(2):
        loadings = scores.T.astype(centred.dtype) @ centred
        if centred.shape[1] >= 100:
            squares = (loadings / weights) ** 2
            # A loading is halved at 2.5 standard deviations of the bulk: 13 median squares.
            middle = squares.shape[1] // 2
            limits = 13 * np.partition(squares, middle, axis=1)[:, [middle]]
            loadings *= squares / (squares + limits + 1e-30)
        scores, triangle = np.linalg.qr((centred @ loadings.T).astype(float))
    return np.asarray(loadings.T @ np.linalg.pinv(triangle) * np.sqrt(len(centred)), centred.dtype)
