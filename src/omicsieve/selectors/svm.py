"""Ranking by the squared weights of a linear SVM on features scaled to [0, 1]."""

from abc import abstractmethod
from copy import copy
from typing import NamedTuple

import numpy as np
from pydantic import PositiveFloat

from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.kernels import kernel, summing_kernel
from omicsieve.selectors.base import SELECTORS, Ranking
from omicsieve.selectors.ranker import Ranker, class_codes, encoded
from omicsieve.solvers.linear_svm import is_tall, solve_linear_svm
from omicsieve.stats.columns import top_columns

_TOLERANCE = 1e-9


class _Scaled(NamedTuple):
    """A row per feature, or per indicator of a categorical one. A tall table has no `gram`."""

    rows: Floats
    owners: Ints
    gram: Floats | None


def _scaled(training: Training) -> _Scaled:
    values, owners = training.shared(encoded)
    rows = _scaled_rows(values)
    return _Scaled(rows, owners, None if is_tall(*values.shape) else rows.T @ rows)


class _SvmRanker(Ranker):
    """Several classes: each is ranked against the rest, and the lists take turns."""

    source = "Guyon I, Weston J, Barnhill S, Vapnik V (2002). Mach Learn 46:389-422."

    c: PositiveFloat = 1.0

    @abstractmethod
    def scores(self, scaled: _Scaled, signs: Floats) -> Floats:
        """Of each feature, for one class against the rest."""

    def rank(self, training: Training, size: int) -> Ranking:
        codes, scaled, width = class_codes(training), training.shared(_scaled), training.n_features
        sides = range(codes.max() + 1 if codes.max() > 1 else 1)
        by_class = [self.scores(scaled, np.where(codes == code, 1.0, -1.0)) for code in sides]
        if len(by_class) == 1:
            return Ranking.by_score(by_class[0], training, size)
        turns = np.column_stack([top_columns(scores, width) for scores in by_class]).ravel()
        first_turn = np.unique(turns, return_index=True)[1]
        return Ranking.by_score(width - first_turn.argsort().argsort() * 1.0, training, size)


@SELECTORS.register
class SvmOne(_SvmRanker):
    """With several classes, the score counts the features from this one to the last."""

    name = "svm_one"
    title = "weights of one linear SVM"

    def scores(self, scaled: _Scaled, signs: Floats) -> Floats:
        duals = np.zeros(len(signs))
        solve_linear_svm(scaled.rows.T, signs, self.c, duals, _TOLERANCE, scaled.gram)
        return np.bincount(scaled.owners, (scaled.rows @ duals) ** 2)


@SELECTORS.register
class SvmRfe(_SvmRanker):
    """Each round drops a tenth. The score counts the features from this one to the last."""

    name = "svm_rfe"
    title = "recursive feature elimination with a linear SVM"

    def scores(self, scaled: _Scaled, signs: Floats) -> Floats:
        rows, owners, gram = scaled.rows.copy(), scaled.owners.copy(), copy(scaled.gram)
        left, duals = np.arange(owners[-1] + 1), np.zeros(len(signs))
        scores, squares = np.zeros(len(left)), np.zeros(len(left))
        while len(left):
            solve_linear_svm(rows.T, signs, self.c, duals, _TOLERANCE, gram)
            weights = _squared_weights(rows @ duals, owners, left, squares)
            count = max(1, (len(left) + 1) // 10)
            going = np.flatnonzero(weights <= np.partition(weights, count - 1)[count - 1])
            # Of equal weights, the later column goes first.
            going = going[::-1][weights[going[::-1]].argsort(kind="stable")[:count]]
            gone = len(scores) - len(left)
            scores[left[going]] = np.arange(gone + 1, gone + count + 1)
            left, kept = _set_aside(rows, owners, left, scores)
            if gram is not None and not is_tall(len(signs), kept):
                gram -= rows[kept:].T @ rows[kept:]
            rows, owners = rows[:kept], owners[:kept]
        return scores


@summing_kernel
def _scaled_rows(values: Array) -> Floats:
    """A row per column, with range 1. The free intercept allows centring, which aids precision."""
    n, width = values.shape
    rows, tile = np.empty((width, n)), 64
    low, high, mean = np.empty(tile), np.empty(tile), np.empty(tile)
    for start in range(0, width, tile):
        count = min(tile, width - start)
        for j in range(count):
            low[j], high[j], mean[j] = np.inf, -np.inf, 0.0
        for i in range(n):
            cells = values[i, start : start + count]
            for j in range(count):
                low[j], high[j] = min(low[j], cells[j]), max(high[j], cells[j])
                mean[j] += cells[j]
        for j in range(count):
            centre, scale = mean[j] / n, 1 / (high[j] - low[j]) if high[j] > low[j] else 0.0
            for i in range(n):
                rows[start + j, i] = (values[i, start + j] - centre) * scale
    return rows


@kernel
def _squared_weights(weights: Floats, owners: Ints, features: Ints, scratch: Floats) -> Floats:
    """Of each of `features`, summed over its rows. `scratch` is zero before and after."""
    for row in range(len(owners)):
        scratch[owners[row]] += weights[row] ** 2
    squares = np.empty(len(features))
    for place, feature in enumerate(features):
        squares[place], scratch[feature] = scratch[feature], 0.0
    return squares


@kernel
def _set_aside(rows: Floats, owners: Ints, features: Ints, scores: Floats) -> tuple[Ints, int]:
    """Swap the rows of scored features to the end. Returns the features and row count left."""
    kept = len(owners)
    for row in range(kept - 1, -1, -1):
        if scores[owners[row]] > 0:
            kept -= 1
            owners[row], owners[kept] = owners[kept], owners[row]
            for i in range(rows.shape[1]):
                rows[row, i], rows[kept, i] = rows[kept, i], rows[row, i]
    count = 0
    for feature in features:
        features[count] = feature
        count += scores[feature] == 0
    return features[:count], kept
