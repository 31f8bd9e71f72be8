"""A weighted least-squares model for each column of a table, on the values that the column has."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.stats.columns import orthonormal_basis

# A chunk of this many cells and its temporary copies stay in the processor's cache.
_CHUNK_CELLS = 1 << 17
# A term that keeps less than this share of its sum of squares is redundant.
_REDUNDANT = 1e-10


@dataclass(frozen=True, eq=False)
class Design:
    """An intercept for each stratum, the terms that are adjusted for, and those that are tested.

    The intercepts are absorbed by centring, so that a thousand pairs cost no more than one.
    """

    strata: Ints  # numbered from 0, without gaps
    adjusted: Floats
    tested: Floats

    def __len__(self) -> int:
        return len(self.strata)

    def take(self, rows: Ints) -> Design:
        strata = np.unique(self.strata[rows], return_inverse=True)[1]
        return Design(strata, self.adjusted[rows], self.tested[rows])

    @cached_property
    def null(self) -> Design:
        return replace(self, tested=self.tested[:, :0])

    @cached_property
    def members(self) -> csr_array:
        """Strata by rows."""
        return csr_array((np.ones(len(self)), (self.strata, np.arange(len(self)))))

    @cached_property
    def basis(self) -> Floats:
        """Orthonormal columns for what the adjusted terms add to the intercepts."""
        within = self._centred(self.adjusted)
        return orthonormal_basis(within).T if within.any() else within[:, :0]

    @cached_property
    def columns(self) -> Floats:
        return np.hstack((self.basis, self._centred(self.tested)))

    @cached_property
    def free(self) -> Floats:
        """The part of the tested terms that the rest of the design does not explain."""
        within = self._centred(self.tested)
        return np.asarray(within - self.basis @ (self.basis.T @ within))

    @cached_property
    def residual_df(self) -> int:
        """Of a column without gaps."""
        kept = self.sweep_of_complete.kept.sum()
        return int(len(self) - self.members.shape[0] - kept)

    @cached_property
    def sweep_of_complete(self) -> _Sweep:
        return self.sweep(np.ones((len(self), 1)))

    def sweep(self, weights: Floats) -> _Sweep:
        size = self.columns.shape[1]
        first, second = np.triu_indices(size)
        products = np.empty((size, size, weights.shape[1]))
        products[first, second] = products[second, first] = self._pairs @ weights
        floors = _REDUNDANT * np.einsum("iic->ic", products)
        sums = (self._stratum_terms @ weights).reshape(size + 1, -1, weights.shape[1])
        means = sums[1:] / np.maximum(sums[0], 1e-300)
        return _sweep(products - np.einsum("igc,jgc->ijc", means, sums[1:]), floors)

    @cached_property
    def _pairs(self) -> Floats:
        first, second = np.triu_indices(self.columns.shape[1])
        return np.asarray(self.columns.T[first] * self.columns.T[second])

    @cached_property
    def _stratum_terms(self) -> csr_array:
        return vstack([self.members, *(self.members * c for c in self.columns.T)], format="csr")

    def _centred(self, terms: Floats) -> Floats:
        means = (self.members @ terms) / np.bincount(self.strata)[:, None]
        within = terms - means[self.strata]
        # What is left of a term that is constant in each stratum is rounding error.
        return np.asarray(within * (np.abs(within).max(axis=0) > 1e-12 * np.abs(terms).max(axis=0)))


class _Sweep(NamedTuple):
    """Cross-products after Gauss-Jordan elimination. The last axis is the table's columns, or has
    length 1 if they all share the result."""

    inverse: Floats  # zero in the rows and columns of redundant terms
    kept: Bools
    aliases: Floats  # [kept term, redundant term]: how the kept terms make up the redundant one
    factors: Floats  # row k turns products with the terms into term k's orthonormal score


def _sweep(products: Floats, floors: Floats) -> _Sweep:
    kept, factors = np.zeros(floors.shape, np.bool_), np.zeros_like(products)
    for k in range(len(products)):
        kept[k] = products[k, k] > floors[k]
        inverse = np.divide(1, products[k, k], out=np.zeros(floors.shape[1]), where=kept[k])
        factors[k, :k], factors[k, k] = -products[k, :k] * kept[:k], 1
        factors[k] *= np.sqrt(inverse)
        own = products[k].copy()
        products -= own[:, None] * (own * inverse)
        products[k] = products[:, k] = np.where(kept[k], own * inverse, own)
        products[k, k] = -inverse
    both, mixed = kept[:, None] & kept, kept[:, None] & ~kept
    return _Sweep(-products * both, kept, products * mixed, factors)


class LinearFit(NamedTuple):
    """The last axis is the table's columns."""

    effects: Floats  # of each contrast; NaN where the column's values cannot estimate it
    unscaled: Floats  # each effect's variance, if the residual variance were 1
    explained: Floats  # the sum of squares that the tested terms add
    tested_df: Floats
    residual: Floats  # sum of squares
    residual_df: Floats

    @property
    def variances(self) -> Floats:
        return np.asarray(self.residual / np.where(self.residual_df > 0, self.residual_df, np.nan))


