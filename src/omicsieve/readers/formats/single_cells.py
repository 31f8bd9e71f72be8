"""Sums single cells for each sample, a piece of their matrix at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from omicsieve.data.block import as_block
from omicsieve.data.cohort import DEFAULT_BLOCK, MethodsNote
from omicsieve.data.features import Features, objects
from omicsieve.errors import InputError, counted, joined, listing, option
from omicsieve.options.reading import ReadOptions, is_none
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cohort.selection import meets
from omicsieve.readers.table.feature_ids import name_features
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints, Objects

_FEWEST_CELLS = 10  # in a sample, or in one cell type of it
_MANY_CELLS = 200
_MOST_CLASSES = 20
_CELLS_AT_ONCE = 1 << 25  # of the matrix, were it dense
_ORIGIN = re.compile(r"(origident|biosample(id)?|donor|ind|indcov)$")
_OF_CELLS = re.compile(
    r"cell(type|ontology)|leiden|louvain|seuratclusters|ngenes|nfeaturerna|doublet"
)
_BARCODE = re.compile(r"[ACGT]{12}")


def sample_columns(
    obs: pd.DataFrame, is_sparse: bool, name: str, options: ReadOptions
) -> list[str]:
    """The columns that together tell each cell's sample. None if the rows are samples."""
    if options.cell_sample is not None:
        given = options.cell_sample
        return [] if is_none(given) else [names.find_column(given, obs, "cell_sample")]
    are_cells = (
        options.cell_type is not None
        or any(names.is_named(column, _OF_CELLS) for column in obs)
        or any(_BARCODE.search(str(cell)) for cell in obs.index[:5])
    )
    columns = [
        column
        for column in obs
        if names.is_named(column, names.SAMPLE, names.PATIENT, _ORIGIN)
        and 1 < obs[column].nunique() <= len(obs) / _FEWEST_CELLS
    ]
    if columns and (are_cells or is_sparse):
        return columns
    if options.cell_type is not None or (are_cells and is_sparse and len(obs) >= _MANY_CELLS):
        raise InputError(
            f"The rows of {name} look like single cells, which are not independent samples, and no "
            f"column is named for their sample. Name it with {option('cell_sample')} (among "
            f"{listing(obs, 15)}), or give {option('cell_sample', 'none')} to keep each row.",
            about="cell_sample",
        )
    return []


def holds_counts(matrix: Any) -> bool:
    _, _, piece = next(_pieces(matrix, _CELLS_AT_ONCE >> 6))
    values = piece.data if scipy.sparse.issparse(piece) else piece
    return bool(((values >= 0) & (values == np.rint(values))).all())


def summed(
    matrix: Any,
    obs: pd.DataFrame,
    columns: list[str],
    genes: Objects,
    symbols: Objects | None,
    name: str,
    options: ReadOptions,
) -> ParsedTable:
    """Counts are summed. Any other values, which are most often logs, are averaged."""
    notes: list[str] = []
    used, filters = _chosen_cells(obs, columns, options, notes)
    obs = obs[used]
    sample, sample_ids, about = _samples(obs, columns, filters, options)
    kinds, kind = objects([""]), np.zeros(len(obs), np.int64)
    if options.cell_type is not None:
        labels = as_text(obs[names.find_column(options.cell_type, obs, "cell_type")])
        kind, kinds = pd.factorize(np.where(labels == "", "unlabelled", labels), sort=True)
    shape = (len(sample_ids), len(kinds), len(genes))
    limits.check_shape(name, shape[0], shape[1] * shape[2])
    limits.check_cells(name, shape[0] * shape[1] * shape[2])
    pools = sample * len(kinds) + kind
    sizes = np.bincount(pools, minlength=shape[0] * shape[1]).reshape(shape[:2])
    sums = _sums(matrix, np.flatnonzero(used), pools, sizes.size).reshape(shape)
    if not (are_counts := holds_counts(matrix)):
        sums /= np.maximum(sizes, 1)[:, :, None]
    features = name_features(genes, symbols, notes)
    how = "counts were summed" if are_counts else "values, which are not counts, were averaged"
    said = f"The {how} over the {len(obs):,} cells of {counted(shape[0], 'sample')}"
    if options.cell_type is None:
        values, assay = sums[:, 0], "counts" if are_counts else None
        sparse_samples = sample_ids[sizes[:, 0] < _FEWEST_CELLS]
        if len(sparse_samples):
            notes.append(f"Under {_FEWEST_CELLS} cells in {listing(sparse_samples)}.")
    else:
        values, features = _by_cell_type(sums, sizes, features, kinds, are_counts)
        assay = "log"
        said += f", within each of {counted(len(kinds), 'cell type')}"
        said += ", and taken to log2 counts per million" * are_counts
        said += f"; a type with under {_FEWEST_CELLS} cells in a sample was missing there"
    notes += [MethodsNote(f"{said}."), f"The cells' samples are by {joined(map(repr, columns))}."]
    block = replace(as_block(values, DEFAULT_BLOCK, assay), features=features)
    return ParsedTable(block, sample_ids, "single cells in AnnData", about, notes=tuple(notes))


