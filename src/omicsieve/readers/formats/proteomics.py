"""MaxQuant's proteinGroups and DIA-NN's pg_matrix. In both, 0 means not measured."""

import re
from dataclasses import replace

import numpy as np

from omicsieve.data.features import objects
from omicsieve.errors import InputError, counted
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid, read_grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable

# The best quantity first.
_QUANTITIES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ", "iBAQ ")
_FLAGS = ("reverse", "decoy", "potentialcontaminant", "contaminant", "onlyidentifiedbysite")
_DIANN_ANNOTATION = (
    *("proteingroup", "proteinids", "proteinnames", "genes", "firstproteindescription"),
    *("nsequences", "nproteotypicsequences", "proteotypic", "strippedsequence"),
    *("modifiedsequence", "precursorcharge", "precursorid", ""),
)
_GENE = re.compile(r"GN=([^\s;]+)")
_HIGHEST_LOG = 64


def _leading_names(source: Source) -> list[str]:
    return [names.fold(name) for name in source.header.names[:2]]


def _claims(source: Source, options: ReadOptions) -> bool:
    header = source.header.names
    if _leading_names(source)[0] == "proteingroup":
        return "Run" not in header
    maxquant = {"proteinids", "majorityproteinids"} & set(_leading_names(source))
    return bool(maxquant) and any(_starts(name, q) for name in header for q in _QUANTITIES)


def _starts(name: str, quantity: str) -> bool:
    """R turns the spaces of these names into dots."""
    return name.casefold().replace(".", " ").startswith(quantity.casefold())


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    is_diann = _leading_names(source)[0] == "proteingroup"
    grid = read_grid(source, ragged=True)
    place = {names.fold(name): j for j, name in enumerate(grid.header)}
    table = (_diann if is_diann else _maxquant)(grid, place, options)
    values = table.block.storage
    # Someone may have logged the table since, and then 0 is a value.
    if not (values > _HIGHEST_LOG).any():
        return table
    notes = table.notes
    if zeros := np.count_nonzero(values == 0):
        notes += (f"{counted(int(zeros), 'intensity', 'intensities')} of 0 counted as missing.",)
    values[values == 0] = np.nan
    return replace(table, block=replace(table.block, assay="abundance"), notes=notes)


def _diann(grid: Grid, place: dict[str, int], options: ReadOptions) -> ParsedTable:
    columns = np.flatnonzero([names.fold(name) not in _DIANN_ANNOTATION for name in grid.header])
    symbols = grid.text(place["genes"]) if "genes" in place else None
    table = features_in_rows(
        grid, grid.text(place.get("precursorid", 0)), columns, options, symbols
    )
    return replace(table, format="a DIA-NN matrix").named_by_files()


def _maxquant(grid: Grid, place: dict[str, int], options: ReadOptions) -> ParsedTable:
    quantity = next(q for q in _QUANTITIES if any(_starts(name, q) for name in grid.header))
    chosen = [
        _starts(name, quantity) and names.fold(name) != "ibaqpeptides" for name in grid.header
    ]
    if "id" in place and (cut := grid.text(place["id"]) == "").any():
        raise InputError(
            f"In {grid.name}, the row of {grid.text(0)[cut][0][:40]!r} ends before its 'id'. "
            "The file is cut short or damaged: copy it again."
        )
    flagged = (grid.texts([place[flag] for flag in _FLAGS if flag in place]) == "+").any(axis=1)
    if flagged.all():
        raise InputError(f"{grid.name} holds no protein group but decoys and contaminants.")
    symbols = None
    if "genenames" in place:
        symbols = grid.text(place["genenames"])
    elif "fastaheaders" in place:
        genes = map(_GENE.findall, grid.text(place["fastaheaders"]))
        symbols = objects(";".join(dict.fromkeys(found)) for found in genes)
    ids = grid.text(place.get("majorityproteinids", place.get("proteinids", 0)))
    table = features_in_rows(
        grid, ids, np.flatnonzero(chosen), options, symbols, np.flatnonzero(~flagged)
    )
    dropped = (
        f"{flagged.sum():,} of {len(flagged):,} protein groups left out as reverse hits, "
        "contaminants or only identified by site."
    )
    return replace(
        table,
        sample_ids=objects(name[len(quantity) :] for name in table.sample_ids),
        aliases=(table.sample_ids,),
        format=f"MaxQuant proteinGroups, from its {quantity.strip()!r} columns",
        notes=(*table.notes, dropped),
    )


FORMAT = Format(_claims, _read, by_content=True)
