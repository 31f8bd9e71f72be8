"""Formats that have a file for each sample: finds those of a folder, and stacks them."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.data.features import objects
from omicsieve.errors import InputError, counted, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells.grid import Grid, TextCells
from omicsieve.readers.cells.source import Source
from omicsieve.readers.table import ids
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Floats, Objects

_DEPTH = 2  # as in results/S1/salmon/quant.sf


class Column(NamedTuple):
    """One file's features, and one or several quantities of each."""

    ids: Objects
    values: Floats


def files_of(source: Source, suffixes: Sequence[str]) -> list[Source]:
    """The file itself, or those with such a suffix in the folder and the folders within it."""
    if not source.path.is_dir():
        return [source]
    found, folders = list[Source](), [source]
    for _ in range(_DEPTH + 1):
        found += [file for folder in folders for file in folder.files if file.suffix in suffixes]
        folders = [inner for folder in folders for inner in folder.folders]
    return found


def starts_like(file: Source, start: re.Pattern[str], given: Source) -> bool:
    """Whether one of the first lines matches. A folder may hold anything beside the format."""
    try:
        return any(start.match("\t".join(record.cells)) for record in file.head[:3])
    except InputError:
        if file is not given:
            return False
        raise


def column_of(grid: Grid, columns: Sequence[int], rows: slice = slice(None)) -> Column:
    values = grid.values[rows][:, list(columns)]
    if not len(values) or (gaps := ~np.isfinite(values).all(axis=1)).any():
        what = f"no number for {grid.text(0)[rows][gaps][0]!r}" if len(values) else "no features"
        raise InputError(f"{grid.name} has {what}. Give the file as the program wrote it.")
    return Column(grid.text(0)[rows], values)


def stacked(files: Sequence[Source], columns: Iterable[Column]) -> Column:
    """The values by file, feature and quantity, in the first file's order of features."""
    for number, (file, own) in enumerate(zip(files, columns, strict=True)):
        if number == 0:
            limits.check_cells(file.name, len(files) * own.values.size)
            first = Column(own.ids, np.empty((len(files), *own.values.shape)))
        if np.array_equal(own.ids, first.ids):
            first.values[number] = own.values
            continue
        index = pd.Index(own.ids, dtype=object)
        if (odd := set(own.ids) ^ set(first.ids)) or len(index) != len(set(first.ids)):
            raise InputError(
                f"{file.name} and {files[0].name} do not count the same genes: "
                f"{listing(sorted(odd) or index[index.duplicated()])} are in only one. Count "
                "every sample against one annotation."
            )
        first.values[number] = own.values[index.get_indexer(pd.Index(first.ids, dtype=object))]
    return first


def table_of(
    source: Source,
    files: Sequence[Source],
    column: Column,
    symbols: Objects | None,
    options: ReadOptions,
    what: str,
    short_name: Callable[[str], str],
) -> ParsedTable:
    """`column.values` has a row for each file. `short_name` is the sample in a file's name."""
    own, *aliases = _sample_names(source, files, short_name)
    grid = Grid(source.name, own, column.values.T, TextCells.join([]))
    table = features_in_rows(grid, column.ids, np.arange(len(files)), options, symbols)
    described = f"{counted(len(files), 'file')} of {what}" if source.path.is_dir() else what
    return replace(table, format=described, aliases=tuple(aliases))


def _sample_names(
    source: Source, files: Sequence[Source], short_name: Callable[[str], str]
) -> list[Objects]:
    """Each way to name the samples that tells them apart: by file, or by a folder on the way."""
    file_names = objects(file.file_name for file in files)
    parents = [Path(os.path.abspath(file.path)).parents for file in files]
    ways = [objects(short_name(ids.file_sample(name)) for name in file_names)]
    ways += [objects(own[min(up, len(own) - 1)].name for own in parents) for up in range(_DEPTH)]
    ways += [file_names, objects(os.path.relpath(file.path, source.path) for file in files)]
    return [way for way in ways if len(set(way) - {""}) == len(files)]
