"""Which markers are real: a false discovery rate among the markers of the panel.

A panel keeps one of many correlated true features, but every lucky false one. A q-value over all
features would therefore be too small for it. Here the features that pass by chance are counted over
the whole table, and set against the panel's markers alone, as in Focused BH.
"""

import numpy as np

from omicsieve.data.training import Training
from omicsieve.protocol.model import Model
from omicsieve.protocol.search import Search
from omicsieve.resampling.permutations import Exchanges, exchanges_of
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.stats.columns import column_chunks, gather, orthonormal_basis, regress_out
from omicsieve.stats.feature_tests import variance_prior
from omicsieve.studies.discover.signature import prepared_block, references

SOURCE = "Katsevich E, Sabatti C, Bogomolov M (2023). J Am Stat Assoc 118:165-176."
PERMUTATIONS = 199
ESTABLISHED = 0.1  # the q-value up to which the report calls a marker established


class PermutedTest:
    """Each feature's moderated F statistic for the outcome's residuals, given the covariates and
    batches: as observed, and after each permutation. All permutations are one matrix product."""

    def __init__(self, training: Training, exchanges: Exchanges, rng: np.random.Generator) -> None:
        self.training, n = training, training.n_samples
        known = [] if training.covariates is None else [training.covariates]
        if training.batches is not None:
            codes = training.batches.codes
            known.append((codes[:, None] == np.unique(codes)).astype(np.float64))
        self._nuisance = orthonormal_basis(np.hstack(known)) if known else np.empty((0, n))
        # The prior does not see the outcome, so every permutation shares it.
        self._prior = variance_prior(training.summary.variance * n / (n - 1), n - 1)
        orders = [np.arange(n), *exchanges.draws(PERMUTATIONS, rng)]
        residuals = regress_out(training.residuals.copy(), self._nuisance)[np.array(orders)]
        # What no permutation moves, such as the mean of a patient with several outcomes, is no
        # evidence. Left in, it would let true features pass in every permutation.
        residuals -= residuals.mean(axis=0)
        self._bases = np.zeros((len(orders), residuals.shape[2], n))
        for bases, own in zip(self._bases, residuals, strict=True):
            basis = orthonormal_basis(regress_out(own, self._nuisance))
            bases[: len(basis)] = basis

    def _statistics(self, columns: Ints, draws: slice) -> Floats:
        cells = gather(self.training.storage, self.training.rows, columns)
        cells -= cells.mean(axis=0)
        total = np.einsum("ij,ij->j", cells, cells)
        left = np.einsum("ij,ij->j", regress_out(cells, self._nuisance), cells)
        varies = (left > 1e-10 * total) & ~self.training.constant[columns]
        bases, n = self._bases[draws], len(cells)
        products = (bases.reshape(-1, n) @ cells).reshape(*bases.shape[:2], len(columns))
        explained = (products**2).sum(axis=1)
        df, (prior_df, prior) = max(n - 1 - len(self._nuisance) - bases.shape[1], 1), self._prior
        share = df / (df + prior_df)
        variance = share * np.maximum(left - explained, 1e-6 * left) / df + (1 - share) * prior
        return np.asarray(np.divide(explained, variance, np.zeros_like(explained), where=varies))

    def observed(self, columns: Ints) -> Floats:
        return np.asarray(self._statistics(columns, slice(1))[0])

    def chance_counts(self, levels: Floats) -> Ints:
        """How many features reach each level, summed over the permutations. A tie reaches it."""
        levels, counts = levels * (1 - 1e-9), np.zeros(len(levels), np.int64)
        height = max(self._bases.shape[0] * self._bases.shape[1], self.training.n_samples)
        for columns in column_chunks(height, self.training.n_features, 1 << 19):
            statistics = self._statistics(columns, slice(1, None))
            high = np.sort(statistics[statistics >= levels.min()])
            counts += len(high) - high.searchsorted(levels)
        return counts


def among_selected(statistics: Floats, by_chance: Floats) -> Floats:
    """The q-values of selected features, given how many of all features reach each by chance."""
    order = np.argsort(-statistics, kind="stable")
    rates = by_chance[order] / np.arange(1, len(order) + 1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return np.minimum(q_values, 1.0)


def marker_q_values(model: Model, search: Search) -> Floats:
    """NaN for a reference, and where nothing can be permuted or a step has seen the outcome."""
    markers, chains = model.markers, search.best.chains
    q_values, tested = np.full(len(markers), np.nan), ~references(model)
    if not tested.any() or any(step.uses_outcome for own in chains.values() for step in own):
        return q_values
    statistics, tests = np.zeros(len(markers)), []
    for name in chains:
        training, rows = search.preprocessor.training([prepared_block(search, name)])
        exchanges = exchanges_of(search.cohort.take(rows), training.covariates)
        own = markers.detail("block") == name
        if not exchanges.possible:
            tested &= ~own
            continue
        rng = np.random.default_rng(spawn(search.seed, "q-values"))
        tests.append(PermutedTest(training, exchanges, rng))
        statistics[own] = tests[-1].observed(training.features.positions(markers.ids[own]))
    if tested.any():
        counts = np.sum([test.chance_counts(statistics[tested]) for test in tests], axis=0)
        q_values[tested] = among_selected(statistics[tested], (1 + counts) / (1 + PERMUTATIONS))
    return q_values
