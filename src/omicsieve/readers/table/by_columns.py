"""Reads a table with features in rows: which columns are samples, and what names the features."""

from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.data.features import objects
from omicsieve.data.peaks import is_peak, with_isomer_gaps
from omicsieve.errors import listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.table import annotation_names, families, set_aside
from omicsieve.readers.table.families import Family
from omicsieve.readers.table.feature_names import Naming, peak_columns
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Bools, Ints, Objects


def listed_columns(header: Objects, options: ReadOptions) -> Bools:
    """Which columns the sample sheet or an earlier block knows as samples."""
    return np.asarray(pd.Index(header).isin(np.concatenate([objects(()), *options.known_samples])))


def sample_columns(
    grid: Grid, used: Ints, is_text: Bools, options: ReadOptions, declared: bool = False
) -> tuple[Family, list[str]]:
    """Of the `used` columns, the one for each sample, with notes on the others."""
    header, listed = grid.header, listed_columns(grid.header, options)
    named = np.array([names.is_named(name, names.ANNOTATION, names.TOTAL) for name in header])
    named[list(peak_columns(header).values())] = True
    text = is_text if not (is_text | named)[used].all() else np.zeros_like(is_text)
    is_annotation = (named | text) & ~listed
    about, numeric = used[is_annotation[used]], used[~is_annotation[used]]
    are_samples = listed[numeric].all() and options.quantity is None
    if not are_samples and (found := _families(header, numeric, options, declared)):
        chosen = families.choose(found, options.known_samples, options.quantity, grid.name)
        notes = [families.account(chosen, found)] if len(found) > 1 or chosen.label else []
        about = np.setdiff1d(used, np.concatenate([family.places for family in found]))
        about = about[[not _is_part_of(header[j], chosen) for j in about]] if len(about) else about
    else:
        aside = set_aside.about_features(grid, numeric, about, listed, options)
        chosen = Family.of_columns(np.setdiff1d(numeric, aside))
        notes = [set_aside.account(header[aside], "samples")] if len(aside) else []
        if options.quantity is not None:
            notes.append(f"Each sample has one column, so {option('quantity')} was not needed.")
    if len(about):
        notes.append(f"About the features, and so not samples: {listing(header[about], 10)}.")
    return chosen, notes


def _is_part_of(name: str, family: Family) -> bool:
    """Whether a column of text, such as a flag, belongs to a sample."""
    return any(len(stem) > 1 and stem in name for stem in family.columns)


def _families(header: Objects, numeric: Ints, options: ReadOptions, declared: bool) -> list[Family]:
    if not pd.Index(header[numeric]).is_unique:
        return []
    columns = dict(zip(header[numeric], numeric.tolist(), strict=True))
    properties = set(filter(annotation_names.is_about_features, columns))
    return families.find_families(
        columns, options.known_samples, options.quantity, properties, declared
    )


def read_family(
    grid: Grid, family: Family, naming: Naming, options: ReadOptions, rows: Ints | None = None
) -> ParsedTable:
    """The samples lose their family's label, unless the sample sheet has it too."""
    if naming.note:
        grid = replace(grid, notes=(*grid.notes, naming.note))
    places = family.places
    table = features_in_rows(grid, naming.ids, places, options, naming.symbols, rows)
    if is_peak(table.block.features.ids[0]):
        features = with_isomer_gaps(table.block.features)
        table = replace(table, block=replace(table.block, features=features))
    if not family.label or listed_columns(grid.header[places], options).any():
        return table
    short = replace(table, sample_ids=family.sample_ids)
    if any("/" in name or "\\" in name for name in short.sample_ids):
        short = short.named_by_files()
    return replace(short, aliases=(*short.aliases, table.sample_ids))
