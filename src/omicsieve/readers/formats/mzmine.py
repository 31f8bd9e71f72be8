"""MZmine's feature lists: the legacy and GNPS export, and the full one of MZmine 3 and later."""

from dataclasses import replace

import numpy as np

from omicsieve.errors import InputError
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.intensities import read_quantity
from omicsieve.readers.table.feature_names import name_rows, peak_columns
from omicsieve.readers.table.parsed import ParsedTable

_QUANTITIES = ("peakarea", "peakheight")


def _is_of_sample(name: str) -> bool:
    return name.startswith("datafile:") or " Peak " in name


def _claims(source: Source, options: ReadOptions) -> bool:
    header = source.header.names
    if any(name.startswith("datafile:") for name in header):
        return True
    return "row m/z" in header and any(
        _is_of_sample(name) and names.fold(name).endswith(_QUANTITIES) for name in header
    )


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    grid = read_grid(source, ragged=True)
    if not len(grid) or "mz" not in peak_columns(grid.header):
        raise InputError(f"{grid.name} has no peaks with an m/z. Export the whole feature list.")
    of_samples = np.array(list(map(_is_of_sample, grid.header)))
    about = np.flatnonzero(~of_samples)[1:]
    naming = name_rows(grid, grid.text(0), grid.header[0], about, options)
    table = read_quantity(grid, np.flatnonzero(of_samples), naming, options)
    return replace(table, format="an MZmine feature list")


FORMAT = Format(_claims, _read, by_content=True)
