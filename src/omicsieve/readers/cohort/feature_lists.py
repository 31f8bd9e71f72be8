"""Files about features: their symbols, and lists of those to keep, to drop or to plan for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block
from omicsieve.data.cohort import MethodsNote
from omicsieve.data.features import Features, objects, unversioned
from omicsieve.errors import InputError, counted, errors_about, joined, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.numbers import is_plain_number
from omicsieve.readers.cells.source import Source
from omicsieve.readers.cohort.sheet import read_frame
from omicsieve.readers.formats import has_own_container, read_file
from omicsieve.readers.table import ids
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Bools, Objects
from omicsieve.runtime.spreadsheet import unescape

_NO_SYMBOL = ("", "NA", "N/A", "#N/A", "NaN", "nan", "null", "-", "--", "---")
_MOST_NAMING_COLUMNS = 40  # An array's manifest has its symbols this far to the right.


class Annotation:
    """A table with a column of feature ids, and one of symbols or other names."""

    def __init__(self, given: Any) -> None:
        given = pd.Series(given, name="symbol") if isinstance(given, dict | pd.Series) else given
        self.name, frame, _ = read_frame(given, "the annotation")
        self._header = list(frame.columns)
        self._columns = [as_text(frame.iloc[:, j]) for j in range(frame.shape[1])]
        if len(self._columns) < 2 or frame.empty:
            raise InputError(
                f"{self.name} needs rows of two cells: a feature's id, and its symbol."
            )

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(self._columns[0])

    def symbols_of(self, entries: Objects) -> Objects:
        """The symbols of the ids, in the first column, that are among `entries`."""
        named = pd.Index(unversioned(self._columns[0])).isin(unversioned(entries))
        symbols = self._columns[self._symbol_column(0)][named] if named.any() else objects(())
        return objects(symbol for symbol in symbols if symbol not in _NO_SYMBOL)

    def apply(self, blocks: Sequence[Block], notes: list[str]) -> list[Block]:
        features = np.concatenate([block.features.ids for block in blocks])
        # The header counts as a row, since a list of pairs often has none.
        columns = [np.append(*pair) for pair in zip(self._columns, self._header, strict=True)]
        bare, keys = unversioned(features), [unversioned(column) for column in columns]
        shared = [ids.overlap(bare, [column], False) for column in keys]
        if not max(shared):
            shared = [ids.overlap(bare, [column], True) for column in keys]
        if not max(shared):
            raise InputError(
                f"{self.name} has none of the data's features: it has "
                f"{listing(self._columns[0], 3)}, and the data {listing(features, 3)}. Give the "
                "annotation of this platform."
            )
        key = shared.index(max(shared))
        column = self._symbol_column(key)
        symbols = pd.Series(columns[column], keys[key], object)
        symbols = symbols.mask(symbols.isin(_NO_SYMBOL)).sort_values(key=pd.isna, kind="stable")
        symbols = symbols[~symbols.index.duplicated()]
        named, count = [], 0
        for block in blocks:
            places, _ = ids.matches(unversioned(block.features.ids), symbols.index.to_numpy())
            found = np.append(symbols.to_numpy(), np.nan)[places]
            count += int(pd.notna(found).sum())
            found = np.where(pd.isna(found), block.features.detail("symbol"), found)
            named.append(replace(block, features=block.features.with_detail("symbol", found)))
        notes.append(
            f"{self._header[column]!r} in {self.name} names {count:,} of "
            f"{counted(len(features), 'feature')}."
        )
        return named

    def _symbol_column(self, key: int) -> int:
        others = [j for j in range(len(self._header)) if j != key]
        ranked = [j for j in others if "symbol" in names.fold(self._header[j])]
        for kind in (names.SYMBOL, names.DESCRIPTION):
            ranked += [j for j in others if names.is_named(self._header[j], kind)]
        if not ranked and len(others) > 1:
            raise InputError(
                f"{self.name} has the columns {listing(self._header, 10)}. Name the one with the "
                "features' symbols 'symbol'."
            )
        return (ranked or others)[0]


def _listed(given: Any) -> tuple[str, list[Objects]]:
    """The list's name, and its entries: one array for each row or column that could hold them."""
    if isinstance(given, pd.DataFrame):
        name, frame, _ = read_frame(given, "the list")
        leading = range(min(frame.shape[1], _MOST_NAMING_COLUMNS))
        return name, [*(as_text(frame.iloc[:, j]) for j in leading), as_text(frame.columns)]
    if not isinstance(given, str | Path):
        return "the list", [as_text(objects(given))]
    source = Source(given)
    if source.suffix == ".gmt":
        sets = (line.split("\t")[2:] for line in source.lines())
        return source.title, [objects(gene.strip() for genes in sets for gene in genes)]
    if has_own_container(source):
        table = read_file(source, ReadOptions())
        if isinstance(table, ParsedTable):
            return source.title, [table.block.features.ids, table.block.features.labels]
        return source.title, [table.header, table.text(0) if table.index is None else table.index]
    header: list[str] = []
    rows = []
    for record in source.records():
        if not record.cells[0].startswith("#"):
            header = max(header, record.cells, key=len)  # a table's features may run across
            rows.append(list(map(unescape, record.cells[:_MOST_NAMING_COLUMNS])))
    across = objects(map(unescape, header))
    columns = [objects(column) for column in zip_longest(*rows, fillvalue="")]
    if len(header) > _MOST_NAMING_COLUMNS:
        return source.title, [across, *columns[:3], *filter(_holds_names, columns[3:])]
    if len(rows) == 1 or source.delimiter == " ":
        columns = [objects(cell for row in rows for cell in row)]
    # A name may hold a comma or a space, so each whole line is tried too.
    lines = (unescape(line.strip()) for line in source.lines() if line.strip())
    whole = objects(line for line in lines if line[0] != "#")
    return source.title, [whole, *columns[:3], *filter(_holds_names, columns[3:]), across]


