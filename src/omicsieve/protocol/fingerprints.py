"""One-way hashes by which `validate` recognises the samples that a model was trained on."""

from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.sampling import evenly
from omicsieve.protocol.model import Branch, Model
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints, Objects

# In a sparse table, such as one of mutations, it takes more features to tell samples apart.
_WIDTHS = 64, 512, 4096
# Two strangers may share a hash with a chance of at most 2 to the minus this.
_LEAST_BITS = 30
# An order is hashed over this many consecutive ranks, in each of a few sets of features.
_RANKS, _SET_SIZE, _SETS = 12, 40, 6


@dataclass(frozen=True)
class Fingerprints:
    """Sorted hashes of the training samples, over some `features`.

    Without `first_rank`, a hash is of the values. With it, a hash is of which features hold the
    ranks from there on within the sample, highest first. No increasing change of scale alters
    that, nor a floor or ceiling that spares those ranks.
    """

    block: str
    features: Objects
    hashes: list[str]
    first_rank: int | None = None

    def recognise(self, block: Block) -> Bools | None:
        """None if the block lacks some of the features."""
        columns = block.features.positions(self.features)
        if (columns < 0).any():
            return None
        if self.first_rank is None:
            known = np.isin(_hashed(block.sample_keys(columns)), self.hashes)
            if known.any() and block.is_table:
                known &= _are_telling(block.numbers(columns))
        else:
            orders = _orders(block.numbers(columns), self.first_rank)
            known = np.isin(_hashed(list(map(bytes, orders))), self.hashes)
        return known & block.measured


def fingerprints(model: Model, cohort: Cohort) -> list[Fingerprints]:
    """Over features from the whole table, and over the model's own inputs, which may be all that
    a new table has. Hashes that strangers might share, or that could be guessed, are left out."""
    found, inputs = [], {branch.block: _own_inputs(branch) for branch in model.branches}
    for block in cohort.blocks:
        rows = np.flatnonzero(block.measured)
        block, units = block.take(rows), cohort.units[rows]
        own = [block.features.positions(inputs[block.name])] if block.name in inputs else []
        found += _of_values(block, own, units)
        if block.holds_numbers:
            found += _of_orders(block, own, units)
    return found


def _own_inputs(branch: Branch) -> Objects:
    """The markers, and an even sample of any other inputs."""
    spread = evenly(len(branch.inputs), _WIDTHS[0])
    return np.asarray(branch.inputs.ids[np.union1d(np.flatnonzero(branch.required), spread)])


def _of_values(block: Block, own: list[Ints], units: Ints) -> list[Fingerprints]:
    spreads = (evenly(len(block.features), width) for width in _WIDTHS)
    chosen = list(islice((c for c in spreads if _distinctive(block, c, units)), 1))
    chosen += [columns for columns in own if _distinctive(block, columns, units)]
    return [
        Fingerprints(block.name, block.features.ids[c], sorted(set(_hashed(block.sample_keys(c)))))
        for c in chosen
    ]


def _distinctive(block: Block, columns: Ints, units: Ints) -> bool:
    """Whether these features' values could be neither searched for nor shared by strangers."""
    if not block.is_table:
        return True
    cells = block.numbers(columns)
    if len(columns) >= 3 and len(np.unique(cells)) > cells.size / 2:
        return True
    if len(columns) < 32 or len(set(block.sample_keys(columns))) < len(np.unique(units)):
        return False
    return bool(-np.log2(_repeats(cells).mean(axis=0) / len(cells)).sum() >= _LEAST_BITS)


def _are_telling(cells: Array) -> Bools:
    """The samples with values of their own. Zeros, gaps and detection limits are anybody's."""
    repeats, present = _repeats(cells), np.nan_to_num(cells) != 0
    rarity = np.where(present, np.log2(len(cells) / repeats), 0).sum(axis=1)
    return np.asarray(((present & (repeats == 1)).sum(axis=1) >= 3) | (rarity >= _LEAST_BITS))


def _of_orders(block: Block, own: list[Ints], units: Ints) -> list[Fingerprints]:
    found = []
    one_of_each_unit = np.unique(units, return_index=True)[1]
    for number, columns in enumerate(_sets_of_like_level(block, own)):
        cells = block.numbers(columns)
        # Every other set skips its highest values, which a ceiling would tie.
        first_rank = number % 2 * min(len(columns) // 5, len(columns) - _RANKS)
        orders = _orders(cells, first_rank)
        ranked = np.take_along_axis(cells, orders, axis=1)
        distinct = (np.diff(ranked, axis=1) < 0).sum(axis=1) >= _RANKS // 2
        repeats = np.take_along_axis(_repeats(cells), orders, axis=1)
        rare = np.log2(len(cells) / repeats).sum(axis=1) >= _LEAST_BITS
        sample = orders[one_of_each_unit]
        if _order_bits(sample) >= _LEAST_BITS + np.log2(len(cells)):
            hashes = sorted(set(_hashed(list(map(bytes, orders[distinct & rare])))))
            found.append(Fingerprints(block.name, block.features.ids[columns], hashes, first_rank))
    return [one for one in found if one.hashes]


def _sets_of_like_level(block: Block, own: list[Ints]) -> list[Ints]:
    """Among features of one level, the order differs from sample to sample."""
    columns = evenly(len(block.features), _SETS * _SET_SIZE)
    levels = np.nan_to_num(np.arcsinh(block.numbers(columns))).mean(axis=0)
    by_level = columns[np.argsort(levels, kind="stable")]
    starts = np.linspace(0, max(len(columns) - _SET_SIZE, 0), _SETS if len(columns) > 40 else 2)
    sets = [by_level[start : start + _SET_SIZE] for start in starts.astype(np.int64)]
    return [one for one in (*sets, *(c[:_SET_SIZE] for c in 2 * own)) if len(one) >= _RANKS]


def _orders(cells: Array, first_rank: int) -> Array:
    """For each sample, the columns that hold the hashed ranks. Gaps rank last."""
    order = np.argsort(-cells, axis=1, kind="stable")
    return order[:, first_rank : first_rank + _RANKS].astype(np.uint8)


def _order_bits(orders: Array) -> float:
    """How unlikely two strangers are to share an order, from how often they share each rank."""
    if len(set(map(bytes, orders))) < len(orders):
        return 0.0
    pairs = len(orders) * (len(orders) - 1)
    counts = np.bincount(
        (orders + _SET_SIZE * np.arange(_RANKS)).ravel(), minlength=_SET_SIZE * _RANKS
    )
    shared = (counts * (counts - 1)).reshape(_RANKS, -1).sum(axis=1)
    return float(-np.log2((shared + 1) / (pairs + 1)).sum())


def _repeats(cells: Array) -> Floats:
    """For each cell, how often its value occurs in its column."""
    columns = np.ascontiguousarray(np.where(np.isnan(cells), np.inf, cells).T)
    order = np.argsort(columns, axis=1)
    ordered = np.take_along_axis(columns, order, axis=1)
    starts = np.ones(columns.shape, np.bool_)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    runs = starts.cumsum().reshape(columns.shape)
    repeats = np.empty(columns.shape)
    np.put_along_axis(repeats, order, np.bincount(runs.ravel())[runs], axis=1)
    return repeats.T


def _hashed(keys: list[bytes]) -> list[str]:
    return [blake2b(key, digest_size=8).hexdigest() for key in keys]
