"""Exact copies: of samples, which stay on one side of every split, and of whole blocks."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import combinations

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.sampling import evenly
from omicsieve.errors import InputError
from omicsieve.runtime.arrays import Array, Ints

_PROBE_COLUMNS = 3, 64
# In a narrower table of whole numbers, equal rows are a coincidence.
_WIDE_ENOUGH = 50
_LEAST_NON_ZERO = 15
_LEAST_COMPARED = 4  # samples, below which two blocks may agree by chance


def duplicate_rows(blocks: Sequence[Block]) -> list[tuple[int, int]]:
    """Pairs (first, later) of samples whose values are identical in some block."""
    pairs = []
    for block in blocks:
        keys = _row_keys(block)
        first: dict[object, int] = {}
        for row in np.flatnonzero(block.measured).tolist() if keys else ():
            if first.setdefault(keys[row], row) != row and not _is_sparse(block, row):
                pairs.append((first[keys[row]], row))
    return list(dict.fromkeys(pairs))


def _row_keys(block: Block) -> list[bytes]:
    """A key per sample, or none if a few columns already show that there is no copy."""
    width = len(block.features)
    if not block.is_table:
        return block.sample_keys(np.arange(width))
    probes = [evenly(width, count) for count in _PROBE_COLUMNS]
    if width < _WIDE_ENOUGH and not any(_has_fractions(block.numbers(c)) for c in probes):
        return []
    if any(len(set(block.sample_keys(probe))) == len(block) for probe in probes):
        return []
    return [sha256(block.storage[row].data).digest() for row in block.row_numbers]


def _is_sparse(block: Block, row: int) -> bool:
    """Patients with the same few mutations, or none, are not duplicates."""
    if not block.is_table:
        return False
    cells = np.nan_to_num(block.take(np.array([row])).numbers())
    return int(np.count_nonzero(cells)) < _LEAST_NON_ZERO and not _has_fractions(cells)


def _has_fractions(cells: Array) -> bool:
    return bool((np.floor(cells) < cells).any())


def check_distinct(blocks: Sequence[Block]) -> None:
    """Refuse a table that was given twice, in whole or in part and in any order."""
    for pair in combinations(blocks, 2):
        if _repeats(*sorted(pair, key=lambda block: len(block.features))):
            raise InputError(
                f"The blocks {pair[0].name!r} and {pair[1].name!r} hold the same measurements, so "
                "their features would count twice. Give that table once."
            )


def _repeats(small: Block, large: Block) -> bool:
    """Whether most varying features of `small` are in `large`, by id or else by position."""
    rows = np.flatnonzero(small.measured & large.measured)
    if len(rows) < _LEAST_COMPARED:
        return False
    small, large = small.take(rows), large.take(rows)
    probes = evenly(len(small.features), _PROBE_COLUMNS[-1])
    places = large.features.positions(small.features.ids[probes])
    if (places < 0).all() and len(small.features) == len(large.features):
        places = probes
    same = [
        place >= 0 and keys == large.sample_keys(np.array([place]))
        for probe, place in zip(probes, places, strict=True)
        if len(set(keys := small.sample_keys(np.array([probe])))) > 1
    ]
    return 2 * sum(same) > len(same)


def merge_units(groups: Ints, pairs: Sequence[tuple[int, int]]) -> Ints:
    """Merge the groups that hold copies of one sample, under the lowest of their numbers."""
    if not pairs:
        return groups
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    joined, count = groups[np.array(pairs).T], groups.max() + 1
    graph = coo_array((np.ones(len(pairs)), tuple(joined)), (count, count))
    parts = connected_components(graph, directed=False)[1]
    return np.asarray(np.unique(parts, return_index=True)[1][parts[groups]])
