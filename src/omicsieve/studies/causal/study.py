"""Finds the structure, and how often resampled cohorts agree with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from omicsieve.causal.graph import UNDIRECTED
from omicsieve.causal.networks import region, region_graph
from omicsieve.errors import InputError, option
from omicsieve.runtime.workers import Workers
from omicsieve.studies.causal.bootstrap import Edge, Replicate, bootstrap, network_edges
from omicsieve.studies.causal.members import likely_leaks, member_tables
from omicsieve.studies.causal.question import NETWORKS, Question
from omicsieve.studies.causal.table import VariableTable
from omicsieve.studies.causal.verdict import local_verdict, network_verdict
from omicsieve.studies.inspect import account
from omicsieve.studies.summary import Summary


class CausalSummary(Summary):
    """Variables are named by id. `spouses` is None if the method does not look for them."""

    kind: Literal["causal"] = "causal"
    method: str
    settings: dict[str, Any]
    required: list[tuple[str, str]]
    forbidden: list[tuple[str, str]]
    tier_sizes: list[int]
    n_samples: int
    n_variables: int
    n_edges: int
    bootstraps: int
    target: str | None = None
    depth: int | None = None
    neighbours: list[str] | None = None
    spouses: list[str] | None = None
    decisions: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Structure:
    table: VariableTable
    findings: CausalSummary
    roles: dict[int, str]  # of the variables in the graph
    tables: dict[str, pd.DataFrame]

    @cached_property
    def summary(self) -> CausalSummary:
        """The account of a narrow table takes as long as its search, so it waits to be read."""
        return self.findings.model_copy(update={"account": account(self.table.cohort)})

    @cached_property
    def nodes(self) -> pd.DataFrame:
        chosen, roles = list(self.roles), list(self.roles.values())
        ids, labels = self.table.features.ids[chosen], self.table.labels[chosen]
        return pd.DataFrame({"feature": ids, "label": labels, "role": roles})


def find_structure(
    table: VariableTable,
    question: Question,
    depth: int,
    bootstraps: int,
    seed: int,
    workers: Workers,
) -> Structure:
    if depth > 1 and question.method in NETWORKS:
        raise InputError(
            f"{option('depth')} grows the region around one variable, but this is a whole "
            f"network. Leave it out, or give {option('target')} with "
            f"{option('method', 'hiton_mb')}.",
            about="depth",
        )
    ids, target, warnings = table.features.ids, question.target, list(table.warnings)
    roles = {} if target is None else {target: "target"}
    found: dict[str, Any] = {}
    if question.method in NETWORKS or target is None:
        nodes, edges = list(range(len(ids))), network_edges(question)
        replicates = bootstrap(question, nodes, bootstraps, seed, workers)
        tables = {"edges": _edge_table(table, edges, replicates)}
        verdict, caveats = network_verdict(question, tables["edges"])
    else:
        search = question.local_search()
        nodes = region(search, target, depth, question.wants_spouses)
        graph, members = region_graph(search, nodes), question.members(search)
        edges, neighbours = graph.edges(), list(search.neighbours(target))
        replicates = bootstrap(question, nodes, bootstraps, seed, workers)
        tables = {"edges": _edge_table(table, edges, replicates)}
        tables |= member_tables(table, search, target, members, graph, replicates)
        roles |= dict(zip(members, tables["members"]["role"], strict=True))
        spouses = list(members)[len(neighbours) :]
        found = {"depth": depth, "neighbours": list(ids[neighbours])}
        found["spouses"] = list(ids[spouses]) if question.wants_spouses else None
        leaks = likely_leaks(table, target, neighbours)
        verdict, caveats = local_verdict(table, question, neighbours, leaks, tables)
        warnings += [
            f"{table.labels[leak]} gives {table.labels[target]} exactly, which is a likely leak. "
            f"If it was derived from it, leave it out with {option('drop')}."
            for leak in leaks
        ]
    knowledge = question.knowledge
    summary = CausalSummary(
        verdict=verdict,
        caveats=caveats,
        seed=seed,
        method=question.method,
        settings=question.settings.model_dump(),
        required=[(ids[a], ids[b]) for a, b in knowledge.required],
        forbidden=[(ids[a], ids[b]) for a, b in knowledge.forbidden],
        tier_sizes=[size for _, size in sorted(Counter(knowledge.tiers.values()).items())],
        n_samples=len(table.cohort),
        n_variables=len(ids),
        n_edges=len(edges),
        bootstraps=bootstraps,
        target=None if target is None else ids[target],
        decisions=table.decisions,
        warnings=warnings,
        **found,
    )
    return Structure(table, summary, dict.fromkeys(nodes, "other") | roles, tables)


def _edge_table(
    table: VariableTable, edges: list[Edge], replicates: Sequence[Replicate]
) -> pd.DataFrame:
    ids = table.features.ids
    rows = np.array([(ids[a], ids[b], kind) for a, b, kind in edges], object).reshape(-1, 3)
    frame = pd.DataFrame(rows, columns=["source", "target", "kind"])
    if not replicates:
        return frame
    alike = Counter(edge for replicate in replicates for edge in replicate.edges)
    joined = Counter(frozenset(edge[:2]) for edge in alike.elements())
    frame["confidence"] = [joined[frozenset(edge[:2])] / len(replicates) for edge in edges]
    frame["direction_confidence"] = [
        float("nan") if edge[2] == UNDIRECTED else alike[edge] / len(replicates) for edge in edges
    ]
    return frame.sort_values("confidence", ascending=False, kind="stable", ignore_index=True)
