"""Groups of samples that share one covariance matrix, and the valleys of density between them.

The groups minimise the determinant of that matrix (Friedman and Rubin 1967). Unlike k-means, this
does not cut a long gradient in two where a gap lies in another direction. scikit-learn's tied
Gaussian mixture is its nearest relative, but a study needs some ten thousand fits.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.runtime.kernels import summing_kernel

_STARTS = {2: 8, 3: 16, 4: 8}  # by the number of groups. Larger numbers start mostly from cuts.
# Of the groups' log shares in the likelihood. With none, a large group is cut in two; with all,
# a few odd samples become a group.
_SIZE_WEIGHT = 0.5
_WIDE, _NARROW = 0.25, 0.15  # bandwidths, as shares of the distance between two centres


@dataclass(frozen=True)
class Points:
    """Samples as uncorrelated components of unit variance, with what `Subspace` says of those."""

    scores: Floats
    batches: Ints
    n_batches: int
    spreads: Floats
    ridge: Floats
    least: int  # samples in a group


@dataclass(frozen=True)
class Partition:
    labels: Ints
    centres: Floats
    precision: Floats  # the inverse of the covariance within groups
    sizes: Floats
    offsets: Floats  # batches by components

    def assign(self, scores: Floats, batches: Ints) -> Ints:
        """Each sample's most likely group."""
        pulls = self.centres @ self.precision
        bias = _SIZE_WEIGHT * np.log(self.sizes + 1e-9) - (pulls * self.centres).sum(axis=1) / 2
        return np.asarray(((scores - self.offsets[batches]) @ pulls.T + bias).argmax(axis=1))

    def gap(self, points: Points) -> Gap:
        """Of the two groups that are least apart."""
        labels = self.assign(points.scores, points.batches)
        moved = points.scores - self.offsets[points.batches]
        # The ridge steers the search. With most of it left out, the line crosses the gap squarely.
        sharp = np.linalg.inv(np.linalg.inv(self.precision) - 0.7 * np.diag(points.ridge))
        one, middle, other = _profiles(moved, labels, self.centres, sharp, _WIDE).T
        *ends, valleys = _profiles(moved, labels, self.centres, sharp, _NARROW).T[[0, 2, 1]]
        return Gap(
            evidence=float(2 * ((one * other) ** 0.25 - middle**0.5).min()),
            density=float(((valleys + 1e-9) / (np.minimum(*ends) + 1e-9)).max()),
            smallest=int(np.bincount(labels, minlength=len(self.sizes)).min()),
        )


class Gap(NamedTuple):
    """Samples are counted near each of two centres, and halfway between."""

    evidence: float  # how far the middle falls short of the centres' geometric mean, in errors
    density: float  # the middle over the emptier centre; one population has 1 or more
    smallest: int  # the size of the smallest group


def partitions(points: Points, counts: range, seed: int) -> list[Partition]:
    """The best partition found for each of the `counts`, which each start from the one before."""
    labels, found = np.zeros(len(points.scores), np.int64), []
    offsets = np.zeros((points.n_batches, len(points.ridge)))
    for count in counts:
        draws = np.random.default_rng([seed, count]).random((_STARTS.get(count, 4), count))
        moved = points.scores - offsets[points.batches]
        labels = _search(moved, points.spreads, points.ridge, labels, draws, points.least)
        found.append(settle(points, labels, count))
        offsets = found[-1].offsets
    return found


def settle(points: Points, labels: Ints, count: int) -> Partition:
    """The nearest partition that no move improves. `labels` are changed to it.

    Centring a batch also removes the part of a difference between groups that is due to the
    batch's own mix of them. So the batches' offsets are estimated again, beside the groups.
    """
    moved, offsets = points.scores, np.zeros((points.n_batches, len(points.ridge)))
    for _ in range(3 if points.n_batches > 1 else 1):
        if points.n_batches > 1:
            design = np.hstack((np.eye(count)[labels], np.eye(points.n_batches)[points.batches]))
            gram = design.T @ design + np.diag([1e-9] * count + [0.1] * points.n_batches)
            offsets = np.linalg.solve(gram, design.T @ points.scores)[count:]
            moved = points.scores - offsets[points.batches]
        _improve(moved, moved.T @ moved, points.ridge, labels, count, points.least)
    centres, sizes = _means(moved, labels, count)
    within = moved - centres[labels]
    precision = np.linalg.inv(within.T @ within / len(moved) + np.diag(points.ridge))
    return Partition(labels.copy(), centres, precision, sizes, offsets)


@summing_kernel
def _search(
    scores: Floats, scales: Floats, ridge: Floats, coarser: Ints, draws: Floats, least: int
) -> Ints:
    """The best of several starts: from k-means, from `coarser` with one group cut in two, and
    for two groups from a cut across each component."""
    count = draws.shape[1]
    total, weighted = scores.T @ scores, scores * scales
    starts = [_k_means(weighted if i % 2 else scores, draws[i]) for i in range(len(draws))]
    for group in range(count - 1):
        rows = np.flatnonzero(coarser == group)
        if len(rows) > 1:
            sides = _cuts(scores[rows])
            for side in sides if count == 2 else sides[:1]:
                labels = coarser.copy()
                labels[rows[side]] = count - 1
                starts.append(labels)
    best, lowest = starts[0], np.inf
    for labels in starts:
        cost = _improve(scores, total, ridge, labels, count, least)
        if cost < lowest:
            best, lowest = labels, cost
    return best


