"""Stability of feature selection: the Jaccard, Kuncheva and Nogueira indices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from omicsieve.runtime.arrays import Array, Floats
from omicsieve.stats.intervals import Z


class Stability(NamedTuple):
    estimate: float
    low: float
    high: float


def membership(sets: Sequence[Array]) -> Floats:
    """A 0/1 table of sets by the features that occur in any of them."""
    features, columns = np.unique(np.concatenate(sets), return_inverse=True)
    table = np.zeros((len(sets), len(features)))
    table[np.repeat(np.arange(len(sets)), [len(members) for members in sets]), columns] = 1
    return table


def jaccard_matrix(sets: Sequence[Array]) -> Floats:
    """Between every two sets. Two empty sets have no index."""
    table = membership(sets)
    common, sizes = table @ table.T, table.sum(axis=1)
    either = sizes + sizes[:, None] - common
    return np.asarray(common / np.where(either > 0, either, np.nan))


def pair_mean(matrices: Floats) -> Floats:
    """The mean above the diagonal of each matrix, of the entries that are defined; or NaN."""
    first, second = np.triu_indices(matrices.shape[-1], 1)
    pairs = matrices[..., first, second]
    defined = np.isfinite(pairs).sum(axis=-1)
    return np.asarray(np.nansum(pairs, axis=-1) / np.where(defined > 0, defined, np.nan))


def jaccard(sets: Sequence[Array]) -> float:
    return float(pair_mean(jaccard_matrix(sets)))


def kuncheva(sets: Sequence[Array], n_features: int) -> float:
    """The mean overlap beyond chance (Kuncheva 2007). NaN unless all sets have one size."""
    size = len(sets[0])
    if not 0 < size < n_features or any(len(members) != size for members in sets):
        return np.nan
    table, by_chance = membership(sets), size * size / n_features
    return float((pair_mean(table @ table.T) - by_chance) / (size - by_chance))


def nogueira(sets: Sequence[Array], n_features: int) -> Stability:
    """The index of Nogueira, Sechidis and Brown (2018) with its 95% interval.

    NaN where it is undefined: fewer than two sets, or all of them empty or all complete.
    """
    table = membership(sets)
    count, sizes, frequency = len(table), table.sum(axis=1), table.mean(axis=0)
    share = sizes.mean() / max(n_features, 1)
    by_chance = share * (1 - share)
    if count < 2 or by_chance <= 0:
        return Stability(np.nan, np.nan, np.nan)
    spread = count / (count - 1) * (frequency * (1 - frequency)).sum() / n_features
    estimate = float(1 - spread / by_chance)
    shares = sizes / n_features
    influence = (
        table @ frequency / n_features
        - shares * share
        + estimate / 2 * (2 * shares * share - shares - share + 1)
    ) / by_chance
    margin = float(Z * 2 * influence.std() / np.sqrt(count))
    return Stability(estimate, estimate - margin, min(estimate + margin, 1.0))
