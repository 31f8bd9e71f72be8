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
        distances, low, scale = _distances(values, spans)
        weights = _pair_weights(distances + distances.T, class_codes(training), self.neighbours)
        scores = _weighted_differences(values, low, scale, weights.astype(np.float32))
        return Ranking.by_score(np.bincount(owners, scores), training, size)


def _pair_weights(distances: Floats, codes: Ints, neighbours: int) -> Floats:
    """What a difference between two samples adds to a feature's score."""
    n, counts = len(codes), np.bincount(codes)
    np.fill_diagonal(distances, np.inf)
    weights = np.zeros((n, n))
    for code, count in enumerate(counts.tolist()):
        members, own = np.flatnonzero(codes == code), codes == code
        nearest = members[distances[:, members].argsort(axis=1, kind="stable")[:, :neighbours]]
        hit = -1 / max(min(neighbours, count - 1), 1)
        miss = count / np.maximum(n - counts[codes], 1) / min(neighbours, count)
        weights[np.arange(n)[:, None], nearest] = np.where(own, hit, miss)[:, None]
    return (weights + weights.T) / n


@kernel
def _scale_tile(values: Array, start: int, low: Floats, scale: Floats, tile: Array) -> None:
    for i in range(len(values)):
        cells = values[i, start : start + len(low)]
        for j in range(len(low)):
            tile[i, j] = (cells[j] - low[j]) * scale[j]
        for j in range(len(low), _TILE):
            tile[i, j] = 0


@summing_kernel
def _distances(values: Array, spans: Floats) -> tuple[Floats, Floats, Floats]:
    """The lower triangle of distances, and the origin and factor that scale each column."""
    n, width = values.shape
    lows, scales = np.full(width, np.inf), np.full(width, -np.inf)
    distances, tile = np.zeros((n + 3, n + 3)), np.zeros((n + 3, _TILE), np.float32)
    for start in range(0, width, _TILE):
        low, scale = lows[start : start + _TILE], scales[start : start + _TILE]
        for i in range(n):
            cells = values[i, start : start + _TILE]
            for j in range(len(low)):
                low[j], scale[j] = min(low[j], cells[j]), max(scale[j], cells[j])
        for j in range(len(low)):
            scale[j] = spans[start + j] / (scale[j] - low[j]) if scale[j] > low[j] else 0.0
        _scale_tile(values, start, low, scale, tile)
        for a in range(0, n, 4):
            # Four samples against two: each value that is loaded serves several sums.
            for b in range(0, a + 4, 2):
                d0 = d1 = d2 = d3 = e0 = e1 = e2 = e3 = np.float32(0)
                for j in range(_TILE):
                    x0, x1, x2, x3 = tile[a, j], tile[a + 1, j], tile[a + 2, j], tile[a + 3, j]
                    y, z = tile[b, j], tile[b + 1, j]
                    d0, e0 = d0 + abs(x0 - y), e0 + abs(x0 - z)
                    d1, e1 = d1 + abs(x1 - y), e1 + abs(x1 - z)
                    d2, e2 = d2 + abs(x2 - y), e2 + abs(x2 - z)
                    d3, e3 = d3 + abs(x3 - y), e3 + abs(x3 - z)
                for k, (d, e) in enumerate(((d0, e0), (d1, e1), (d2, e2), (d3, e3))):
                    distances[a + k, b] += d * (a + k > b)
                    distances[a + k, b + 1] += e * (a + k > b + 1)
    return distances[:n, :n], lows, scales


@kernel
def _weighted_differences(values: Array, lows: Floats, scales: Floats, weights: Array) -> Floats:
    n, width = values.shape
    # Partners are taken four at a time. The sample itself, which adds nothing, fills the last four.
    partners, counts = np.empty((n, n + 3), np.uint32), np.zeros(n, np.int64)
    for a in range(n):
        for b in range(n + 3):
            partners[a, b] = a
        for b in range(a):
            if weights[a, b] != 0:
                partners[a, counts[a]] = b
                counts[a] += 1
    scores, tile = np.zeros(width), np.empty((n, _TILE), np.float32)
    partial = np.zeros(_TILE, np.float32)
    for start in range(0, width, _TILE):
        stop = min(start + _TILE, width)
        _scale_tile(values, start, lows[start:stop], scales[start:stop], tile)
        total = scores[start:stop]
        for a in range(n):
            for k in range(0, counts[a], 4):
                b0, b1, b2, b3 = (
                    partners[a, k],
                    partners[a, k + 1],
                    partners[a, k + 2],
                    partners[a, k + 3],
                )
                w0, w1, w2, w3 = weights[a, b0], weights[a, b1], weights[a, b2], weights[a, b3]
                for j in range(_TILE):
                    own = tile[a, j]
                    partial[j] += (w0 * abs(own - tile[b0, j]) + w1 * abs(own - tile[b1, j])) + (
                        w2 * abs(own - tile[b2, j]) + w3 * abs(own - tile[b3, j])
                    )
            if a % 4 == 3 or a == n - 1:
                for j in range(len(total)):
                    total[j] += partial[j]
                    partial[j] = 0
    return scores
