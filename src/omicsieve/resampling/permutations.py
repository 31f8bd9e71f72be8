"""Permutations that respect the design: patients move whole, and nothing crosses a batch."""

import numpy as np

from omicsieve.data.outcomes import Outcome
from omicsieve.resampling.folds import unit_numbers
from omicsieve.runtime.arrays import Ints


class Exchanges:
    """Which samples are exchangeable under the null hypothesis.

    A unit with one label trades with the other such units of its batch. Within a unit that has
    several labels, the samples of each batch trade among themselves.
    """

    def __init__(self, outcome: Outcome, units: Ints, batches: Ints | None = None) -> None:
        table = outcome.table()
        labels = table.groupby(list(table.columns), sort=False).ngroup().to_numpy()
        batches = np.zeros(len(units), np.int64) if batches is None else batches
        numbers = unit_numbers(units)
        order = np.argsort(numbers, kind="stable")
        pools: dict[object, list[Ints]] = {}
        for unit, rows in enumerate(np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)):
            if (labels[rows] == labels[rows[0]]).all():
                pools.setdefault(frozenset(batches[rows].tolist()), []).append(rows)
                continue
            for row in rows:
                pools.setdefault((unit, batches[row]), []).append(np.array([row]))
        self._pools = [
            pool for pool in pools.values() if len({labels[rows[0]] for rows in pool}) > 1
        ]
        self._size = len(units)

    @property
    def possible(self) -> bool:
        return bool(self._pools)

    def draw(self, rng: np.random.Generator) -> Ints:
        """For each sample, the sample whose label (or whose values) it takes."""
        source = np.arange(self._size)
        for pool in self._pools:
            for rows, giver in zip(pool, rng.permutation(len(pool)), strict=True):
                source[rows] = pool[giver][np.arange(len(rows)) % len(pool[giver])]
        return source
