"""Separating sets of pairs of variables, and the colliders (v-structures) that they imply."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from omicsieve.causal.graph import Graph, Triple
from omicsieve.causal.knowledge import Pair
from omicsieve.causal.queries import ConditioningSet, Separation, Tests, log_p_value, separate
from omicsieve.causal.settings import Settings

# One end of a pair, a pool, and the sizes of its subsets.
Attempt = tuple[int, Iterable[int], range]


class Triples(NamedTuple):
    """Unshielded triples. `unclear` has each from both ends; those in neither are no colliders."""

    colliders: list[Triple]
    unclear: set[Triple]


class Separators:
    """The best set has the largest p-value among the subsets of either end's neighbours, so it
    does not depend on the order of the variables. `removed_by` says where else to look."""

    def __init__(
        self,
        tests: Tests,
        settings: Settings,
        neighbours: Mapping[int, Iterable[int]],
        removed_by: Callable[[int, int], list[Attempt]] = lambda a, c: [],
    ) -> None:
        self._tests, self._neighbours, self._removed_by = tests, neighbours, removed_by
        self._sizes = range(settings.largest_set(tests.size) + 1)
        self._log_alpha = math.log(settings.alpha)
        self._best: dict[Pair, tuple[float, Separation | None, int]] = {}

    def between(self, a: int, c: int) -> ConditioningSet | None:
        """None if no set gives a p-value above alpha."""
        pair = min(a, c), max(a, c)
        if pair not in self._best:
            self._search([pair])
        if self._best[pair][0] <= self._log_alpha:
            for x, pool, sizes in self._removed_by(a, c):
                self._try(x, [a + c - x], pool, sizes)
        log_p, tried, place = self._best[pair]
        return tried.given(place) if tried and log_p > self._log_alpha else None

    def is_collider(self, a: int, b: int, c: int) -> bool | None:
        """Whether a and c are separated only without b, or only with it. None if the data leave
        that open: adding b to the best set, or taking it out, must make them dependent."""
        if (given := self.between(a, c)) is None:
            return None
        changed = [v for v in given if v != b] if b in given else [*given, b]
        log_p = log_p_value(self._tests, a, c, changed)
        return b not in given if -np.inf < log_p <= self._log_alpha else None

    def classify(self, graph: Graph) -> Triples:
        triples, found = list(graph.unshielded()), Triples([], set())
        self._search([(a, c) for a, _, c in triples])
        for a, b, c in triples:
            if (collides := self.is_collider(a, b, c)) is None:
                found.unclear.update(((a, b, c), (c, b, a)))
            elif collides:
                found.colliders.append((a, b, c))
        return found

    def _search(self, pairs: list[Pair]) -> None:
        partners: dict[int, list[int]] = {}
        for a, c in pairs:
            if (a, c) not in self._best:
                self._best[a, c] = -np.inf, None, 0
                partners.setdefault(a, []).append(c)
                partners.setdefault(c, []).append(a)
        for x, ys in partners.items():
            self._try(x, ys, self._neighbours[x], self._sizes)

    def _try(self, x: int, ys: list[int], pool: Iterable[int], sizes: range) -> None:
        tried = separate(self._tests, x, ys, pool, sizes, drop_redundant=False)
        for place, (y, log_p) in enumerate(zip(ys, tried.log_p.tolist(), strict=True)):
            if log_p > self._best[pair := (x, y) if x < y else (y, x)][0]:
                self._best[pair] = log_p, tried, place
