"""OneR: the cross-validated accuracy of a rule on one feature."""

import numpy as np
from pydantic import Field

from omicsieve.data.training import Training
from omicsieve.resampling.folds import balanced_parts
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.runtime.kernels import kernel
from omicsieve.runtime.seeds import spawn
from omicsieve.selectors.base import SELECTORS, Ranking
from omicsieve.selectors.ranker import Ranker, class_codes, sorted_columns

# The rules of this many features grow in step, without branches, one to a vector lane.
_LANES = 256


@SELECTORS.register
class OneR(Ranker):
    """A bucket of values closes once its majority class has `bucket` samples.

    A categorical feature has a bucket per level.
    """

    name = "oner"
    title = "accuracy of a one-feature rule"
    source = "Holte RC (1993). Mach Learn 11:63-90."

    folds: int = Field(10, ge=2, le=1000)
    bucket: int = Field(6, ge=1, le=10_000)

    def rank(self, training: Training, size: int) -> Ranking:
        rng = np.random.default_rng(spawn(training.seed, "oner"))
        folds = balanced_parts(class_codes(training), training.units, np.ones(self.folds), rng)
        return Ranking.by_score(self.accuracy(training, folds), training, size)

    def accuracy(self, training: Training, folds: Ints) -> Floats:
        """Of each feature, given each sample's fold."""
        codes, folds = class_codes(training), np.unique(folds, return_inverse=True)[1]
        majorities = np.array(
            [np.bincount(codes[folds != fold], minlength=1).argmax() for fold in np.unique(folds)]
        )
        values, order = training.shared(sorted_columns)
        categorical, classes = training.features.categorical, int(codes.max()) + 1
        right = _count_right(
            values, order, categorical, codes, classes, folds, majorities, self.bucket
        )
        return np.asarray(right / len(codes))


@kernel
def _count_right(
    values: Array,
    order: Array,
    categorical: Bools,
    codes: Ints,
    classes: int,
    folds: Ints,
    majorities: Ints,
    bucket: int,
) -> Ints:
    width, n = values.shape
    right, shape = np.zeros(width, np.int64), (n, _LANES)
    # By place in the sorted order, then by feature. `ends` marks the last of equal values.
    labels, fold_of = np.zeros(shape, order.dtype), np.zeros(shape, order.dtype)
    ends, least = np.zeros(shape, order.dtype), np.zeros(_LANES, order.dtype)
    calls = np.empty((len(majorities), n, _LANES), order.dtype)
    rising, own = np.empty(n), np.empty(n, np.int64)
    for start in range(0, width, _LANES):
        lanes = min(_LANES, width - start)
        for lane in range(lanes):
            column, samples = values[start + lane], order[start + lane]
            least[lane] = 0 if categorical[start + lane] else bucket
            for i in range(n):
                labels[i, lane], fold_of[i, lane] = codes[samples[i]], folds[samples[i]]
                ends[i, lane] = i == n - 1 or column[samples[i]] < column[samples[i + 1]]
        for fold in range(len(majorities)):
            _grow_rules(labels, fold_of, ends, least, classes, fold, calls[fold])
        for lane in range(lanes):
            j = start + lane
            for i in range(n):
                rising[i], own[i] = values[j, order[j, i]], fold_of[i, lane]
            # A sample left out gets the call of the nearer sample that the rule learnt from.
            below = -1
            for i in range(n):
                below = i - 1 if i > 0 and own[i - 1] != own[i] else below
                above = i + 1
                while above < n and own[above] == own[i]:
                    above += 1
                if below < 0 or above == n:
                    nearer = above if below < 0 else below
                else:
                    upper = rising[i] >= (rising[below] + rising[above]) / 2
                    nearer = below + upper * (above - below)
                if nearer == n or (categorical[j] and rising[nearer] != rising[i]):
                    right[j] += majorities[own[i]] == labels[i, lane]
                else:
                    right[j] += calls[own[i], nearer, lane] == labels[i, lane]
    return right


@kernel
def _grow_rules(
    labels: Array, fold_of: Array, ends: Array, least: Array, classes: int, fold: int, calls: Array
) -> None:
    """Fill `calls` with the class of the bucket that each place is in, when `fold` is left out.

    Choices are written as products and masks. With `if`, LLVM leaves the loops scalar, and they
    take seventeen times as long.
    """
    n, small = len(labels), labels.dtype.type
    block, bucket = np.zeros((classes, _LANES), small), np.zeros((classes, _LANES), small)
    block_most, block_class = np.zeros(_LANES, small), np.zeros(_LANES, small)
    most, leader = np.zeros(_LANES, small), np.zeros(_LANES, small)
    opens, left_out = np.empty((n, _LANES), small), small(fold)
    for i in range(n):
        for lane in range(_LANES):
            block_most[lane] = 0
        for number in range(classes):
            c = small(number)
            for lane in range(_LANES):
                joins = (labels[i, lane] == c) & (fold_of[i, lane] != left_out)
                count, best = small(block[number, lane] + joins), block_most[lane]
                block[number, lane], block_most[lane] = count, max(count, best)
                # Classes come in rising order, so the last to lead is the largest that led.
                earlier = small(block_class[lane] * (best > 0))
                block_class[lane] = max(earlier, small(c * (count > best)))
        for lane in range(_LANES):
            whole = (ends[i, lane] > 0) & (block_most[lane] > 0)
            opens[i, lane] = (
                whole & (most[lane] >= least[lane]) & (leader[lane] != block_class[lane])
            )
            most[lane], leader[lane] = 0, 0
        for number in range(classes):
            c = small(number)
            for lane in range(_LANES):
                waiting, kept, best = block[number, lane], bucket[number, lane], most[lane]
                added = small(waiting & -ends[i, lane])
                count = small((kept & (opens[i, lane] - 1)) + added)
                bucket[number, lane], block[number, lane] = count, waiting - added
                most[lane] = max(count, best)
                leader[lane] = max(leader[lane], small(c * (count > best)))
        for lane in range(_LANES):
            calls[i, lane] = leader[lane]
    # Downwards, each bucket takes the leader that it had when it closed.
    closed = np.zeros(_LANES, small)
    for i in range(n - 1, -1, -1):
        for lane in range(_LANES):
            then, final, was, now = calls[i, lane], leader[lane], closed[lane], opens[i, lane]
            ending = small(-ends[i, lane])
            final ^= (final ^ then) & ending & small(-was)
            calls[i, lane], leader[lane], closed[lane] = final, final, (was & ~ending) | now
