"""AnnData, in memory or as .h5ad: a matrix, with obs about its rows and var about the features."""

import warnings
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, listing, option, suggestion
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import Grid, TextCells
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format, single_cells
from omicsieve.readers.formats.hdf5 import lacking_library
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable

_BYTES_FOR_A_ROW = 200  # of obs


class _Layer(NamedTuple):
    matrix: Any  # dense or sparse, in memory or on disk
    var: pd.DataFrame


def from_anndata(data: Any, name: str, options: ReadOptions) -> ParsedTable:
    layers = {"X": _Layer(data.X, data.var)} if data.X is not None else {}
    # The layer None is X itself.
    layers |= {key: _Layer(data.layers[key], data.var) for key in data.layers if key is not None}
    if data.raw is not None:
        layers["raw"] = _Layer(data.raw.X, data.raw.var)
    return _table(layers, data.obs, name, options)


def _table(
    layers: dict[str, _Layer], obs: pd.DataFrame, name: str, options: ReadOptions
) -> ParsedTable:
    is_sparse = any(hasattr(layer.matrix, "format") for layer in layers.values())
    columns = single_cells.sample_columns(obs, is_sparse, name, options)
    chosen = _chosen_layer(layers, bool(columns), name, options)
    matrix, var = layers[chosen]
    named = [column for column in var if names.is_named(column, names.SYMBOL)]
    genes, symbols = as_text(var.index), as_text(var[named[0]]) if named else None
    if columns:
        table = single_cells.summed(matrix, obs, columns, genes, symbols, name, options)
    else:
        limits.check_shape(name, *matrix.shape)
        precision = np.dtype(np.float32 if matrix.dtype == np.float32 else np.float64)
        limits.check_memory(name, precision.itemsize * matrix.shape[0] * matrix.shape[1])
        matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
        matrix = (matrix if hasattr(matrix, "toarray") else np.asarray(matrix)).astype(
            precision, copy=False
        )
        values = matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)
        grid = Grid(name, as_text(obs.index), values.T, TextCells.join([]))
        table = features_in_rows(grid, genes, np.arange(len(values)), options, symbols)
        table = replace(table.with_samples(obs), format="AnnData")
    if others := [layer for layer in layers if layer != chosen]:
        note = f"{chosen} was read, not the layers {listing(others)}. {option('layer')} picks one."
        table = replace(table, notes=(*table.notes, note))
    return table


def _chosen_layer(
    layers: dict[str, _Layer], of_cells: bool, name: str, options: ReadOptions
) -> str:
    if options.layer is not None:
        if not (found := names.spelt(options.layer, layers)):
            advice = suggestion(options.layer, layers)
            raise InputError(f"{name} has no layer {options.layer!r}. {advice}", about="layer")
        return found[0]
    if of_cells:
        # Spliced and unspliced reads are counts too, but of a part.
        whole = [key for key in layers if "count" in key.lower() or key in ("X", "raw")]
        for key in sorted(whole, key=lambda key: -layers[key].matrix.shape[1]):
            if single_cells.holds_counts(layers[key].matrix):
                return key
    if "X" not in layers and len(layers) != 1:
        raise InputError(
            f"{name} has no X. Name one of its layers ({listing(layers) or 'it has none'}) with "
            f"{option('layer')}.",
            about="layer",
        )
    return next(iter(layers))


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    try:
        import anndata
        import h5py
    except ImportError:
        advice = "save the table as Parquet or CSV"
        raise lacking_library(source.name, "anndata and h5py", "anndata", advice) from None

    def on_disk(stored: Any, var: Any) -> _Layer:
        is_sparse = isinstance(stored, h5py.Group)
        return _Layer(anndata.io.sparse_dataset(stored) if is_sparse else stored, var)

    try:
        with warnings.catch_warnings(), h5py.File(source.path) as file:
            warnings.simplefilter("ignore")  # about old layouts and repeated names, both handled
            if not isinstance(file["obs"], h5py.Group):  # as written before anndata 0.7
                return from_anndata(anndata.read_h5ad(source.path), source.name, options)
            # Even in its backed mode, anndata would load every layer.
            stored = ({"X": file["X"]} if "X" in file else {}) | dict(file.get("layers", {}))
            for matrix in stored.values():
                rows, columns = map(int, matrix.attrs.get("shape", getattr(matrix, "shape", ())))
                limits.check_shape(source.name, 1, columns)
                limits.check_memory(source.name, _BYTES_FOR_A_ROW * rows)
            obs, var = (anndata.io.read_elem(file[key]) for key in ("obs", "var"))
            layers = {key: on_disk(matrix, var) for key, matrix in stored.items()}
            if "raw/X" in file:
                layers["raw"] = on_disk(file["raw/X"], anndata.io.read_elem(file["raw/var"]))
            return _table(layers, obs, source.name, options)
    except InputError, MemoryError:
        raise
    except Exception as error:  # anndata and h5py raise many kinds for a damaged file.
        raise InputError(
            f"{source.name} is not an .h5ad file with a matrix X ({error}). Write it again."
        ) from None


FORMAT = Format(lambda source, _: source.suffix == ".h5ad", _read)