def _holds_names(column: Objects) -> bool:
    """Read counts would match numbered features by chance."""
    return not all(is_plain_number(cell) or not cell for cell in column[1:100])


def name_key(name: str) -> str:
    bare = unversioned([name])[0] if name.startswith("ENS") else name
    return normalize("NFKC", bare).casefold()


def feature_keys(features: Features) -> Iterable[list[str]]:
    """Each feature's id and symbols, in lower case."""
    for feature, symbol in zip(features.ids, features.detail("symbol"), strict=True):
        parts = (re.split(r"///|[;|]", text) for text in (feature, symbol or ""))
        keys = [feature, symbol or "", *(part.strip() for several in parts for part in several)]
        yield [name_key(key) for key in keys if key]


def _find(
    given: Any,
    keyword: str,
    blocks: Sequence[Block],
    notes: list[str],
    annotations: Sequence[Annotation] = (),
) -> list[Bools]:
    """Which features of each block the list names. `annotations` may give its ids' symbols."""
    with errors_about(keyword):
        name, columns = _listed(given)
        columns += [one.symbols_of(column) for one in annotations for column in columns]
    keys = [list(feature_keys(block.features)) for block in blocks]
    present = {key for block in keys for feature in block for key in feature}
    lists = [{name_key(entry): entry for entry in column if entry} for column in columns]
    entries = max(lists, key=lambda entries: len(present.intersection(entries)), default={})
    # R may have respelt either side: HLA.DRA for HLA-DRA.
    spare = objects(present.difference(entries))
    unmet = objects(key for key in entries if key not in present)
    for key, place in zip(unmet, ids.matches(unmet, spare)[0], strict=True):
        if place >= 0 and "." in key + spare[place]:
            entries[spare[place]] = entries.pop(key)
    found = [np.array([any(key in entries for key in feature) for feature in b]) for b in keys]
    absent = [
        entry
        for key, entry in entries.items()
        if key not in present and not names.is_named(entry, names.FEATURE, names.ANY_ID)
    ]
    if not present.intersection(entries):
        raise InputError(
            f"{option(keyword)}: {name} names none of the features. It has "
            f"{listing(absent, 3) or 'nothing'}, and the data has "
            f"{listing(blocks[0].features.ids, 3)}. Use the same ids, or give their symbols with "
            f"{option('annotation')}.",
            about=keyword,
        )
    count, total = sum(int(mask.sum()) for mask in found), counted(sum(map(len, found)), "feature")
    if keyword == "for_":
        notes.append(
            MethodsNote(
                f"Markers were limited to what the target platform ({name}) also measures: "
                f"{count:,} of {total}."
            )
        )
    else:
        lacking = f" Listed but not in the data: {listing(absent)}." if absent else ""
        notes.append(f"{option(keyword)} names {count:,} of {total}.{lacking}")
    return found


def narrowed(
    blocks: Sequence[Block],
    options: ReadOptions,
    annotations: list[Annotation],
    notes: list[str],
) -> list[Block]:
    """The blocks with only the features that the lists allow. One with none left is left out."""
    given = [name for name in ("keep", "for_", "drop") if getattr(options, name) is not None]
    if not given:
        return list(blocks)
    if any(not block.is_table for block in blocks):
        raise InputError(
            "Raw spectra have no features to keep or drop. Leave the list out.", about=given[0]
        )
    found = {
        name: _find(getattr(options, name), name, blocks, notes, annotations * (name == "for_"))
        for name in given
    }
    dropped = found.pop("drop", None)
    result = []
    for number, block in enumerate(blocks):
        everything = np.ones(len(block.features), np.bool_)
        left = ~dropped[number] if dropped else everything
        wanted = np.logical_and.reduce([everything, *(own[number] for own in found.values())])[left]
        if not wanted.any():
            notes.append(f"No feature of the block {block.name!r} is left, so it is not used.")
            continue
        block = block if left.all() else block.narrowed(np.flatnonzero(left))
        result.append(block if wanted.all() else _only(block, wanted, notes))
    if not result:
        raise InputError(
            f"With {joined(map(option, given))}, no feature is left. Check the lists.",
            about=given[-1],
        )
    return result


def _only(block: Block, wanted: Bools, notes: list[str]) -> Block:
    """A short list shows neither the table's scale nor a sample's sequencing depth."""
    if (assay := assay_of(block)).depends_on_depth:
        notes.append(
            f"Only the listed features of {block.name!r} can be markers. All its features count "
            "towards library sizes."
        )
        return replace(
            block,
            features=block.features.with_detail("listed", wanted.astype(object)),
            assay=assay.name,
        )
    few = block.narrowed(np.flatnonzero(wanted))
    same = block.features.categorical.any() or assay == assay_of(few)
    return few if same else replace(few, assay=assay.name)
