"""Tables about one target: its members, their equivalents, and the predictors left out."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from omicsieve.causal.explain import interchangeable, left_out
from omicsieve.causal.graph import Graph
from omicsieve.causal.linear import LinearTests
from omicsieve.causal.local import LocalSearch
from omicsieve.studies.causal.bootstrap import Replicate
from omicsieve.studies.causal.table import VariableTable

MOST_LEFT_OUT = 100


def member_tables(
    table: VariableTable,
    search: LocalSearch,
    target: int,
    members: dict[int, float],
    graph: Graph,
    replicates: Sequence[Replicate],
) -> dict[str, pd.DataFrame]:
    neighbours = search.neighbours(target)
    stand_ins = {member: interchangeable(search, target, member) for member in neighbours}
    listed = _named(table, list(members)).assign(
        role=[_role(graph, target, member) for member in members],
        p_value=[math.exp(log_p) if log_p > -np.inf else np.nan for log_p in members.values()],
    )
    if replicates:
        listed["frequency"] = [_frequency({member}, replicates) for member in members]
        listed["frequency_with_equivalents"] = [
            _frequency({member, *stand_ins.get(member, ())}, replicates) for member in members
        ]
    pairs = [(member, other) for member, others in stand_ins.items() for other in others]
    equivalents = _named(table, [other for _, other in pairs])
    equivalents.insert(0, "member", table.features.ids[[member for member, _ in pairs]])
    return {
        "members": listed,
        "equivalents": equivalents,
        "left_out": _left_out(table, search, target, members),
    }


def likely_leaks(table: VariableTable, target: int, members: Sequence[int]) -> list[int]:
    """The members that give the target exactly."""
    linear, found = LinearTests(table.variables, True), []
    for member in members:
        products, edges = linear.products(np.array([target, member]), 1)
        if (products[edges[1] :] ** 2).sum() > edges[1] - 1e-6:
            found.append(member)
    return found


def _named(table: VariableTable, variables: list[int]) -> pd.DataFrame:
    symbols = table.features.detail("symbol")
    return pd.DataFrame({"feature": table.features.ids[variables], "symbol": symbols[variables]})


def _role(graph: Graph, target: int, member: int) -> str:
    if not graph.adjacent(target, member):
        return "spouse"
    if graph.directed(member, target):
        return "parent"
    return "child" if graph.directed(target, member) else "neighbour"


def _frequency(any_of: set[int], replicates: Sequence[Replicate]) -> float:
    return sum(not any_of.isdisjoint(found.members) for found in replicates) / len(replicates)


def _left_out(
    table: VariableTable, search: LocalSearch, target: int, members: dict[int, float]
) -> pd.DataFrame:
    rows = [row for row in left_out(search, target, MOST_LEFT_OUT) if row.variable not in members]
    p_given = np.exp([row.log_p for row in rows])
    return _named(table, [row.variable for row in rows]).assign(
        p_alone=np.exp([row.log_p_alone for row in rows]),
        given=["; ".join(table.features.ids[list(row.given)]) for row in rows],
        given_symbols=["; ".join(table.names(row.given)) for row in rows],
        p_given=p_given,
        reason=np.where(p_given > search.settings.alpha, "explained away", "too weak for the FDR"),
    )
