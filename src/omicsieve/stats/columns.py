"""Single passes over chosen rows of a wide matrix, which is never copied.

Sums are taken around a value of the column itself, so a large offset costs no precision.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.runtime.kernels import kernel, summing_kernel

# Columns per tile: the running sums of one tile stay in the first-level cache.
_TILE = 1024


class ColumnSummary(NamedTuple):
    """Of the values that are present. A column without any has mean and variance 0."""

    known: Floats  # how many
    mean: Floats
    variance: Floats


def summarise(values: Array, rows: Ints) -> ColumnSummary:
    return ColumnSummary(*_summarise(values, rows))


@summing_kernel
def _summarise(values: Array, rows: Ints) -> tuple[Floats, Floats, Floats]:
    width = values.shape[1]
    count, mean, variance = np.zeros(width), np.zeros(width), np.zeros(width)
    origin = np.zeros(_TILE)
    for start in range(0, width, _TILE):
        stop = min(start + _TILE, width)
        for j in range(start, stop):
            for row in rows:
                if values[row, j] == values[row, j]:
                    origin[j - start] = values[row, j]
                    break
        present, total, squares = count[start:stop], mean[start:stop], variance[start:stop]
        for row in rows:
            cells = values[row, start:stop]
            for j in range(stop - start):
                known = cells[j] == cells[j]
                offset = cells[j] - origin[j] if known else 0.0
                present[j] += known
                total[j] += offset
                squares[j] += offset * offset
        for j in range(stop - start):
            if present[j] > 0:
                shift = total[j] / present[j]
                squares[j] = max(squares[j] / present[j] - shift * shift, 0.0)
                total[j] = origin[j] + shift
    return count, mean, variance


@summing_kernel
def project(values: Array, rows: Ints, basis: Floats) -> tuple[Floats, Floats]:
    """Each column's centred sum of squares, and its products with the centred rows of `basis`."""
    width, n = values.shape[1], len(rows)
    squares, products = np.zeros(width), np.zeros((len(basis), width))
    total, offsets = np.empty(_TILE), np.empty(_TILE)
    for start in range(0, width, _TILE):
        stop = min(start + _TILE, width)
        origin, square = values[rows[0], start:stop], squares[start:stop]
        first = products[0, start:stop]
        total[:] = 0.0
        for i in range(n):
            cells, weight = values[rows[i], start:stop], basis[0, i]
            for j in range(stop - start):
                offset = np.float64(cells[j]) - np.float64(origin[j])
                offsets[j] = offset
                total[j] += offset
                square[j] += offset * offset
                first[j] += weight * offset
            for k in range(1, len(basis)):
                product, weight = products[k, start:stop], basis[k, i]
                for j in range(stop - start):
                    product[j] += weight * offsets[j]
        for j in range(stop - start):
            square[j] -= total[j] * total[j] / n
    return squares, products


@kernel
def constant_columns(values: Array, rows: Ints) -> Bools:
    """Row by row, among the columns that have not varied so far."""
    steady, count, first = np.arange(values.shape[1]), values.shape[1], values[rows[0]]
    for row in rows[1:]:
        left = 0
        for j in steady[:count]:
            steady[left] = j
            left += values[row, j] == first[j]
        count = left
    constant = np.zeros(values.shape[1], np.bool_)
    for j in steady[:count]:
        constant[j] = True
    return constant


@kernel
def gather(values: Array, rows: Ints, columns: Ints) -> Floats:
    cells = np.empty((len(rows), len(columns)))
    for i in range(len(rows)):
        for j in range(len(columns)):
            cells[i, j] = values[rows[i], columns[j]]
    return cells


@summing_kernel
def centre_and_scale(cells: Floats) -> tuple[Floats, Floats]:
    """Mean and standard deviation (divisor n) of each column; a constant column gets scale 1."""
    n, width = cells.shape
    centre, scale = np.zeros(width), np.zeros(width)
    for i in range(n):
        for j in range(width):
            offset = cells[i, j] - cells[0, j]
            centre[j] += offset
            scale[j] += offset * offset
    for j in range(width):
        variance = scale[j] / n - (centre[j] / n) ** 2
        scale[j] = np.sqrt(variance) if variance > 0 else 1.0
        centre[j] = cells[0, j] + centre[j] / n
    return centre, scale


@kernel
def standardise(cells: Floats, centre: Floats, scale: Floats, limit: float) -> Floats:
    """Standard scores, held within `limit` of zero."""
    scores = np.empty(cells.shape)
    for i in range(cells.shape[0]):
        for j in range(cells.shape[1]):
            scores[i, j] = min(max((cells[i, j] - centre[j]) / scale[j], -limit), limit)
    return scores


def column_chunks(n_rows: int, n_columns: int, cells: int = 1 << 21) -> Iterator[Ints]:
    """Runs of column numbers, each small enough to copy."""
    step = max(cells // max(n_rows, 1), 1)
    for start in range(0, n_columns, step):
        yield np.arange(start, min(start + step, n_columns))


def row_blocks(values: Array, cells: int = 1 << 15) -> Iterator[Array]:
    """Views of runs of rows, each small enough for several passes to stay in the cache."""
    step = max(cells // max(values.shape[1], 1), 1)
    for start in range(0, len(values), step):
        yield values[start : start + step]


def orthonormal_basis(columns: Floats) -> Floats:
    """Orthonormal rows that span the centred columns. Redundant columns add no row."""
    centred = columns - columns.mean(axis=0)
    if centred.shape[1] == 1:
        length = np.sqrt(centred[:, 0] @ centred[:, 0])
        return np.asarray(centred.T / length) if length > 0 else np.empty((0, len(columns)))
    # On one scale, so that a column in small units is not taken for rounding error.
    lengths = np.linalg.norm(centred, axis=0)
    varies = lengths > 1e-12 * np.linalg.norm(columns, axis=0)
    left, singular, _ = np.linalg.svd(centred[:, varies] / lengths[varies], full_matrices=False)
    return np.ascontiguousarray(left[:, singular > 1e-9 * singular.max(initial=0.0)].T)


def top_columns(scores: Floats, count: int) -> Ints:
    """Columns of the highest scores, best first. Equal scores keep column order."""
    if count >= len(scores):
        # The unstable sort is six times faster, and gives the same order unless scores tie.
        order = np.argsort(-scores)
        ordered = scores[order]
        return order if (ordered[:-1] > ordered[1:]).all() else np.argsort(-scores, kind="stable")
    if count <= 0:
        return np.empty(0, np.int64)
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def covariate_basis(covariates: Floats | None, n_samples: int) -> Floats:
    return np.empty((0, n_samples)) if covariates is None else orthonormal_basis(covariates)


def regress_out(cells: Floats, basis: Floats) -> Floats:
    """Removes, in place, the part of each column that the orthonormal rows of `basis` explain."""
    if len(basis):
        cells -= basis.T @ (basis @ cells)
    return cells
