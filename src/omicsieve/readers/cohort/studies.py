"""Tables that share features and no sample are studies of one cohort, and become one table."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block, as_block
from omicsieve.data.censoring import with_censoring
from omicsieve.data.cohort import DEFAULT_BLOCK, MethodsNote
from omicsieve.data.duplicates import check_distinct
from omicsieve.data.features import Features, objects, unversioned
from omicsieve.errors import InputError, counted, joined, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cohort.common_scale import on_one_scale
from omicsieve.readers.table import ids
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Array, Objects

_LEAST_SHARED = 0.05  # of the narrower table's features
_COUNTER = re.compile(r"\D*\d{1,4}$")


def join_studies(
    tables: Sequence[ParsedTable], options: ReadOptions, named: bool, own_sheets: bool
) -> list[ParsedTable]:
    """With one table in place of each set of studies. Its `notes` say how they were joined.

    `named` tables are meant as blocks if they share samples, unless they have `own_sheets`.
    """
    if len(tables) == 1:
        return list(tables)
    keys = [{*unversioned(t.block.features.ids), *t.block.features.labels} for t in tables]
    linked = np.zeros((len(tables), len(tables)), np.bool_)
    for i, j in combinations(range(len(tables)), 2):
        widths = [len(tables[k].block.features) for k in (i, j)]
        shared = len(keys[i] & keys[j])
        if all(tables[k].block.holds_numbers for k in (i, j)):
            alike = shared > max(widths) / 2
            if alike and not own_sheets:
                _refuse_reused_ids(tables[i], tables[j], options, named)
            apart = (own_sheets and alike) or _are_apart(tables[i].sample_ids, tables[j].sample_ids)
            linked[i, j] = apart and shared >= _LEAST_SHARED * min(widths)
    count, sets = scipy.sparse.csgraph.connected_components(linked, directed=False)
    result = []
    for number in range(count):
        members = [table for table, own in zip(tables, sets, strict=True) if own == number]
        reused = pd.Index(np.concatenate([table.sample_ids for table in members])).has_duplicates
        if len(members) == 1 or (reused and not own_sheets):
            result += members
            continue
        name = DEFAULT_BLOCK if count == 1 else members[0].block.name
        result.append(_joined(members, name, options, reused))
    return result


def _are_apart(one: Objects, other: Objects) -> bool:
    places, clashes = ids.matches(one, other)
    return not clashes and bool((places < 0).all())


def _refuse_reused_ids(
    one: ParsedTable, other: ParsedTable, options: ReadOptions, named: bool
) -> None:
    """Two tables of the same features may be two tissues of each patient, or two studies."""
    both, left, right = np.intersect1d(one.sample_ids, other.sample_ids, return_indices=True)
    if not len(both):
        return
    outcomes = [
        as_text(table.samples[column])[rows]
        for table, rows in ((one, left), (other, right))
        if table.samples is not None
        for column in names.spelt(options.outcome or "", table.samples)[:1]
    ]
    disagree = len(outcomes) == 2 and any(
        a and b and a.casefold() != b.casefold() for a, b in zip(*outcomes, strict=True)
    )
    few = len(both) < min(len(one.sample_ids), len(other.sample_ids)) / 2
    if disagree or (not named and (few or all(map(_COUNTER.match, both)))):
        check_distinct((one.block.take(left), other.block.take(right)))
        raise InputError(
            f"{one.block.name!r} and {other.block.name!r} have the same features, and both have "
            f"the sample ids {listing(both, 3)}. They could be two studies that reuse ids, or two "
            "measurements of the same samples. For studies, make the ids distinct, or give "
            f"{option('samples')} once for each table. For measurements, name each table as "
            "NAME=FILE" + (", and make their outcomes agree." if disagree else ".")
        )


def _joined(
    tables: list[ParsedTable], name: str, options: ReadOptions, reused: bool
) -> ParsedTable:
    studies = [table.block.name for table in tables]
    blocks = [table.block for table in tables]
    assays = [assay_of(block) for block in blocks]
    of_taxa = any(assay.is_compositional for assay in assays) and all(
        assay.is_raw or assay.is_used_as_given for assay in assays
    )
    scaled = on_one_scale(blocks, assays, of_taxa, applying=bool(options.known_features))
    keys, by_symbol = _keys([block.features for block in blocks])
    wanted = pd.unique(np.concatenate(keys)) if of_taxa else _common(keys)
    if not len(wanted):
        raise InputError(
            f"The studies {listing(studies)} have no feature that all of them share. Leave one "
            f"out, or give their features' symbols with {option('annotation')}."
        )
    sizes = [len(block) for block in blocks]
    limits.check_shape("The joined studies", sum(sizes), len(wanted))
    if any(block.features.categorical.any() for block in blocks):
        features, values = _with_categories(blocks, _common([b.features.ids for b in blocks]))
    else:
        features = _features(blocks, keys, wanted, by_symbol)
        parts = zip(scaled.values, keys, strict=True)
        values = np.concatenate([_columns(own, key, wanted, scaled.adds) for own, key in parts])
    if any("censored" in block.features.details for block in blocks):
        features = with_censoring(features, values)
    basis = (
        f"all their {counted(len(features), 'taxon', 'taxa')}, with zero for one that a study lacks"
        if of_taxa
        else f"their {counted(len(features), 'common feature')}"
    )
    sized = (f"{own} ({counted(n, 'sample')})" for own, n in zip(studies, sizes, strict=True))
    sentences = [f"The studies {joined(sized)} were joined on {basis}."]
    if by_symbol:
        how = "added" if scaled.adds else "averaged"
        sentences.append(f"Features were matched by symbol, and those that share one were {how}.")
    notes: list[str] = [MethodsNote(text) for text in (*sentences, *scaled.sentences)]
    source = np.repeat(objects(studies), sizes)
    sample_ids = np.concatenate([table.sample_ids for table in tables])
    if reused:
        sample_ids = source + ":" + sample_ids
        notes.append(f"The studies reuse ids, so each has its study in front: {sample_ids[0]!r}.")
    aliases = [table.aliases[0] if table.aliases else table.sample_ids for table in tables]
    return ParsedTable(
        Block(name, values, features, scaled.assay),
        sample_ids,
        "several studies",
        _stacked_samples(tables),
        next(filter(None, (table.outcome for table in tables)), None),
        (np.concatenate(aliases),),
        tuple(notes),
        studies=source,
    )


def _common(keys: Sequence[Objects]) -> Objects:
    shared = set(keys[0]).intersection(*keys[1:])
    return objects(key for key in pd.unique(keys[0]) if key in shared)


def _keys(tables: Sequence[Features]) -> tuple[list[Objects], bool]:
    """What to match each table's features by, and whether that is their symbols."""
    by_id = [unversioned(features.ids) for features in tables]
    by_symbol = [unversioned(features.labels) for features in tables]
    if len(_common(by_symbol)) > len(_common(by_id)):
        return by_symbol, True
    return by_id, False


