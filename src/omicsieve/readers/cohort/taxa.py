"""Tables whose features are lineages, or are annotated with them: one rank, and short names."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.cohort import MethodsNote
from omicsieve.data.features import Features, objects
from omicsieve.data.sampling import Distribution, evenly, sampled_cells
from omicsieve.errors import InputError, counted, joined, option
from omicsieve.options.reading import ReadOptions
from omicsieve.options.shared import TAXON_RANKS
from omicsieve.readers.cohort.lineages import (
    SPECIES,
    Lineage,
    is_lineage,
    parse_lineage,
    short_name,
)
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Ints, Objects

_ID_SHOWN = 8  # letters of a sequence's hash


def with_taxa(
    tables: list[ParsedTable], options: ReadOptions, notes: list[str]
) -> list[ParsedTable]:
    found = [_lineages(table.block) for table in tables]
    if options.taxon_rank is not None and not any(found):
        raise InputError(
            f"{option('taxon_rank')} needs lineages such as k__Bacteria;p__Firmicutes, and the "
            f"features have none. Give them with {option('annotation')}.",
            about="taxon_rank",
        )
    return [
        replace(table, block=_of_one_rank(table.block, lineages, options, notes))
        if lineages
        else table
        for table, lineages in zip(tables, found, strict=True)
    ]


def _lineages(block: Block) -> list[Lineage]:
    """One for each feature, if most have one."""
    for texts in (block.features.ids, block.features.labels) if block.holds_numbers else ():
        if np.mean([is_lineage(text) for text in texts[evenly(len(texts), 100)]]) >= 0.5:
            parsed = {text: parse_lineage(text) for text in set(texts)}
            return [parsed[text] for text in texts]
    return []


def _of_one_rank(
    block: Block, lineages: list[Lineage], options: ReadOptions, notes: list[str]
) -> Block:
    ranks = np.array([lineage[-1].rank if lineage else -1 for lineage in lineages])
    asked = None if options.taxon_rank is None else TAXON_RANKS.index(options.taxon_rank)
    known = options.known_features
    if _has_all_ranks(block, lineages, ranks):
        rank = asked if asked is not None else _default_rank(block.features.ids, ranks, known)
        _check_rank(rank, rank in ranks, block, ranks)
        columns = np.flatnonzero(ranks == rank)
        notes += [
            MethodsNote(
                f"Of the {len(ranks):,} taxa of all ranks in {block.name!r}, only the "
                f"{len(columns):,} of the rank {TAXON_RANKS[rank]} were used."
            ),
            f"{option('taxon_rank')} chooses another rank.",
        ]
        block, lineages = block.narrowed(columns), [lineages[j] for j in columns]
    elif (
        summed := asked if asked is not None else _model_rank(block, lineages, known)
    ) is not None:
        _check_rank(summed, summed <= ranks.max(), block, ranks)
        block = _summed(block, _cut(lineages, summed))
        notes.append(
            MethodsNote(
                f"The {counted(len(ranks), 'feature')} of {block.name!r} were summed to "
                f"{len(block.features):,} taxa of the rank {TAXON_RANKS[summed]}."
            )
        )
        lineages = list(map(parse_lineage, block.features.ids))
    if block.assay is None and _are_abundances(block):
        block = replace(block, assay="microbiome")
    return replace(block, features=_named(block.features, lineages))


def _are_abundances(block: Block) -> bool:
    """Counts or shares, and not their logarithms."""
    values = Distribution(sampled_cells(block.storage, block.row_numbers))
    if not values.lies_between(0):
        return False
    totals = np.nansum(block.take(evenly(len(block), 9)).numbers(), axis=1)
    are_shares = values.lies_between(0, 1) or 50 < np.median(totals) < 101
    return bool(values.is_whole or values.is_skewed or are_shares)


def _has_all_ranks(block: Block, lineages: list[Lineage], ranks: Ints) -> bool:
    """Whether taxa stand beside their own parents. Reads that could only be assigned to a family
    also stand beside its genera, but then most parents are absent, and no rank holds the total."""
    if len(set(ranks) - {-1}) < 2 or not any(map(is_lineage, block.features.ids)):
        return False
    present = set(lineages)
    children = [lineage for lineage in lineages if len(lineage) > 1]
    if children and np.mean([child[:-1] in present for child in children]) >= 0.9:
        return True
    sums = (
        pd.Series(np.nansum(block.numbers(), axis=0)[ranks >= 0]).groupby(ranks[ranks >= 0]).sum()
    )
    return bool((sums > 0.8 * sums.max()).sum() >= 3 and sums.iloc[0] > 0.99 * sums.max())


def _default_rank(ids: Objects, ranks: Ints, known: frozenset[str]) -> int:
    if in_model := Counter(rank for name, rank in zip(ids, ranks, strict=True) if name in known):
        return int(in_model.most_common(1)[0][0])
    return int(ranks[ranks <= SPECIES].max())


def _model_rank(block: Block, lineages: list[Lineage], known: frozenset[str]) -> int | None:
    """The rank to which a model's training table was summed, if it was."""
    if not known or not known.isdisjoint(block.features.ids):
        return None
    shared = [len(known.intersection(_cut(lineages, rank))) for rank in range(len(TAXON_RANKS))]
    return int(np.argmax(shared)) if max(shared) > known.issuperset(["Unassigned"]) else None


