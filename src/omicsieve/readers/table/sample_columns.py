"""Cleans the columns that annotate samples, in a sample sheet or in the data table."""

from collections import Counter
from unicodedata import normalize

import numpy as np
import pandas as pd

from omicsieve.data.features import objects
from omicsieve.data.outcomes.classes import label_text
from omicsieve.errors import InputError
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import Grid, missing_as_none, where_text
from omicsieve.readers.cells.numbers import are_not_measured, is_plain_number
from omicsieve.runtime.arrays import Ints, Objects


def sheet_columns(grid: Grid, columns: Ints, rows: Ints) -> pd.DataFrame:
    frame = pd.DataFrame(column_texts(grid, columns, rows))
    frame = frame.set_axis(grid.header[columns], axis=1)
    return mark_missing(distinct_columns(frame, grid.name))


def column_texts(grid: Grid, columns: Ints, rows: Ints) -> Objects:
    """The columns as written, except that a number such as 1,5 or 1 500 is spelt plainly.

    Columns that are named for ids stay exactly as written.
    """
    texts, numbers = grid.texts(columns)[rows], grid.values[np.ix_(rows, columns)]
    of_ids = [not name or names.is_id(name) for name in grid.header[columns]]
    known = ~np.isnan(numbers) & ~np.array(of_ids, np.bool_)
    texts[known] = objects(
        text if is_plain_number(text) and number == type(number)(text) else label_text(number)
        for text, number in zip(texts[known], numbers[known], strict=True)
    )
    return texts


def distinct_columns(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Names a column that has none, and drops the exact repeat of one."""
    columns: dict[str, pd.Series] = {}
    for j, label in enumerate(frame.columns):
        column = frame.iloc[:, j]
        if not columns.setdefault(label or f"column {j + 1}", column).equals(column):
            raise InputError(f"{name} has two different columns named {label!r}. Rename one.")
    return pd.DataFrame(columns)


def mark_missing(frame: pd.DataFrame) -> pd.DataFrame:
    """Text columns with None for each spelling of a missing value."""
    frame = frame.copy()
    for name in frame:
        if pd.api.types.is_string_dtype(frame[name].dtype):
            texts = as_text(frame[name])
            signs = ["."] if any(text.startswith("+") for text in set(texts)) else [".", "-"]
            texts[pd.Index(texts).isin(signs)] = ""
            frame[name] = pd.Series(missing_as_none(texts), dtype=object)
    return frame


def as_numeric(column: pd.Series) -> pd.Series:
    """A column of numbers as numbers. Codes such as 007 stay text."""
    if not pd.api.types.is_string_dtype(column.dtype):
        return column
    texts = as_text(column)
    numeric = where_text(texts, is_plain_number)
    if not numeric.any() or not are_not_measured(texts[~numeric]).all():
        return column
    if any(text[0] == "0" and text[1:2].isdigit() for text in texts[numeric]):
        return column
    if len(set(texts[numeric])) <= 2 and any(text[:1] in "<bB" for text in texts[~numeric] if text):
        return column
    numbers = pd.Series(
        np.where(numeric, texts, "nan").astype(float), column.index, name=column.name
    )
    whole = numeric.all() and ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
    return numbers.astype(np.int64) if whole else numbers


def merge_spellings(column: pd.Series, notes: list[str]) -> pd.Series:
    """Labels that differ only in case, spacing or a full stop, under their commonest spelling."""
    if not pd.api.types.is_string_dtype(column.dtype):
        return column
    usual: dict[str, str] = {}
    changed = {}
    for label, _ in Counter(column.dropna().tolist()).most_common():
        key = " ".join(normalize("NFKC", str(label)).casefold().split()).rstrip(".")
        is_genotype = len(key) == 2 and key[0] == key[1]  # AA, Aa and aa
        if not is_genotype and usual.setdefault(key, label) != label:
            changed[label] = usual[key]
    if changed:
        pairs = ", ".join(f"{old!r} as {new!r}" for old, new in list(changed.items())[:5])
        notes.append(f"In {column.name!r}, spellings were merged: {pairs}.")
    return column.map(lambda label: changed.get(label, label)) if changed else column
