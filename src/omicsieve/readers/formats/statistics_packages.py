"""SPSS, Stata and SAS files, as the sample sheet or as the data."""

import warnings
from dataclasses import replace
from typing import Any

import pandas as pd

from omicsieve.data.features import objects
from omicsieve.errors import InputError
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells.frames import as_text, frame_to_grid
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.cells.numbers import are_not_measured
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format

_READERS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}


def _read_frame(source: Source) -> pd.DataFrame:
    """Values that the file declares missing are empty, and codes have their labels."""
    package, function = _READERS[source.suffix]
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f'Reading {source.name} needs pyreadstat: pip install "omicsieve[clinical]".'
        ) from None
    read, path = getattr(pyreadstat, function), str(source.path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about repeated names, which it makes distinct
            _, about = read(path, metadataonly=True)
            limits.check_cells(source.name, (about.number_rows or 0) * about.number_columns, 32)
            frame, about = read(path)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{source.name} cannot be read as a {package} file ({error}). Save it again, without "
            "compression, or as CSV."
        ) from None
    for name, labels in about.variable_value_labels.items():
        if name in frame:
            frame[name] = _labelled(frame[name], labels)
    return frame


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """A quantity may have labels for a few values alone, such as 99 for "unknown"."""
    absent = are_not_measured(as_text(objects(labels.values())))
    codes = [code for code, is_absent in zip(labels, absent, strict=True) if is_absent]
    if column.dropna().isin(list(labels)).all():
        return column.map(labels).astype(object)
    return column.mask(column.isin(codes))


def _read(source: Source, options: ReadOptions) -> Grid:
    grid = frame_to_grid(_read_frame(source), source.name)
    return replace(grid, format=f"a file of {_READERS[source.suffix][0]}")


FORMAT = Format(lambda source, _: source.suffix in _READERS, _read, read_samples=_read_frame)
