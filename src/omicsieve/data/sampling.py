"""A few thousand cells from all over a table, and what they show of its scale."""

from functools import cached_property

import numpy as np

from omicsieve.runtime.arrays import Array, Floats, Ints

_SAMPLED_ROWS, _SAMPLED_COLUMNS = 32, 256
_HIGHEST_LOG = 40


def evenly(length: int, most: int) -> Array:
    count = min(length, most)
    return np.arange(count) * length // max(count, 1)


def sampled_cells(values: Array, rows: Ints) -> Floats:
    """A few thousand values from all over the given rows: enough to show their scale."""
    columns = evenly(values.shape[1], _SAMPLED_COLUMNS)
    return values[rows[evenly(len(rows), _SAMPLED_ROWS), None], columns].astype(np.float64)


class Distribution:
    """The values of some cells, without the missing ones."""

    def __init__(self, cells: Array) -> None:
        self.shape, self.values = cells.shape, np.sort(cells[~np.isnan(cells)])

    def quantile(self, share: float) -> float:
        return float(self.values[int(share * (len(self.values) - 1))])

    def share_between(self, low: float, high: float) -> float:
        values = self.values
        return float(values.searchsorted(high, "right") - values.searchsorted(low)) / len(values)

    def lies_between(self, low: float, high: float = np.inf) -> bool:
        return len(self.values) > 0 and bool(low <= self.values[0] and self.values[-1] <= high)

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.values == np.rint(self.values)).all())

    @cached_property
    def is_skewed(self) -> bool:
        low, middle, high = map(self.quantile, (0.01, 0.5, 0.99))
        return high - middle >= 3.5 * (middle - low)

    @property
    def is_logged(self) -> bool:
        """Whether the values seem log-transformed. Those are not right-skewed, unless most sit at
        a noise floor or at zero counts, and even then they stay small."""
        if not self.is_skewed:
            return True
        if self.quantile(0.999) >= _HIGHEST_LOG or self.is_whole:
            return False
        if self.values[0] < 0:
            return True
        above = Distribution(self.values[self.values > self.values[0]])
        if 0 < len(above.values) < 0.95 * len(self.values):
            return above.quantile(1) < max(_HIGHEST_LOG / 2, 10 * above.quantile(0.5))
        return self.quantile(0.99) < 10 * self.quantile(0.01)


def looks_logged(cells: Array) -> bool:
    """Whether the values other than zero are on a log scale."""
    found = Distribution(cells[cells != 0])
    return len(found.values) > 0 and found.quantile(1) < _HIGHEST_LOG and found.is_logged