def _check_rank(rank: int, is_there: bool, block: Block, ranks: Ints) -> None:
    if not is_there:
        present = (TAXON_RANKS[own] for own in sorted(set(ranks) - {-1}))
        raise InputError(
            f"{block.name!r} has no taxa of the rank {TAXON_RANKS[rank]}, only of "
            f"{joined(present)}. Choose another {option('taxon_rank')}.",
            about="taxon_rank",
        )


def _cut(lineages: list[Lineage], rank: int) -> Objects:
    """Each lineage down to a rank, with `__` for a part that it lacks, as QIIME 2 writes it."""

    def cut(lineage: Lineage) -> str:
        taxa = [taxon for taxon in lineage if taxon.rank <= rank]
        while taxa and not taxa[-1].name:
            taxa.pop()
        if not taxa:
            return "Unassigned"
        return ";".join([*(taxon.written for taxon in taxa), *["__"] * (rank - taxa[-1].rank)])

    texts = {lineage: cut(lineage) for lineage in set(lineages)}
    return objects(texts[lineage] for lineage in lineages)


def _summed(block: Block, names: Objects) -> Block:
    if (values := block.numbers()).min(initial=0, where=~np.isnan(values)) < 0:
        raise InputError(
            f"{block.name!r} holds negative values, which cannot be summed to a rank. Give counts "
            "or shares.",
            about="taxon_rank",
        )
    sums = pd.DataFrame(values.T, copy=False).groupby(names, sort=False).sum()
    return Block(block.name, sums.to_numpy().T, Features(objects(sums.index)), block.assay)


def _named(features: Features, lineages: list[Lineage]) -> Features:
    """Sequences of one taxon are told apart by their ids, and taxa of one name by their parents."""
    names = {lineage: short_name(lineage) for lineage in set(lineages)}
    symbols = objects(names[lineage] for lineage in lineages)
    for j in np.flatnonzero(pd.Index(symbols).duplicated(keep=False) & symbols.astype(bool)):
        name = features.ids[j]
        if is_lineage(name):
            name = lineages[j][-2 if lineages[j][-1].name and lineages[j][1:] else -1].written
        symbols[j] = f"{symbols[j]} [{name[:_ID_SHOWN] if len(name) >= 32 else name}]"
    given = features.detail("symbol")
    own = [bool(symbol) and not is_lineage(symbol) for symbol in given]  # the user's names stay
    return features.with_detail("symbol", np.where(own, given, symbols))
