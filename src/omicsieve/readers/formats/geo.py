"""GEO series matrix: lines about the samples that start with !, then a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable

_FIELDS = (
    "title",
    "source_name_ch1",
    "source_name_ch2",
    "description",
    "platform_id",
    "geo_accession",
)
# "n/a" is not among them: submitters use it as a level, such as the cell line of the untreated.
_MISSING = ("", "na", "nan", "null", "--")


def _claims(source: Source, options: ReadOptions) -> bool:
    return any(cells[0].startswith(("!Series_", "!Sample_")) for _, cells in source.head[:5])


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    cut_short = InputError(
        f"{source.name} is cut short: its table does not end. Download it again."
    )
    records, about = source.records(), []
    for _, cells in records:
        if cells[0].lower() == "!series_matrix_table_begin":
            break
        about.append(cells)
    if (header := next(records, None)) is None:
        raise cut_short
    grid = read_grid(source, Header(header.cells, header.line))
    if "!series_matrix_table_end" not in map(str.lower, grid.remarks):
        raise cut_short
    columns = np.flatnonzero(grid.header != "")[1:]
    if not len(grid):
        raise InputError(
            f"{source.name} describes {len(columns):,} samples, but its table is empty, as is "
            "usual for sequencing. The values are in the series' supplementary files on GEO: "
            f"give one of those as the data, and this file as {option('samples')}."
        )
    table = features_in_rows(replace(grid, remarks=()), grid.text(0), columns, options)
    return replace(table.with_samples(_samples(about, len(columns))), format="a GEO series matrix")


def _samples(lines: list[list[str]], count: int) -> pd.DataFrame:
    """Each characteristic goes by its own key: where a sample lacks one, its later ones move up."""
    samples: list[dict[str, str]] = [{} for _ in range(count)]
    for name, *cells in lines:
        field = name.removeprefix("!Sample_")
        for sample, cell in zip(samples, cells, strict=False):
            key, value = field, cell
            if field.startswith("characteristics") and ":" in cell:
                key, _, value = map(str.strip, cell.partition(":"))
                key += "" if field.endswith("ch1") else " (ch2)"
            elif field not in _FIELDS and not field.startswith("characteristics"):
                continue
            if value.casefold() not in _MISSING:
                sample[key] = f"{sample[key]}; {value}" if key in sample else value
    return pd.DataFrame(samples, dtype=object)


def _read_samples(source: Source) -> pd.DataFrame:
    lines = [cells for _, cells in source.records() if cells[0].startswith("!Sample_")]
    return _samples(lines, max(map(len, lines), default=1) - 1)


FORMAT = Format(_claims, _read, by_content=True, read_samples=_read_samples)