def _features(
    blocks: Sequence[Block], keys: Sequence[Objects], wanted: Objects, by_symbol: bool
) -> Features:
    if by_symbol:
        return Features(wanted)
    every = Features.join([block.features for block in blocks])
    first = pd.Series(np.arange(len(every)), np.concatenate(keys)).groupby(level=0).first()
    return Features(wanted, every.take(first[wanted].to_numpy()).details)


def _columns(values: Array, keys: Objects, wanted: Objects, adds: bool) -> Array:
    """A column for each wanted key: the sum or mean of those that have it, or zero if none does."""
    places = pd.Index(wanted, dtype=object).get_indexer(pd.Index(keys, dtype=object))
    used = np.flatnonzero(places >= 0)
    result = np.zeros((len(values), len(wanted)), values.dtype)
    result[:, places[used]] = values[:, used]
    if len(repeated := used[np.bincount(places[used])[places[used]] > 1]):
        grouped = pd.DataFrame(values[:, repeated].T).groupby(places[repeated])
        merged = grouped.sum(min_count=1) if adds else grouped.mean()
        result[:, merged.index] = merged.to_numpy().T
    return result


def _with_categories(blocks: Sequence[Block], wanted: Objects) -> tuple[Features, Array]:
    """Each table numbers its levels in its own way, so they are joined as text."""
    frames = [b.to_frame(np.arange(len(b)), b.features.positions(wanted)) for b in blocks]
    block = as_block(pd.concat(frames, ignore_index=True), DEFAULT_BLOCK)
    return block.features, block.storage


def _stacked_samples(tables: Sequence[ParsedTable]) -> pd.DataFrame:
    """With a column under its first spelling, since each study may have written it differently."""
    spelling: dict[str, str] = {}
    frames = []
    for table in tables:
        frame = pd.DataFrame(table.samples).reset_index(drop=True)
        own = [spelling.setdefault(names.fold(column) or column, column) for column in frame]
        frame = frame.set_axis(own, axis=1) if len(set(own)) == len(own) else frame
        frames.append(frame.reindex(range(len(table.sample_ids))).astype(object))
    return pd.concat(frames, ignore_index=True).infer_objects()
