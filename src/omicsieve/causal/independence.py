"""Chooses each conditional independence test from the kinds of variable in it."""

from functools import cached_property

import numpy as np

from omicsieve.causal.counts import CountTests
from omicsieve.causal.likelihood import ScoreTests
from omicsieve.causal.linear import LinearTests
from omicsieve.causal.queries import LOG_P, SUBSET, Query, Tests, empty_answers
from omicsieve.causal.settings import Settings
from omicsieve.causal.variables import Variables
from omicsieve.runtime.arrays import Bools, Floats, Ints

# All subsets of up to three among seven variables, and into how many parts more are divided.
_MOST_COX_FITS, _PARTS = 64, 6


class DataTests(Tests):
    """Cox regression for survival, and linear regression for any other pair with a quantity.
    Two categorical variables get G², or logistic regression if a quantity is given."""

    def __init__(self, variables: Variables, settings: Settings, all_pairs: bool = False) -> None:
        self._all_pairs = all_pairs
        self.variables, self._settings, self.size = variables, settings, len(variables)
        self._categorical = variables.levels > 0
        self._survival = -1 if variables.risk_sets is None else self.size - 1
        self.all_counts = bool(self._categorical.all()) and variables.covariates is None

    @cached_property
    def linear(self) -> LinearTests:
        return LinearTests(self.variables, self._settings.correlation_test == "z", self._all_pairs)

    @cached_property
    def counts(self) -> CountTests:
        return CountTests(self.variables, self._settings.adjusted_df)

    @cached_property
    def _scores(self) -> ScoreTests:
        return ScoreTests(self.variables, self.linear)

    def largest_p(self, query: Query) -> Floats:
        x, ys = query.x, query.ys
        if self.all_counts:
            return self.counts.largest_p(query)
        if x == self._survival:
            return self._by_cox(query, np.arange(len(query.subsets)))
        if self._survival < 0 and not self._categorical[x]:
            return self.linear.largest_p(query)
        answers = empty_answers(len(ys))
        is_time, paired = ys == self._survival, self._categorical[ys] & self._categorical[x]
        if (rest := ~(is_time | paired)).any():
            answers[rest] = self.linear.largest_p(query._replace(ys=ys[rest]))
        if paired.any():
            answers[paired] = self._between_categories(query._replace(ys=ys[paired]))
        if is_time.any():
            answers[is_time] = self._against_survival(query)
        return answers

    def _between_categories(self, query: Query) -> Floats:
        countable = _made_of(self._categorical[query.pool], query.subsets)
        countable &= self.variables.covariates is None
        answers = empty_answers(len(query.ys))
        for rows in (np.flatnonzero(countable), np.flatnonzero(~countable)):
            if len(rows):
                tests = self.counts if countable[rows[0]] else self._scores
                found = _on_subsets(tests, query, rows)
                weaker = found[:, LOG_P] > answers[:, LOG_P]
                answers[weaker] = found[weaker]
        return answers

    def _against_survival(self, query: Query) -> Floats:
        usable = _made_of(query.pool != self._survival, query.subsets)
        if not usable.any():
            return empty_answers(1)
        swapped = query._replace(x=self._survival, ys=np.array([query.x]), drop_redundant=False)
        return self._by_cox(swapped, np.flatnonzero(usable))

    def _by_cox(self, query: Query, rows: Ints) -> Floats:
        """Each of these `rows` of subsets needs a fit of its own. Of many, only those are fitted
        that separate best in a linear regression of the martingale residuals."""
        if len(rows) > _MOST_COX_FITS:
            rough = query._replace(log_alpha=0.0)
            best = [_on_subsets(self.linear, rough, part) for part in np.array_split(rows, _PARTS)]
            rows = np.unique(np.vstack(best)[:, SUBSET]).astype(np.int64)
        return _on_subsets(self._scores, query, rows)


def _made_of(wanted: Bools, subsets: Ints) -> Bools:
    """The subsets that hold only wanted places of the pool."""
    return np.asarray(np.append(wanted, True)[subsets].all(axis=1))


def _on_subsets(tests: Tests, query: Query, rows: Ints) -> Floats:
    answers = tests.largest_p(query._replace(subsets=query.subsets[rows]))
    answers[:, SUBSET] = rows[answers[:, SUBSET].astype(np.int64)]
    return answers
