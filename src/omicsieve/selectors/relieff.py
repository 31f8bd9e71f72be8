"""ReliefF: features that differ more from near samples of other classes than of the same."""

import numpy as np
from pydantic import PositiveInt

from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.kernels import kernel, summing_kernel
from omicsieve.selectors.base import SELECTORS, Ranking
from omicsieve.selectors.ranker import Ranker, class_codes, encoded

# Columns are scaled a tile at a time, to single precision. Sums over tiles are in double.
_TILE = 512
# Distances are held between this many samples and as many others.
_BLOCK = 1024


@SELECTORS.register
class ReliefF(Ranker):
    """Uses every sample, and Manhattan distance on features scaled to [0, 1].

    Two levels of a categorical feature are at distance 1.
    """

    name = "relieff"
    title = "ReliefF"
    source = "Kononenko I (1994). Proc ECML, 171-182."

    neighbours: PositiveInt = 10

    def rank(self, training: Training, size: int) -> Ranking:
        values, owners = training.shared(encoded)
        # Two samples of different levels differ in two of a feature's several indicators.
        spans = np.where(np.bincount(owners)[owners] > 1, 0.5, 1.0)
        low = values.min(axis=0).astype(np.float64)
        ranges = values.max(axis=0) - low
        scale = np.divide(spans, ranges, out=np.zeros(len(low)), where=ranges > 0)
        codes = class_codes(training)
        nearest = _nearest(values, low, scale, codes, self.neighbours)
        scores = _weighted_differences(values, low, scale, *_weighted_pairs(nearest, codes))
        return Ranking.by_score(np.bincount(owners, scores), training, size)


def _nearest(values: Array, low: Floats, scale: Floats, codes: Ints, neighbours: int) -> Ints:
    """By sample, class and rank. Where a class has too few others, the sample itself fills in."""
    n, counts = len(codes), np.bincount(codes)
    distances = np.full((n, len(counts), min(neighbours, int(counts.max()))), np.inf)
    nearest = np.arange(n).repeat(distances[0].size).reshape(distances.shape)
    for first in range(0, n, _BLOCK):
        for other in range(0, first + 1, _BLOCK):
            left, right = values[first : first + _BLOCK], values[other : other + _BLOCK]
            block = np.zeros((len(left) + 3, len(right) + 3))
            _add_distances(left, right, first == other, low, scale, block)
            _keep_nearest(block, first, other, codes, distances, nearest)
    return nearest


def _weighted_pairs(nearest: Ints, codes: Ints) -> tuple[Ints, Ints, Array]:
    """Where each sample's pairs start, its earlier partners, and what a difference between the
    two adds to a feature's score."""
    (n, classes, neighbours), counts = nearest.shape, np.bincount(codes)
    hit = -1 / np.clip(counts - 1, 1, neighbours)
    miss = counts / np.maximum(n - counts[codes], 1)[:, None] / np.minimum(neighbours, counts)
    weights = np.where(codes[:, None] == np.arange(classes), hit, miss).repeat(neighbours)
    own = np.arange(n)[:, None, None]
    keys = np.maximum(own, nearest) * n + np.minimum(own, nearest)
    pairs, places = np.unique(keys.ravel(), return_inverse=True)
    summed = np.bincount(places, weights) / n
    return pairs.searchsorted(np.arange(n + 1) * n), pairs % n, summed.astype(np.float32)


@kernel
def _scale_tile(values: Array, start: int, lows: Floats, scales: Floats, tile: Array) -> int:
    """Returns the width filled, which zeros round up to whole vectors."""
    low, scale = lows[start : start + _TILE], scales[start : start + _TILE]
    padded = (len(low) + 31) // 32 * 32
    for i in range(len(values)):
        cells = values[i, start : start + _TILE]
        for j in range(len(low)):
            tile[i, j] = (cells[j] - low[j]) * scale[j]
        for j in range(len(low), padded):
            tile[i, j] = 0
    return padded


