"""Parts a grid's measurements from what it says about samples and features."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.data.features import Features
from omicsieve.errors import InputError, counted, listing
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid, Words, with_gaps
from omicsieve.readers.cells.numbers import (
    are_dressed_numbers,
    are_missing,
    are_out_of_range,
    mean_no_number,
)
from omicsieve.readers.options import ReadOptions
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import sheet_columns
from omicsieve.runtime.arrays import Array, Bools, Ints, Objects

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec)"
_DATE = re.compile(
    rf"^(\d\d?[-. ]{_MONTH}(-\d+)?|{_MONTH}-\d\d"
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d{4})$",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_NUMBERED_LEVELS = 5
_MOST_TEXT_COLUMNS_CHECKED = 1000
# HTSeq's and STAR's last and first rows, which outlive the merging of their files into a table.
_HTSEQ = ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
_STAR = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
_COUNTER_SUMMARIES = (*_HTSEQ, *(f"__{name}" for name in _HTSEQ), *_STAR)


def features_in_rows(
    grid: Grid,
    feature_ids: Objects,
    columns: Ints,
    options: ReadOptions,
    symbols: Objects | None = None,
    rows: Ints | None = None,
) -> ParsedTable:
    """The samples are `columns`. Of the `rows`, those about samples do not become features."""
    rows = np.arange(len(grid)) if rows is None else rows
    if (summaries := pd.Index(feature_ids[rows]).isin(_COUNTER_SUMMARIES)).any():
        note = f"Summaries of the counting, not genes: {listing(feature_ids[rows[summaries]])}."
        grid, rows = replace(grid, notes=(*grid.notes, note)), rows[~summaries]
    turned = grid.transposed(feature_ids)
    table = _table(turned, grid.header[columns], columns, rows, options, symbols, turned=True)
    return replace(table, format=f"{grid.format}, with samples in columns")


def samples_in_rows(
    grid: Grid, sample_ids: Objects, rows: Ints, columns: Ints, options: ReadOptions
) -> ParsedTable:
    """Of the `columns`, those about samples do not become features."""
    table = _table(grid, sample_ids, rows, columns, options, None, turned=False)
    return replace(table, format=f"{grid.format}, with samples in rows")


def written_words(grid: Grid) -> Words:
    """The cells that hold neither a number nor a plain missing value."""
    words = grid.words.take(np.isnan(grid.values[grid.words.rows, grid.words.columns]))
    return words.take(~are_missing(words.texts))


def holds_labels(grid: Grid, words: Words, rows: Ints, few_numbers: bool = False) -> Bools:
    """Which columns are text, as opposed to numbers with perhaps some stray text among them."""
    real = words.columns[~(mean_no_number(words.texts) | are_out_of_range(words.texts))]
    counts = np.bincount(real, minlength=len(grid.header))
    labels = counts == len(rows)
    for j in np.flatnonzero((counts > 0) & ~labels):
        numbers = grid.values[rows, j]
        numbers = numbers[~np.isnan(numbers)]
        few = few_numbers and len(set(numbers)) <= _MOST_NUMBERED_LEVELS
        labels[j] = (few or counts[j] > len(numbers)) and (numbers == numbers.round()).all()
    order = np.argsort(words.columns, kind="stable")
    bounds = np.searchsorted(words.columns[order], np.arange(len(labels) + 1))
    for j in np.flatnonzero(labels)[:_MOST_TEXT_COLUMNS_CHECKED]:
        labels[j] = not are_dressed_numbers(words.texts[order[bounds[j] : bounds[j + 1]]])
    labels[list(grid.categorical)] = True
    return np.asarray(labels)


def _table(
    grid: Grid,
    sample_ids: Objects,
    rows: Ints,
    columns: Ints,
    options: ReadOptions,
    symbols: Objects | None,
    turned: bool,
) -> ParsedTable:
    if not len(rows):
        raise InputError(f"{grid.name} has no samples. Give a table with a header and rows.")
    notes, width = grid.all_notes, len(grid.header)
    words = written_words(grid)
    words = words.take(np.isin(words.rows, rows))
    chosen, known = np.zeros(width, np.bool_), np.zeros(width, np.bool_)
    chosen[columns] = True
    if options.known_features:
        known = pd.Index(grid.header).isin(options.known_features)
    described = chosen & ~known & _about_samples(grid.header, options)
    candidates = chosen & ~described

    labels = holds_labels(grid, words, rows) & candidates
    categorical = options.variables or options.assay == "clinical"
    if categorical or 2 * labels.sum() > candidates.sum():
        labels = holds_labels(grid, words, rows, few_numbers=True)
        for j in np.unique(words.columns[~labels[words.columns]]):  # levels such as None and <5
            texts = words.texts[words.columns == j]
            numeric = are_dressed_numbers(texts) or are_out_of_range(texts).all()
            labels[j] = np.isnan(grid.values[rows, j]).all() and not numeric
    else:
        described |= labels & ~known
    stray = words.take((chosen & ~described & ~labels)[words.columns])
    wrong = ~mean_no_number(stray.texts)
    if known.any():  # A fault in a column that the model does not use stops nothing.
        described[stray.columns[wrong & ~known[stray.columns]]] = True
        stray, wrong = stray.take(~described[stray.columns]), wrong[~described[stray.columns]]

    def place(row: int, column: int) -> str:
        pair = (sample_ids[np.searchsorted(rows, row)], grid.header[column])
        return "row {!r}, column {!r}".format(*(pair[::-1] if turned else pair))

    if wrong.any():
        row, column, text = (part[wrong.argmax()] for part in stray)
        more = f" ({counted(int(wrong.sum()), 'such cell')} in all)" if wrong.sum() > 1 else ""
        raise InputError(
            f"In {grid.name}, {place(row, column)} holds {text[:40]!r} among numbers{more}. "
            "Give a plain, finite number there, or empty the cell."
        )
    if len(stray.texts):
        notes.append(
            f"{counted(len(stray.texts), 'cell')} with {listing(pd.unique(stray.texts))} "
            f"counted as missing; the first is in {place(stray.rows[0], stray.columns[0])}."
        )
    features = np.flatnonzero(chosen & ~described)
    if not len(features):
        raise InputError(
            f"{grid.name} has no measurements, only {listing(grid.header[chosen]) or 'ids'}. "
            "Give a sample sheet with --samples, and a table of features as the data."
        )
    limits.check_shape(grid.name, len(rows), len(features))
    values = grid.matrix(rows, features)
    if np.isinf([np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)]).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"In {grid.name}, {place(rows[row], features[column])} is infinite. "
            "Give a finite number there, or empty the cell."
        )
    table = name_features(
        grid.header[features], None if symbols is None else symbols[features], notes
    )
    if (coded := np.flatnonzero(labels[features])).size:
        values = values.copy() if np.may_share_memory(values, grid.values) else values
        levels = _encode(grid.texts(features[coded])[rows], values, coded)
        table = table.with_detail("levels", levels)
    samples = None
    if described.any():
        samples = sheet_columns(grid, np.flatnonzero(described), rows)
        notes.append(f"About the samples, and so not features: {listing(samples, 10)}.")
    block = Block(DEFAULT_BLOCK, values, table)
    return ParsedTable(block, sample_ids, grid.format, samples, notes=tuple(notes))


def _about_samples(header: Objects, options: ReadOptions) -> Bools:
    """The columns that options name, and those plainly named for an id, design or outcome."""
    found = names.about_samples(header, options.roles)
    named = {name for role in options.roles for name in names.spelt(role, header[found])}
    for j in np.flatnonzero(found):
        # A network without an outcome has a node for a column such as `diagnosis`.
        is_node = options.variables and not options.outcome
        is_node = is_node and names.is_named(header[j], names.OUTCOME)
        found[j] = (names.is_plain(header[j]) and not is_node) or header[j] in named
    return found


def _encode(texts: Objects, values: Array, columns: Ints) -> Objects:
    """Write each column's level numbers into `values`, and return the levels of all columns."""
    levels = np.full(values.shape[1], None)
    for column, cells in zip(columns, texts.T, strict=True):
        codes, distinct = pd.factorize(with_gaps(cells), sort=True)
        values[:, column], levels[column] = np.where(codes < 0, np.nan, codes), list(distinct)
    return levels


def name_features(ids: Objects, symbols: Objects | None, notes: list[str]) -> Features:
    """Features under distinct ids. A repeat gets .1, .2 and so on, and its name as its symbol."""
    if dates := [found.group() for found in _DATE.finditer("\n".join(ids))]:
        notes.append(
            f"These feature ids look like gene symbols that a spreadsheet turned into dates: "
            f"{listing(dates)}. Each is kept as written; restore them from the original file."
        )
    written = np.where(ids == "", "unnamed", ids)
    index = pd.Index(written, dtype=object)
    if not index.is_unique:
        ids, taken, seen = written.copy(), set(written), Counter[str]()
        for j in np.flatnonzero(index.duplicated()):
            while ids[j] in taken:
                seen[written[j]] += 1
                ids[j] = f"{written[j]}.{seen[written[j]]}"
            taken.add(ids[j])
        notes.append(
            f"Several features are named {listing(seen)}. All are kept, the later ones as "
            f"{listing(ids[ids != written], 2)}."
        )
        symbols = np.full(len(ids), "", object) if symbols is None else symbols
        symbols, written = np.where((symbols == "") & (ids != written), written, symbols), ids
    if symbols is None:
        return Features(written)
    return Features(written, {"symbol": with_gaps(symbols)})
