"""Brings studies of different assays to the log2 scale. Each sample is transformed by itself."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from omicsieve.assays.base import Assay
from omicsieve.data.block import Block
from omicsieve.data.censoring import NOT_DETECTED, TOO_HIGH, are
from omicsieve.data.sampling import looks_logged, sampled_cells
from omicsieve.errors import joined
from omicsieve.runtime.arrays import Array
from omicsieve.steps.censored import CYCLES
from omicsieve.steps.methylation import Logit

_COUNTS = "log2 counts per million of all its features"
_CYCLES = "40 - Ct"
_RAW, _BETA, _LOGGED = "log2 of its values", "M values", "as given, on its log scale"


class Scaled(NamedTuple):
    values: Iterator[Array]  # of each study in turn, so that one copy is alive at a time
    assay: str | None
    adds: bool  # features that share a name are parts of one total
    sentences: list[str]


def on_one_scale(
    blocks: Sequence[Block], assays: Sequence[Assay], of_taxa: bool, applying: bool
) -> Scaled:
    """A model that is `applying` knows what raw values are, so they only differ from logs."""
    untouched = (block.storage[block.row_numbers] for block in blocks)
    if of_taxa:
        return Scaled(untouched, "microbiome", True, [])
    ways = [_way(block, assay) for block, assay in zip(blocks, assays, strict=True)]
    clinical = any(block.features.categorical.any() for block in blocks)
    if len(set(ways)) == 1 or clinical or (applying and set(ways) <= {_COUNTS, _RAW}):
        shared = max(assays, key=lambda assay: (assay.missing_means_low, assay.is_raw))
        return Scaled(untouched, None if applying else shared.name, set(ways) == {_COUNTS}, [])
    each = joined(f"{block.name} ({way})" for block, way in zip(blocks, ways, strict=True))
    said = f"Their scales differ, so each sample was brought to a log scale by itself: {each}."
    return Scaled(map(_logged, blocks, assays, ways, strict=True), "log", False, [said])


def _way(block: Block, assay: Assay) -> str:
    if assay.depends_on_depth:
        return _COUNTS
    if assay.name in ("methylation", "qpcr"):
        return _CYCLES if assay.name == "qpcr" else _BETA
    if assay.missing_means_low or assay.is_used_as_given:  # either may be raw or logged
        return _LOGGED if looks_logged(sampled_cells(block.storage, block.row_numbers)) else _RAW
    return _RAW if assay.is_raw else _LOGGED


def _logged(block: Block, assay: Assay, way: str) -> Array:
    values = block.numbers()
    low, high = are(values, NOT_DETECTED), are(values, TOO_HIGH)
    if way == _BETA:
        return Logit(0.001).apply(values, None)
    if way == _CYCLES:
        return np.where(low | high, NOT_DETECTED, CYCLES - values)
    for row in values:
        if way == _COUNTS:
            # As in voom: half a read keeps zeros finite.
            total = np.nansum(np.maximum(row, 0, out=row))
            row[:] = np.log2((row + 0.5) * (1e6 / (total + 1))) if total > 0 else np.nan
        elif way == _RAW:
            lacking = np.isnan(row) & assay.missing_means_low
            row[:] = np.log2(np.maximum(np.where(lacking, 0, row), _floor(row)))
        elif assay.missing_means_low and (detected := np.abs(row) > 0).any():
            row[~detected] = np.quantile(row[detected], 0.01) - 1
    values[low], values[high] = NOT_DETECTED, TOO_HIGH
    return values


def _floor(row: Array) -> float:
    """Half the size of the noise that negative values show, or else of the lowest values."""
    if len(negative := -row[row < 0]) > 0.01 * len(row):
        return float(np.median(negative)) / 2
    return float(np.quantile(row[row > 0], 0.01)) / 2 if (row > 0).any() else np.nan
