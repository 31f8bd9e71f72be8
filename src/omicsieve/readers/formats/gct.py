"""GCT 1.2 and 1.3: a version, the dimensions, then features in rows with their annotation."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from omicsieve.errors import InputError
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import sheet_columns

_MISSING_ANNOTATION = "-666"


def _claims(source: Source, options: ReadOptions) -> bool:
    return source.head[0].cells[0] in ("#1.2", "#1.3")


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    records = source.records()
    top = list(islice(records, 3))
    version = top[0].cells[0][1:]
    sizes = " ".join(top[1].cells).split() if len(top) == 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 19 for size in sizes):
        raise InputError(
            f"{source.name} is not a valid GCT {version} file: line 2 must give the numbers of "
            "features and samples, and line 3 the header."
        )
    unannotated = ("1" if version == "1.2" else "0", "0")
    height, width, about_features, about_samples = map(int, [*sizes, *unannotated][:4])
    limits.check_shape(source.name, width, height)
    fields = [record.cells[0] for record in islice(records, about_samples)]
    grid = read_grid(
        source, Header(top[2].cells, top[2].line), rows=lambda ids: pd.Index(ids).isin(fields)
    )
    columns = 1 + about_features + np.flatnonzero(grid.header[1 + about_features :] != "")
    if (len(grid) - about_samples, len(columns)) != (height, width):
        raise InputError(
            f"Line 2 of {source.name} promises {height:,} features and {width:,} samples, but "
            f"there are {len(grid) - about_samples:,} and {len(columns):,}. Correct that line, or "
            "copy the file again if it was cut short."
        )
    ids = grid.text(0)
    annotation = range(1, 1 + about_features)
    kinds = (names.SYMBOL, names.DESCRIPTION)
    named = [j for kind in kinds for j in annotation if names.is_named(grid.header[j], kind)]
    symbols = grid.text(named[0]) if named else None
    if symbols is not None:
        symbols[symbols == _MISSING_ANNOTATION] = ""
    rows = np.arange(about_samples, len(grid))
    table = features_in_rows(grid, ids, columns, options, symbols, rows)
    samples = sheet_columns(grid.transposed(ids), np.arange(about_samples), columns)
    table = table.with_samples(samples.mask(samples == _MISSING_ANNOTATION))
    return replace(table, format=f"GCT {version}")


FORMAT = Format(_claims, _read, by_content=True)