def column_slices(values: Array, cells: int = _CHUNK_CELLS) -> Iterator[slice]:
    step = max(cells // len(values), 16)
    return (slice(start, start + step) for start in range(0, values.shape[1], step))


class _Chunk:
    """Some columns, centred in each stratum. A missing value has no weight."""

    def __init__(self, values: Array, design: Design, weights: Array | None) -> None:
        self.design, self.weights = design, weights
        cells, self.known = values.astype(np.float64), None
        if np.isnan(cells.sum()):
            self.known = ~np.isnan(cells)
            self.weights = np.where(self.known, 1.0 if weights is None else weights, 0.0)
            cells[~self.known] = 0
        self.totals = np.bincount(design.strata)[:, None]
        if self.weights is not None:
            self.totals = design.members @ self.weights
        self.cells = self.centre(cells)
        self.weighted = self.cells if self.weights is None else self.cells * self.weights
        self.sweep = (
            design.sweep_of_complete if self.weights is None else design.sweep(self.weights)
        )
        self.products = design.columns.T @ self.weighted
        self.coefficients = np.einsum("ijc,jc->ic", self.sweep.inverse, self.products)

    def centre(self, cells: Floats) -> Floats:
        sums = self.design.members @ (cells if self.weights is None else cells * self.weights)
        means = sums / np.maximum(self.totals, 1e-300)
        cells -= means if len(means) == 1 else means[self.design.strata]
        return cells

    def fit(self, contrasts: Floats) -> tuple[Floats, ...]:
        sweep, first, width = self.sweep, self.design.basis.shape[1], self.cells.shape[1]
        contrasts = np.hstack((np.zeros((len(contrasts), first)), contrasts))
        unmet = contrasts[:, :, None] * ~sweep.kept - np.einsum(
            "ms,sac->mac", contrasts, sweep.aliases
        )
        estimable = (np.abs(unmet) < 1e-6).all(axis=1)
        squares = np.einsum("ijc,jc->ic", sweep.factors, self.products) ** 2
        total = np.einsum("ic,ic->c", self.weighted, self.cells)
        rows = len(self.cells) if self.known is None else self.known.sum(axis=0)
        ones = np.ones(width)
        return (
            np.where(estimable, contrasts @ self.coefficients, np.nan),
            np.einsum("mi,ijc,mj->mc", contrasts, sweep.inverse, contrasts) * ones,
            squares[first:].sum(axis=0),
            sweep.kept[first:].sum(axis=0) * ones,
            # The floor keeps a perfect fit finite, and above the subtraction's rounding error.
            np.maximum(total - squares.sum(axis=0), 1e-14 * total),
            (rows - (self.totals > 0).sum(axis=0) - sweep.kept.sum(axis=0)) * ones,
        )

    def residuals(self) -> Floats:
        left = self.centre(self.cells - self.design.columns @ self.coefficients)
        return left if self.known is None else np.where(self.known, left, np.nan)


def _chunks(values: Array, design: Design, weights: Array | None) -> Iterator[_Chunk]:
    for part in column_slices(values):
        yield _Chunk(values[:, part], design, None if weights is None else weights[:, part])


def fit_columns(
    values: Array, design: Design, contrasts: Floats, weights: Array | None = None
) -> LinearFit:
    """Each row of `contrasts` weighs the coefficients of the tested terms."""
    parts = [chunk.fit(contrasts) for chunk in _chunks(values, design, weights)]
    return LinearFit(*(np.concatenate(part, axis=-1) for part in zip(*parts, strict=True)))


def residuals(values: Array, design: Design, weights: Array | None = None) -> Floats:
    """NaN where a value is missing."""
    return np.hstack([chunk.residuals() for chunk in _chunks(values, design, weights)])
