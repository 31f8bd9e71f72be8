"""What the tables of mass spectrometry share."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from omicsieve.errors import InputError, counted
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.table.by_columns import read_family, sample_columns
from omicsieve.readers.table.column_roles import text_columns
from omicsieve.readers.table.feature_names import Naming
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Bools, Ints, Objects

_HIGHEST_LOG = 64


def first_text(grid: Grid, *folded: str) -> Objects | None:
    """The first of these columns that the table has."""
    place = {names.fold(name): j for j, name in reversed(list(enumerate(grid.header)))}
    return next((grid.text(place[name]) for name in folded if name in place), None)


def columns_but(grid: Grid, folded: Iterable[str]) -> Ints:
    left_out = {"", *folded}
    return np.flatnonzero([names.fold(name) not in left_out for name in grid.header])


def read_quantity(
    grid: Grid, used: Ints, naming: Naming, options: ReadOptions, rows: Ints | None = None
) -> ParsedTable:
    """The best quantity among the `used` columns."""
    is_text = text_columns(grid, grid.non_numeric_cells(), np.arange(len(grid)))
    family, notes = sample_columns(grid, used, is_text, options, declared=True)
    table = read_family(replace(grid, notes=(*grid.notes, *notes)), family, naming, options, rows)
    return table if "count" in family.label.lower() else zeros_as_missing(table)


def zeros_as_missing(table: ParsedTable) -> ParsedTable:
    """These tools write 0 for what they did not measure."""
    values = table.block.storage
    # Someone may have logged the table since, and then 0 is a value.
    if not (values > _HIGHEST_LOG).any():
        return table
    notes = table.notes
    if zeros := np.count_nonzero(values == 0):
        notes += (f"{counted(int(zeros), 'intensity', 'intensities')} of 0 counted as missing.",)
    values[values == 0] = np.nan
    return replace(table, block=replace(table.block, assay="abundance"), notes=notes)


def without_flagged(grid: Grid, flagged: Bools, why: str) -> tuple[Grid, Ints]:
    """The grid with a note on the flagged rows, and the other rows."""
    if not len(grid):
        raise InputError(f"{grid.name} has no rows below its header. Give the whole table.")
    if flagged.all():
        raise InputError(f"{grid.name} holds no protein group but decoys and contaminants.")
    note = f"{flagged.sum():,} of {len(flagged):,} protein groups left out as {why}."
    return replace(grid, notes=(*grid.notes, *[note] * bool(flagged.any()))), np.flatnonzero(
        ~flagged
    )
