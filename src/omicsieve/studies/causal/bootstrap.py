"""Bootstrap confidence in the edges and members that a search finds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from omicsieve.causal.independence import DataTests
from omicsieve.causal.networks import region_graph
from omicsieve.resampling.folds import draw_units
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.studies.causal.question import NETWORKS, Question

Edge = tuple[int, int, str]


class Replicate(NamedTuple):
    edges: list[Edge]
    members: list[int]


def network_edges(question: Question) -> list[Edge]:
    tests = DataTests(question.variables, question.settings, all_pairs=True)
    return NETWORKS[question.method](tests, question.settings, question.knowledge).edges()


def bootstrap(
    question: Question, nodes: list[int], count: int, seed: int, workers: Workers
) -> list[Replicate]:
    """A local method's edges are sought among `nodes`, wherever its members then lie."""
    seeds = [spawn(seed, "bootstrap", number) for number in range(count)]
    return workers.map(_replicate, (question, nodes), seeds, "Bootstraps") if count else []


def _replicate(shared: tuple[Question, list[int]], seed: int) -> Replicate:
    question, nodes = shared
    times = draw_units(question.variables.units, np.random.default_rng(seed))
    rows = np.repeat(np.arange(len(times)), times)
    question = replace(question, variables=question.variables.take(rows))
    if question.method in NETWORKS:
        return Replicate(network_edges(question), [])
    search = question.local_search()
    return Replicate(region_graph(search, nodes).edges(), list(question.members(search)))
