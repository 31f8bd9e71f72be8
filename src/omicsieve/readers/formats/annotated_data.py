"""AnnData, in memory or as .h5ad: X, with obs about the samples and var about the features."""

import sys
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from omicsieve.errors import InputError, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import Grid, TextCells
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable


def from_anndata(data: Any, name: str, options: ReadOptions) -> ParsedTable:
    limits.check_shape(name, *data.shape)
    layers = [layer for layer in data.layers if layer is not None]  # The layer None is X itself.
    if data.X is None:
        raise InputError(f"{name} has no X. Copy one of its layers ({listing(layers)}) to X.")
    precision = np.dtype(np.float32 if data.X.dtype == np.float32 else np.float64)
    limits.check_memory(name, precision.itemsize * data.shape[0] * data.shape[1])
    matrix = (data.X[:] if data.isbacked else data.X).astype(precision, copy=False)
    values = matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)
    grid = Grid(name, as_text(data.obs_names), values.T, TextCells.join([]))
    named = [column for column in data.var if names.is_named(column, names.SYMBOL)]
    symbols = as_text(data.var[named[0]]) if named else None
    table = features_in_rows(
        grid, as_text(data.var_names), np.arange(len(values)), options, symbols
    )
    unused = (f"X was read, not the layers {listing(layers)}.",) if layers else ()
    return replace(table.with_samples(data.obs), format="AnnData", notes=(*table.notes, *unused))


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    try:
        import anndata
        import h5py
    except ImportError:
        raise InputError(f"Reading {source.name} needs {_how_to_install()}") from None
    try:
        with h5py.File(source.path) as file:
            shape = file["X"].attrs.get("shape", getattr(file["X"], "shape", (0, 0)))
            limits.check_shape(source.name, *map(int, shape))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about old layouts and repeated names, both handled
            data = anndata.read_h5ad(source.path, backed="r")
        try:
            return from_anndata(data, source.name, options)
        finally:
            data.file.close()
    except InputError, MemoryError:
        raise
    except Exception as error:  # anndata and h5py raise many kinds for a damaged file.
        raise InputError(
            f"{source.name} is not an .h5ad file with a matrix X ({error}). Write it again."
        ) from None


def _how_to_install() -> str:
    command = 'pip install "omicsieve[anndata]"'
    if sys.version_info < (3, 15):
        return f"anndata and h5py: {command}."
    return (
        f"anndata and h5py, and h5py has no build for Python 3.15 yet. Under Python 3.14, run "
        f"{command}. Or save the table as Parquet or CSV."
    )


FORMAT = Format(lambda source, _: source.suffix == ".h5ad", _read)
