"""Cross-validated scores of a simple linear classifier, for many outcome vectors at once.

Each feature is weighted by a power of its z score in the training folds. The power rises with the
number of features, so that a few strong ones can stand out from many weak ones. Folds and scaling
do not depend on the outcome, so a fold's sums are the totals less those of its own rows, and all
outcome vectors share three matrix products.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.kernels import summing_kernel
from omicsieve.stats.columns import regress_out

# Under noise, about this many features carry most of the weight.
_LEADING_FEATURES = 5
_CHUNK = 512
_CLIP = 2.5

type Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass(frozen=True)
class FeatureTable:
    """`values` has a row for each of the samples `rows`. It is weighted as one of `width`
    features, so that a table can come in parts."""

    values: Array
    rows: Ints
    width: int

    @property
    def power(self) -> int:
        """Odd, so that a weight keeps its sign."""
        return 2 * max(round((math.log(self.width / _LEADING_FEATURES) - 1) / 2), 0) + 1

    @property
    def gain(self) -> float:
        """Gives a table of noise weights of length 1, whatever its width."""
        return 1 / math.sqrt(self.width * math.prod(range(1, 2 * self.power, 2)))


class HeldOutScores:
    """`nuisance` has orthonormal rows. They span the intercept, which samples each table has, and
    whatever else is regressed out of features and outcome."""

    def __init__(self, tables: list[FeatureTable], folds: Ints, nuisance: Floats) -> None:
        self._tables, self._order = tables, np.argsort(folds, kind="stable")
        ends = np.append(0, np.unique(folds, return_counts=True)[1].cumsum())
        self._folds = [slice(start, stop) for start, stop in pairwise(ends)]
        self._places = self._order.argsort()
        self._nuisance = np.ascontiguousarray(nuisance[:, self._order])
        self._inverses = [
            np.linalg.pinv(np.eye(len(nuisance)) - own @ own.T, rtol=1e-9, hermitian=True)
            for own in (self._nuisance[:, fold] for fold in self._folds)
        ]

    def __call__(self, outcomes: Floats, in_parallel: Mapper = map) -> Floats:
        """For each row of `outcomes`, every sample's score from the other folds."""
        outcomes = regress_out(outcomes.T[self._order], self._nuisance).T
        outcomes /= np.sqrt((outcomes**2).mean(axis=1, keepdims=True)) + 1e-300
        whole = np.ascontiguousarray(outcomes, dtype=np.float32)
        left_out = [self._left_out(outcomes, number) for number in range(len(self._folds))]
        chunks = [(t, start) for t in self._tables for start in range(0, t.values.shape[1], _CHUNK)]
        scores, lengths = np.zeros(whole.shape), np.full((len(self._folds), len(whole)), 1e-300)
        for own_scores, own_lengths in in_parallel(
            partial(self._of_chunk, whole, left_out), chunks
        ):
            scores += own_scores
            lengths += own_lengths
        for fold, squares in zip(self._folds, lengths, strict=True):
            scores[:, fold] /= np.sqrt(squares)[:, None]
        return scores[:, self._places]

    def _of_chunk(
        self, whole: Array, left_out: list[Array], chunk: tuple[FeatureTable, int]
    ) -> tuple[Array, Floats]:
        """Its part of the scores, and by fold of the weights' squared lengths."""
        features, table = self._standardised(*chunk), chunk[0]
        totals, scores = whole @ features, np.empty_like(whole)
        lengths = np.empty((len(self._folds), len(whole)))
        for number, fold in enumerate(self._folds):
            weights = left_out[number] @ features[fold]
            _weigh(totals, weights, table.power, table.gain, lengths[number])
            scores[:, fold] = weights @ features[fold].T
        return scores, lengths

    def _left_out(self, outcomes: Floats, number: int) -> Array:
        """A fold's outcomes, less what the nuisance predicts of them from the other folds."""
        fold = self._folds[number]
        own = self._nuisance[:, fold]
        # The sums over all samples are zero, so those of the other folds are minus this fold's.
        slopes = -(outcomes[:, fold] @ own.T) @ self._inverses[number]
        return np.ascontiguousarray(outcomes[:, fold] - slopes @ own, dtype=np.float32)

    def _standardised(self, table: FeatureTable, start: int) -> Array:
        """A run of columns, clipped, free of the nuisance and of length 1, in the folds' order."""
        stop = min(start + _CHUNK, table.values.shape[1])
        cells = np.zeros((len(self._order), stop - start), np.float32)
        _copy_about_first_row(table.values, start, self._places[table.rows], cells)
        nuisance = self._nuisance.astype(np.float32)
        _clipped_residuals(cells, nuisance, nuisance @ cells, _CLIP / math.sqrt(len(cells)))
        _clipped_residuals(cells, nuisance, nuisance @ cells, np.inf)
        return cells


@summing_kernel
def _copy_about_first_row(values: Array, start: int, places: Ints, cells: Array) -> None:
    """The subtraction keeps a large offset from using up single precision."""
    first = values[0, start : start + cells.shape[1]]
    for i in range(len(places)):
        own, row = values[i, start : start + len(first)], cells[places[i]]
        for j in range(len(first)):
            row[j] = np.float64(own[j]) - np.float64(first[j])


@summing_kernel
def _clipped_residuals(cells: Array, basis: Array, slopes: Array, limit: float) -> None:
    """Replaces each column with its residuals, scaled to length 1 and held within `limit`. One that
    the basis explains, up to rounding error, becomes zero."""
    n, width = cells.shape
    before, after = np.zeros(width), np.zeros(width)
    for i in range(n):
        row = cells[i]
        for j in range(width):
            before[j] += np.float64(row[j]) ** 2
        for k in range(len(basis)):
            for j in range(width):
                row[j] -= basis[k, i] * slopes[k, j]
        for j in range(width):
            after[j] += np.float64(row[j]) ** 2
    for j in range(width):
        after[j] = after[j] ** -0.5 if after[j] > 1e-9 * before[j] else 0.0
    for i in range(n):
        for j in range(width):
            cells[i, j] = min(max(cells[i, j] * after[j], -limit), limit)


@summing_kernel
def _weigh(totals: Array, weights: Array, power: int, gain: float, lengths: Floats) -> None:
    """Turns a fold's own sums into the other folds' weights, and notes their sum of squares."""
    squares = np.empty(totals.shape[1], np.float32)
    for i in range(len(totals)):
        total, row = totals[i], weights[i]
        for j in range(len(row)):
            z = total[j] - row[j]
            squares[j], row[j] = z * z, np.float32(gain) * z
        for _ in range(power // 2):
            for j in range(len(row)):
                row[j] *= squares[j]
        length = 0.0
        for j in range(len(row)):
            length += np.float64(row[j]) ** 2
        lengths[i] = length
