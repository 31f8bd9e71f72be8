"""The G² test between categorical variables, and the score of a network of them."""

import numpy as np

from omicsieve.causal.kernels import bdeu, g2_tests, uncommon_levels
from omicsieve.causal.queries import Query, Tests, empty_answers
from omicsieve.causal.variables import MAX_LEVELS, Variables
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.stats.columns import column_chunks

SAMPLES_PER_DF = 10
PRIOR_SAMPLES = 10.0


class CountTests(Tests):
    """A variable is held as the samples that lack its commonest level, so only they are counted."""

    def __init__(self, variables: Variables, adjusted: bool) -> None:
        self.size, self._n, self._n_units = len(variables), len(variables.rows), variables.n_units
        chosen, numbers = np.flatnonzero(variables.levels), np.arange(self._n + 1)
        n_levels = np.minimum(variables.levels[chosen], MAX_LEVELS)
        parts = [
            uncommon_levels(variables.values(chosen[chunk]), n_levels[chunk])
            for chunk in column_chunks(self._n, len(chosen))
        ]
        lengths, rows, levels = map(np.concatenate, zip(*parts, strict=True))
        self._codes = n_levels, np.append(0, np.cumsum(lengths)), rows, levels
        self._slots = np.cumsum(variables.levels > 0) - 1
        n_log_n = numbers * np.log(np.maximum(numbers, 1))
        self._rules = n_log_n, adjusted, self._n_units, self._n_units / SAMPLES_PER_DF

    def largest_p(self, query: Query) -> Floats:
        answers = empty_answers(len(query.ys))
        g2_tests(*(self._codes, self._slots, *self._rules, *query, answers))
        return answers

    def bdeu(self, child: int, parents: Ints) -> float:
        """The score of Heckerman and others (1995), for a table without a quantity."""
        return bdeu(self._codes, child, parents, self._n, self._n_units / self._n, PRIOR_SAMPLES)
