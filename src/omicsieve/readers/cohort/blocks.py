"""Reads each DATA as a named block, and aligns their samples."""

import copy
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.assays.base import assay_named, assay_of
from omicsieve.data.block import Block
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.errors import InputError, errors_about, listing, option, suggestion
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import frame_to_grid
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.cohort.controls import with_numbered_controls
from omicsieve.readers.cohort.missing_codes import without_codes
from omicsieve.readers.formats import read_file
from omicsieve.readers.formats.annotated_data import from_anndata
from omicsieve.readers.table import ids
from omicsieve.readers.table.id_columns import KnownIds
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.plain import parse_grid
from omicsieve.runtime.arrays import Ints, Objects

_NAMED = re.compile(r"([^=/\\]+)=(.+)")


def _with_names(given: Sequence[Any]) -> list[tuple[str | None, Any]]:
    pairs: list[tuple[str | None, Any]] = []
    for item in given:
        if isinstance(item, Mapping):
            pairs += [(str(name), data) for name, data in item.items()]
        elif isinstance(item, list | tuple) and all(isinstance(i, str | PathLike) for i in item):
            pairs += [(None, path) for path in item]
        elif (
            isinstance(item, str) and (named := _NAMED.fullmatch(item)) and not Path(item).exists()
        ):
            pairs.append((named[1], named[2]))
        else:
            pairs.append((None, item))
    if not pairs:
        raise InputError("Give at least one table to read.")
    return pairs


def are_named(given: Sequence[Any]) -> bool:
    """Whether the user gave each table a name."""
    return all(name is not None for name, _ in _with_names(given))


def _named_sources(given: Sequence[Any]) -> dict[str, Any]:
    pairs = [
        (name, Source(Path(data)) if isinstance(data, str | PathLike) else data)
        for name, data in _with_names(given)
    ]
    stems = [data.stem for name, data in pairs if name is None and isinstance(data, Source)]
    sources: dict[str, Any] = {}
    for number, (name, data) in enumerate(pairs, 1):
        if name is None and len(pairs) == 1:
            name = DEFAULT_BLOCK
        elif name is None and isinstance(data, Source):
            # Each study often has a folder with files of the same names.
            name = data.stem if stems.count(data.stem) == 1 else data.path.resolve().parent.name
        name = name or f"{DEFAULT_BLOCK}{number}"
        if name in sources:
            raise InputError(f"Two blocks are named {name!r}. Name each one: NAME=FILE.")
        sources[name] = data
    return sources


def _assays(given: str | Mapping[str, str] | None, blocks: list[str]) -> dict[str, str]:
    if isinstance(given, str) and "=" in given:
        pairs = (pair.partition("=") for pair in given.split(","))
        given = {name.strip(): assay for name, _, assay in pairs}
    elif isinstance(given, str):
        given = dict.fromkeys(blocks, given)
    assays = {name: str(assay).strip().lower() for name, assay in (given or {}).items()}
    for name, assay in assays.items():
        if name not in blocks:
            raise InputError(
                f"{option('assay')} names no block {name!r}. {suggestion(name, blocks)}"
            )
        assay_named(assay)
    return {"clinical": "clinical", **assays}


