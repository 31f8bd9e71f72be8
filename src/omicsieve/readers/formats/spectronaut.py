"""Spectronaut's reports of protein groups: pivoted, or with rows for each run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells.grid import Grid, TextCells, read_grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.intensities import first_text, read_quantity, zeros_as_missing
from omicsieve.readers.table import families
from omicsieve.readers.table.feature_names import Naming
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import sheet_columns
from omicsieve.runtime.arrays import Bools

_PROTEINS = ("PG.ProteinGroups", "PG.ProteinAccessions", "PG.UniProtIds", "PG.Genes")
_PEPTIDES = ("EG.PrecursorId", "EG.ModifiedSequence", "PEP.StrippedSequence")
_RUNS = ("R.FileName", "R.Label")
_QUANTITIES = ("PG.Quantity", "PG.MS2Quantity", "PG.MS1Quantity", "PG.Log2Quantity", "PG.IBAQ")
_DESIGN = ("R.Condition", "R.Replicate", "R.Fraction")


def _place(header: Sequence[str], wanted: Sequence[str]) -> int | None:
    return next((header.index(name) for name in wanted if name in header), None)


def _claims(source: Source, options: ReadOptions) -> bool:
    header = source.header.names
    has_runs = _place(header, _RUNS) is not None or any("Quantity" in name for name in header)
    return has_runs and _place(header, (*_PROTEINS, *_PEPTIDES)) is not None


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    header = source.header.names
    if _place(header, _RUNS) is not None:
        return _read_long(source, options)
    grid = read_grid(source, ragged=True)
    header = list(grid.header)
    of_peptides = not any(".PG." in name and "Quantity" in name for name in header)
    column = _place(header, (*(_PEPTIDES if of_peptides else ()), *_PROTEINS))
    naming = Naming(grid.text(column or 0), first_text(grid, "pggenes"))
    of_runs = np.flatnonzero([not name.startswith(("PG.", "PEP.", "EG.")) for name in header])
    # A report that also lists precursors repeats each protein's row.
    rows = np.flatnonzero(~pd.Index(naming.ids, dtype=object).duplicated())
    table = read_quantity(grid, of_runs[grid.header[of_runs] != ""], naming, options, rows)
    return replace(table, format="a Spectronaut pivot report").named_by_files()


def _read_long(source: Source, options: ReadOptions) -> ParsedTable:
    def is_text(header: Sequence[str]) -> Bools:
        return np.asarray(pd.Index(header).isin((*_RUNS, *_PROTEINS, *_DESIGN)))

    present = [name for name in _QUANTITIES if name in source.header.names]
    if not present or _place(source.header.names, _PROTEINS) is None:
        raise InputError(
            f"{source.name} has no quantities of protein groups. Export the report with "
            "PG.ProteinGroups and PG.Quantity."
        )
    quantity = families.named_quantity(options.quantity or present[0], present, source.name)
    grid = read_grid(source, columns=is_text, long=True)
    if not len(grid):
        raise InputError(f"{grid.name} has no rows below its header. Give the whole table.")
    header = list(grid.header)
    run, runs = pd.factorize(grid.text(_place(header, _RUNS) or 0))
    protein, proteins = pd.factorize(grid.text(_place(header, _PROTEINS) or 0))
    limits.check_cells(grid.name, len(runs) * len(proteins))
    values, column = np.full((len(proteins), len(runs)), np.nan), header.index(quantity)
    rows = np.flatnonzero(~np.isnan(grid.values[:, column]))
    values[protein[rows], run[rows]] = grid.values[rows, column]
    if len(differ := rows[values[protein[rows], run[rows]] != grid.values[rows, column]]):
        raise InputError(
            f"{grid.name} has several values of {quantity} for {proteins[protein[differ[0]]]!r} "
            f"in {listing(pd.unique(runs[run[differ]]))}. Give each run a name of its own."
        )
    text = grid.non_numeric_cells()
    text = text.take(text.columns == column)
    cells = TextCells(protein[text.rows], run[text.rows], text.texts)
    genes = first_text(grid, "pggenes")
    symbols = None if genes is None else genes[np.unique(protein, return_index=True)[1]]
    wide = Grid(grid.name, runs, values, cells, notes=grid.notes)
    table = features_in_rows(wide, proteins, np.arange(len(runs)), options, symbols)
    design = np.flatnonzero(pd.Index(header).isin(_DESIGN))
    table = table.with_samples(sheet_columns(grid, design, np.unique(run, return_index=True)[1]))
    return zeros_as_missing(replace(table, format=f"a Spectronaut report, from its {quantity}"))


FORMAT = Format(_claims, _read, by_content=True)
