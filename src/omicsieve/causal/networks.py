"""Whole networks by PC and MMHC, and the region around one variable."""

from collections.abc import Iterable

from omicsieve.causal.climb import climb
from omicsieve.causal.graph import Graph
from omicsieve.causal.independence import DataTests
from omicsieve.causal.knowledge import NO_KNOWLEDGE, Knowledge, Pair
from omicsieve.causal.local import LocalSearch
from omicsieve.causal.orient import orient
from omicsieve.causal.queries import Tests
from omicsieve.causal.scores import family_score
from omicsieve.causal.separators import Separators, Triples
from omicsieve.causal.settings import Settings
from omicsieve.causal.skeleton import Skeleton


def pc(tests: Tests, settings: Settings, knowledge: Knowledge) -> Graph:
    skeleton = Skeleton(tests, settings, knowledge)
    graph = skeleton.graph()
    return orient(graph, skeleton.separators(graph).classify(graph), knowledge)


def max_min_skeleton(tests: Tests, settings: Settings, knowledge: Knowledge) -> Graph:
    """MMHC's first phase. The score judges each edge later, so no symmetry check is made."""
    search, nodes = LocalSearch(tests, settings, True, knowledge), range(tests.size)
    return Graph(nodes, [(a, b) for a in nodes for b in search.neighbours(a)])


def mmhc(tests: DataTests, settings: Settings, knowledge: Knowledge) -> Graph:
    """Tsamardinos, Brown and Aliferis (2006)."""
    arcs = climb(max_min_skeleton(tests, settings, knowledge), family_score(tests), knowledge)
    return equivalence_class(range(tests.size), arcs, knowledge)


def equivalence_class(
    nodes: Iterable[int], arcs: frozenset[Pair], knowledge: Knowledge = NO_KNOWLEDGE
) -> Graph:
    """An acyclic network, with only the directions that all equivalent networks share."""
    graph = Graph(nodes, arcs)
    colliders = [(a, b, c) for a, b, c in graph.unshielded() if {(a, b), (c, b)} <= arcs]
    return orient(graph, Triples(colliders, set()), knowledge)


def region(search: LocalSearch, target: int, depth: int, spouses: bool) -> list[int]:
    """The target, the variables within `depth` edges of it, and perhaps its spouses."""
    found = ring = [target]
    for _ in range(min(depth, search.tests.size)):
        ring = sorted({other for node in ring for other in search.neighbours(node)} - set(found))
        found = found + ring
    return list(dict.fromkeys([*found, *(search.spouses(target) if spouses else ())]))


def region_graph(search: LocalSearch, nodes: list[int]) -> Graph:
    """The edges among some variables. Those of the first are its own neighbours alone."""
    around = {node: search.neighbours(node) for node in nodes}
    graph = Graph(
        nodes, [(a, b) for a in nodes for b in around[a] if b in around and b != nodes[0]]
    )
    triples = Separators(search.tests, search.settings, around).classify(graph)
    return orient(graph, triples, search.knowledge)
