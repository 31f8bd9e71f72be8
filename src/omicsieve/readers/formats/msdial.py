"""MS-DIAL's alignment results: rows about the samples, the header, then a row for each peak."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.errors import InputError
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.delimited import Record
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.intensities import zeros_as_missing
from omicsieve.readers.table.by_columns import read_family
from omicsieve.readers.table.families import Family
from omicsieve.readers.table.feature_names import name_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import mark_missing

_MOST_ROWS_ABOVE = 10
_LABELS = ("Class", "File type", "Injection order", "Batch ID")
_STATISTICS = ("Average", "Stdev")  # of each class, after the samples
_LAST_ABOUT_PEAKS = ("msmsspectrum", "eispectrum")


def _top(source: Source) -> list[Record]:
    """The rows down to the header, or none if there is no such header."""
    top = []
    for record in source.records():
        top.append(record)
        if names.fold(record.cells[0]) == "alignmentid":
            return top
        if (record.cells[0] and len(top) > 1) or len(top) > _MOST_ROWS_ABOVE:
            break
    return []


def _first_sample(top: list[Record]) -> int:
    """The rows above have their labels over the last column about the peaks, unless edited away."""
    *above, header = (record.cells for record in top)
    labels = [row.index(_LABELS[0]) for row in above if _LABELS[0] in row]
    labels += [j for j, name in enumerate(header) if names.fold(name) in _LAST_ABOUT_PEAKS]
    labels += [next(j for j, cell in enumerate(row) if cell) - 1 for row in above if not row[0]]
    return labels[0] + 1 if labels else 0


def _claims(source: Source, options: ReadOptions) -> bool:
    starts = (source.head[0].cells[0], *(record.cells[0] for record in source.head[1:2]))
    could_be = "" in starts or "alignmentid" in map(names.fold, starts)
    return could_be and bool(top := _top(source)) and _first_sample(top) > 0


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    top = _top(source)
    first, header = _first_sample(top), top[-1]
    grid = read_grid(source, Header(header.cells, header.line))
    width = len(grid.header)
    rows = [[*row, *[""] * width][:width] for _, row in top[:-1] if any(row[first:])]
    above = {row[first - 1] or label: row for row, label in zip(rows, _LABELS, strict=False)}
    above |= {row[first - 1]: row for row in rows if row[first - 1]}
    is_sample = [
        j >= first and bool(name) and not any(row[j] in _STATISTICS for row in above.values())
        for j, name in enumerate(grid.header)
    ]
    columns = np.flatnonzero(is_sample)
    if not len(grid) or not len(columns):
        raise InputError(f"{grid.name} has no peaks or no samples. Give the whole table.")
    naming = name_rows(grid, grid.text(0), grid.header[0], np.arange(1, first), options)
    table = read_family(grid, Family.of_columns(columns), naming, options)
    samples = pd.DataFrame(above, range(width), dtype=object).iloc[columns]
    table = table.with_samples(mark_missing(samples.reset_index(drop=True)))
    return zeros_as_missing(replace(table, format="an MS-DIAL alignment"))


FORMAT = Format(_claims, _read, by_content=True)
