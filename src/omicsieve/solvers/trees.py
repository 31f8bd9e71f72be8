"""Least-squares trees (Breiman et al. 1984). On class indicators that is Gini impurity.

Z-scores are binned on a fixed grid, so a split needs a histogram and no sorting, and no threshold
reveals a sample's value.
"""

import numpy as np

from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.kernels import kernel

_STEP = 1 / 16
_MIDDLE = 127


def to_bins(values: Floats) -> Array:
    """Each value's bin number as one byte, transposed so that features are in rows."""
    bins = np.clip(np.rint(values.T / _STEP), -_MIDDLE, _MIDDLE) + _MIDDLE
    return np.ascontiguousarray(bins, np.uint8)


def to_grid(values: Floats) -> Floats:
    return np.asarray(np.rint(values / _STEP) * _STEP)


@kernel
def grow(
    bins: Array,
    targets: Floats,
    curvature: Floats,
    counts: Ints,
    depth: int,
    min_leaf: int,
    n_candidates: int,
    penalty: float,
    seed: int,
) -> tuple[Ints, Ints, Floats, Ints, Floats]:
    """A tree for each row of `counts`, which holds each sample's bootstrap count for it.

    A split is the best on `n_candidates` random columns that vary. A leaf is its sum of targets
    over its sum of curvature plus `penalty`. Returns the fields of `learners.trees.Trees`.
    """
    (width, n), outputs = bins.shape, targets.shape[1]
    most = len(counts) * min(n // min_leaf + 1, 1 << min(depth, 30))
    roots, columns = np.empty(len(counts), np.int64), np.empty(2 * most, np.int64)
    thresholds, links = np.zeros(2 * most), np.empty(2 * most, np.int64)
    leaves, total = np.empty((most, outputs)), np.empty(outputs + 1)
    rows, pool, pending = np.empty(n, np.int64), np.arange(width), np.empty((n + 1, 4), np.int64)
    # By bin: the sums of the targets, then the weight, then the number of distinct samples.
    histogram, below = np.zeros((2 * _MIDDLE + 1, outputs + 2)), np.empty(outputs + 2)
    nodes, n_leaves, state = 0, 0, seed % 2147483646 + 1
    for tree in range(len(counts)):
        roots[tree], weights, size = nodes, counts[tree], 0
        for i in range(n):
            rows[size] = i
            size += weights[i] > 0
        pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3], waiting = 0, size, 0, -1, 1
        while waiting:
            waiting -= 1
            start, stop = pending[waiting, 0], pending[waiting, 1]
            level, parent = pending[waiting, 2], pending[waiting, 3]
            if parent >= 0:
                links[parent] = nodes
            hessian, impure = _node_totals(rows[start:stop], weights, targets, curvature, total)
            best, best_gain, best_cut, seen = -1, -1.0, 0.0, 0
            splits = impure and level < depth and stop - start >= 2 * min_leaf
            for place in range(width if splits else 0):
                if n_candidates < width:
                    state = state * 48271 % 2147483647
                    other = place + state % (width - place)
                    pool[place], pool[other] = pool[other], pool[place]
                low, high, column = 2 * _MIDDLE, 0, pool[place]
                for position in range(start, stop):
                    i = rows[position]
                    cell = int(bins[column, i])
                    low, high = min(low, cell), max(high, cell)
                    for k in range(outputs):
                        histogram[cell, k] += weights[i] * targets[i, k]
                    histogram[cell, outputs] += weights[i]
                    histogram[cell, outputs + 1] += 1
                gain, cut = _best_cut(histogram, low, high, total, stop - start, min_leaf, below)
                if gain > best_gain:
                    best, best_gain, best_cut = column, gain, cut
                seen += low < high
                if seen == n_candidates:
                    break
            columns[nodes] = best
            if best < 0:
                for k in range(outputs):
                    leaves[n_leaves, k] = total[k] / max(hessian + penalty, 1e-12)
                links[nodes] = n_leaves
                n_leaves += 1
            else:
                thresholds[nodes], middle = (best_cut - _MIDDLE) * _STEP, start
                for position in range(start, stop):
                    if bins[best, rows[position]] <= best_cut:
                        rows[middle], rows[position] = rows[position], rows[middle]
                        middle += 1
                for first, last, link in ((middle, stop, nodes), (start, middle, -1)):
                    pending[waiting, 0], pending[waiting, 1] = first, last
                    pending[waiting, 2], pending[waiting, 3] = level + 1, link
                    waiting += 1
            nodes += 1
    return roots, columns[:nodes], thresholds[:nodes], links[:nodes], leaves[:n_leaves]


@kernel
def _node_totals(
    rows: Ints, weights: Ints, targets: Floats, curvature: Floats, total: Floats
) -> tuple[float, bool]:
    """Fills `total` with the targets' sums and the weight. Returns the sum of curvature, and
    whether the targets differ."""
    outputs, hessian, impure = targets.shape[1], 0.0, False
    for k in range(outputs + 1):
        total[k] = 0.0
    for i in rows:
        hessian += weights[i] * curvature[i]
        total[outputs] += weights[i]
        for k in range(outputs):
            total[k] += weights[i] * targets[i, k]
            impure |= targets[i, k] != targets[rows[0], k]
    return hessian, impure


@kernel
def _best_cut(
    histogram: Floats, low: int, high: int, total: Floats, size: int, min_leaf: int, below: Floats
) -> tuple[float, float]:
    """The best split's gain (-1 if none is allowed) and threshold. Resets the histogram."""
    outputs, best_gain, best_cut, last = len(total) - 1, -1.0, 0.0, low
    for k in range(outputs + 2):
        below[k] = 0.0
    for cell in range(low, high + 1):
        if histogram[cell, outputs] == 0:
            continue
        if min_leaf <= below[outputs + 1] <= size - min_leaf:
            left, gain = below[outputs], 0.0
            for k in range(outputs):
                gain += (below[k] * total[outputs] - total[k] * left) ** 2
            gain /= left * (total[outputs] - left)
            if gain > best_gain:
                best_gain, best_cut = gain, (last + cell) / 2
        for k in range(outputs + 2):
            below[k] += histogram[cell, k]
            histogram[cell, k] = 0.0
        last = cell
    return best_gain, best_cut


@kernel
def sum_leaves(
    values: Floats, roots: Ints, columns: Ints, thresholds: Floats, links: Ints, leaves: Floats
) -> Floats:
    sums = np.zeros((len(values), leaves.shape[1]))
    for root in roots:
        for i in range(len(values)):
            node = root
            while columns[node] >= 0:
                node = node + 1 if values[i, columns[node]] <= thresholds[node] else links[node]
            for k in range(leaves.shape[1]):
                sums[i, k] += leaves[links[node], k]
    return sums
