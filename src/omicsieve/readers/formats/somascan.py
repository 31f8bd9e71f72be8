"""SomaScan's ADAT: sections of settings, rows about the analytes, then a row for each sample."""

from dataclasses import replace
from itertools import dropwhile

import numpy as np
import pandas as pd

from omicsieve.data.features import objects
from omicsieve.errors import InputError, counted, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.measurements import samples_in_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import sheet_columns
from omicsieve.runtime.arrays import Objects


def _claims(source: Source, options: ReadOptions) -> bool:
    return any(record.cells[0] == "^HEADER" for record in source.head[:3])


def _layout(source: Source) -> tuple[Header, int, dict[str, list[str]]]:
    """The header, the column of the first analyte, and what is known of the analytes."""
    if source.worksheet is None:  # The settings above the table hold commas and semicolons.
        table = dropwhile(lambda line: not line.startswith("^TABLE_BEGIN"), source.lines())
        next(table, None)
        source.delimiter = next(table, "\t")[0]
    records = dropwhile(lambda record: record.cells[0] != "^TABLE_BEGIN", source.records())
    next(records, None)
    about, first = dict[str, list[str]](), 0
    for line, cells in records:
        if not cells[0]:
            first = next(j for j, cell in enumerate(cells) if cell) + 1
            about[cells[first - 1]] = cells[first:]
        elif "SeqId" in about and "SampleId" in cells:
            # The same names as in SomaLogic's R package, and so in tables exported from it.
            analytes = [
                f"seq.{own.split('_')[0].replace('-', '.')}" for own in about["SeqId"] if own
            ]
            return Header([*cells[: first - 1], "", *analytes], line), first, about
        else:
            break
    raise InputError(
        f"{source.name} is not a whole ADAT file: below ^TABLE_BEGIN it needs a row of SeqId and "
        "a column of SampleId. Copy it again if it was cut short."
    )


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    header, first, about = _layout(source)
    grid = read_grid(source, header, columns=lambda names: np.arange(len(names)) < first)
    count, rows = len(grid.header) - first, np.arange(len(grid))

    def detail(name: str) -> Objects:
        cells = [*about.get(name, ()), *[""] * count][:count]
        return objects([*[""] * first, *cells])

    is_control = ~np.isin(detail("Type"), ("", "Protein", "Non-Human"))
    analytes = first + np.flatnonzero(~is_control[first:])
    if is_control.any():
        kinds = listing(pd.unique(detail("Type")[is_control]))
        note = f"{counted(int(is_control.sum()), 'reagent')} of the types {kinds} left out."
        grid = replace(grid, notes=(*grid.notes, note))
    samples = sheet_columns(grid, np.flatnonzero(grid.header[:first] != ""), rows)
    ids = grid.text(header.names.index("SampleId"))
    genes = detail("EntrezGeneSymbol")
    symbols = np.where(genes == "", detail("Target"), genes)
    table = samples_in_rows(grid, ids, rows, analytes, options, symbols)
    table = table.with_samples(samples.drop(columns="SampleId").dropna(axis=1, how="all"))
    return replace(table, format="a SomaScan ADAT file")


FORMAT = Format(_claims, _read, by_content=True)
