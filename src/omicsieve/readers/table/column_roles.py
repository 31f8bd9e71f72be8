"""Which columns of a grid are numeric features, categorical features or sample annotation."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid, TextCells
from omicsieve.readers.cells.numbers import (
    are_not_measured,
    are_numbers_with_units,
    are_out_of_range,
)
from omicsieve.readers.table import set_aside
from omicsieve.runtime.arrays import Bools, Ints, Objects

_MOST_NUMBERED_LEVELS = 5
_MOST_TEXT_COLUMNS_CHECKED = 1000


class ColumnRoles(NamedTuple):
    features: Ints
    annotation: Ints  # the columns that describe the samples
    categorical: Bools  # for each column of the grid
    stray_text: TextCells  # in numeric features
    aside: Ints  # the annotation that holds numbers, and that no option or role names


def column_roles(grid: Grid, rows: Ints, columns: Ints, options: ReadOptions) -> ColumnRoles:
    """For a grid with samples in `rows`."""
    text_cells = grid.non_numeric_cells()
    text_cells = text_cells.take(np.isin(text_cells.rows, rows))
    chosen, in_model = np.zeros((2, len(grid.header)), np.bool_)
    chosen[columns] = True
    if options.known_features:
        in_model = pd.Index(grid.header).isin(options.known_features)
    annotation = chosen & ~in_model & _named_as_annotation(grid.header, options)
    candidates = chosen & ~annotation
    is_text = text_columns(grid, text_cells, rows) & candidates
    aside = columns[:0]
    if options.variables or options.assay == "clinical" or 2 * is_text.sum() > candidates.sum():
        is_text = _categorical_columns(grid, text_cells, rows)
    else:
        annotation |= is_text & ~in_model
        numeric, known = np.flatnonzero(candidates & ~is_text), np.flatnonzero(annotation)
        aside = set_aside.about_samples(grid, rows, numeric, known, options)
        annotation[aside] = True
    stray = text_cells.take((chosen & ~annotation & ~is_text)[text_cells.columns])
    if in_model.any():  # A fault in a column that the model does not use stops nothing.
        annotation[stray.columns[~are_not_measured(stray.texts) & ~in_model[stray.columns]]] = True
        stray = stray.take(~annotation[stray.columns])
    features = np.flatnonzero(chosen & ~annotation)
    return ColumnRoles(features, np.flatnonzero(annotation), is_text, stray, aside)


def text_columns(grid: Grid, text_cells: TextCells, rows: Ints, few_numbers: bool = False) -> Bools:
    """Which columns are text, as opposed to numbers with perhaps some stray text among them."""
    real = text_cells.columns[
        ~(are_not_measured(text_cells.texts) | are_out_of_range(text_cells.texts))
    ]
    counts = np.bincount(real, minlength=len(grid.header))
    is_text = counts == len(rows)
    for j in np.flatnonzero((counts > 0) & ~is_text):
        numbers = grid.values[rows, j]
        numbers = numbers[~np.isnan(numbers)]
        few = few_numbers and len(set(numbers)) <= _MOST_NUMBERED_LEVELS
        is_text[j] = (few or counts[j] > len(numbers)) and (numbers == numbers.round()).all()
    order = np.argsort(text_cells.columns, kind="stable")
    bounds = np.searchsorted(text_cells.columns[order], np.arange(len(is_text) + 1))
    for j in np.flatnonzero(is_text)[:_MOST_TEXT_COLUMNS_CHECKED]:
        is_text[j] = not are_numbers_with_units(text_cells.texts[order[bounds[j] : bounds[j + 1]]])
    is_text[list(grid.categorical)] = True
    return np.asarray(is_text)


def _categorical_columns(grid: Grid, text_cells: TextCells, rows: Ints) -> Bools:
    """In a clinical table, a few whole numbers, "None" and "<5" can be levels too."""
    is_text = text_columns(grid, text_cells, rows, few_numbers=True)
    for j in np.unique(text_cells.columns[~is_text[text_cells.columns]]):
        texts = text_cells.texts[text_cells.columns == j]
        numeric = are_numbers_with_units(texts) or are_out_of_range(texts).all()
        is_text[j] = np.isnan(grid.values[rows, j]).all() and not numeric
    return is_text


def _named_as_annotation(header: Objects, options: ReadOptions) -> Bools:
    """The columns that options name, and those plainly named for an id, design or outcome."""
    found = names.about_samples(header, options.roles)
    named = {name for role in options.roles for name in names.spelt(role, header[found])}
    for j in np.flatnonzero(found):
        # A network without an outcome has a node for a column such as `diagnosis`.
        is_node = options.variables and not options.outcome
        is_node = is_node and names.is_named(header[j], names.OUTCOME)
        found[j] = (names.is_sample_annotation(header[j]) and not is_node) or header[j] in named
    return found
