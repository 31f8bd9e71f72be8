"""Conditional independence queries: does a subset of these variables separate x from y?

A search asks for many y and many subsets at once, so that its own loop can stay in Python
and serve any source of answers.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from omicsieve.runtime.arrays import Floats, Ints

# The columns of an answer.
LOG_P, SUBSET, STATISTIC, DF = range(4)

_SUBSETS_AT_ONCE = 20_000
_NO_ANSWER, _EMPTY_SET = np.array([[-np.inf, -1, 0, 0]]), np.empty((1, 0), np.int64)

ConditioningSet = tuple[int, ...]


class Query(NamedTuple):
    x: int
    ys: Ints
    pool: Ints
    subsets: Ints  # a row per conditioning set: places in `pool`, then -1 to fill the row
    log_alpha: float  # a y is tested no further once its log p-value is above this
    drop_redundant: bool  # whether a set that determines y separates it, or is passed over


class Tests(ABC):
    size: int  # how many variables there are

    @abstractmethod
    def largest_p(self, query: Query) -> Floats:
        """A row for each y, about its test with the largest p-value.

        Sets that hold y, or that allow no test, are passed over.
        """


def empty_answers(count: int) -> Floats:
    return _NO_ANSWER.repeat(count, 0)


class Separation(NamedTuple):
    """For each y, the largest log p-value (-inf without a test), and the set that gave it."""

    log_p: Floats
    rows: Floats  # each y's row of `subsets`
    subsets: Ints
    pool: list[int]

    def given(self, place: int) -> ConditioningSet:
        return tuple([self.pool[k] for k in self.subsets[int(self.rows[place])].tolist() if k >= 0])


def separate(
    tests: Tests,
    x: int,
    ys: Sequence[int] | Ints,
    pool: Iterable[int] = (),
    sizes: range = range(1),
    *,
    always: Sequence[int] = (),
    alpha: float = 1.0,
    drop_redundant: bool = True,
) -> Separation:
    """Test x against each y, given `always` with each subset of `pool` of the given sizes.

    The tests of a y stop at the first p-value above `alpha`.
    """
    others, members = np.asarray(ys, np.int64), [*always, *pool]
    batches = _subsets(len(always), len(members) - len(always), sizes) if len(others) else ()
    found, numbers, log_alpha = None, np.array(members, np.int64), math.log(alpha)
    for subsets in batches:
        if found is None:
            answers = tests.largest_p(Query(x, others, numbers, subsets, log_alpha, drop_redundant))
            found = Separation(answers[:, LOG_P], answers[:, SUBSET], subsets, members)
            continue
        if not len(left := np.flatnonzero(found.log_p <= log_alpha)):
            break
        answers = tests.largest_p(
            Query(x, others[left], numbers, subsets, log_alpha, drop_redundant)
        )
        weaker, best = answers[:, LOG_P] > found.log_p[left], found.subsets[found.rows.astype(int)]
        found.log_p[left[weaker]] = answers[weaker, LOG_P]
        best[left[weaker]] = subsets[answers[weaker, SUBSET].astype(int)]
        found = found._replace(rows=np.arange(len(best), dtype=float), subsets=best)
    if found is None:
        answers = empty_answers(len(others))
        return Separation(answers[:, LOG_P], answers[:, SUBSET], _EMPTY_SET, members)
    return found


def log_p_value(tests: Tests, x: int, y: int, given: Sequence[int]) -> float:
    numbers, (whole,) = np.array([y, *given], np.int64), _subsets(len(given), 0, range(1))
    return float(tests.largest_p(Query(x, numbers[:1], numbers[1:], whole, 0.0, True))[0, LOG_P])


def _subsets(fixed: int, free: int, sizes: range) -> Iterable[Ints]:
    kept = _few_subsets(fixed, free, sizes)
    return _batches(fixed, free, sizes) if kept is None else kept


@lru_cache(maxsize=256)
def _few_subsets(fixed: int, free: int, sizes: range) -> tuple[Ints, ...] | None:
    many = sum(math.comb(free, size) for size in sizes[: free + 1]) > _SUBSETS_AT_ONCE
    return None if many else tuple(_batches(fixed, free, sizes))


def _batches(fixed: int, free: int, sizes: range) -> Iterator[Ints]:
    sizes = range(sizes.start, min(sizes.stop, free + 1))
    head, places = tuple(range(fixed)), range(fixed, fixed + free)
    rows = (
        head + subset + (-1,) * (sizes[-1] - size)
        for size in sizes
        for subset in itertools.combinations(places, size)
    )
    for batch in itertools.batched(rows, _SUBSETS_AT_ONCE, strict=False):
        yield np.array(batch, np.int64)


def discovery_limit(log_p: Floats, tested: int, fdr: float) -> float:
    """The Benjamini-Hochberg threshold among `tested` tests, as a log p-value.

    SciPy's adjustment needs every p-value. A search holds only those of its members.
    """
    if fdr == 1:
        return 0.0
    small = np.sort(log_p[log_p <= math.log(fdr)])
    limits = np.log(np.arange(1, len(small) + 1) * fdr / max(tested, 1))
    return float(limits[small <= limits].max(initial=math.log(fdr / max(tested, 1))))
