"""Numbers that stand for a missing value, such as -999, and the codes that a user declares."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.features import objects
from omicsieve.data.sampling import sampled_cells
from omicsieve.errors import counted, joined, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import where_text
from omicsieve.readers.cells.numbers import is_plain_number
from omicsieve.readers.table.sample_columns import as_numeric
from omicsieve.runtime.arrays import Array, Floats

_NINES = [float("9" * digits) for digits in range(1, 10)]
_USUAL = [*_NINES, *(float(d * n) for d in "678" for n in (3, 4, 5)), 998, 997, 9998, 9997]
_CODES = np.array([*_USUAL, *(-code for code in _USUAL), -88, -77, 999.9, -999.9, -99.9, -999.99])
_AMONG_LABELS = re.compile(r"-99+(\.0*)?$")
_FAR = 3  # times the range of the other values
_MANY_VALUES = 10


def _declared(options: ReadOptions) -> list[float]:
    return [float(code) for code in options.missing_codes if is_plain_number(code)]


def _far_codes(values: Array, tally: Array | None = None) -> list[float]:
    """The codes among one quantity's values. They are counted in `tally`, if `values` are a part.

    The more a number looks like a code, the less distant and the less often repeated it need be.
    """
    distinct = np.unique(values[~np.isnan(values)])
    is_usual = np.isin(distinct, _CODES.astype(distinct.dtype))
    if len(distinct) < 3:
        return []
    suspects = is_usual.copy()
    if len(distinct) > _MANY_VALUES:
        ends = distinct[[0, -1]]
        # In one column, a far and repeated maximum may be the day on which follow-up ended.
        suspects[[0, -1]] |= (ends == np.rint(ends)) & (ends < 0 if tally is None else ends != 0)
    found = []
    for place in np.flatnonzero(suspects):
        code, others = distinct[place], ~is_usual
        others[place] = False
        if len(rest := distinct[others]) < 2:
            continue
        gap, width = max(rest[0] - code, code - rest[-1]), rest[-1] - rest[0]
        is_long = is_usual[place] and abs(code) >= 99 and len(rest) > 4
        # A log scale may well start at -1, but does not reach 100.
        lone_negative = code < 0 <= rest[0] and len(rest) > _MANY_VALUES
        lone_negative &= is_usual[place] or (code == -1 and rest[-1] > 100)
        if gap >= _FAR * width or lone_negative or (is_long and gap > width):
            is_plain = is_long and (code < 0 or (code >= 999 and gap >= _FAR * width))
            if is_plain or np.count_nonzero((values if tally is None else tally) == code) > 1:
                found.append(float(code))
    return found


def _codes_of_table(values: Array) -> list[float]:
    """Those far outside the whole table, or far outside most of the features that hold them."""
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    some = sampled_cells(values, np.arange(len(values))).ravel().astype(values.dtype)
    codes = _far_codes(np.concatenate([lows, highs, some]), values)
    # A feature to which the others were scaled is one round number throughout.
    varied = np.concatenate([lows[lows < highs], highs[lows < highs], _CODES.astype(values.dtype)])
    codes = [code for code in codes if code in varied]
    usual = np.setdiff1d(_CODES[abs(_CODES) >= 99].astype(values.dtype), codes)
    # Among sparse counts, a rare taxon may well have 99 reads and else a few.
    if (some == 0).mean() > 0.1 and (some == np.rint(some)).mean() > 0.9:
        return codes
    far: dict[float, int] = {}
    for j in np.flatnonzero(np.isin(lows, usual) | np.isin(highs, usual)):
        for code in _far_codes(values[:, j]):
            far[code] = far.get(code, 0) + int(np.count_nonzero(values[:, j] == code))
    for code in (code for code, count in far.items() if count > 1 and code in usual):
        neighbours = sum(np.count_nonzero(values == code + step) for step in (-2, -1, 1, 2))
        if 2 * far[code] > np.count_nonzero(values == code) + neighbours:
            codes.append(code)
    return codes


def without_codes(block: Block, options: ReadOptions, notes: list[str]) -> Block:
    if not block.holds_numbers:
        return block
    values, declared = block.storage, _declared(options)
    numeric = np.flatnonzero(~block.features.categorical)
    cells = values if len(numeric) == values.shape[1] else values[:, numeric]
    if declared:
        cells = np.where(np.isin(cells, np.array(declared, cells.dtype)), np.nan, cells)
    found = _codes_of_table(cells) if options.finds_missing_codes and cells.size else []
    if not (codes := [*declared, *found]):
        return block
    coded = np.isin(values, np.array(codes, values.dtype)) & ~block.features.categorical
    if not coded.any():
        return block
    features = block.features.ids[coded.any(axis=0)]
    notes.append(_note(np.unique(values[coded]), int(coded.sum()), features, bool(found)))
    return replace(block, storage=np.where(coded, np.nan, values))


def columns_without_codes(
    sheet: pd.DataFrame, in_use: Iterable[str], options: ReadOptions, notes: list[str]
) -> pd.DataFrame:
    """A column that is not `in_use` may be a model's covariate, so it is cleaned too."""
    sheet, declared = sheet.copy(), _declared(options)
    for name in sheet:
        column = sheet[name]
        coded = pd.Series(as_text(column), sheet.index).str.casefold().isin(options.missing_codes)
        numbers, found = as_numeric(column.mask(coded)), []
        if numbers.dtype.kind in "iuf":
            values: Floats = numbers.mask(numbers.isin(declared)).to_numpy(float, na_value=np.nan)
            is_label = names.is_id(name) or names.is_named(name, *names.BATCHES)
            found = _far_codes(values) if options.finds_missing_codes and not is_label else []
            coded |= numbers.isin([*declared, *found])
        elif options.finds_missing_codes:
            coded |= where_text(as_text(column), lambda text: bool(_AMONG_LABELS.match(text)))
        if coded.any():
            sheet[name] = column.mask(coded)
            if name in in_use or options.known_features:
                notes.append(_note(column[coded].unique(), int(coded.sum()), [name], bool(found)))
    return sheet


def _note(codes: Iterable[object], count: int, columns: Iterable[str], were_found: bool) -> str:
    written = joined(as_text(objects(codes)))
    note = (
        f"{written} is taken as a code for missing: {counted(count, 'cell')} of {listing(columns)}."
    )
    return (
        f"{note} If it is a real value, give {option('missing', 'none')}." if were_found else note
    )
