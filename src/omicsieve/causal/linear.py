"""Tests from linear regression: Fisher's z between quantities, and F with a categorical one."""

import numpy as np

from omicsieve.causal.kernels import DETERMINED, linear_tests, products_of, stored_linear_tests
from omicsieve.causal.queries import Query, Tests, empty_answers
from omicsieve.causal.variables import MAX_LEVELS, Variables
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.stats.columns import covariate_basis, orthonormal_basis, project

# Up to this many columns, all their correlations are worked out at the start. Up to the
# second number, they are for a search that will test all pairs, or that has tested many.
_NARROW, _ALL_PAIRS = 300, 4000


class LinearTests(Tests):
    """A variable is held as orthonormal columns, with the covariates regressed out. In a wide
    table they are made only for the variables that pass a marginal test."""

    def __init__(self, variables: Variables, fisher: bool, all_pairs: bool = False) -> None:
        self._variables, self.size, n = variables, len(variables), len(variables.rows)
        self.nuisance = covariate_basis(variables.covariates, n)
        self.sample_df = variables.n_units - 1 - len(self.nuisance)
        self._fisher = (variables.levels == 0) & fisher
        self._starts, self._widths = np.full(self.size, -1), np.ones(self.size, np.int64)
        self._store, self._filled, self._gram = np.empty((0, n)), 0, np.empty((0, 0))
        n_columns = np.clip(variables.levels - 1, 1, MAX_LEVELS).sum()
        # One matrix product gives all pairs for the price of this many single ones.
        self._pairs_left = n_columns**2 / 10 if n_columns <= _ALL_PAIRS else np.inf
        if n_columns <= (_ALL_PAIRS if all_pairs else _NARROW):
            self._correlate_all()

    def _correlate_all(self) -> None:
        rows, self._widths = self.columns(np.arange(self.size))
        self._starts, self._gram = np.cumsum(self._widths) - self._widths, rows @ rows.T

    def largest_p(self, query: Query) -> Floats:
        if not len(self._gram):
            self._pairs_left -= (1 + len(query.pool)) * (1 + len(query.pool) + len(query.ys))
            if self._pairs_left < 0:
                self._correlate_all()
        if len(self._gram) or len(query.pool) or len(query.ys) <= _NARROW:
            if not len(self._gram):
                self._load(np.concatenate(([query.x], query.pool, query.ys)))
            answers = empty_answers(len(query.ys))
            held = self._store, self._gram, self._starts, self._widths
            stored_linear_tests(*(*held, self._fisher, self.sample_df, *query, answers))
            return answers
        table = self._variables
        plain = (query.ys < table.n_features) & (table.levels[query.ys] == 0)
        answers = empty_answers(len(query.ys))
        answers[plain] = self._scan(query._replace(ys=query.ys[plain]))
        for start in range(0, len(others := np.flatnonzero(~plain)), _NARROW):
            places = others[start : start + _NARROW]
            answers[places] = self.largest_p(query._replace(ys=query.ys[places]))
        return answers

    def products(self, variables: Ints, n_first: int) -> tuple[Floats, Ints]:
        if not len(self._gram):
            self._load(variables)
        return products_of(self._store, self._gram, self._starts, self._widths, variables, n_first)

    def columns(self, chosen: Ints) -> tuple[Floats, Ints]:
        """The variables' columns as rows, and how many each has. A constant has one, of zeros."""
        cells, widths = self._variables.values(chosen), np.ones(len(chosen), np.int64)
        parts, done = [], 0
        for place in np.flatnonzero(self._variables.levels[chosen] > 2).tolist():
            indicators = cells[:, place, None] == np.unique(cells[:, place])
            basis = orthonormal_basis(self._unit_rows(indicators * 1.0).T)
            if len(basis):
                parts += [self._unit_rows(cells[:, done:place]), basis]
                widths[place], done = len(basis), place + 1
        last = self._unit_rows(cells[:, done:])
        return np.vstack([*parts, last]) if parts else last, widths

    def _unit_rows(self, cells: Floats) -> Floats:
        cells = cells - cells[0]
        cells -= cells.mean(axis=0)
        total = left = np.einsum("ij,ij->j", cells, cells)
        if len(self.nuisance):
            cells -= self.nuisance.T @ (self.nuisance @ cells)
            left = np.einsum("ij,ij->j", cells, cells)
        cells *= _inverse_lengths(left, total)
        return np.asarray(cells.T)

    def _load(self, variables: Ints) -> None:
        if not len(new := variables[self._starts[variables] < 0]):
            return
        new = np.unique(new)
        rows, self._widths[new] = self.columns(new)
        if (end := self._filled + len(rows)) > len(self._store):
            earlier, self._store = self._store, np.empty((2 * end, rows.shape[1]))
            self._store[: self._filled] = earlier[: self._filled]
        self._store[self._filled : end] = rows
        self._starts[new] = self._filled + np.cumsum(self._widths[new]) - self._widths[new]
        self._filled = end

    def _scan(self, query: Query) -> Floats:
        """Marginal tests of stored quantities, in one pass over the table."""
        own, table = self.columns(np.array([query.x]))[0], self._variables
        basis = np.ascontiguousarray(np.vstack((own, self.nuisance)))
        total, products = project(table.storage, table.rows, basis)
        left = total - (products[len(own) :] ** 2).sum(axis=0)
        correlations = (products[: len(own)] * _inverse_lengths(left, total)).T[query.ys]
        edges = np.concatenate(([0], len(own) + np.arange(len(query.ys) + 1)))
        stacked = np.ascontiguousarray(np.vstack((own @ own.T, correlations)))
        answers, variables = empty_answers(len(query.ys)), np.append(query.x, query.ys)
        linear_tests(stacked, edges, variables, *query[3:], self.sample_df, self._fisher, answers)
        return answers


def _inverse_lengths(left: Floats, total: Floats) -> Floats:
    """Zero for a column that is constant, or that the covariates determine."""
    return np.asarray(1 / np.sqrt(np.where(left > DETERMINED * total, left, np.inf)))
