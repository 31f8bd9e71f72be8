"""Joins tables and a sample sheet into a Cohort."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, counted, errors_about, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cohort.blocks import align_samples, aligned_block, are_named, read_tables
from omicsieve.readers.cohort.controls import are_named_as_controls, find_controls
from omicsieve.readers.cohort.feature_lists import Annotation, narrowed
from omicsieve.readers.cohort.gene_map import by_gene
from omicsieve.readers.cohort.pooled_qc import with_pools_used
from omicsieve.readers.cohort.roles import assign_roles
from omicsieve.readers.cohort.selection import check_unpaired
from omicsieve.readers.cohort.sheet import Sheet, match_rows, read_sheet
from omicsieve.readers.cohort.studies import join_studies
from omicsieve.readers.cohort.taxa import with_taxa
from omicsieve.readers.cohort.worksheets import assign_worksheets
from omicsieve.readers.table import ids
from omicsieve.readers.table.id_columns import KnownIds
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import as_numeric
from omicsieve.runtime.arrays import Bools, Ints, Objects


def read_cohort(sources: Sequence[Any], options: ReadOptions) -> Cohort:
    try:
        return _read_cohort(sources, options)
    except MemoryError:
        raise InputError(
            "The data does not fit in memory. Give fewer features, or use a larger machine.",
            about="data",
        ) from None


def _read_cohort(sources: Sequence[Any], options: ReadOptions) -> Cohort:
    notes: list[str] = []
    sources, options = assign_worksheets(sources, options, notes)
    with errors_about("samples"):
        sheets = [read_sheet(given) for given in _each(options.samples)]
    with errors_about("annotation"):
        annotations = [Annotation(given) for given in _each(options.annotation)]
    known_ids = KnownIds(
        [column for sheet in sheets for column in sheet.written.values()],
        frozenset().union(*(annotation.ids for annotation in annotations)),
    )
    with errors_about("data"):
        tables = read_tables(sources, options, known_ids, notes)
    if options.gene_map is not None:
        with errors_about("gene_map"):
            tables = by_gene(tables, options.gene_map, notes)
    with errors_about("annotation"):
        for annotation in annotations:
            named = annotation.apply([table.block for table in tables], notes)
            tables = [replace(t, block=block) for t, block in zip(tables, named, strict=True)]
    tables = with_taxa(tables, options, notes)
    if len(sheets) > 1:
        with errors_about("samples"):
            tables = _with_own_sheets(tables, sheets, options, notes)
    sheet = sheets[0] if len(sheets) == 1 else None
    with errors_about("data"):
        tables = join_studies(tables, options, are_named(sources), len(sheets) > 1)
        notes += [note for table in tables if table.studies is not None for note in table.notes]
        sample_ids, rows = align_samples(tables, notes)
        columns = _table_annotation(tables, rows)
        has_values = _with_values(tables, rows, sample_ids, options, notes)
    kept = np.arange(len(sample_ids))
    if sheet is not None:
        with errors_about("samples"):
            columns, kept = _join_sheet(sheet, columns, tables, rows, sample_ids, options, notes)
    stated = [sheet.outcome if sheet else None, *(table.outcome for table in tables)]
    if options.outcome is None and not options.known_features and not options.variables:
        options = copy.replace(options, outcome=next(filter(None, stated), None))

    features = chain.from_iterable(table.block.features.ids for table in tables)
    columns = columns.set_axis(pd.Index(sample_ids, dtype=object))
    pools, others = find_controls(columns, options, notes)
    if pools.any() and options.qc != "set-aside":
        tables = [
            _with_pools(t, own, columns, pools, options, notes)
            for t, own in zip(tables, rows, strict=True)
        ]
    kept = kept[~(pools | others)[kept]]
    studies = _studies(tables, rows, kept)
    roles = assign_roles(columns.iloc[kept], has_values[kept], options, features, notes, studies)
    kept = kept[roles.rows]
    blocks = []
    for table, own in zip(tables, rows, strict=True):
        if (own[kept] >= 0).any():
            blocks.append(aligned_block(table, own[kept]))
        else:
            notes.append(f"The block {table.block.name!r} was left out: no sample in use has it.")
    blocks = narrowed(blocks, options, annotations, notes)
    for block in (block for block in blocks if not block.measured.all()):
        lacking = sample_ids[kept][~block.measured]
        notes.append(
            f"{counted(len(lacking), 'sample')} without the block {block.name!r} kept: "
            f"{listing(lacking)}."
        )
    return Cohort(
        {block.name: block for block in blocks},
        roles.outcome,
        roles.groups,
        batches=roles.batches,
        covariates=roles.covariates,
        positive=options.positive,
        samples=roles.samples,
        sample_ids=sample_ids[kept],
        notes=notes,
    )


def _each(given: Any) -> list[Any]:
    """An option's files or tables. A list of anything else is the rows of one table."""
    several = isinstance(given, list | tuple) and all(
        isinstance(item, str | PathLike | pd.DataFrame) for item in given
    )
    return list(given) if several else [] if given is None else [given]


def _with_own_sheets(
    tables: list[ParsedTable], sheets: list[Sheet], options: ReadOptions, notes: list[str]
) -> list[ParsedTable]:
    """Each table with the sheet that knows most of its samples, or else the one in its place."""
    if len(sheets) != len(tables):
        raise InputError(
            f"There are {len(sheets)} sample sheets for {counted(len(tables), 'table')}. Give one "
            "sheet for all, or one for each."
        )
    result = []
    for table, in_place in zip(tables, sheets, strict=True):
        own, rows = table.sample_ids, [np.arange(len(table.sample_ids))]
        known = [ids.overlap(own, [own[:0], *one.written.values()], True) for one in sheets]
        is_best = not in_place.written or known[sheets.index(in_place)] > max(known) / 2
        sheet = in_place if is_best or not max(known) else sheets[known.index(max(known))]
        columns = _table_annotation([table], rows)
        columns, kept = _join_sheet(sheet, columns, [table], rows, own, options, notes)
        table = replace(table, samples=columns, outcome=sheet.outcome or table.outcome)
        result.append(table.take(kept))
    return result


