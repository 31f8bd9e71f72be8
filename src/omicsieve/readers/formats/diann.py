"""DIA-NN's matrices of protein groups, genes and precursors."""

import re
from dataclasses import replace

from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.intensities import columns_but, first_text, zeros_as_missing
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable

_ANNOTATION = (
    *("proteingroup", "proteinids", "proteinnames", "genes", "firstproteindescription"),
    *("nsequences", "nproteotypicsequences", "proteotypic", "strippedsequence"),
    *("modifiedsequence", "precursorcharge", "precursorid"),
)
_RAW_FILE = re.compile(r".*\.(raw|d|dia|wiff|mzml)$", re.IGNORECASE)


def _claims(source: Source, options: ReadOptions) -> bool:
    first, *others = source.header.names
    if names.fold(first) == "proteingroup":
        return "Run" not in others
    if first != "Genes" or not others:
        return False
    # Any table may start with Genes.
    is_named = source.stem.endswith(("gg_matrix", "unique_genes_matrix"))
    return is_named or names.fold(others[0]) == "nsequences" or bool(_RAW_FILE.match(others[-1]))


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    grid = read_grid(source, ragged=True)
    precursors, genes = first_text(grid, "precursorid"), first_text(grid, "genes")
    ids = grid.text(0) if precursors is None else precursors
    table = features_in_rows(grid, ids, columns_but(grid, _ANNOTATION), options, genes)
    return zeros_as_missing(replace(table, format="a DIA-NN matrix").named_by_files())


FORMAT = Format(_claims, _read, by_content=True)
