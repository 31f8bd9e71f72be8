"""Which variables are adjacent, by the order-independent PC search (Colombo and Maathuis 2014)."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from omicsieve.causal.graph import Graph
from omicsieve.causal.knowledge import Knowledge
from omicsieve.causal.queries import Tests, discovery_limit, separate
from omicsieve.causal.separators import Attempt, Separators
from omicsieve.causal.settings import Settings
from omicsieve.runtime.arrays import Floats

# A variable, some of its neighbours, and the pool that may separate it from them.
Task = tuple[int, list[int], list[int]]


class Skeleton:
    def __init__(self, tests: Tests, settings: Settings, knowledge: Knowledge) -> None:
        self._tests, self._settings, size = tests, settings, tests.size
        self._log_alpha, self._required = math.log(settings.alpha), knowledge.required
        self._attempts: dict[int, list[tuple[list[int], Floats, Attempt]]] = {}
        # Each pair's largest log p-value so far. The diagonal counts as separated.
        largest_log_p = np.zeros((size, size))
        for x in range(size - 1):
            largest_log_p[x, x + 1 :] = separate(tests, x, np.arange(x + 1, size)).log_p
        largest_log_p[largest_log_p == -np.inf] = 0.0
        self._largest_log_p = largest_log_p + largest_log_p.T
        for x in {x for pair in knowledge.forbidden for x in pair}:
            self._largest_log_p[x, knowledge.apart(x)] = 0.0
        self.prune(lambda neighbours: [(x, ys, ys) for x, ys in enumerate(neighbours)])

    def neighbours(self) -> list[list[int]]:
        """By the pairs that no test has separated, and that pass the false discovery rate."""
        size, largest_log_p = self._tests.size, self._largest_log_p
        # Each pair is in the matrix twice, which leaves Benjamini and Hochberg's limit as it is.
        limit = discovery_limit(largest_log_p.ravel(), size * (size - 1), self._settings.fdr)
        joined = largest_log_p <= min(limit, self._log_alpha)
        for a, b in self._required:
            joined[a, b] = joined[b, a] = True
        return [row.nonzero()[0].tolist() for row in joined]

    def graph(self) -> Graph:
        pairs = [(a, b) for a, others in enumerate(self.neighbours()) for b in others if a < b]
        return Graph(range(self._tests.size), pairs)

    def separators(self, graph: Graph) -> Separators:
        return Separators(self._tests, self._settings, graph.ends, self._removed_by)

    def prune(self, tasks: Callable[[list[list[int]]], Iterable[Task]]) -> None:
        """Try sets of each size in turn. Edges go only when a size is done, so that the order
        of the variables does not matter."""
        alpha, largest_log_p = self._settings.alpha, self._largest_log_p
        for size in range(1, self._settings.largest_set(self._tests.size) + 1):
            large_enough = [task for task in tasks(self.neighbours()) if len(task[2]) > size]
            if not large_enough:
                break
            sizes, latest = range(size, size + 1), np.full(largest_log_p.shape, -np.inf)
            for x, ys, pool in large_enough:
                tried = separate(self._tests, x, ys, pool, sizes, alpha=alpha, drop_redundant=False)
                latest[x].put(ys, tried.log_p)
                self._attempts.setdefault(x, []).append((ys, tried.log_p, (x, pool, sizes)))
            np.maximum(largest_log_p, np.maximum(latest, latest.T), out=largest_log_p)

    def _removed_by(self, a: int, c: int) -> list[Attempt]:
        return [
            attempt
            for x, y in ((a, c), (c, a))
            for ys, log_p, attempt in self._attempts.get(x, ())
            if y in ys and log_p[ys.index(y)] > self._log_alpha
        ]
