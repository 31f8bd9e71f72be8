"""Which numeric columns are no measurements, in a table of either orientation."""

from collections.abc import Callable, Iterable

import numpy as np

from omicsieve.errors import listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.table import annotation_names
from omicsieve.readers.table.odd_columns import odd_columns
from omicsieve.runtime.arrays import Bools, Ints

_NAMES_SEEN = 200  # at each edge of the table
_FEWEST_FEATURES = 10  # In a smaller panel, age is a variable like any other.
_FEWEST_SAMPLES = 6


def about_samples(
    grid: Grid, rows: Ints, numeric: Ints, annotation: Ints, options: ReadOptions
) -> Ints:
    """Of the `numeric` columns of a table with samples in rows, those that are no features."""
    found = _named(grid, numeric, annotation_names.is_technical)
    clinical = _named(grid, numeric, annotation_names.is_clinical)
    # A leading underscore marks annotation if it marks that which is known. Compounds have it too.
    described = grid.header[np.concatenate([annotation[:_NAMES_SEEN], numeric[found | clinical]])]
    if any(name.startswith("_") for name in described):
        clinical |= _named(grid, numeric, lambda name: name.startswith("_"))
    if (left := (~found & ~clinical).sum()) >= max(_FEWEST_FEATURES, clinical.sum()):
        found |= clinical
        by_role = annotation[_named(grid, annotation, annotation_names.is_clinical)]
        telling = np.concatenate([numeric[found], by_role])
        known = np.concatenate([annotation, numeric[found]])
        found |= np.isin(numeric, odd_columns(grid, rows, numeric[~found], known, telling))
    aside = numeric[found] if left else numeric[:0]
    return _unless_measured(grid, aside, options, options.known_features)


def about_features(
    grid: Grid, numeric: Ints, annotation: Ints, samples: Bools, options: ReadOptions
) -> Ints:
    """The same with samples in columns, of which the sample sheet lists `samples`."""
    found = _named(grid, numeric, annotation_names.is_about_features) & ~samples[numeric]
    if (~found).sum() >= _FEWEST_SAMPLES:
        known = np.concatenate([annotation, numeric[found]])
        odd = odd_columns(grid, np.arange(len(grid)), numeric[~found], known, numeric[:0])
        found |= np.isin(numeric, odd) & ~samples[numeric]
    return _unless_measured(grid, numeric[:0] if found.all() else numeric[found], options, ())


def account(aside: Iterable[str], what: str) -> str:
    """A note on the columns that were set aside, which are not `what`."""
    return (
        f"Numbers that are unlike the {what}, and so set aside: "
        f"{listing(dict.fromkeys(aside), 30)}. {option('measured')} brings any back."
    )


def _named(grid: Grid, columns: Ints, test: Callable[[str], bool]) -> Bools:
    found, places = np.zeros(len(columns), np.bool_), np.arange(len(columns))
    inner = columns[_NAMES_SEEN:-_NAMES_SEEN]
    if (seen := grid.header[inner[:: 1 + len(inner) // 20]]).size and np.mean(
        [*map(test, seen)]
    ) > 0.2:
        return found  # The table's body is named so, as one of pathways' scores is.
    edges = np.union1d(places[:_NAMES_SEEN], places[-_NAMES_SEEN:])
    found[edges] = [test(name) for name in grid.header[columns[edges]]]
    return found


def _unless_measured(grid: Grid, aside: Ints, options: ReadOptions, kept: Iterable[str]) -> Ints:
    wanted = options.measured_names(grid.header[aside])
    if "all" in map(str.lower, wanted):
        return aside[:0]
    back = {name for each in wanted for name in names.spelt(each, grid.header[aside])}
    back.update(frozenset(kept).intersection(grid.header[aside]))
    return aside[np.array([name not in back for name in grid.header[aside]], np.bool_)]
