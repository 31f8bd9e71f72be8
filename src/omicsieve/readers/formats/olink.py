"""Olink's long tables: a row for each sample and assay, with its NPX."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, counted, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid, TextCells, read_grid, where_text
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import sheet_columns
from omicsieve.runtime.arrays import Bools, Ints

NEEDED = {"sampleid", "olinkid", "npx"}

_ABOUT_ASSAYS = {"olinkid", "uniprot", "assay", "assaytype", "missingfreq", "panel", "block"}
_MEASURED = {"npx", "lod", "count", "extnpx", "pcnormalizednpx", "index", "missingfreq"}
_CONTROL_TYPES = ("samplecontrol", "platecontrol", "negativecontrol")
_CONTROL_ID = re.compile(r"control[ _-]?sample|(neg(ative)?|plate)[ _-]?(control|ctrl)", re.I)


def _claims(source: Source, options: ReadOptions) -> bool:
    return set(map(names.fold, source.header.names[:100])) >= NEEDED


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    def is_text(header: Sequence[str]) -> Bools:
        return np.array([names.fold(name) not in _MEASURED for name in header])

    return pivoted(read_grid(source, columns=is_text, long=True), options)


def pivoted(grid: Grid, options: ReadOptions) -> ParsedTable:
    if not len(grid):
        raise InputError(f"{grid.name} has no rows below its header. Give the whole table.")
    place = {names.fold(name): j for j, name in enumerate(grid.header)}
    notes = list(grid.notes)
    rows = _rows_in_use(grid, place, notes)
    sample, sample_ids = pd.factorize(grid.text(place["sampleid"])[rows])
    assay, assay_ids = pd.factorize(grid.text(place["olinkid"])[rows])
    if (again := pd.Index(sample * len(assay_ids) + assay).duplicated()).any():
        raise InputError(
            f"{grid.name} has several values of one assay for "
            f"{listing(pd.unique(sample_ids[sample[again]]))}. Give each run of a sample its own "
            "SampleID, or keep one."
        )
    limits.check_cells(grid.name, len(assay_ids) * len(sample_ids))
    values = np.full((len(assay_ids), len(sample_ids)), np.nan)
    values[assay, sample] = npx = grid.values[rows, place["npx"]]
    text = grid.text_cells.take(
        (grid.text_cells.columns == place["npx"]) & np.isin(grid.text_cells.rows, rows)
    )
    at = np.searchsorted(rows, text.rows)
    if "lod" in place and (low := int((npx < grid.values[rows, place["lod"]]).sum())):
        notes.append(f"{counted(low, 'value')} under the limit of detection kept as measured.")
    for flag in ("qcwarning", "sampleqc"):
        if flag in place:
            failed = where_text(
                grid.text(place[flag])[rows], lambda t: t.upper()[:4] in ("WARN", "FAIL")
            )
            if failed.any():
                warned = listing(pd.unique(sample_ids[sample[failed]]))
                notes.append(
                    f"{counted(int(failed.sum()), 'value')} with a QC warning kept, in {warned}."
                )
    first_rows = rows[np.unique(assay, return_index=True)[1]]
    symbols = grid.text(place["assay"])[first_rows] if "assay" in place else None
    wide = Grid(
        grid.name,
        sample_ids,
        values,
        TextCells(assay[at], sample[at], text.texts),
        notes=tuple(notes),
    )
    table = features_in_rows(wide, assay_ids, np.arange(len(sample_ids)), options, symbols)
    table = table.with_samples(_samples(grid, rows, sample))
    return replace(table, format="an Olink long table", block=replace(table.block, assay="log"))


def _rows_in_use(grid: Grid, place: dict[str, int], notes: list[str]) -> Ints:
    """All but the control samples and assays, unless there is nothing else."""
    sample_ids = grid.text(place["sampleid"])
    control = where_text(sample_ids, lambda text: bool(_CONTROL_ID.match(text)))
    if "sampletype" in place:
        codes, written = pd.factorize(grid.text(place["sampletype"]))
        types = pd.Index(list(map(names.fold, written)))
        # Beside anything but Olink's own "SAMPLE", a plain "Control" is one of the study's groups.
        are_olinks = types.isin(["", "sample", "control", *_CONTROL_TYPES]).all()
        control |= types.isin([*_CONTROL_TYPES, *["control"] * bool(are_olinks)])[codes]
    if control.all():
        notes.append("Every sample is marked as a control, so all are kept.")
        control[:] = False
    elif control.any():
        notes.append(f"Control samples left out: {listing(pd.unique(sample_ids[control]))}.")
    if "assaytype" in place:
        internal = where_text(grid.text(place["assaytype"]), lambda text: "ctrl" in text.lower())
        if internal.any() and not (control | internal).all():
            assays = pd.unique(grid.text(place["olinkid"])[internal])
            notes.append(f"Control assays left out: {listing(assays)}.")
            control |= internal
    return np.flatnonzero(~control)


def _samples(grid: Grid, rows: Ints, sample: Ints) -> pd.DataFrame:
    """The columns that have one value in each sample."""
    first_rows = rows[np.unique(sample, return_index=True)[1]]
    columns = []
    for j, name in enumerate(grid.header):
        if name and names.fold(name) not in {*_ABOUT_ASSAYS, *_MEASURED, "sampleid"}:
            texts = grid.text(j)
            columns += [j] if (texts[rows] == texts[first_rows][sample]).all() else []
    return sheet_columns(grid, np.array(columns, np.int64), first_rows)


FORMAT = Format(_claims, _read, by_content=True)
