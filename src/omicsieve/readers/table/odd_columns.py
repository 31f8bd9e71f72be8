"""Finds the numeric columns at a table's edges that plainly differ from its body.

A column may differ by the style of its name, by its values, or by its place among annotation.
Real features do any one of these, so it takes two.
"""

import re
from collections import Counter

import numpy as np

from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid
from omicsieve.runtime.arrays import Bools, Floats, Ints, Objects

_REACH = 60  # how many columns at each edge may be annotation
_LONGEST_RUN = 30  # More odd columns in a row are measurements of a second kind.
_LONGEST_ENCLOSED = 10
_ROWS_SEEN, _COLUMNS_SEEN = 100, 2000
_DIGITS = re.compile(r"\d+")
# Spaces, units and whole words, which ids and symbols do not have.
_STYLES = tuple(map(re.compile, (r" ", r"[(\[%]", r"(?!orf)[a-z]{3}", r"^_")))


def odd_columns(grid: Grid, rows: Ints, numeric: Ints, annotation: Ints, telling: Ints) -> Ints:
    """Which of the `numeric` columns are odd.

    `annotation` are the columns already known to be no measurements. Of those, the `telling` ones
    hold numbers, and so suggest that their neighbours are annotation too.
    """
    margin = min(len(numeric) // 4, _REACH)
    body = _Body(grid, _spread(rows, _ROWS_SEEN), numeric[margin : len(numeric) - margin])
    in_order = np.sort(np.concatenate([numeric, annotation]))
    middle = np.searchsorted(in_order, numeric[len(numeric) // 2])
    found: list[int] = []
    for edge in (in_order[:middle][:_REACH], in_order[:middle:-1][:_REACH]):
        odd = _at_edge(body, edge, np.isin(edge, annotation), np.isin(edge, telling))
        found += edge[odd].tolist() if odd.sum() <= min(_LONGEST_RUN, len(numeric) / 4) else []
    return np.array(sorted(found), np.int64)


def _at_edge(body: _Body, edge: Ints, known: Bools, telling: Bools) -> Bools:
    """`edge` runs from the outermost column inwards."""
    odd, fences = np.zeros(len(edge), np.bool_), np.flatnonzero(known)
    for at in np.flatnonzero(~known):
        outer, inner = fences[fences < at], fences[fences > at]
        beside = at > 0 and (telling[at - 1] or odd[at - 1])
        signs = bool(len(inner) or beside) + body.differences(edge[at])
        if len(outer) and len(inner) and inner[0] - outer[-1] <= _LONGEST_ENCLOSED:
            enclosed = telling[outer[-1]] or telling[inner[0]]
            signs += enclosed and not body.has_pattern_of(edge[at])
        odd[at] = signs >= 2
        if not odd[at] and not len(inner):
            break
    return odd


def _spread[Items: (Ints, Objects)](items: Items, most: int) -> Items:
    return items[:: 1 + len(items) // most]


class _Body:
    """What the names and values in the middle of a table are like."""

    def __init__(self, grid: Grid, rows: Ints, columns: Ints) -> None:
        self._grid, self._rows = grid, rows
        columns = _spread(columns, _COLUMNS_SEEN)
        header = grid.header[columns]
        self._patterns = Counter(_DIGITS.sub("0", name) for name in header)
        self._is_uniform = max(self._patterns.values()) >= 0.9 * len(header)
        text = "\n".join(header)
        self._unused_styles = [style for style in _STYLES if not style.search(text)]
        values = self._values(columns)
        self._whole = _share_whole(values)
        self._range = np.quantile(values, [0.001, 0.5, 0.999]) if len(values) else np.zeros(3)

    def _values(self, columns: Ints) -> Floats:
        values = self._grid.values[np.ix_(self._rows, columns)].astype(np.float64)
        return np.asarray(values[np.isfinite(values)])

    def has_pattern_of(self, column: int) -> bool:
        name = self._grid.header[column]
        return _DIGITS.sub("0", name) in self._patterns or bool(names.FEATURE_SHAPE.match(name))

    def differences(self, column: int) -> int:
        """One for a name unlike the body's, and one for such values."""
        if self.has_pattern_of(column):
            return 0
        name = self._grid.header[column]
        by_name = self._is_uniform or any(style.search(name) for style in self._unused_styles)
        return int(by_name) + self._has_other_values(self._values(np.array([column])))

    def _has_other_values(self, values: Floats) -> bool:
        if len(np.unique(values)) <= 2:  # A feature may be present or absent, or constant.
            return False
        whole, middle = _share_whole(values), np.median(values)
        if (whole == 1 and self._whole < 0.2) or (whole < 0.2 and self._whole == 1):
            return True
        low, usual, high = self._range
        if low >= 0 and high - usual > 3 * (usual - low):  # a long tail, as before taking logs
            return bool(middle > 10 * high or middle < low / 3)
        return bool(max(middle - high, low - middle) > (high - low) / 2)


def _share_whole(values: Floats) -> float:
    detected = values[values != 0]
    return float((detected % 1 == 0).mean()) if len(detected) else 0.5
