"""Answers every query by d-separation in a known graph."""

from functools import cache

import networkx as nx
import numpy as np

from omicsieve.causal.queries import LOG_P, SUBSET, Tests, empty_answers
from omicsieve.causal.settings import Settings

UNLIMITED = Settings(max_conditioning=None)


class Oracle(Tests):
    """Variables 0 to size - 1 are observed, and any others hidden. Dependent pairs get arbitrary
    strengths, so that searches meet their candidates in all sorts of orders."""

    def __init__(self, graph, size=None):
        self.size = size or len(graph)
        self._strength = np.random.default_rng(0).uniform(50, 100, (self.size, self.size))
        self._apart = cache(lambda pair, given: nx.is_d_separator(graph, *pair, set(given)))

    def largest_p(self, query):
        answers = empty_answers(len(query.ys))
        for row, subset in enumerate(query.subsets):
            given = frozenset(query.pool[subset[subset >= 0]].tolist())
            for place, y in enumerate(query.ys.tolist()):
                if y not in given and answers[place, LOG_P] < 0:
                    apart = self._apart(frozenset((query.x, y)), given)
                    log_p = 0.0 if apart else -self._strength[query.x, y]
                    if log_p > answers[place, LOG_P]:
                        answers[place, [LOG_P, SUBSET]] = log_p, row
        return answers


def random_dag(seed, nodes=9, edges=13):
    order = np.random.default_rng(seed).permutation(nodes).tolist()
    graph = nx.empty_graph(nodes, nx.DiGraph)
    pairs = nx.gnm_random_graph(nodes, edges, seed).edges
    graph.add_edges_from((order[min(pair)], order[max(pair)]) for pair in pairs)
    return graph


def with_hidden_causes(seed, nodes=7, edges=7, hidden=2):
    """A random graph whose last variables are hidden causes of two observed ones each."""
    graph, rng = random_dag(seed, nodes, edges), np.random.default_rng(seed)
    for cause in range(nodes, nodes + hidden):
        graph.add_edges_from((cause, int(effect)) for effect in rng.choice(nodes, 2, replace=False))
    return graph
