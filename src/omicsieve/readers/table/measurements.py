"""Separates a grid's measurements from its annotation of samples and features."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells.grid import Grid, TextCells, missing_as_none
from omicsieve.readers.cells.numbers import are_not_measured, censored_ends
from omicsieve.readers.table import set_aside
from omicsieve.readers.table.censored_cells import with_censored_cells
from omicsieve.readers.table.column_roles import column_roles
from omicsieve.readers.table.feature_ids import name_features
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import sheet_columns
from omicsieve.runtime.arrays import Array, Ints, Objects

type CellName = Callable[[int, int], str]

# HTSeq's and STAR's last and first rows, which outlive the merging of their files into a table.
_HTSEQ = ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
_STAR = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
_COUNTER_SUMMARIES = (*_HTSEQ, *(f"__{name}" for name in _HTSEQ), *_STAR)


def features_in_rows(
    grid: Grid,
    feature_ids: Objects,
    columns: Ints,
    options: ReadOptions,
    symbols: Objects | None = None,
    rows: Ints | None = None,
) -> ParsedTable:
    """The samples are `columns`. Of the `rows`, those about samples do not become features."""
    rows = np.arange(len(grid)) if rows is None else rows
    if (summaries := pd.Index(feature_ids[rows]).isin(_COUNTER_SUMMARIES)).any():
        note = f"Summaries of the counting, not genes: {listing(feature_ids[rows[summaries]])}."
        grid, rows = replace(grid, notes=(*grid.notes, note)), rows[~summaries]
    sample_ids, grid = grid.header[columns], grid.transposed(feature_ids)
    return samples_in_rows(grid, sample_ids, columns, rows, options, symbols, transposed=True)


def samples_in_rows(
    grid: Grid,
    sample_ids: Objects,
    rows: Ints,
    columns: Ints,
    options: ReadOptions,
    symbols: Objects | None = None,
    transposed: bool = False,
) -> ParsedTable:
    """`grid` has samples in rows. If it was `transposed`, messages name the file's own cells."""

    def place(row: int, column: int) -> str:
        pair = (sample_ids[np.searchsorted(rows, row)], grid.header[column])
        return "row {!r}, column {!r}".format(*(pair[::-1] if transposed else pair))

    if not len(rows):
        raise InputError(f"{grid.name} has no samples. Give a table with a header and rows.")
    roles = column_roles(grid, rows, columns, options)
    is_censored = np.logical_or(*censored_ends(roles.stray_text.texts))
    censored, stray = roles.stray_text.take(is_censored), roles.stray_text.take(~is_censored)
    notes = [*grid.all_notes, *_check_stray_text(stray, grid.name, place)]
    if not len(kept := roles.features):
        raise InputError(
            f"{grid.name} has no measurements, only {listing(grid.header[columns]) or 'ids'}. "
            f"Give a sample sheet as {option('samples')}, and a table of features as the data."
        )
    values = _finite_matrix(grid, rows, kept, place)
    features = name_features(grid.header[kept], None if symbols is None else symbols[kept], notes)
    if (coded := np.flatnonzero(roles.categorical[kept])).size:
        values = values.copy() if np.may_share_memory(values, grid.values) else values
        levels = _encode_levels(grid.texts(kept[coded])[rows], values, coded)
        features = features.with_detail("levels", levels)
    samples = None
    if len(roles.annotation):
        samples = sheet_columns(grid, roles.annotation, rows)
    about = [] if samples is None else list(samples)
    if others := [name for name in about if name not in grid.header[roles.aside]]:
        notes.append(f"About the samples, and so not features: {listing(others, 10)}.")
    if len(roles.aside):
        notes.append(set_aside.account(grid.header[roles.aside], "features"))
    described = f"{grid.format}, with samples in {'columns' if transposed else 'rows'}"
    places = np.searchsorted(rows, censored.rows), np.searchsorted(kept, censored.columns)
    block = Block(DEFAULT_BLOCK, values, features)
    block = with_censored_cells(block, TextCells(*places, censored.texts), notes)
    return ParsedTable(block, sample_ids, described, samples, notes=tuple(notes))


def _check_stray_text(stray: TextCells, name: str, place: CellName) -> list[str]:
    """Refuses text among numbers. Returns a note on any that means "not measured"."""
    if (wrong := ~are_not_measured(stray.texts)).any():
        row, column, text = (part[wrong.argmax()] for part in stray)
        more = f" ({counted(int(wrong.sum()), 'such cell')} in all)" if wrong.sum() > 1 else ""
        raise InputError(
            f"In {name}, {place(row, column)} holds {text[:40]!r} among numbers{more}. "
            "Give a plain, finite number there, or empty the cell."
        )
    if not len(stray.texts):
        return []
    return [
        f"{counted(len(stray.texts), 'cell')} with {listing(pd.unique(stray.texts))} "
        f"counted as missing; the first is in {place(stray.rows[0], stray.columns[0])}."
    ]


def _finite_matrix(grid: Grid, rows: Ints, columns: Ints, place: CellName) -> Array:
    limits.check_shape(grid.name, len(rows), len(columns))
    values = grid.matrix(rows, columns)
    if np.isinf([np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)]).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"In {grid.name}, {place(rows[row], columns[column])} is infinite. "
            "Give a finite number there, or empty the cell."
        )
    return values


def _encode_levels(texts: Objects, values: Array, columns: Ints) -> Objects:
    """Write each column's level numbers into `values`, and return the levels of all columns."""
    levels = np.full(values.shape[1], None)
    for column, cells in zip(columns, texts.T, strict=True):
        codes, distinct = pd.factorize(missing_as_none(cells), sort=True)
        values[:, column], levels[column] = np.where(codes < 0, np.nan, codes), list(distinct)
    return levels
