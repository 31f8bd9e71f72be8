"""Marks the cells of a table that say "not detected" or "too high"."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.censoring import NOT_DETECTED, TOO_HIGH, with_censoring
from omicsieve.data.sampling import Distribution, sampled_cells
from omicsieve.errors import counted, listing
from omicsieve.readers.cells.grid import TextCells
from omicsieve.readers.cells.numbers import censored_ends

_OF_QPCR = re.compile(r"(?i)undet(\.?|ermined)$|no ?(c[tq]|amp)$|>\s*(3[5-9]|4[05])(\.0*)?$")


def with_censored_cells(block: Block, cells: TextCells, notes: list[str]) -> Block:
    """`cells` are such texts, at their places in the block."""
    if not len(cells.texts):
        return block
    values, (low, _) = block.storage.copy(), censored_ends(cells.texts)
    values[cells.rows, cells.columns] = np.where(low, NOT_DETECTED, TOO_HIGH)
    words = pd.unique(cells.texts)
    found = Distribution(sampled_cells(values, np.arange(len(values))))
    are_cycles = (
        any(map(_OF_QPCR.match, words)) and found.lies_between(2, 50) and found.quantile(0.5) > 15
    )
    notes.append(
        f"{counted(len(cells.texts), 'cell')} with {listing(words)} taken as beyond the assay's "
        "range, not as missing."
    )
    features = with_censoring(block.features, values)
    return replace(block, storage=values, features=features, assay="qpcr" if are_cycles else None)
