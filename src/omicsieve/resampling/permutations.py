"""Permutations that respect the design: patients move whole, and nothing crosses a batch."""

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome
from omicsieve.data.outcomes.base import quantile_strata
from omicsieve.resampling.folds import unit_numbers
from omicsieve.runtime.arrays import Floats, Ints


class Exchanges:
    """Which samples are exchangeable under the null hypothesis.

    A unit with one label trades with the other such units of its batch. Within a unit that has
    several labels, the samples of each batch trade among themselves.
    """

    def __init__(self, outcome: Outcome, units: Ints, batches: Ints | None = None) -> None:
        table = outcome.table()
        labels = table.groupby(list(table.columns), sort=False).ngroup().to_numpy()
        batches = np.zeros(len(units), np.int64) if batches is None else batches
        numbers = unit_numbers(units)
        order = np.argsort(numbers, kind="stable")
        pools: dict[object, list[Ints]] = {}
        for unit, rows in enumerate(np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)):
            if (labels[rows] == labels[rows[0]]).all():
                pools.setdefault(frozenset(batches[rows].tolist()), []).append(rows)
                continue
            for row in rows:
                pools.setdefault((unit, batches[row]), []).append(np.array([row]))
        mixed = [pool for pool in pools.values() if len({labels[rows[0]] for rows in pool}) > 1]
        traders = [rows for pool in mixed for rows in pool]
        self._pool = np.repeat(np.arange(len(mixed)), [len(pool) for pool in mixed])
        self._rows = np.concatenate([np.empty(0, np.int64), *traders])
        self._sizes = np.array([len(rows) for rows in traders], np.int64)
        self._size = len(units)

    @property
    def possible(self) -> bool:
        return len(self._rows) > 0

    def draw(self, rng: np.random.Generator) -> Ints:
        """For each sample, the sample whose label (or whose values) it takes."""
        return np.asarray(self.draws(1, rng)[0])

    def draws(self, count: int, rng: np.random.Generator) -> Ints:
        """Several draws, one in each row."""
        starts = self._sizes.cumsum() - self._sizes
        takers = np.repeat(np.arange(len(starts)), self._sizes)
        places = np.arange(len(takers)) - starts[takers]
        # Sorting shuffles each pool, and leaves it in its place.
        givers = (2 * self._pool + rng.random((count, len(starts)))).argsort(axis=1)[:, takers]
        sources = np.tile(np.arange(self._size), (count, 1))
        sources[:, self._rows] = self._rows[starts[givers] + places % self._sizes[givers]]
        return sources


def exchanges_of(
    cohort: Cohort, covariates: Floats | None, within: Ints | None = None
) -> Exchanges:
    """Within the cohort's batches, and within the further strata `within`."""
    strata = [] if within is None else [within]
    if cohort.batches is not None:
        strata.append(cohort.batches.codes)
    if covariates is not None and not all(map(has_residuals, cohort.blocks)):
        strata.append(_risk_strata(cohort.outcome, covariates))
    codes = np.unique(strata, axis=1, return_inverse=True)[1].ravel() if strata else None
    return Exchanges(cohort.outcome, cohort.units, codes)


def has_residuals(block: Block) -> bool:
    return block.holds_numbers and not block.features.categorical.any()


def _risk_strata(outcome: Outcome, covariates: Floats) -> Ints:
    """Genotypes, spectra and categories have no residuals. They move whole instead, between
    samples for which the covariates predict about the same outcome."""
    explained = outcome.residuals(None) - outcome.residuals(covariates)
    leading = np.linalg.svd(explained, full_matrices=False)[0][:, 0]
    return quantile_strata(leading.round(12), max(min(len(outcome) // 10, 20), 2))
