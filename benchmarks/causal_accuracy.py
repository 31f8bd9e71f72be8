"""How well the causal searches recover networks with known edges.

    python -m benchmarks.causal_accuracy            the defaults, on the shared tables
    python -m benchmarks.causal_accuracy --tune     other settings, on fresh draws and random graphs

F1 is the mean over every variable of a network as the target. SHD counts the pairs whose edge
differs between the learnt and the true equivalence class.
"""

import argparse

import networkx as nx
import numpy as np

import omicsieve as sv
from benchmarks.causal_networks import (
    SIMULATED,
    fresh_table,
    random_network,
    shared_table,
    true_graph,
    wide_table,
)
from benchmarks.harness import print_table
from omicsieve.causal.independence import DataTests
from omicsieve.causal.networks import equivalence_class, mmhc, pc
from omicsieve.studies.causal.question import prepare_question

TRIED = (
    {},
    {"alpha": 0.01},
    {"alpha": 0.1},
    {"fdr": 0.01},
    {"fdr": 0.1},
    {"fdr": 1},
    {"fdr": 1, "alpha": 0.01},
    {"max_conditioning": 2},
    {"max_conditioning": 4},
    {"symmetry": False},
    {"adjusted_df": False},
)


def f1(found, truth):
    return 2 * len(set(found) & truth) / (len(found) + len(truth)) if found or truth else 1.0


def shd(learnt, graph):
    truth = equivalence_class(graph, frozenset(graph.edges))
    return len({frozenset(edge[:2]) for edge in set(learnt.edges()) ^ set(truth.edges())})


def measure(graph, table, **settings):
    graph = nx.relabel_nodes(graph, {name: j for j, name in enumerate(table)})
    cohort, moral, row = sv.Cohort(table, assay="as-is"), nx.moral_graph(graph), {}
    for name, method in (("HITON", "hiton_mb"), ("MMPC", "mmmb")):
        question = prepare_question(cohort, table.columns[0], method, **settings)[1]
        search = question.local_search()
        near = [f1(search.neighbours(j), set(nx.all_neighbors(graph, j))) for j in graph]
        blanket = [f1(search.blanket(j), set(moral[j])) for j in graph]
        row |= {f"{name} neighbour F1": np.mean(near), f"{name} blanket F1": np.mean(blanket)}
    asked = DataTests(question.variables, question.settings), question.settings, question.knowledge
    return row | {"MMHC SHD": shd(mmhc(*asked), graph), "PC SHD": shd(pc(*asked), graph)}


def overall(rows, draws=1):
    """The mean of each F1, and the sum of each SHD over one draw of the networks."""
    return {
        key: sum(row[key] for row in rows) / (draws if "SHD" in key else len(rows))
        for key in rows[0]
    }


def defaults():
    rows = {name: measure(true_graph(name), shared_table(name)) for name in SIMULATED}
    rows["mean F1, summed SHD"] = overall(list(rows.values()))
    rows["sachs"] = measure(true_graph("sachs"), shared_table("sachs"))
    print_table([{"network": name, **row} for name, row in rows.items()])
    print_table(
        [wide(method, seeds) for seeds in ([0], range(1, 21)) for method in ("hiton", "mmpc")]
    )


def wide(method, seeds):
    parents = {f"x{j}" for j in range(10)}
    found = [set(sv.neighbours(wide_table(seed=seed), "y", method)) for seed in seeds]
    return {
        "500 x 20,000": method,
        "draws": len(seeds),
        "of 10 parents": np.mean([len(chosen & parents) for chosen in found]),
        "false": np.mean([len(chosen - parents) for chosen in found]),
    }


def tune(draws):
    seeds = range(100, 100 + draws)
    suites = {
        "fresh draws": [(true_graph(n), fresh_table(n, seed)) for n in SIMULATED for seed in seeds],
        "random graphs": [random_network(kind, seed) for kind in (True, False) for seed in seeds],
    }
    for name, networks in suites.items():
        print_table(
            [
                {name: settings or "default"}
                | overall([measure(*network, **settings) for network in networks], draws)
                for settings in TRIED
            ]
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--draws", type=int, default=2)
    given = parser.parse_args()
    tune(given.draws) if given.tune else defaults()


if __name__ == "__main__":
    main()
