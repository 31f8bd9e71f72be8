"""Score tests in a Cox or logistic regression of x on the conditioning set.

One fit serves every y. Several classes are a chain of two-class models, each of one class
against those after it, whose statistics add.
"""

from collections.abc import Iterator

import numpy as np

from omicsieve.causal.kernels import DETERMINED, log_chi2_tail
from omicsieve.causal.linear import LinearTests
from omicsieve.causal.queries import LOG_P, Query, Tests, empty_answers
from omicsieve.causal.variables import Variables
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import kernel
from omicsieve.solvers.cox import RiskSets
from omicsieve.solvers.newton import LOGISTIC, fit_prefixes
from omicsieve.stats.columns import column_chunks

EVENTS_PER_COLUMN = 3
# On standardised columns. It keeps a fit finite when the set separates the classes.
_RIDGE = 0.01

# Each sample's residual and weight, and the means of the columns over each risk set.
_Terms = tuple[Floats, Floats, Floats]


class ScoreTests(Tests):
    def __init__(self, variables: Variables, linear: LinearTests) -> None:
        self.size, self._variables, self._linear = len(variables), variables, linear
        self._scale = np.sqrt(len(variables.rows))
        self._share = variables.n_units / len(variables.rows)
        # The searches around a variable's neighbours meet the same sets again and again.
        self._cox_fits: dict[bytes, Floats] = {}

    def largest_p(self, query: Query) -> Floats:
        chunks = column_chunks(len(self._variables.rows), len(query.ys))
        return np.vstack([self._largest_p(query._replace(ys=query.ys[chunk])) for chunk in chunks])

    def _largest_p(self, query: Query) -> Floats:
        rows, widths = self._linear.columns(np.concatenate((query.pool, query.ys)))
        owners, n_pool = np.repeat(np.arange(len(widths)), widths), len(query.pool)
        answers, nuisance = empty_answers(len(query.ys)), self._linear.nuisance
        for number, subset in enumerate(query.subsets):
            wanted = np.zeros(len(widths), np.bool_)
            wanted[subset[subset >= 0]] = True
            places = np.flatnonzero(wanted[owners])
            places = places[query.pool[owners[places]].argsort(kind="stable")]
            given, members = np.vstack((nuisance, rows[places])), query.pool[owners[places]]
            if not (is_open := answers[:, LOG_P] <= query.log_alpha).any():
                break
            is_open &= (query.ys[:, None] != query.pool[wanted[:n_pool]]).all(axis=1)
            if not is_open.any() or (wanted.any() and len(given) >= self._most_columns(query.x)):
                continue
            wanted[:n_pool], wanted[n_pool:] = False, is_open
            design = np.ascontiguousarray(np.vstack((given, rows[wanted[owners]])).T * self._scale)
            parts = [
                _score_tests(design, len(given), widths[wanted], *terms)
                for terms in self._null_models(query.x, design, len(given), members)
            ]
            statistic, df = sum(parts, np.zeros((2, is_open.sum())))
            statistic *= self._share
            log_p = np.array(list(map(log_chi2_tail, statistic, np.maximum(df, 1), strict=True)))
            log_p[df == 0] = 0.0 if query.drop_redundant else -np.inf
            weaker = log_p > answers[is_open, LOG_P]
            found = np.column_stack((log_p, np.full(len(df), number), statistic, df))
            answers[np.flatnonzero(is_open)[weaker]] = found[weaker]
        return answers

    def _most_columns(self, x: int) -> float:
        table = self._variables
        if table.risk_sets is not None and not table.levels[x]:
            events = int(table.risk_sets.event.sum())
        else:
            counts = np.bincount(table.values(np.array([x]))[:, 0].astype(np.int64))
            events = int(counts.sum() - counts.max())
        return events * self._share / EVENTS_PER_COLUMN

    def _null_models(self, x: int, design: Floats, n_given: int, members: Ints) -> Iterator[_Terms]:
        """`members` are the variables of the given columns, after the covariates'."""
        table, given = self._variables, np.ascontiguousarray(design[:, :n_given])
        if table.risk_sets is not None and not table.levels[x]:
            if n_given and (key := members.tobytes()) not in self._cox_fits:
                self._cox_fits[key] = table.risk_sets.fit(given, np.full(n_given, _RIDGE))
            fitted = given @ self._cox_fits[key] if n_given else np.zeros(len(given))
            yield _cox(table.risk_sets, fitted, design)
            return
        codes = table.values(np.array([x]))[:, 0]
        for level in np.unique(codes)[:-1]:
            yield _logistic(codes == level, np.flatnonzero(codes >= level), given, design)


def _cox(risk_sets: RiskSets, fitted: Floats, design: Floats) -> _Terms:
    _, expected, means = risk_sets.terms(fitted, design)
    return risk_sets.event - expected, expected, means


def _logistic(is_case: Floats, rows: Ints, given: Floats, design: Floats) -> _Terms:
    width, labels = given.shape[1], is_case[rows] * 1.0
    penalties, widths = np.full(width, _RIDGE), np.array([width])
    fit = fit_prefixes(given[rows], labels[:, None], LOGISTIC, penalties, widths)[0, 0]
    chance = 0.5 + 0.5 * np.tanh((fit[0] + given[rows] @ fit[1:]) / 2)
    residuals, weights = np.zeros((2, len(given)))
    residuals[rows], weights[rows] = labels - chance, chance * (1 - chance)
    # The intercept takes from the information what one risk set of all samples would.
    return residuals, weights, (weights @ design)[None] / np.sqrt(weights.sum())


def _score_tests(
    design: Floats, n_given: int, widths: Ints, residuals: Floats, weights: Floats, means: Floats
) -> Floats:
    """The statistic and the degrees of freedom of each variable after the first columns."""
    scores = residuals @ design
    shared = (design[:, :n_given].T * weights) @ design - means[:, :n_given].T @ means
    slopes = np.linalg.solve(shared[:, :n_given] + 1e-10 * np.eye(n_given), shared[:, n_given:])
    left = design[:, n_given:] - design[:, :n_given] @ slopes
    left_means = means[:, n_given:] - means[:, :n_given] @ slopes
    return _quadratic_forms(
        scores[n_given:] - scores[:n_given] @ slopes,
        np.ascontiguousarray(left.T * np.sqrt(weights)),
        np.ascontiguousarray(left_means.T),
        widths,
        DETERMINED * weights.sum(),
    )


@kernel
def _quadratic_forms(
    scores: Floats, weighted: Floats, means: Floats, widths: Ints, least: float
) -> Floats:
    """Gram-Schmidt within each variable, with the Fisher information as inner product."""
    found, stop = np.zeros((2, len(widths))), 0
    for variable in range(len(widths)):
        start, stop = stop, stop + widths[variable]
        for j in range(start, stop):
            own = 0.0
            for k in range(j, stop):
                product = 0.0
                for i in range(weighted.shape[1]):
                    product += weighted[j, i] * weighted[k, i]
                for i in range(means.shape[1]):
                    product -= means[j, i] * means[k, i]
                if k == j:
                    own = product
                    if own <= least:
                        break
                    found[0, variable] += scores[j] ** 2 / own
                    found[1, variable] += 1
                    continue
                scores[k] -= product / own * scores[j]
                for i in range(weighted.shape[1]):
                    weighted[k, i] -= product / own * weighted[j, i]
                for i in range(means.shape[1]):
                    means[k, i] -= product / own * means[j, i]
    return found
