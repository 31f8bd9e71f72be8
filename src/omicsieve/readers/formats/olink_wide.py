"""Olink's wide workbook: rows about the assays, a row for each sample, then limits of detection."""

from dataclasses import replace
from itertools import islice

import numpy as np

from omicsieve.data.features import objects
from omicsieve.errors import InputError
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.delimited import Record
from omicsieve.readers.cells.grid import Grid, TextCells, read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.olink import pivoted
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Ints, Objects

_MOST_ROWS_ABOVE = 20
_FOOTER = (
    *("lod", "maxlod", "platelod", "lloq", "uloq", "lowestquantifiablelevel"),
    *("missingdatafreq", "normalization", "assaywarning"),
)


def _top(source: Source) -> dict[str, Record]:
    records = islice(source.records(), _MOST_ROWS_ABOVE)
    return {names.fold(record.cells[0]): record for record in reversed(list(records))}


def _claims(source: Source, options: ReadOptions) -> bool:
    starts = {names.fold(record.cells[0]) for record in source.head[:_MOST_ROWS_ABOVE]}
    return bool(starts & {"assay", "panel"}) and {"assay", "olinkid"} <= set(_top(source))


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    top = _top(source)
    assays, last = top["assay"].cells, max(top["olinkid"], top.get("unit", top["olinkid"]))
    olink_ids = objects([*top["olinkid"].cells, *[""] * len(assays)][: len(assays)])
    grid = read_grid(source, Header(assays, last.line), ragged=True)
    is_assay = [own.startswith("OID") for own in olink_ids]
    columns = np.flatnonzero(is_assay)
    labels = [names.fold(text) for text in grid.text(0)]
    end = next((row for row, label in enumerate(labels) if label in _FOOTER), len(grid))
    if not len(columns) or not end:
        raise InputError(f"{grid.name} has no assays or no samples. Give the whole table.")
    row, column = (each.ravel() for each in np.meshgrid(np.arange(end), columns, indexing="ij"))
    texts = {"SampleID": grid.text(0)[row], "OlinkID": olink_ids[column]}
    texts["Assay"] = grid.header[column]
    panels = objects([*top.get("panel", Record(0, [])).cells, *[""] * len(assays)])
    for label, name in (("plateid", "PlateID"), ("qcwarning", "QC_Warning")):
        found = {panels[j]: j for j, own in enumerate(grid.header) if names.fold(own) == label}
        if found:  # Each panel has its own.
            place = {panel: at for at, panel in enumerate(found)}
            of_assay = np.array([place.get(panel, 0) for panel in panels])
            texts[name] = grid.texts(list(found.values()))[row, of_assay[column]]
    limit = grid.values[labels.index("lod"), column] if "lod" in labels else np.nan
    table = pivoted(_long(grid, row, column, texts, limit), options)
    block = replace(table.block, assay=None) if "unit" in top else table.block  # concentrations
    return replace(table, block=block, format="an Olink wide table")


def _long(grid: Grid, row: Ints, column: Ints, texts: dict[str, Objects], limit: object) -> Grid:
    """As the long table, which has a row for each sample and assay."""
    values = np.full((len(row), len(texts) + 2), np.nan)
    values[:, -2], values[:, -1] = grid.values[row, column], limit
    cells = [
        TextCells(np.arange(len(row)), np.full(len(row), j), own)
        for j, own in enumerate(texts.values())
    ]
    place = np.full(grid.values.shape, -1)
    place[row, column] = np.arange(len(row))
    stray = grid.non_numeric_cells()
    stray = stray.take((place[stray.rows, stray.columns] >= 0) & (stray.texts != "No Data"))
    at = place[stray.rows, stray.columns]
    cells.append(TextCells(at, np.full(len(at), len(texts)), stray.texts))
    header = objects([*texts, "NPX", "LOD"])
    return Grid(grid.name, header, values, TextCells.join(cells), notes=grid.notes)


FORMAT = Format(_claims, _read, by_content=True)