@summing_kernel
def _add_distances(
    left: Array, right: Array, same: bool, lows: Floats, scales: Floats, distances: Floats
) -> None:
    """`distances` has three spare rows and columns. Of a block with itself, the lower triangle."""
    tile = np.zeros((len(left) + 3, _TILE), np.float32)
    others = tile if same else np.zeros((len(right) + 3, _TILE), np.float32)
    for start in range(0, len(lows), _TILE):
        width = _scale_tile(left, start, lows, scales, tile)
        if not same:
            _scale_tile(right, start, lows, scales, others)
        for a in range(0, len(left), 4):
            # Four samples against two: each value that is loaded serves several sums.
            for b in range(0, a + 4 if same else len(right), 2):
                d0 = d1 = d2 = d3 = e0 = e1 = e2 = e3 = np.float32(0)
                for j in range(width):
                    x0, x1, x2, x3 = tile[a, j], tile[a + 1, j], tile[a + 2, j], tile[a + 3, j]
                    y, z = others[b, j], others[b + 1, j]
                    d0, e0 = d0 + abs(x0 - y), e0 + abs(x0 - z)
                    d1, e1 = d1 + abs(x1 - y), e1 + abs(x1 - z)
                    d2, e2 = d2 + abs(x2 - y), e2 + abs(x2 - z)
                    d3, e3 = d3 + abs(x3 - y), e3 + abs(x3 - z)
                for k, (d, e) in enumerate(((d0, e0), (d1, e1), (d2, e2), (d3, e3))):
                    distances[a + k, b] += d
                    distances[a + k, b + 1] += e


@kernel
def _keep_nearest(
    block: Floats, first: int, other: int, codes: Ints, distances: Floats, nearest: Ints
) -> None:
    """Each sample meets the others in rising order, so of equally near ones it keeps the first."""
    last = distances.shape[2] - 1
    for a in range(first, first + len(block) - 3):
        for b in range(other, min(a, other + block.shape[1] - 3)):
            distance = block[a - first, b - other]
            if distance >= max(distances[a, codes[b], last], distances[b, codes[a], last]):
                continue
            for own, met in ((a, b), (b, a)):
                code, rank = codes[met], last
                while rank >= 0 and distance < distances[own, code, rank]:
                    if rank < last:
                        distances[own, code, rank + 1] = distances[own, code, rank]
                        nearest[own, code, rank + 1] = nearest[own, code, rank]
                    distances[own, code, rank], nearest[own, code, rank] = distance, met
                    rank -= 1


@kernel
def _weighted_differences(
    values: Array, lows: Floats, scales: Floats, starts: Ints, partners: Ints, weights: Array
) -> Floats:
    n = len(values)
    scores, tile = np.zeros(len(lows)), np.empty((n, _TILE), np.float32)
    partial = np.zeros(_TILE, np.float32)
    for start in range(0, len(lows), _TILE):
        width = _scale_tile(values, start, lows, scales, tile)
        total = scores[start : start + _TILE]
        for a in range(n):
            last = starts[a + 1] - 1
            # Partners are taken four at a time. The sample itself, which adds nothing, fills up.
            for k in range(starts[a], last + 1, 4):
                k1, k2, k3 = min(k + 1, last), min(k + 2, last), min(k + 3, last)
                w0, w1, w2, w3 = weights[k], weights[k1], weights[k2], weights[k3]
                b0, b1 = partners[k], partners[k1] if k + 1 <= last else a
                b2, b3 = partners[k2] if k + 2 <= last else a, partners[k3] if k + 3 <= last else a
                for j in range(width):
                    own = tile[a, j]
                    partial[j] += (w0 * abs(own - tile[b0, j]) + w1 * abs(own - tile[b1, j])) + (
                        w2 * abs(own - tile[b2, j]) + w3 * abs(own - tile[b3, j])
                    )
            if a % 4 == 3 or a == n - 1:
                for j in range(len(total)):
                    total[j] += partial[j]
                    partial[j] = 0
    return scores
