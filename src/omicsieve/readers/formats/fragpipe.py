"""FragPipe's combined tables of proteins, peptides and ions, and TMT-Integrator's reports."""

import re
from dataclasses import replace

import numpy as np

from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid, read_grid, where_text
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.intensities import first_text, read_quantity, without_flagged
from omicsieve.readers.table.feature_names import Naming
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Objects

_QUANTITY = re.compile(r".+[ .](Intensity|Spectral[ .]Count)$")
_UNWANTED = re.compile(r"(contam|rev)_")
_REFERENCE, _POOLS = "ReferenceIntensity", ("RefInt_", "RefDInt_")


def _claims(source: Source, options: ReadOptions) -> bool:
    header = source.header.names
    if header[0] == "Index" and _REFERENCE in header:
        return True
    leading = set(map(names.fold, header[:30]))
    return {"protein", "proteinid"} <= leading and any(map(_QUANTITY.match, header))


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    grid = read_grid(source, ragged=True)
    proteins = first_text(grid, "protein")
    flagged = where_text(
        grid.text(0) if proteins is None else proteins, lambda name: bool(_UNWANTED.match(name))
    )
    grid, rows = without_flagged(grid, flagged, "decoys or contaminants")
    naming = Naming(_ids(grid), first_text(grid, "gene", "genename", "genenames"))
    if _REFERENCE not in grid.header:
        table = read_quantity(grid, np.flatnonzero(grid.header != ""), naming, options, rows)
        return replace(table, format="a FragPipe table")
    after = range(list(grid.header).index(_REFERENCE) + 1, len(grid.header))
    columns = np.array([j for j in after if not grid.header[j].startswith(_POOLS)], np.int64)
    table = features_in_rows(grid, naming.ids, columns, options, naming.symbols, rows)
    return replace(table, format="a TMT-Integrator report")


def _ids(grid: Grid) -> Objects:
    ids = first_text(grid, "index", "modifiedsequence", "peptidesequence", "sequence", "proteinid")
    ids, charges = grid.text(0) if ids is None else ids, first_text(grid, "charge")
    return ids if charges is None else ids + "/" + charges


FORMAT = Format(_claims, _read, by_content=True)
