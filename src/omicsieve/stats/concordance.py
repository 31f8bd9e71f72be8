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
    """
    batches = np.zeros(len(stage), np.int64) if batches is None else batches
    return _pair_counts(stage, weight, batches, np.ascontiguousarray(scores.T, dtype=np.float64))


@kernel
def _pair_counts(
    stage: Ints, weight: Floats, batches: Ints, scores: Floats
) -> tuple[Floats, Floats]:
    n, versions = scores.shape
    right, pairs = np.zeros((n, versions)), np.zeros(n)
    for i in range(n):
        if weight[i] == 0 or stage[i] < 0:
            continue
        for j in range(n):
            if stage[j] > stage[i] and batches[j] == batches[i]:
                pairs[i] += weight[i]
                pairs[j] += weight[i]
                for k in range(versions):
                    mine, theirs = scores[i, k], scores[j, k]
                    credit = weight[i] * ((mine > theirs) + 0.5 * (mine == theirs))
                    right[i, k] += credit
                    right[j, k] += credit
    return right.T, pairs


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
