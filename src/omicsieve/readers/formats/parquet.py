"""Parquet: a plain table, in either orientation, or Olink's long one."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from omicsieve.data.features import objects
from omicsieve.errors import InputError, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import frame_to_grid
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format, olink
from omicsieve.readers.table.parsed import ParsedTable

_CELLS_AT_ONCE = 1 << 21


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(source.path) as file:
            schema = file.schema_arrow
            if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
                raise InputError(
                    f"In {source.name}, the column {nested[0]!r} nests lists or records. "
                    "Give a flat table, with one value in each cell."
                )
            if repeated := [name for name, count in Counter(schema.names).items() if count > 1]:
                raise InputError(
                    f"{source.name} repeats the column {listing(repeated)}. Rename it."
                )
            limits.check_cells(source.name, file.metadata.num_rows * len(schema), 4)
            yield file
    except InputError, MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{source.name} is not a Parquet file that can be read ({error}). Write it again."
        ) from None


def _read_frame(source: Source) -> pd.DataFrame:
    with _opened(source) as file:
        return file.read().to_pandas()


def _read_grid(file: Any, name: str) -> Grid:
    """The columns of the commonest numeric type go straight into the matrix, a few at a time."""
    schema, height = file.schema_arrow, file.metadata.num_rows
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    fields = [field for field in schema if field.name not in index]
    header = objects(field.name for field in fields)
    types = Counter(field.type for field in fields).most_common()
    usual = next((t for t, _ in types if pa.types.is_floating(t) or pa.types.is_integer(t)), None)
    is_usual = np.array([field.type == usual for field in fields], np.bool_)
    frame = file.read(list(header[~is_usual]), use_pandas_metadata=True).to_pandas()
    rest = frame_to_grid(frame if len(frame) else pd.DataFrame(index=range(height)), name)
    levels = len(rest.header) - int((~is_usual).sum())  # of an index with several
    header = np.concatenate([rest.header[:levels], objects(map(str.strip, header))])
    places = np.flatnonzero(np.concatenate([np.ones(levels, np.bool_), ~is_usual]))
    single = usual == pa.float32() and np.array_equal(
        rest.values.astype(np.float32), rest.values, equal_nan=True
    )
    limits.check_cells(name, height * len(header), 4 if single else 8)
    values = np.empty((height, len(header)), np.float32 if single else np.float64, order="F")
    values[:, places] = rest.values
    bulk, step = np.flatnonzero(is_usual), 1 + _CELLS_AT_ONCE // max(height, 1)
    for start in range(0, len(bulk), step):
        part = bulk[start : start + step]
        columns = file.read([fields[j].name for j in part], use_threads=False).columns
        for j, column in zip(part, columns, strict=True):
            values[:, levels + j] = column.to_numpy()
    return replace(
        rest,
        header=header,
        values=values,
        text_cells=rest.text_cells._replace(columns=places[rest.text_cells.columns]),
        categorical=frozenset(int(places[j]) for j in rest.categorical),
        format="Parquet",
        in_memory=False,
    )


def _read(source: Source, options: ReadOptions) -> Grid | ParsedTable:
    with _opened(source) as file:
        if not file.metadata.num_rows:
            raise InputError(f"{source.name} has no rows. Give the whole table.")
        grid = _read_grid(file, source.name)
    is_olink = set(map(names.fold, grid.header[:100])) >= olink.NEEDED
    return olink.pivoted(grid, options) if is_olink else grid


FORMAT = Format(
    lambda source, _: source.suffix in (".parquet", ".pq"), _read, read_samples=_read_frame
)
