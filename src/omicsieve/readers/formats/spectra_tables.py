"""Spectra in text or worksheets: two columns each, or a table of intensities by m/z."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from omicsieve.data.spectra import Spectrum, is_profile_axis
from omicsieve.errors import InputError, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid, read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.numbers import looks_numeric
from omicsieve.readers.cells.source import Source
from omicsieve.readers.table import ids
from omicsieve.runtime.arrays import Floats, Ints

TABLE_SUFFIXES = (".txt", ".csv", ".tsv", ".tab", ".dat", ".asc", ".xy", ".xlsx")

_MZ = re.compile(r"(mz|mass|moverz|masstocharge)(values?|ratio|da)?")
_INTENSITY = re.compile(r"(abs|rel|absolute|relative)?(intens.*|abundance|counts?|signal|height|y)")
_TIME = re.compile(r"rt(min|med|sec)?|.*retentiontime.*")
_NUMBER = re.compile(r"\d+\.?\d*([eE]\+?\d+)?")
_LEAST_MZ_COLUMNS = 10


def _axis(cells: Sequence[str]) -> Floats:
    """The cells as numbers, with NaN for the others. R puts an X before a column's number."""
    texts = (re.sub(r"(?i)^(x|m/?z[ _]?)", "", cell).replace(",", ".") for cell in cells)
    return np.array([float(text) if _NUMBER.fullmatch(text) else np.nan for text in texts])


def _is_mz_header(cells: Sequence[str]) -> bool:
    if names.is_named(cells[0], _MZ):
        return False
    axis = _axis(cells)
    axis = axis[~np.isnan(axis)]
    numbered = np.array_equal(axis, np.arange(1, len(axis) + 1))
    return len(axis) >= max(_LEAST_MZ_COLUMNS, len(cells) - 20) and not numbered and _rises(axis)


def _rises(axis: Floats) -> bool:
    return bool((np.diff(axis) >= 0).all())


def _first_point(source: Source) -> int | None:
    """The first record of a run of numbers, such as m/z and intensity."""
    pairs = (record.cells[:2] for record in source.head)
    numeric = [len(pair) == 2 and all(map(looks_numeric, pair)) for pair in pairs]
    return numeric.index(True) if any(numeric) else None


class Likeness(IntEnum):
    """How much a table looks like spectra. A table of features may be named by m/z as well, but
    only a profile has an even axis."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    SURE = 3


def likeness(source: Source) -> Likeness:
    if source.suffix not in TABLE_SUFFIXES:
        return Likeness.NONE
    head, first = source.head, _first_point(source)
    if _is_mz_header(head[0].cells):
        axis = _axis(head[0].cells[1:])
        named, plain = False, names.is_named(head[0].cells[0], names.SAMPLE)
    elif first is None:
        return Likeness.POSSIBLE if names.is_named(head[0].cells[0], _MZ) else Likeness.NONE
    else:
        axis = _axis([record.cells[0] for record in head[first:]])
        named = first > 0 and names.is_named(head[first - 1].cells[0], _MZ)
        plain = len(head[first].cells) == 2 and (first == 0 or head[first - 1].cells[0][:1] == "#")
    fractional = bool((axis % 1 > 0).any())
    if is_profile_axis(axis) and (named or (plain and fractional and axis.min() > 50)):
        return Likeness.SURE
    if named or fractional:
        return Likeness.LIKELY
    return Likeness.POSSIBLE if plain else Likeness.NONE


def table_spectra(source: Source, options: ReadOptions, in_folder: bool) -> list[Spectrum]:
    first, head = _first_point(source), source.head
    file_name = ids.file_sample(source.stem)
    if len(head) == 1 and first is None and names.is_named(head[0].cells[0], _MZ):
        return [Spectrum.of(file_name, [], [])]
    if first is None or _has_spectra_in_rows(head[0].cells, options):
        return grid_spectra(read_grid(source), options)
    width = len(head[first].cells)
    titles = head[first - 1].cells if first else []
    if len(titles) == width - 1 and width > 2:
        titles = ["", *titles]
    if len(titles) != width or (titles[0][:1] == "#" and not names.is_named(titles[0], _MZ)):
        titles = ["mz", *(f"{file_name}_{j}" for j in range(1, width))]
    if width == 2 and (in_folder or titles[1] == f"{file_name}_1"):
        titles = ["mz", "intensity"]
    grid = read_grid(source, Header(list(titles), head[first].line - 1))
    return _in_columns(grid, grid.values[:, 0], np.arange(1, width), file_name)


def _has_spectra_in_rows(header: Sequence[str], options: ReadOptions) -> bool:
    return options.layout == "samples-in-rows" or (options.layout is None and _is_mz_header(header))


def grid_spectra(grid: Grid, options: ReadOptions) -> list[Spectrum]:
    """From a table with m/z in its header, its index or its first column."""
    header = [grid.index_name, *grid.header] if grid.index is not None else list(grid.header)
    if _has_spectra_in_rows(header, options):
        axis = _axis(list(grid.header))
        columns = np.flatnonzero(~np.isnan(axis))
        samples = grid.index if grid.index is not None else grid.text(0)
        if grid.index is None and not np.isnan(axis[0]):
            samples = np.arange(1, len(grid) + 1).astype(str)
        _check_numbers(grid, columns)
        return _on_axis(list(samples), axis[columns], grid.values[:, columns])
    if grid.index is not None:
        return _in_columns(grid, _axis(list(grid.index)), np.arange(len(grid.header)), "spectrum")
    return _in_columns(grid, grid.values[:, 0], np.arange(1, len(grid.header)), "spectrum")


def _in_columns(grid: Grid, axis: Floats, columns: Ints, file_name: str) -> list[Spectrum]:
    if any(names.is_named(name, _TIME) for name in grid.header):
        raise InputError(
            f"{grid.name} has retention times, so it is an LC-MS feature table and needs no peak "
            f"detection. Give the file itself, with {option('assay', 'abundance')}."
        )
    if len(columns) == 0 or np.isnan(axis).all():
        raise InputError(
            f"{grid.name} has no m/z values in its first column or its header. Give two columns, "
            "m/z and intensity, or a table of intensities by m/z."
        )
    samples = list(grid.header[columns])
    # A peak list has further columns about each peak, such as its width.
    own = [j for j in columns if names.is_named(grid.header[j], _INTENSITY)]
    if len(own) == 1:
        columns, samples = np.array(own), [file_name]
    _check_numbers(grid, columns if grid.index is not None else np.append(0, columns))
    return _on_axis(samples, axis, grid.values[:, columns].T)


def _check_numbers(grid: Grid, columns: Ints) -> None:
    text_cells = grid.non_numeric_cells()
    for row, column, text in zip(
        *text_cells.take(np.isin(text_cells.columns, columns)), strict=True
    ):
        raise InputError(
            f"In {grid.name}, row {row + 1:,} of the column {grid.header[column]!r} holds "
            f"{text[:40]!r} among numbers. Give a finite number there, or remove the row."
        )


def _on_axis(samples: list[str], axis: Floats, rows: Floats) -> list[Spectrum]:
    """The spectra of a table share their axis, and are all in one mode."""
    axis, rows = np.array(axis, np.float64), np.ascontiguousarray(rows, np.float64)
    known = axis[~np.isnan(rows[np.isnan(rows).sum(axis=1).argmin()])] if len(rows) else axis
    centroided = not is_profile_axis(np.unique(known))
    pairs = zip(samples, rows, strict=True)
    return [Spectrum.of(str(name), axis, row, centroided) for name, row in pairs]