def _chosen_cells(
    obs: pd.DataFrame, columns: list[str], options: ReadOptions, notes: list[str]
) -> tuple[Bools, list[str]]:
    """The cells that have a sample and meet `where`, and the columns that it names."""
    used, filters = obs[columns].notna().any(axis=1).to_numpy(), []
    if not used.all():
        notes.append(f"{counted(int((~used).sum()), 'cell')} without a sample left out.")
    for given, values in options.conditions(obs):
        for column in names.spelt(given, obs)[:1]:
            used = used & meets(obs[column], values)
            filters.append(column)
    if not used.any():
        raise InputError(f"No cell has a sample and meets every {option('where')}.", about="where")
    return used, filters


def _samples(
    obs: pd.DataFrame, columns: list[str], filters: list[str], options: ReadOptions
) -> tuple[Ints, Objects, pd.DataFrame]:
    """Each cell's sample, their ids, and the columns that have one value in each. A donor whose
    cells have several outcomes, as before and after a treatment, gives a sample for each."""
    outcome = [
        c for c in names.spelt(options.outcome or "", obs) if obs[c].nunique() <= _MOST_CLASSES
    ]
    codes = {column: pd.factorize(obs[column], use_na_sentinel=False)[0] for column in obs}
    sample, telling = np.zeros(len(obs), np.int64), list[str]()
    for column in [*sorted(columns, key=lambda column: -codes[column].max()), *outcome[:1]]:
        finer = pd.factorize(sample * len(obs) + codes[column])[0]
        if not telling or finer.max() > sample.max():
            sample, telling = finer, [*telling, column]
    first = np.unique(sample, return_index=True)[1]
    steady = [c for c in obs if c in filters or (codes[c] == codes[c][first][sample]).all()]
    about = obs.iloc[first][steady].reset_index(drop=True)
    sample_ids = objects(map("_".join, zip(*(as_text(about[c]) for c in telling), strict=True)))
    if not any(names.is_named(column, names.PATIENT) for column in about):
        about["donor"] = about[min(columns, key=lambda column: codes[column].max())]
    return sample, sample_ids, about


def _pieces(matrix: Any, cells: int) -> Iterator[tuple[slice, slice, Any]]:
    """Rows, columns and their values, cut the way that the matrix is stored."""
    by_columns, whole = getattr(matrix, "format", None) == "csc", slice(None)
    length, width = matrix.shape[::-1] if by_columns else matrix.shape
    step = max(cells // max(width, 1), 1)
    for start in range(0, length, step):
        part = slice(start, min(start + step, length))
        yield (whole, part, matrix[:, part]) if by_columns else (part, whole, matrix[part])


def _sums(matrix: Any, cells: Ints, pools: Ints, count: int) -> Floats:
    members = scipy.sparse.csc_array(
        (np.ones(len(cells)), (pools, cells)), (count, matrix.shape[0])
    )
    sums = np.zeros((count, matrix.shape[1]))
    for rows, columns, piece in _pieces(matrix, _CELLS_AT_ONCE):
        own = members[:, rows]
        if scipy.sparse.issparse(piece):
            # The product takes the layout of its first factor, so this spares the piece a copy.
            part = (own if piece.format == "csc" else own.tocsr()) @ piece
            part = part.tocoo()
            sums[:, columns][part.row, part.col] += part.data
        else:
            sums[:, columns] += own @ np.asarray(piece)
    return sums


def _by_cell_type(
    sums: Floats, sizes: Ints, genes: Features, kinds: Objects, are_counts: bool
) -> tuple[Array, Features]:
    """Each type has a library size of its own, so that its share of the cells is no signal."""
    if are_counts:
        totals = sums.sum(axis=2, keepdims=True)
        sums *= 1e6 / np.maximum(totals, 1)
        sums += 1  # the same for all, or genes without reads would show the number of cells
        np.log2(sums, out=sums)
    sums[sizes < _FEWEST_CELLS] = np.nan
    ids, labels = ((kinds[:, None] + ":" + own).ravel() for own in (genes.ids, genes.labels))
    features = Features(ids, {"symbol": labels})
    return sums.reshape(len(sums), -1), features
