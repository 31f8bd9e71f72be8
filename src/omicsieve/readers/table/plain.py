"""Finds the samples and features of a table in no special format, in either orientation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.data.features import objects
from omicsieve.errors import InputError, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid, TextCells, read_grid
from omicsieve.readers.cells.numbers import is_plain_number
from omicsieve.readers.cells.source import Source
from omicsieve.readers.table.by_columns import listed_columns, read_family, sample_columns
from omicsieve.readers.table.column_roles import text_columns
from omicsieve.readers.table.feature_names import name_rows
from omicsieve.readers.table.id_columns import (
    LEADING,
    ROW_NUMBER_NAMES,
    KnownIds,
    feature_id_column,
    row_names,
    sample_id_column,
)
from omicsieve.readers.table.measurements import samples_in_rows
from omicsieve.readers.table.orientation import has_samples_in_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Bools, Ints, Objects


def read_plain(source: Source, options: ReadOptions) -> Grid:
    def about_samples(labels: Sequence[str]) -> Bools:
        return names.about_samples(labels, options.roles)

    def columns(labels: Sequence[str]) -> Bools:
        leading = np.arange(len(labels)) < 2
        leading[:10] |= [names.is_named(label, names.FEATURE) for label in labels[:10]]
        return leading | about_samples(labels)

    return read_grid(source, columns=columns, rows=about_samples)


def parse_grid(grid: Grid, options: ReadOptions, known_ids: KnownIds) -> ParsedTable:
    if not len(grid) or not len(grid.header):
        raise InputError(f"{grid.name} has no rows below its header. Give the whole table.")
    if not (grid.in_memory or grid.typed) and grid.index is None:
        grid = _with_header(grid, options)
        _check_header(grid, options, known_ids)
        grid = _without_second_header(grid)
    is_text = text_columns(grid, grid.non_numeric_cells(), np.arange(len(grid)))
    in_rows = has_samples_in_rows(grid, is_text, options, known_ids)
    return (_by_rows if in_rows else _by_columns)(grid, is_text, options, known_ids)


def _with_header(grid: Grid, options: ReadOptions) -> Grid:
    """One new sample may be a bare list of names and values, whose first line is no header."""
    name, value = grid.header[0], grid.header[-1]
    if len(grid.header) != 2 or name not in options.known_features or not is_plain_number(value):
        return grid
    if not np.isnan(grid.values[:, 0]).all():
        return grid
    first = TextCells(np.zeros(1, np.int32), np.zeros(1, np.int32), objects([name]))
    return replace(
        grid,
        header=objects(["feature", "1"]),
        values=np.vstack(([np.nan, float(value)], grid.values)),
        text_cells=TextCells.join([first, grid.text_cells._replace(rows=grid.text_cells.rows + 1)]),
        notes=(*grid.notes, "There is no header, so the sample is numbered."),
    )


def _check_header(grid: Grid, options: ReadOptions, known_ids: KnownIds) -> None:
    """Numbers may name features, as masses do, but a row of data must not be lost as names."""
    corner, *rest = grid.header[:LEADING]
    if not all(map(is_plain_number, rest)) or options.known_features.intersection([corner, *rest]):
        return
    numbers = np.array(rest, float)
    unordered = len(set(np.sign(np.diff(numbers)))) > 1 and (numbers % 1 > 0).any()
    is_sample = any(corner in column for column in known_ids.samples)
    if is_plain_number(corner) or (corner and not names.is_id(corner) and (unordered or is_sample)):
        raise InputError(
            f"{grid.name} starts with values ({listing([corner, *rest], 3)}), not with names. Add "
            f"a header row that starts with 'id'; for a spectrum, add {option('assay', 'spectra')}."
        )


def _without_second_header(grid: Grid) -> Grid:
    """Drops a line of units that has no name, or the line on which pandas names the index."""
    text_cells = grid.text_cells
    if len(grid) < 3 or not np.isnan(grid.values[0]).all():
        return grid
    first = text_cells.take(text_cells.rows == 0)
    below = text_cells._replace(rows=text_cells.rows - 1).take(text_cells.rows > 0)
    rest = replace(grid, values=grid.values[1:], text_cells=below)
    if first.columns.tolist() == [0] and not grid.header[0] and names.is_id(first.texts[0]):
        return replace(rest, header=np.concatenate([first.texts, grid.header[1:]]))
    if not len(first.texts) or 0 in first.columns or np.isnan(grid.values[1:3, 1:]).mean() > 0.5:
        return grid
    note = f"The row below the header was skipped as units: {listing(pd.unique(first.texts))}."
    return replace(rest, notes=(*grid.notes, note))


def _used_columns(grid: Grid, is_text: Bools, id_column: int | None) -> Ints:
    """All but the ids, and the empty columns and row numbers that have no name."""
    used = np.arange(len(grid.header)) != id_column
    if grid.header[0] in ROW_NUMBER_NAMES and (np.diff(grid.values[:, 0]) == 1).all():
        used[0] = id_column is None
    for j in np.flatnonzero(used & (grid.header == "")):
        used[j] = j > 0 and (is_text[j] or not np.isnan(grid.values[:, j]).all())
        if used[j] and not is_text[j]:
            raise InputError(f"In {grid.name}, column {j + 1} has numbers but no name. Name it.")
    return np.flatnonzero(used)


def _without_total(grid: Grid, row_ids: Objects) -> tuple[Grid, Ints]:
    if len(grid) < 2 or not names.is_named(row_ids[-1], names.TOTAL):
        return grid, np.arange(len(grid))
    note = f"The last row, {row_ids[-1]!r}, was left out."
    return replace(grid, notes=(*grid.notes, note)), np.arange(len(grid) - 1)


def _by_rows(grid: Grid, is_text: Bools, options: ReadOptions, known_ids: KnownIds) -> ParsedTable:
    column = sample_id_column(grid, is_text, options, known_ids)
    sample_ids = grid.index if column is None else grid.text(column)
    numbered = sample_ids is None
    if sample_ids is None:
        sample_ids = objects(map(str, np.arange(len(grid)) + (not grid.in_memory)))
    grid, rows = _without_total(grid, sample_ids)
    if numbered and not grid.in_memory:
        grid = replace(grid, notes=(*grid.notes, "No column holds ids, so samples are numbered."))
    table = samples_in_rows(
        grid, sample_ids[rows], rows, _used_columns(grid, is_text, column), options
    )
    id_name = grid.index_name if column is None else grid.header[column]
    if id_name and (
        names.is_named(id_name, names.PATIENT)
        or any(names.spelt(role, [id_name]) for role in options.roles)
    ):
        table = table.with_samples(pd.DataFrame({id_name: table.sample_ids}))
    return replace(table, numbered=numbered)


def _by_columns(
    grid: Grid, is_text: Bools, options: ReadOptions, known_ids: KnownIds
) -> ParsedTable:
    listed = listed_columns(grid.header, options)
    column = None if grid.index is not None else feature_id_column(grid, is_text, listed)
    first = row_names(grid) if column is None else grid.text(column)
    used = _used_columns(grid, is_text, column)
    family, notes = sample_columns(grid, used, is_text, options)
    grid, rows = _without_total(replace(grid, notes=(*grid.notes, *notes)), first)
    title = grid.index_name if column is None else grid.header[column]
    annotated = options.annotation is not None and not known_ids.features.isdisjoint(first)
    about = np.setdiff1d(used, family.places)
    naming = name_rows(grid, first, title, about, options, annotated)
    return read_family(grid, family, naming, options, rows)