def read_tables(
    given: Sequence[Any], options: ReadOptions, known_ids: KnownIds, notes: list[str]
) -> list[ParsedTable]:
    sources, tables = _named_sources(given), []
    with errors_about("assay"):
        assays = _assays(options.assay, list(sources))
    for name, data in sources.items():
        own = copy.replace(options, assay=assays.get(name), known_samples=known_ids.samples)
        title = data.name if isinstance(data, Source) else f"The table {name!r}"
        if isinstance(data, Source):
            table = read_file(data, own)
        else:
            table = (
                from_anndata(data, title, own)
                if hasattr(data, "obs")
                else frame_to_grid(data, title)
            )
        if isinstance(table, Grid):
            table = parse_grid(table.without_texts(options.missing_codes), own, known_ids)
        table = with_numbered_controls(table)
        _check(table, title)
        block = replace(table.block, name=name, assay=assays.get(name) or table.block.assay)
        notes.append(
            f"{data.title if isinstance(data, Source) else title} was read as {table.format}."
        )
        notes += [note if len(sources) == 1 else f"{name}: {note}" for note in table.notes]
        if block.holds_numbers:
            block = assay_of(block).with_limits_marked(block)
        tables.append(replace(table, block=without_codes(block, options, notes)))
        if not table.numbered:
            known_ids = replace(known_ids, samples=[*known_ids.samples, table.sample_ids])
        if len(sources) > 1:  # another study's table has other samples, but these features
            named = (feature for feature in block.features.ids if not feature.isdigit())
            known_ids = replace(known_ids, features=known_ids.features.union(named))
    if options.measured is not None:
        _check_measured(tables, options)
    return tables


def _check_measured(tables: Sequence[ParsedTable], options: ReadOptions) -> None:
    found = [name for table in tables for name in (*table.block.features.ids, *table.sample_ids)]
    for name in options.measured_names(found):
        if name.lower() != "all" and not names.spelt(name, found):
            about = [
                column for table in tables if table.samples is not None for column in table.samples
            ]
            advice = suggestion(name, about) if about else "Check its spelling."
            raise InputError(
                f"{option('measured')}: {name!r} is no column of numbers that was set aside. "
                f"{advice}",
                about="measured",
            )


def _check(table: ParsedTable, title: str) -> None:
    limits.check_shape(title, len(table.block), len(table.block.features))
    index = pd.Index(table.sample_ids, dtype=object)
    if "" in index:
        raise InputError(
            f"In {title}, sample number {list(index).index('') + 1:,} has no id. Give it one."
        )
    if not index.is_unique:
        raise InputError(
            f"In {title}, several samples have the id {listing(index[index.duplicated()].unique())}"
            f". Give each its own, and name the patient in a column for {option('group')}. A long "
            "table, with a row for each value, must be pivoted first."
        )


def align_samples(tables: Sequence[ParsedTable], notes: list[str]) -> tuple[Objects, list[Ints]]:
    """The ids of all samples, and for each table the row of each sample, or -1."""
    all_ids, places = tables[0].sample_ids, [np.arange(len(tables[0].sample_ids))]
    for table in tables[1:]:
        own, name = table.sample_ids, f"the block {table.block.name!r}"
        found = ids.pair(own, all_ids, name, "the other blocks")
        unnamed = table.numbered or tables[0].numbered
        if (found < 0).all() or (unnamed and not np.array_equal(own, all_ids)):
            raise InputError(
                f"The samples of {name} ({listing(own, 3)}) are not those of "
                f"{tables[0].block.name!r} ({listing(all_ids, 3)}). Several DATA are different "
                "measurements of the same samples, with the same ids in each, or studies with "
                f"the same features. {option('annotation')} gives two platforms' features their "
                "symbols."
            )
        notes += ids.spelling_notes(own, all_ids, found)
        new = found < 0
        found[new] = len(all_ids) + np.arange(new.sum())
        all_ids = np.concatenate([all_ids, own[new]])
        places.append(found)
    rows = [np.full(len(all_ids), -1) for _ in tables]
    for table_rows, found in zip(rows, places, strict=True):
        table_rows[found] = np.arange(len(found))
    return all_ids, rows


def aligned_block(table: ParsedTable, rows: Ints) -> Block:
    """The table's block with those rows, where -1 is a sample that lacks it."""
    block, present = table.block, rows >= 0
    if present.all():
        return block if np.array_equal(rows, np.arange(len(block))) else block.take(rows)
    storage = block.storage.take(block.row_numbers[rows], axis=0)
    storage[~present] = table.blank
    return replace(block, storage=storage, rows=None, present=present & block.measured[rows])
