"""AUC and Harrell's C: the share of comparable pairs that a score puts in the right order."""

from collections.abc import Sequence

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.runtime.kernels import kernel


def auc_of_each(is_case: Bools, scores: Floats) -> Floats:
    """The AUC of each row of `scores`; ties count half. NaN without both classes."""
    return concordance_of_each(*case_pairs(is_case), scores)


def case_pairs(is_case: Bools) -> tuple[Ints, Bools]:
    """Two classes as survival data: cases fail first, and are compared with controls alone."""
    return (~is_case).astype(np.int64), is_case


def survival_pairs(time: Floats, event: Bools) -> tuple[Ints, Bools]:
    """Order samples by time. One censored at the time of a death has outlived it."""
    return 2 * np.unique(time, return_inverse=True)[1] + ~event, event


def concordance_of_each(stage: Ints, fails: Bools, scores: Floats) -> Floats:
    right, pairs = pair_counts(stage, fails.astype(np.float64), scores)
    total = pairs.sum()
    return np.asarray(right.sum(axis=1) / total) if total else np.full(len(scores), np.nan)


def pair_counts(
    stage: Ints, weight: Floats, scores: Floats, batches: Ints | None = None
) -> tuple[Floats, Floats]:
    """For each sample, its rightly ordered pairs under each row of `scores`, and all its pairs.

    A pair is two samples of one batch and of different `stage`, neither of them negative. It is
    right if the earlier has the higher score, and counts for the earlier one's `weight`.
    Scores are not NaN.
    """
    scores = np.ascontiguousarray(scores, dtype=np.float64)
    orders = scores.argsort(axis=1)
    if batches is None:
        batches = np.zeros(len(stage), np.int64)
    else:
        orders = np.take_along_axis(orders, batches[orders].argsort(axis=1, kind="stable"), axis=1)
    return _pair_counts(stage, weight, batches, scores, orders)


@kernel
def _pair_counts(
    stage: Ints, weight: Floats, batches: Ints, scores: Floats, orders: Ints
) -> tuple[Floats, Floats]:
    """Walks up each batch's scores. Two Fenwick trees over the stages hold the samples passed:
    their number at later stages, and their weight at earlier ones."""
    versions, n = scores.shape
    right, pairs, last = np.zeros((versions, n)), np.zeros(n), 0
    for i in range(n):
        last = max(last, stage[i])
    later, earlier = np.zeros(last + 2), np.zeros(last + 2)
    for k in range(versions):
        order, first, start = orders[k], 0, 0
        for stop in range(1, n + 1):
            ends_batch = stop == n or batches[order[stop]] != batches[order[start]]
            if not ends_batch and scores[k, order[stop]] == scores[k, order[start]]:
                continue
            # A tie counts half: once before its samples enter the trees, and once after.
            for entered in range(2):
                for i in order[start:stop]:
                    if stage[i] >= 0:
                        beaten = weight[i] * _sum_below(later, last - stage[i])
                        right[k, i] += (beaten - _sum_below(earlier, stage[i])) / 2
                for i in order[start : start if entered else stop]:
                    if stage[i] >= 0:
                        _add(later, last - stage[i], 1.0)
                        _add(earlier, stage[i], weight[i])
            start = stop
            if ends_batch:
                for i in order[first:stop]:
                    if stage[i] >= 0:
                        as_later = _sum_below(earlier, stage[i])
                        right[k, i] += as_later
                        pairs[i] = as_later + weight[i] * _sum_below(later, last - stage[i])
                later[:], earlier[:], first = 0.0, 0.0, stop
    return right, pairs


@kernel
def _add(tree: Floats, place: int, amount: float) -> None:
    place += 1
    while place < len(tree):
        tree[place] += amount
        place += place & -place


@kernel
def _sum_below(tree: Floats, place: int) -> float:
    total = 0.0
    while place > 0:
        total += tree[place]
        place -= place & -place
    return total


def net_pairs(stage: Ints, weight: Floats, batches: Ints) -> tuple[Floats, float, float]:
    """Each sample's weight of pairs as the earlier less that as the later, which is how far its
    score moves the count of right pairs; then the sums of the pairs' weights and their squares."""
    net, pairs, squares = np.zeros(len(stage)), 0.0, 0.0
    for batch in np.unique(batches):
        rows = (batches == batch) & (stage >= 0)
        own, weights = stage[rows], weight[rows]
        later = len(own) - np.bincount(own).cumsum()[own]
        by_stage = np.bincount(own, weights)
        net[rows] = weights * later - (by_stage.cumsum() - by_stage)[own]
        pairs, squares = pairs + weights @ later, squares + weights**2 @ later
    return net, float(pairs), float(squares)


def chance_variance(stage: Ints, weight: Floats, batches: Ints) -> float:
    """The variance of the share of right pairs when scores are random. NaN without a pair."""
    net, pairs, _ = net_pairs(stage, weight, batches)
    return float(net @ net / (12 * pairs**2)) if pairs else np.nan


def chance_variance_of_folds(
    stage: Ints, weight: Floats, batches: Ints, folds: Sequence[Ints]
) -> float:
    """The same for the mean of the folds' shares. It is larger, since small folds compare few
    pairs and count their samples unequally."""
    net, own, count = np.zeros(len(stage)), 0.0, 0
    for rows in folds:
        moved, pairs, squares = net_pairs(stage[rows], weight[rows], batches[rows])
        if pairs:
            net[rows] += moved / pairs
            own, count = own + squares / pairs**2, count + 1
    return float((net @ net + own) / (12 * count**2)) if count else np.nan