def _with_pools(
    table: ParsedTable,
    rows: Ints,
    columns: pd.DataFrame,
    pools: Bools,
    options: ReadOptions,
    notes: list[str],
) -> ParsedTable:
    """`rows` gives each sample's row in the table. Studies have pools of their own."""
    own = np.argsort(rows)[(rows < 0).sum() :]
    if table.studies is not None:
        notes.append("The QC samples of joined studies are not used to correct or drop features.")
        return table
    block = with_pools_used(table.block, columns.iloc[own], pools[own], options, notes)
    return replace(table, block=block)


def _studies(tables: Sequence[ParsedTable], rows: Sequence[Ints], kept: Ints) -> Objects | None:
    """The table that each kept sample came from, if studies were joined."""
    for table, own in zip(tables, rows, strict=True):
        if table.studies is not None:
            studies = np.where(own < 0, "(none)", table.studies[own])[kept]
            if lost := sorted(set(table.studies) - set(studies)):
                raise InputError(
                    f"The sample sheet has no sample of {listing(lost)}. Add them, or give "
                    f"{option('samples')} once for each table.",
                    about="samples",
                )
            return studies
    return None


def _reindexed(frame: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """Those rows, where -1 gives an empty one."""
    return frame.reset_index(drop=True).reindex(rows).reset_index(drop=True)


def _table_annotation(tables: Sequence[ParsedTable], rows: Sequence[Ints]) -> pd.DataFrame:
    """What the tables say about the samples. Where several have a column, they fill its gaps."""
    columns: dict[str, pd.Series] = {}
    for table, own in zip(tables, rows, strict=True):
        for name, column in () if table.samples is None else _reindexed(table.samples, own).items():
            if name in columns:
                column = columns[name].astype(object).where(columns[name].notna(), column)
            columns[str(name)] = column
    return pd.DataFrame(columns, pd.RangeIndex(len(rows[0])))


def _with_values(
    tables: Sequence[ParsedTable],
    rows: Sequence[Ints],
    sample_ids: Objects,
    options: ReadOptions,
    notes: list[str],
) -> Ints:
    """Which samples have any value. New samples for a model are left for it to judge."""
    has_values = np.full(len(sample_ids), bool(options.known_features))
    for table, own in zip(tables, rows, strict=True):
        block = table.block
        filled = np.ones(len(block), np.bool_)
        if block.holds_numbers:
            for row in np.flatnonzero(np.isnan(block.storage[block.row_numbers, 0])):
                filled[row] = not np.isnan(block.storage[block.row_numbers[row]]).all()
        has_values |= (own >= 0) & filled[own]
    if not has_values.any():
        raise InputError("The data holds no value at all. Give a table of measurements.")
    if len(empty := sample_ids[~has_values]):
        notes.append(
            f"{counted(len(empty), 'sample')} without any value left out: {listing(empty)}."
        )
    return has_values


def _join_sheet(
    sheet: Sheet,
    columns: pd.DataFrame,
    tables: Sequence[ParsedTable],
    rows: Sequence[Ints],
    sample_ids: Objects,
    options: ReadOptions,
    notes: list[str],
) -> tuple[pd.DataFrame, Ints]:
    """The sheet's columns and then the tables' own, and the samples that the sheet knows."""
    kept = np.arange(len(sample_ids))
    notes += [f"{sheet.name}: {note}" for note in sheet.notes]
    aliases = [
        np.where(own < 0, sample_ids, alias[own])
        for table, own in zip(tables, rows, strict=True)
        for alias in table.aliases
    ]
    spellings = [sample_ids, *aliases]
    sheet, places, id_column = match_rows(sheet, spellings, tables[0].numbered, options, notes)
    if len(unknown := sample_ids[places < 0]):
        fate = "kept" if options.known_features and not options.roles else "left out"
        notes.append(
            f"{counted(len(unknown), 'sample')} not in the sample sheet {fate}: {listing(unknown)}."
        )
        kept = kept if fate == "kept" else kept[places >= 0]
        if fate != "kept" and id_column is not None:
            ids = pd.Index(sheet.written[id_column], dtype=object)
            listed = (ids != "") & ~ids.duplicated()
            paired = ids.isin(ids[places[places >= 0]])
            patients = unknown[~are_named_as_controls(unknown)]
            check_unpaired(sheet.frame.set_axis(ids)[listed], paired[listed], patients, options)
    joined = _reindexed(sheet.frame, places)
    if id_column is not None and not any(names.spelt(role, [id_column]) for role in options.roles):
        joined = joined.drop(columns=id_column)
    for name in columns:
        if not (same := names.spelt(name, joined)):
            joined[name] = columns[name]
        elif any(names.spelt(role, [name]) for role in (options.outcome, options.event) if role):
            _check_agreement(joined[same[0]], columns[name], sample_ids, sheet.name)
    return joined, kept


def _check_agreement(stated: pd.Series, own: pd.Series, sample_ids: Objects, name: str) -> None:
    left, right = (pd.Series(as_text(as_numeric(c))).str.casefold() for c in (stated, own))
    if (differ := (left != right) & (left != "") & (right != "")).any():
        raise InputError(
            f"{name} and the data both have {stated.name!r}, and disagree on "
            f"{listing(sample_ids[differ])}. Correct one, or rename the sheet's column."
        )
