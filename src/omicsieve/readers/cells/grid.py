"""A table's cells, before its orientation is known."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from omicsieve.data.features import objects
from omicsieve.data.outcomes.classes import label_text
from omicsieve.errors import InputError, counted, listing
from omicsieve.readers import limits
from omicsieve.readers.cells.delimited import Chunk
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.numbers import NumberReader, are_missing
from omicsieve.readers.cells.source import Source
from omicsieve.runtime.arrays import Array, Bools, Ints, Objects
from omicsieve.runtime.spreadsheet import unescape

Verbatim = Callable[[Sequence[str]], Bools]


class TextCells(NamedTuple):
    """The cells whose text is kept."""

    rows: Ints
    columns: Ints
    texts: Objects

    def take(self, chosen: Bools | Ints) -> TextCells:
        return TextCells(*(part[chosen] for part in self))

    @staticmethod
    def join(parts: Sequence[TextCells]) -> TextCells:
        none = TextCells(np.empty(0, np.int32), np.empty(0, np.int32), objects(()))
        return TextCells(*(np.concatenate(part) for part in zip(none, *parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Grid:
    """`values` is NaN where a cell is no number. `text_cells` holds those cells, except for plain
    missing values, and every cell of the first column and of any that was asked for verbatim.
    """

    name: str
    header: Objects
    values: Array
    text_cells: TextCells
    index: Objects | None = None  # row names that are not a column, as a DataFrame has
    index_name: str = ""
    format: str = "a table"
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()  # comments and sentences among or below the rows
    in_memory: bool = False
    typed: bool = False  # the file declares each column, so header and numbers are what they seem
    categorical: frozenset[int] = frozenset()  # the columns that are declared categorical

    def __len__(self) -> int:
        return len(self.values)

    @property
    def all_notes(self) -> list[str]:
        skipped = f"Skipped as remarks: {listing(text[:40] for text in self.remarks)}."
        return [*self.notes, *([skipped] if self.remarks else [])]

    def texts(self, columns: Sequence[int] | Ints) -> Objects:
        """Some columns as text, with "" for an empty cell."""
        columns = np.asarray(columns, np.int64)
        place = np.full(len(self.header), -1)
        place[columns] = np.arange(len(columns))
        text_cells = self.text_cells.take(place[self.text_cells.columns] >= 0)
        texts, numbers = np.full((len(self), len(columns)), "", object), self.values[:, columns]
        texts[text_cells.rows, place[text_cells.columns]] = text_cells.texts
        unwritten = ~np.isnan(numbers) & (texts == "")
        texts[unwritten] = objects(map(label_text, numbers[unwritten]))
        return texts

    def text(self, column: int) -> Objects:
        return self.texts([column])[:, 0]

    def non_numeric_cells(self) -> TextCells:
        """The cells that hold neither a number nor a plain missing value."""
        text_cells = self.text_cells.take(
            np.isnan(self.values[self.text_cells.rows, self.text_cells.columns])
        )
        return text_cells.take(~are_missing(text_cells.texts))

    def without_texts(self, codes: Sequence[str]) -> Grid:
        """With the cells emptied that hold one of these words, which are in lower case."""
        if not codes:
            return self
        cells = self.text_cells
        coded = where_text(cells.texts, lambda text: text.casefold() in codes)
        coded &= np.isnan(self.values[cells.rows, cells.columns])
        return replace(self, text_cells=cells.take(~coded))

    def transposed(self, row_names: Objects) -> Grid:
        text_cells = TextCells(self.text_cells.columns, self.text_cells.rows, self.text_cells.texts)
        axes: dict[str, Any] = {"header": row_names, "index": self.header, "text_cells": text_cells}
        return replace(self, values=self.values.T, categorical=frozenset(), **axes)

    def matrix(self, rows: Ints, columns: Ints) -> Array:
        """In C order, for ascending rows and columns. A view, if they are already stored so.

        Otherwise a piece at a time, which keeps a transposition within the cache.
        """
        values = self.values
        span = values[rows[0] : rows[-1] + 1]
        if (len(rows), len(columns)) == span.shape and span.flags.c_contiguous:
            return span
        result = np.empty((len(rows), len(columns)), values.dtype)
        target = result
        if values.strides[0] < values.strides[1]:
            values, target, rows, columns = values.T, result.T, columns, rows
        step = 1 + (1 << 16) // values.shape[1] if target is result else 128
        for start in range(0, len(rows), step):
            target[start : start + step] = values[rows[start : start + step]].take(columns, axis=1)
        return result


def where_text(texts: Objects, test: Callable[[str], bool]) -> Bools:
    """Apply a test once to each distinct text."""
    codes, distinct = pd.factorize(texts)
    return np.asarray(np.fromiter(map(test, distinct), np.bool_, len(distinct))[codes])


def missing_as_none(texts: Objects) -> Objects:
    """None in place of each spelling of a missing value."""
    return np.where(are_missing(texts), np.array(None), texts)


def all_columns(names: Sequence[str]) -> Bools:
    return np.ones(len(names), np.bool_)


def read_grid(
    source: Source,
    header: Header | None = None,
    *,
    columns: Verbatim | None = None,
    rows: Verbatim | None = None,
    ragged: bool = False,
    long: bool = False,
    chunks: Iterable[Chunk] | None = None,
) -> Grid:
    """Read delimited text or a worksheet. The header is found unless it is given.

    `columns` and `rows` pick, by name, those to keep as written even where they look like
    numbers. With `ragged`, a row may leave out its last cells, which are then empty. A `long`
    table has a row for each value. A format with a syntax of its own gives its rows as `chunks`.
    """
    header = header or source.header
    names = objects(header.names)
    max_rows = max(source.max_rows - header.line, 0)
    limits.check_sides(source.name, 0 if long else max_rows // 2, len(names))
    limits.check_cells(source.name, max_rows * len(names))
    verbatim = np.zeros(len(names), np.bool_) if columns is None else columns(header.names).copy()
    verbatim[header.first_column] = True
    reader = _Rows(source, header, verbatim, rows, ragged)
    # A tall table most often has samples in columns, and is then used without a second copy.
    values = np.empty((max_rows, len(names)), order="F" if max_rows > len(names) else "C")
    parts, count = [], 0
    for chunk in chunks or source.chunks(header.line):
        numbers, text_cells = reader.read(chunk)
        values[count : count + len(numbers)] = numbers
        parts.append(text_cells._replace(rows=text_cells.rows + np.int32(count)))
        count += len(numbers)
        limits.check_sides(source.name, 0 if long else count, len(names))
    notes = list(source.worksheet.notes if source.worksheet else ())
    if header.titles:
        notes.append(f"The header is on line {header.line}; the text above it was skipped.")
    kind = "a worksheet" if source.delimiter is None else f"{_KINDS[source.delimiter]} text"
    kind += " with decimal commas" if reader.numbers.mark == "," else ""
    text_cells, first = TextCells.join(parts), header.first_column
    text_cells = text_cells._replace(columns=text_cells.columns - np.int32(first))
    return Grid(
        source.name,
        names[first:],
        values[:count, first:],
        text_cells,
        format=kind,
        notes=tuple(notes),
        remarks=tuple(reader.remarks),
    )


_KINDS = {
    ",": "comma-separated",
    "\t": "tab-separated",
    ";": "semicolon-separated",
    "|": "bar-separated",
    " ": "space-separated",
}


class _Rows:
    """Turns each chunk of cells into full rows of numbers and text_cells."""

    def __init__(
        self, source: Source, header: Header, columns: Bools, rows: Verbatim | None, ragged: bool
    ) -> None:
        self.name, self.header, self.ragged = source.name, header, ragged
        self.verbatim_columns, self.verbatim_rows = np.flatnonzero(columns), rows
        self.numbers = NumberReader(source.name, source.delimiter)
        self.width = len(header.names)
        self.named_width = max((j + 1 for j, name in enumerate(header.names) if name), default=0)
        self.remarks: list[str] = []

    def read(self, chunk: Chunk) -> tuple[Array, TextCells]:
        cells, widths, first = chunk.cells, chunk.widths, self.header.first_column
        starts = np.cumsum(widths) - widths
        id_cells = starts + np.minimum(first, widths - 1)
        numbers = self.numbers.read(cells, id_cells)
        ids = _texts(cells, id_cells)
        asked = np.zeros(len(cells), np.bool_)
        in_reach = self.verbatim_columns < widths[:, None]
        asked[(starts[:, None] + self.verbatim_columns)[in_reach]] = True
        if self.verbatim_rows is not None and (chosen := self.verbatim_rows(ids.tolist())).any():
            asked |= np.repeat(chosen, widths)
        no_number = np.isnan(numbers)
        places = np.flatnonzero(asked | no_number)
        texts = _texts(cells, places)
        rows = np.searchsorted(starts, places, side="right") - 1
        columns, filled = places - starts[rows], texts != ""
        counts = widths - np.bincount(rows[~filled], minlength=len(widths))
        kept = self._rows_of_data(ids, counts, chunk)

        inside = np.minimum(widths, self.width)
        outside = (columns >= self.width) | (columns < first)
        spare = widths - inside + np.minimum(widths, first)
        spare -= np.bincount(rows[outside & ~filled], minlength=len(widths))
        wrong = kept & ((spare > 0) | (widths < (0 if self.ragged else self.named_width)))
        if wrong.any():
            row = int(wrong.argmax())
            raise InputError(
                f"In {self.name}, line {chunk.lines[row]:,} ({ids[row][:40]!r}) has "
                f"{counted(int(widths[row]), 'cell')}, but the header has {self.width:,}. Give "
                "every row a cell for each column, and quote any that holds the separator; if "
                "the file was cut short, copy it again."
            )
        if (widths == self.width).all():
            table = numbers.reshape(-1, self.width)
        else:
            table = np.full((len(widths), self.width), np.nan)
            position = np.arange(len(cells)) - np.repeat(starts, widths)
            table[np.arange(self.width) < inside[:, None]] = numbers[position < self.width]
        wanted = filled & kept[rows] & (asked[places] | ~are_missing(texts))
        row_numbers = (np.cumsum(kept) - 1)[rows].astype(np.int32)
        text_cells = TextCells(row_numbers, columns.astype(np.int32), texts).take(wanted)
        return table if kept.all() else table[kept], text_cells

    def _rows_of_data(self, ids: Objects, counts: Ints, chunk: Chunk) -> Bools:
        """Leaves out empty rows, comments, and a sentence that stands alone on its line."""
        kept = counts > 0
        alone = chunk.widths < self.named_width
        for row in np.flatnonzero(kept & ((counts == 1) | alone)) if self.width > 1 else ():
            sentence = ids[row].count(" ") >= (1 if alone[row] else 3) and counts[row] == 1
            if sentence or ids[row].startswith(("#", "!")):
                kept[row] = False
                self.remarks.append(ids[row])
        return kept


def _texts(cells: Any, places: Ints) -> Objects:
    coded = pc.utf8_trim_whitespace(cells.take(places)).dictionary_encode()
    distinct = coded.dictionary.to_numpy(zero_copy_only=False)
    if pc.any(pc.starts_with(coded.dictionary, "'")).as_py():
        distinct = objects(map(unescape, distinct))
    return np.asarray(distinct[coded.indices.to_numpy()])