@summing_kernel
def _cuts(points: Floats) -> Bools:
    """One side of the two-means cut across each component, the cleanest cut first."""
    n, width = points.shape
    sides, shares = np.empty((width, n), np.bool_), np.empty(width)
    for c in range(width):
        values, cut = points[:, c] - points[:, c].mean(), 0.0
        for _ in range(4):
            high, above = _sum_above(values, cut)
            low = max(n - high, 1.0)
            shares[c] = above * above * (1 / high + 1 / low) / (np.dot(values, values) + 1e-12)
            cut = above * (1 / high - 1 / low) / 2
        sides[c] = values > cut
    return sides[np.argsort(-shares)]


@summing_kernel
def _sum_above(values: Floats, cut: float) -> tuple[float, float]:
    count, total = 0.0, 0.0
    for i in range(len(values)):
        if values[i] > cut:
            count += 1
            total += values[i]
    return max(count, 1.0), total


@summing_kernel
def _distance(points: Floats, i: int, centres: Floats, j: int) -> float:
    total = 0.0
    for c in range(points.shape[1]):
        total += (points[i, c] - centres[j, c]) ** 2
    return total


@summing_kernel
def _means(points: Floats, labels: Ints, count: int) -> tuple[Floats, Floats]:
    centres, sizes = np.zeros((count, points.shape[1])), np.zeros(count)
    for i in range(len(points)):
        sizes[labels[i]] += 1
        for c in range(points.shape[1]):
            centres[labels[i], c] += points[i, c]
    for j in range(count):
        for c in range(points.shape[1]):
            centres[j, c] /= max(sizes[j], 1.0)
    return centres, sizes


@summing_kernel
def _k_means(points: Floats, draws: Floats) -> Ints:
    """k-means++ seeds, picked by uniform `draws`, and two passes of Hartigan's moves."""
    n = len(points)
    labels, nearest = np.zeros(n, np.int64), np.ones(n)
    for j in range(len(draws)):
        target, seed = draws[j] * nearest.sum(), 0
        while seed < n - 1 and target >= nearest[seed]:
            target -= nearest[seed]
            seed += 1
        for i in range(n):
            distance = _distance(points, i, points, seed)
            if j == 0 or distance < nearest[i]:
                labels[i], nearest[i] = j, distance
    for _ in range(2):
        _move(points, labels, len(draws), 1, 0.0)
    return labels


@summing_kernel
def _move(points: Floats, labels: Ints, count: int, least: int, weight: float) -> int:
    """One pass that moves each point to the group where it adds least to the sum of squares,
    less `weight` times twice the log of the group's size, unless that leaves its own group short.
    Returns the number of moves."""
    centres, sizes = _means(points, labels, count)
    moves, bonus = 0, 2 * weight * np.log(sizes + 0.5)
    for i in range(len(points)):
        own = best = labels[i]
        if sizes[own] <= least:
            continue
        lowest = _distance(points, i, centres, own) * sizes[own] / (sizes[own] - 1) - bonus[own]
        for j in range(count):
            if j != own:
                added = _distance(points, i, centres, j) * sizes[j] / (sizes[j] + 1) - bonus[j]
                if added < lowest:
                    best, lowest = j, added
        if best != own:
            labels[i], moves = best, moves + 1
            sizes[own] -= 1
            sizes[best] += 1
            for c in range(points.shape[1]):
                centres[own, c] -= (points[i, c] - centres[own, c]) / sizes[own]
                centres[best, c] += (points[i, c] - centres[best, c]) / sizes[best]
    return moves


@summing_kernel
def _improve(
    scores: Floats, total: Floats, ridge: Floats, labels: Ints, count: int, least: int
) -> float:
    """Moves samples until hardly any moves, each pass in the metric of the groups before it.
    Returns the cost, which is far higher if a group is short."""
    n, width = scores.shape
    moves = n
    for sweep in range(16):
        centres, sizes = _means(scores, labels, count)
        within = total / n
        for a in range(width):
            within[a, a] += ridge[a]
            for j in range(count):
                for b in range(width):
                    within[a, b] -= sizes[j] / n * centres[j, a] * centres[j, b]
        root = np.linalg.cholesky(within)
        if moves <= n // 200 or sweep == 15:
            break
        moves = _move(scores @ np.linalg.inv(root).T, labels, count, least, _SIZE_WEIGHT)
    entropy = -(sizes / n * np.log(sizes / n + 1e-12)).sum()
    return float(
        np.log(np.diag(root)).sum() + _SIZE_WEIGHT * entropy + 100 * max(least - sizes.min(), 0)
    )


@summing_kernel
def _profiles(
    scores: Floats, labels: Ints, centres: Floats, precision: Floats, bandwidth: float
) -> Floats:
    """For each pair of groups, smoothed counts of their samples at one centre, halfway and at the
    other, along the line that best tells them apart."""
    count = len(centres)
    pulls = centres @ precision
    own, at = scores @ pulls.T, centres @ pulls.T
    found = np.zeros((count * (count - 1) // 2, 3))
    for i in range(len(scores)):
        for other in range(count):
            a, b = max(labels[i], other), min(labels[i], other)
            if a != b:
                start = at[a, b] - at[a, a]
                place = (own[i, b] - own[i, a] - start) / (at[b, b] - at[b, a] - start + 1e-12)
                for stop in range(3):
                    nearness = np.exp(-0.5 * ((place - stop / 2) / bandwidth) ** 2)
                    found[a * (a - 1) // 2 + b, stop] += nearness
    return found
