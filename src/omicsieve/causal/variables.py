"""The data of the conditional independence tests."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from omicsieve.data.outcomes import Outcome
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.solvers.cox import RiskSets
from omicsieve.stats.columns import column_chunks, gather

# A column with more levels than this holds names, not categories.
MAX_LEVELS = 100


@dataclass(frozen=True, eq=False)
class Variables:
    """The columns of `storage[rows]`, without gaps, and then the outcome if there is one.

    `levels` counts each variable's categories, and is 0 for a quantity. Every test conditions
    on `covariates`. Samples of one unit count as one in a test's sample size.
    """

    storage: Array
    rows: Ints
    levels: Ints
    units: Ints
    outcome: Outcome | None = None
    covariates: Floats | None = None

    @staticmethod
    def of(training: Training, with_outcome: bool = True) -> Variables:
        features, outcome = training.features, training.outcome if with_outcome else None
        levels = np.zeros(len(features) + with_outcome, np.int64)
        for j in np.flatnonzero(features.categorical):
            levels[j] = len(features.details["levels"][j])
        if outcome is not None:
            levels[-1] = len(outcome.levels)
        return Variables(
            training.storage, training.rows, levels, training.units, outcome, training.covariates
        )

    def __len__(self) -> int:
        return len(self.levels)

    @property
    def n_features(self) -> int:
        return int(self.storage.shape[1])

    @cached_property
    def n_units(self) -> int:
        return len(np.unique(self.units))

    def take(self, rows: Ints) -> Variables:
        return replace(
            self,
            rows=self.rows[rows],
            units=self.units[rows],
            outcome=None if self.outcome is None else self.outcome.take(rows),
            covariates=None if self.covariates is None else self.covariates[rows],
        )

    def values(self, chosen: Ints) -> Floats:
        """Samples by variables. A survival outcome gives its martingale residuals, and a column
        with too many levels is constant."""
        cells = gather(self.storage, self.rows, np.minimum(chosen, self.n_features - 1))
        if self.outcome is not None and (is_outcome := chosen == self.n_features).any():
            outcome = self.outcome
            cells[:, is_outcome] = outcome.y[:, None] if outcome.levels else outcome.targets
        cells[:, self.levels[chosen] > MAX_LEVELS] = 0.0
        return cells

    @property
    def risk_sets(self) -> RiskSets | None:
        return None if self.outcome is None else self.outcome.risk_sets

    def ranked(self) -> Variables:
        """With ranks in place of each quantity."""
        from scipy.stats import rankdata

        # An outcome that is fitted by least squares is one more quantity.
        width = len(self) if self.outcome and self.outcome.squared_loss else self.n_features
        storage = np.empty((len(self.rows), width), np.float32)
        for chunk in column_chunks(*storage.shape):
            cells = self.values(chunk)
            storage[:, chunk] = np.where(self.levels[chunk] > 0, cells, rankdata(cells, axis=0))
        outcome = None if width == len(self) else self.outcome
        return replace(self, storage=storage, rows=np.arange(len(storage)), outcome=outcome)
