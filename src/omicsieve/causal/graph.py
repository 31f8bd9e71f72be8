"""Graphs whose edges have a mark at each end."""

from collections.abc import Iterable, Iterator

from omicsieve.causal.knowledge import Pair

OPEN, TAIL, ARROW = range(3)

DIRECTED, UNDIRECTED = "directed", "undirected"
BIDIRECTED, PARTLY_DIRECTED = "bidirected", "partly directed"
_KINDS = {
    (TAIL, ARROW): DIRECTED,
    (OPEN, ARROW): PARTLY_DIRECTED,
    (ARROW, ARROW): BIDIRECTED,
}

Triple = tuple[int, int, int]


class Graph:
    """`ends[a][b]` is the mark at b of the edge between a and b. All start OPEN, or unsettled."""

    def __init__(self, nodes: Iterable[int], pairs: Iterable[Pair] = ()) -> None:
        self.ends: dict[int, dict[int, int]] = {node: {} for node in nodes}
        for a, b in sorted(pairs):
            self.ends[a][b] = self.ends[b][a] = OPEN

    def adjacent(self, a: int, b: int) -> bool:
        return b in self.ends[a]

    def directed(self, cause: int, effect: int) -> bool:
        return self.ends[cause].get(effect) == ARROW and self.ends[effect][cause] == TAIL

    def parents(self, node: int) -> list[int]:
        ends = self.ends
        return [a for a, mark in ends[node].items() if mark == TAIL and ends[a][node] == ARROW]

    def unsettled(self, a: int, b: int) -> bool:
        return self.ends[a].get(b) == OPEN and self.ends[b][a] == OPEN

    def direct(self, cause: int, effect: int) -> None:
        self.ends[cause][effect], self.ends[effect][cause] = ARROW, TAIL

    def arcs(self) -> list[Pair]:
        """Every edge, once from each end."""
        return [(a, b) for a, others in self.ends.items() for b in others]

    def unshielded(self) -> Iterator[Triple]:
        """Each a - b - c whose ends are not adjacent, with a < c."""
        for b, others in self.ends.items():
            yield from (
                (a, b, c) for a in others for c in others if a < c and c not in self.ends[a]
            )

    def leads_to(self, start: int, goal: int) -> bool:
        """Whether there is a directed path from the first variable to the second."""
        seen, waiting = {goal}, [goal]
        while waiting and start not in seen:
            node = waiting.pop()
            new = [a for a in self.parents(node) if a not in seen]
            seen.update(new)
            waiting += new
        return start in seen

    def edges(self) -> list[tuple[int, int, str]]:
        """Source, target and kind. An edge without a direction has the lower number first."""
        found = []
        for a, b in self.arcs():
            if a < b:
                if self.ends[b][a] == ARROW != self.ends[a][b]:
                    a, b = b, a
                found.append((a, b, _KINDS.get((self.ends[b][a], self.ends[a][b]), UNDIRECTED)))
        return sorted(found)
