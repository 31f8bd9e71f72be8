"""Finds what identifies the features of a table that has them in rows.

A model finds its features by id, so an id must not depend on the order of the rows.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.data.peaks import is_peak, peak_ids
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid
from omicsieve.runtime.arrays import Bools, Floats, Ints, Objects

_PREFIX, _UNIT = r"(row|average|avg|mean|median|precursor)?", r"(in)?(min|minutes|s|sec|seconds)?"
_AXES = {
    "mz": re.compile(rf"{_PREFIX}(mz(med)?|masstocharge|mass|quantmass)$"),
    "rt": re.compile(rf"{_PREFIX}(rt(med)?|ret(ention)?time){_UNIT}$"),
    "ccs": re.compile(rf"{_PREFIX}ccs$"),
}
_NAME = re.compile(
    r"(probe|target|assay|row|compound)?(name|identity(mainid)?)$|accession(no|number)?$"
    r"|(modified|stripped|peptide)?sequence$|taxon(omy)?$|.*compoundname$"
)
_COUNTER = re.compile(r"(row|alignment|peak)(id|no|number)?$|no$|nr$|number$|index$|unnamed0$|$")
_DATABASE_ID = re.compile(r"C\d{5}|LM[A-Z]{2}\d|CHEBI")
_NO_NAME = re.compile(r"unknown|unidentified|null|na|n/a|none|(w/o|no) ms2.*", re.IGNORECASE)
_DISTINCT = 0.8  # the share of distinct entries in a column that names the features


class Naming(NamedTuple):
    ids: Objects
    symbols: Objects | None
    note: str = ""


def peak_columns(header: Objects) -> dict[str, int]:
    """The columns of mass, retention time and cross section, if there is one of mass."""
    found: dict[str, int] = {}
    for j, name in enumerate(header[:50]):
        for axis in (axis for axis, kind in _AXES.items() if names.is_named(name, kind)):
            found.setdefault(axis, j)
    return found if "mz" in found else {}


def name_rows(
    grid: Grid, first: Objects, title: str, about: Ints, options: ReadOptions, fixed: bool = False
) -> Naming:
    """`first` are the ids in the column `title`, and `about` the other columns of annotation.

    They are `fixed` if an annotation file relies on them.
    """
    columns, in_model = _naming_columns(grid, about), options.known_features
    symbols = next((texts for name, texts in columns if names.is_named(name, names.SYMBOL)), None)
    for name, texts in columns:
        if names.is_named(name, names.FEATURE) and (first == "").any():
            first = np.where(first == "", texts, first)
    if fixed or not (columns or peak_columns(grid.header)):
        return Naming(first, symbols)
    is_number = all(text.isdecimal() for text in first) and not _is_accession(title)
    places = _peak_places(grid)
    if ("rt" in places and _are_labels(first, in_model)) or (places and is_number):
        named = (texts for name, texts in columns if _has_names(name) and len(set(texts)) > 1)
        symbols = next(named, symbols)
        if symbols is None and not is_number and not _are_serial(first):
            symbols = _real_names(first)
        ids = peak_ids(places)
        return Naming(ids, symbols, f"Peaks are known by where they lie, as in {ids[0]!r}.")
    repeats = 2 * len(set(first)) <= len(first)
    counts = is_number and _counts_rows(first, title)
    unknown = is_number and bool(in_model) and in_model.isdisjoint(first)
    if counts or repeats or unknown:
        fit = [pair for pair in columns if len(set(pair[1]) - {""}) >= _DISTINCT * len(first)]
        if fit := sorted(fit, key=lambda pair: -len(in_model.intersection(pair[1]))):
            is_symbol = names.is_named(title, names.SYMBOL)
            note = f"Features are named by {fit[0][0]!r}, since {title!r} does not identify them."
            symbols = first if is_symbol and symbols is None else symbols
            return _told_apart(fit[0][1], symbols, columns, in_model)._replace(note=note)
    return _told_apart(first, symbols, columns, in_model)


def _is_accession(title: str) -> bool:
    return names.is_named(title, names.FEATURE) and not names.fold(title).startswith("feature")


def _has_names(title: str) -> bool:
    return names.is_named(title, names.SYMBOL, _NAME)


def _naming_columns(grid: Grid, about: Ints) -> list[tuple[str, Objects]]:
    """The columns that could name features, the likeliest first."""
    kinds = (names.FEATURE, _NAME, names.ANY_ID, names.DESCRIPTION)
    ranked = [j for kind in kinds for j in about if names.is_named(grid.header[j], kind)]
    worded = [j for j in about[:20] if np.isnan(grid.values[:, j]).all()]
    chosen = list(dict.fromkeys([*ranked, *worded]))
    pairs = zip(grid.header[chosen], grid.texts(chosen).T, strict=True)
    return [
        (name, _real_names(texts))
        for name, texts in pairs
        if _is_accession(name) or not all(text.isdecimal() for text in texts)
    ]


def _real_names(texts: Objects) -> Objects:
    placeholders = [text for text in set(texts) if _NO_NAME.fullmatch(text)]
    return np.where(pd.Index(texts).isin(placeholders), "", texts)


def _peak_places(grid: Grid) -> dict[str, Floats]:
    places = {axis: grid.values[:, j] for axis, j in peak_columns(grid.header).items()}
    places = {axis: values for axis, values in places.items() if (values >= 0).all()}
    return places if "mz" in places else {}


def _are_serial(ids: Objects) -> bool:
    """Whether they are made of numbers to one pattern, as FT001 and M122T401 are."""
    patterns = {re.sub(r"[\d._]+|m/z$|n$", "", name) for name in ids}
    known = names.FEATURE_SHAPE.match(ids[0]) or _DATABASE_ID.match(ids[0])
    return len(patterns) <= 2 and not known and all(re.search(r"\d", name) for name in ids)


def _are_labels(ids: Objects, in_model: frozenset[str]) -> bool:
    """Whether peaks have ids that hold in this table alone, as opposed to compounds' names."""
    if any(map(is_peak, in_model)):
        return True
    return _are_serial(ids) or len(set(_real_names(ids)) - {""}) < len(ids)


def _counts_rows(ids: Objects, title: str) -> bool:
    """Rows may have been filtered or sorted since they were numbered."""
    return names.is_named(title, _COUNTER) or max(map(int, ids)) <= 3 * len(ids)


def _told_apart(
    ids: Objects,
    symbols: Objects | None,
    columns: list[tuple[str, Objects]],
    in_model: frozenset[str],
) -> Naming:
    """Features that share a name get the entry of a column in which they differ."""
    shared: Bools = pd.Index(ids, dtype=object).duplicated(keep=False)
    for name, texts in columns if shared.any() or in_model else ():
        longer = ids + " (" + texts + ")"
        chosen = pd.Index(longer, dtype=object).isin(in_model)
        if shared.any() and pd.Index(longer[shared], dtype=object).is_unique:
            chosen |= shared
        if chosen.any():
            note = f"Features that share a name are told apart by {name!r}: {longer[chosen][0]!r}."
            symbols = np.where(chosen, ids, "") if symbols is None else symbols
            return Naming(np.where(chosen, longer, ids), symbols, note)
    return Naming(ids, symbols)
