"""DataFrames and arrays, read by the same rules as files."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from omicsieve.data.block import as_block
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.data.features import objects
from omicsieve.data.outcomes.classes import label_text
from omicsieve.errors import InputError
from omicsieve.readers.cells.grid import Grid, TextCells
from omicsieve.readers.cells.numbers import NumberReader, are_missing
from omicsieve.runtime.arrays import Objects


def as_text(column: Any) -> Objects:
    """Each value as it would be typed, and "" for a missing one."""
    if pd.api.types.infer_dtype(column, skipna=False) == "string" and not pd.isna(column).any():
        return objects(map(str.strip, np.asarray(column, object)))
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise InputError(
            f"The column {getattr(column, 'name', '')!r} nests lists or records. Give a flat "
            "table, with one value in each cell."
        ) from None
    texts = objects([*(label_text(value).strip() for value in distinct), ""])
    return np.asarray(texts[codes])


def frame_to_grid(table: Any, name: str) -> Grid:
    if isinstance(table, pd.Series):
        table = table.to_frame()
    if not isinstance(table, pd.DataFrame):
        block = as_block(table.toarray() if hasattr(table, "toarray") else table, DEFAULT_BLOCK)
        text_cells = TextCells.join([])
        return Grid(
            name, block.features.ids, block.storage, text_cells, format="an array", in_memory=True
        )
    if table.columns.nlevels > 1:
        raise InputError(f"{name} has several levels of column names. Keep one.")
    if table.index.nlevels > 1:
        table = table.reset_index(allow_duplicates=True)
    dtypes = table.dtypes.to_numpy()
    numeric = np.array([dtype.kind in "biuf" for dtype in dtypes], np.bool_)
    floats = {
        dtype.itemsize for dtype in set(dtypes) if dtype.kind == "f" and hasattr(dtype, "itemsize")
    }
    precision = np.float32 if floats == {4} and _fit_single(table, dtypes) else np.float64
    parts = []
    if numeric.all():
        values = table.to_numpy(precision, na_value=np.nan)
    else:
        values = np.empty(table.shape, precision, order="F")
        values[:, numeric] = table.iloc[:, numeric].to_numpy(precision, na_value=np.nan)
    for j in np.flatnonzero(~numeric):
        texts = as_text(table.iloc[:, j])
        only_text = pd.api.types.infer_dtype(table.iloc[:, j]) == "string"
        reader = NumberReader(name, "\t" if only_text else None)
        values[:, j] = reader.read(pa.array(texts, pa.string()), np.empty(0, int))
        rows = np.flatnonzero(texts != "" if j == 0 else ~are_missing(texts))
        parts.append(TextCells(rows, np.full(len(rows), j), texts[rows]))
    numbered = table.index.name is None and table.index.equals(pd.RangeIndex(len(table)))
    declared = (j for j in np.flatnonzero(~numeric) if isinstance(dtypes[j], pd.CategoricalDtype))
    return Grid(
        name,
        as_text(table.columns),
        values,
        TextCells.join(parts),
        index=None if numbered else as_text(table.index),
        index_name=str(table.index.name or ""),
        format="a DataFrame",
        in_memory=True,
        categorical=frozenset(map(int, declared)),
    )


def _fit_single(table: pd.DataFrame, dtypes: Objects) -> bool:
    """Whether the integer columns beside float32 ones lose nothing as float32."""
    whole = np.array([dtype.kind in "iu" for dtype in dtypes], np.bool_)
    return not (table.iloc[:, whole].abs() > 1 << 24).any(axis=None)
