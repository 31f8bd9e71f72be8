"""The rows that a method may learn from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from omicsieve.data.factor import Factor
from omicsieve.data.features import Features
from omicsieve.data.outcomes import Outcome
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.stats.batches import agreement, batch_effects
from omicsieve.stats.columns import (
    ColumnSummary,
    centre_and_scale,
    constant_columns,
    covariate_basis,
    gather,
    regress_out,
    standardise,
    summarise,
    top_columns,
)
from omicsieve.stats.feature_tests import FeatureTest

_CHECKED_FOR_AGREEMENT = 600


@dataclass(frozen=True, eq=False)
class Training:
    """The only thing a step or a selector is given. What methods share is computed on demand.

    The training set is `storage[rows]`; every other field is already cut to those rows. Kernels
    take `storage` and `rows` to spare a copy. Other code reads `matrix` or `columns`. Selectors
    get numbers without gaps; steps get whatever the step before them made.
    """

    storage: Array
    rows: Ints
    features: Features
    outcome: Outcome
    units: Ints
    covariates: Floats | None = None
    batches: Factor | None = None
    seed: int = 0
    # If the batches have been moved to one mean, how far each lay from it: batches by features.
    batch_offsets: Floats | None = None
    # For each feature that a panel will hold as a ratio, the number of its block; otherwise -1.
    ratio_blocks: Ints | None = None
    _shared: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def n_samples(self) -> int:
        return len(self.rows)

    @property
    def n_features(self) -> int:
        return int(self.storage.shape[1])

    def take(self, rows: Ints, seed: int | None = None) -> Training:
        return replace(
            self,
            rows=self.rows[rows],
            outcome=self.outcome.take(rows),
            units=self.units[rows],
            covariates=None if self.covariates is None else self.covariates[rows],
            batches=None if self.batches is None else self.batches.take(rows),
            seed=self.seed if seed is None else seed,
        )

    def shared[Value](self, compute: Callable[..., Value], *settings: object) -> Value:
        """`compute(self, *settings)`, worked out once for all the methods that ask."""
        key = (compute, *settings)
        if key not in self._shared:
            self._shared[key] = compute(self, *settings)
        return self._shared[key]  # type: ignore[no-any-return]

    def columns(self, chosen: Ints) -> Floats:
        """A float64 copy of some features, less the part that the covariates explain."""
        return regress_out(gather(self.storage, self.rows, chosen), self.covariate_basis)

    def beside_covariates(self, chosen: Ints) -> Floats:
        """A float64 copy of the covariates and then some features, unadjusted: a model's inputs."""
        cells = gather(self.storage, self.rows, chosen)
        return cells if self.covariates is None else np.hstack((self.covariates, cells))

    @cached_property
    def matrix(self) -> Array:
        """All features, like `columns`, but in their own precision. Never write to it."""
        if self.covariates is not None:
            return self.columns(np.arange(self.n_features))
        whole = np.array_equal(self.rows, np.arange(len(self.storage)))
        return self.storage if whole else self.storage[self.rows]

    @cached_property
    def summary(self) -> ColumnSummary:
        return summarise(self.storage, self.rows)

    @cached_property
    def constant(self) -> Bools:
        return constant_columns(self.storage, self.rows)

    @cached_property
    def covariate_basis(self) -> Floats:
        return covariate_basis(self.covariates, self.n_samples)

    @cached_property
    def residuals(self) -> Floats:
        """What is left of the outcome for the features to explain: samples by targets."""
        return self.outcome.residuals(self.covariates)

    @cached_property
    def test(self) -> FeatureTest:
        return self.outcome.test(self.storage, self.rows, self.covariates)

    def strongest(self, count: int) -> Ints:
        """The features with the best per-feature test, in which batches must agree. Constant ones
        come last."""
        return self.shared(_strongest, count)

    def shortlist(self, count: int) -> tuple[Ints, Floats]:
        """The strongest features that vary, and their standard scores, one feature per row."""
        return self.shared(_shortlist, count)

    def agreement(self, chosen: Ints) -> Floats:
        """From 1 down to 0 for a feature whose association is seen in a single batch."""
        if self.batch_offsets is None or self.batches is None:
            return np.ones(len(chosen))
        return agreement(self.columns(chosen), self.residuals, self.batches.codes)

    def batch_effects(self, centred: Floats, offsets: Floats | None) -> Floats:
        """Of some columns, given as centred values and their batches' offsets. No rows without."""
        if offsets is None or self.batches is None:
            return np.empty((0, centred.shape[1]))
        codes = self.batches.codes
        return batch_effects(centred + offsets[codes], self.outcome.targets, codes)


def _strongest(training: Training, count: int) -> Ints:
    statistic = np.where(training.constant, -1.0, training.test.statistic)
    if training.batch_offsets is not None:
        leading = top_columns(statistic, _CHECKED_FOR_AGREEMENT)
        statistic[leading] *= np.maximum(training.agreement(leading), 1e-9)
    return top_columns(statistic, count)


def _shortlist(training: Training, count: int) -> tuple[Ints, Floats]:
    chosen = training.strongest(count)
    chosen = chosen[~training.constant[chosen]]
    cells = training.columns(chosen)
    scores = standardise(cells, *centre_and_scale(cells), np.inf)
    return chosen, np.ascontiguousarray(scores.T)
