"""Features that are the outcome under another name."""

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.stats.columns import column_chunks, gather, orthonormal_basis, project, summarise

# Shares of a feature's variance that the outcome explains. Filled gaps lower it to the second.
_LEAK, _LEAK_IF_FILLED = 0.99, 0.25
_LEAST_VALUES = 10


def leaking_features(cohort: Cohort) -> list[str]:
    """The ids of those that all but equal the outcome, or one of its columns."""
    numbers = cohort.outcome.table().select_dtypes("number").to_numpy(np.float64)
    guises = [cohort.outcome.targets, *numbers.T[:, :, None]]
    leaks = []
    for block in (block.listed() for block in cohort.blocks if block.holds_numbers):
        rows = np.flatnonzero(block.measured)
        for guise in guises:
            found = _copies(block.storage, block.row_numbers[rows], guise[rows])
            leaks += list(block.features.ids[found])
    return list(dict.fromkeys(leaks))


def _copies(values: Array, rows: Ints, guise: Floats) -> Bools:
    """A column with gaps is judged on its values, if at least half of the rows have one."""
    shares = _explained(values, rows, guise)
    gapped = np.flatnonzero(np.isnan(shares))
    for chunk in column_chunks(len(rows), len(gapped)):
        cells, everyone = gather(values, rows, gapped[chunk]), np.arange(len(rows))
        known, means, _ = summarise(cells, everyone)
        filled = _explained(np.where(np.isnan(cells), means, cells), everyone, guise)
        enough = known >= max(len(rows) / 2, _LEAST_VALUES)
        for j in np.flatnonzero(enough & (filled > _LEAK_IF_FILLED)):
            own = np.flatnonzero(~np.isnan(cells[:, j]))
            shares[gapped[chunk[j]]] = _explained(cells[:, [j]], own, guise[own])[0]
    return shares > _LEAK


def _explained(values: Array, rows: Ints, guise: Floats) -> Floats:
    """The share of each column's variance that `guise` explains. NaN for one with a gap."""
    if len(basis := orthonormal_basis(guise)) == 0:
        return np.zeros(values.shape[1])
    squares, products = project(values, rows, basis)
    return np.asarray((products**2).sum(axis=0) / np.maximum(squares, 1e-300))
